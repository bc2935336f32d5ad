/* Choosing between BehaviorTree.CPP 3.8's behaviour and 4.10's, and a Nav2 release. */
#include <stdlib.h>
#include <string.h>

#include "compile/compiler.h"
#include "nodes/builtin.h"

typedef struct signs {
    bool of_version[TW_DIALECT_4 + 1];
    tw_spot bare_port; /* on a <SubTree> */
    bool braced_port;
} signs;

tw_nav2 tw_nav2_from_name(const char *name) {
    for (tw_nav2 release = TW_NAV2_HUMBLE; name && release <= TW_NAV2_LYRICAL; release++)
        if (!strcmp(name, tw_nav2_name(release)))
            return release;
    return TW_NAV2_AUTO;
}

const char *tw_nav2_name(tw_nav2 release) {
    static const char *const names[] = {"", "humble", "jazzy", "lyrical"};
    return release <= TW_NAV2_LYRICAL ? names[release] : "";
}

/* The one dialect whose own name for the type or the port this is; AUTO if both have it. */
static tw_dialect sole_dialect(const tw_variant_list *variants, const char *type_name,
                               const char *port_name) {
    bool owns[TW_DIALECT_4 + 1] = {false};
    for (; variants; variants = variants->next) {
        const tw_node_type *type = variants->type;
        size_t port = port_name ? tw_port_named(type, port_name) : 0;
        if (!port_name)
            owns[strcmp(type->name, type_name) ? type->alias_dialect : type->only_in] = true;
        else if (port < type->port_count && !strcmp(type->ports[port].name, port_name))
            owns[type->only_in] = true;
    }
    if (owns[TW_DIALECT_AUTO] || owns[TW_DIALECT_3] == owns[TW_DIALECT_4])
        return TW_DIALECT_AUTO;
    return owns[TW_DIALECT_3] ? TW_DIALECT_3 : TW_DIALECT_4;
}

static void read_builtin_signs(const tw_compiler *compiler, const tw_element *element,
                               signs *seen) {
    const char *name = tw_type_name_of(element);
    const tw_variant_list *variants =
        name ? tw_map_get(&compiler->registry->builtins, 0, name) : NULL;
    if (!variants || tw_user_type_of(compiler, element, name) || tw_provider_of(compiler, name))
        return;
    tw_dialect owner = sole_dialect(variants, name, NULL);
    if (owner && !tw_fits_builtin(compiler, element, variants->type))
        return;
    seen->of_version[owner] = true;
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (!owner)
            seen->of_version[sole_dialect(variants, name, given->name)] = true;
}

static void read_signs(tw_compiler *compiler, const tw_element *element, signs *seen) {
    bool is_subtree = !strcmp(element->tag, "SubTree");
    seen->of_version[TW_DIALECT_3] |= !strcmp(element->tag, "SubTreePlus");
    if (!tw_is_subtree_tag(element->tag))
        read_builtin_signs(compiler, element, seen);
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        size_t port = 0;
        seen->of_version[TW_DIALECT_3] |=
            !strcmp(given->name, "__shared_blackboard") || !strcmp(given->name, "__autoremap");
        seen->of_version[TW_DIALECT_4] |=
            !strcmp(given->name, "_autoremap") ||
            (tw_is_condition(given, &port) && port < TW_BTCPP_CONDITIONS);
        if (!tw_is_port_name(given->name))
            continue;
        const char *key = tw_key_in(compiler, given->name, given->value);
        seen->of_version[TW_DIALECT_4] |= key && (*key == '@' || strstr(given->value, "{=}"));
        seen->braced_port |= is_subtree && key;
        if (is_subtree && !key && *given->value && !seen->bare_port.element)
            seen->bare_port = tw_at_value(element, given);
    }
    for (const tw_element *child = element->children; child; child = child->next)
        read_signs(compiler, child, seen);
}

static tw_dialect infer_dialect(tw_compiler *compiler) {
    signs seen = {0};
    for (uint32_t i = 0; i < compiler->trees.count; i++)
        for (const tw_element *top = compiler->trees.items[i]->element->children; top;
             top = top->next)
            read_signs(compiler, top, &seen);
    if (seen.of_version[TW_DIALECT_4])
        return TW_DIALECT_4;
    if (!seen.of_version[TW_DIALECT_3] && seen.braced_port && seen.bare_port.element) {
        TW_ERROR_AT(compiler, seen.bare_port,
                    "this SubTree port is a remap in version 3 and a literal in version 4, and "
                    "nothing says which this file is; choose with --dialect");
        tw_suggest(&compiler->findings, "or give <root> BTCPP_format=\"3\" or BTCPP_format=\"4\"");
    }
    return TW_DIALECT_3;
}

/* One load has one dialect, as one program links one library: version 4's, if any file says so. */
static tw_dialect stated_dialect(tw_compiler *compiler) {
    tw_dialect dialect = TW_DIALECT_AUTO;
    for (const tw_file *file = compiler->source->files; file; file = file->next) {
        const tw_attribute *format = file->root && !file->only_models
                                         ? tw_attribute_named(file->root, "BTCPP_format")
                                         : NULL;
        if (!format)
            continue;
        char major = format->value[0];
        if ((major != '3' && major != '4') || (format->value[1] && format->value[1] != '.'))
            TW_ERROR_AT(compiler, tw_at_value(file->root, format),
                        "BTCPP_format is '%s', and must be 3 or 4", format->value);
        else if (dialect != TW_DIALECT_4)
            dialect = major == '3' ? TW_DIALECT_3 : TW_DIALECT_4;
    }
    return dialect;
}

void tw_choose_dialect(tw_compiler *compiler) {
    tw_dialect dialect = compiler->options.dialect;
    dialect = dialect ? dialect : stated_dialect(compiler);
    compiler->dialect = dialect ? dialect : infer_dialect(compiler);
    tw_nav2 release = compiler->options.nav2;
    release = release ? release : tw_nav2_from_name(getenv("ROS_DISTRO"));
    compiler->nav2 = release                             ? release
                     : compiler->dialect == TW_DIALECT_4 ? TW_NAV2_JAZZY
                                                         : TW_NAV2_HUMBLE;
}
