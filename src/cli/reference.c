/* Related descriptors share a section, which states each fact once and says whose it is, unless it
 * holds for all of them. */
#include "cli/reference.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/catalog.h"
#include "cli/message.h"
#include "compile/text.h"
#include "nodes/builtin.h"

enum { MOST_MEMBERS = 32 };

typedef struct type_family {
    const tw_node_type *members[MOST_MEMBERS];
    size_t count;
} type_family;

/* A bit for each member of a family. */
typedef uint32_t member_set;

/* What each member says on one subject; NULL where it says nothing. */
typedef struct fact_table {
    char *of[MOST_MEMBERS];
} fact_table;

static const char *const release_names[] = {
    [TW_NAV2_HUMBLE] = "Humble", [TW_NAV2_JAZZY] = "Jazzy", [TW_NAV2_LYRICAL] = "Lyrical"};

/* The length of the name without what tells Switch2 from Switch3, or LoopInt from LoopBool. */
static size_t stem_length(const char *name) {
    static const char *const suffixes[] = {"Int", "Bool", "Double", "String"};
    size_t length = strlen(name);
    for (size_t i = 0; i < TW_COUNT(suffixes); i++) {
        size_t size = strlen(suffixes[i]);
        if (length > size && strcmp(name + length - size, suffixes[i]) == 0)
            return length - size;
    }
    while (length && isdigit((unsigned char)name[length - 1]))
        length--;
    return length;
}

static bool are_related(const tw_node_type *a, const tw_node_type *b) {
    size_t stem = stem_length(a->name);
    bool same_stem = stem == stem_length(b->name) && strncmp(a->name, b->name, stem) == 0;
    return a->kind == b->kind && (same_stem || (a->alias && strcmp(a->alias, b->name) == 0));
}

/* What a member has in common with others. */
typedef bool likeness(const tw_node_type *a, const tw_node_type *b);

static bool any_two(const tw_node_type *a, const tw_node_type *b) {
    return a && b;
}

static bool same_name(const tw_node_type *a, const tw_node_type *b) {
    return strcmp(a->name, b->name) == 0;
}

static bool same_origin(const tw_node_type *a, const tw_node_type *b) {
    return a->only_in == b->only_in && a->first_nav2 == b->first_nav2;
}

static member_set members_like(const type_family *family, size_t member, likeness *alike) {
    member_set set = 0;
    for (size_t i = 0; i < family->count; i++)
        set |= (member_set)alike(family->members[member], family->members[i]) << i;
    return set;
}

/* Lower members are dealt with first, so only a set's lowest speaks for it. */
static bool speaks_for(member_set set, size_t member) {
    return set % (UINT32_C(1) << member) == 0 && set >> member & 1;
}

static void put_names(FILE *out, const type_family *family, member_set set) {
    const char *separator = "";
    for (size_t i = 0; i < family->count; i++) {
        if (!speaks_for(set & members_like(family, i, same_name), i))
            continue;
        fprintf(out, "%s%s", separator, family->members[i]->name);
        separator = ", ";
    }
}

static void put_origin(FILE *out, const tw_node_type *type) {
    if (type->first_nav2)
        fprintf(out, "Nav2 %s", release_names[type->first_nav2]);
    else if (type->only_in)
        fprintf(out, "version %d", type->only_in);
    else
        fputs(type->behavior_symbol ? "versions 3 and 4" : "plugin", out);
}

/* Says whose a fact is, after the fact. `member` is one of the set. */
static void put_owners(FILE *out, const type_family *family, member_set set, size_t member) {
    if (set == members_like(family, member, any_two))
        return;
    fputs(" *(", out);
    if (set == members_like(family, member, same_origin))
        put_origin(out, family->members[member]);
    else
        put_names(out, family, set);
    fputs(")*", out);
}

/* Prints each different fact once, between `before` and `after`, and frees them. */
static void put_facts(FILE *out, const type_family *family, fact_table *facts, const char *before,
                      const char *after) {
    for (size_t i = 0; i < family->count; i++) {
        member_set owners = 0;
        for (size_t j = 0; facts->of[i] && j < family->count; j++)
            owners |= (member_set)(facts->of[j] && strcmp(facts->of[i], facts->of[j]) == 0) << j;
        if (!speaks_for(owners, i))
            continue;
        fprintf(out, "%s%s", before, facts->of[i]);
        put_owners(out, family, owners, i);
        fputs(after, out);
    }
    for (size_t i = 0; i < family->count; i++)
        free(facts->of[i]);
}

static const char *text_or_empty(const char *text) {
    return text ? text : "";
}

/* The length of the whole sentences with which every member's description starts. */
static size_t common_sentences(const type_family *family) {
    const char *first = text_or_empty(family->members[0]->description);
    size_t common = 0;
    for (size_t length = 1; length <= strlen(first); length++) {
        bool ends_everywhere = true;
        for (size_t i = 0; i < family->count; i++) {
            const char *text = text_or_empty(family->members[i]->description);
            if (text[length - 1] != first[length - 1])
                return common;
            ends_everywhere &= !text[length] || (text[length - 1] == '.' && text[length] == ' ');
        }
        common = ends_everywhere ? length : common;
    }
    return common;
}

static void put_descriptions(FILE *out, const type_family *family) {
    size_t common = common_sentences(family);
    if (common)
        fprintf(out, "%.*s\n\n", (int)common, family->members[0]->description);
    fact_table facts = {0};
    for (size_t i = 0; i < family->count; i++) {
        const char *rest = text_or_empty(family->members[i]->description) + common;
        facts.of[i] = *rest ? format_text("%s", rest + (*rest == ' ')) : NULL;
    }
    put_facts(out, family, &facts, "- ", "\n");
}

/* NULL where the heading that the type stands under says it. */
static char *children_of(const tw_node_type *type) {
    if (!type->max_children)
        return NULL;
    if (type->max_children == UINT32_MAX)
        return format_text("Children: %u or more.", type->min_children);
    return type->min_children == type->max_children
               ? format_text("Children: %u.", type->min_children)
               : format_text("Children: %u to %u.", type->min_children, type->max_children);
}

static char *alias_of(const tw_node_type *type) {
    return type->alias ? format_text("Also spelled `%s`.", type->alias) : NULL;
}

static char *openness_of(const tw_node_type *type) {
    return type->open_ports ? format_text("Takes ports of any other name too.") : NULL;
}

static void put_property(FILE *out, const type_family *family,
                         char *(*property)(const tw_node_type *type)) {
    fact_table facts = {0};
    for (size_t i = 0; i < family->count; i++)
        facts.of[i] = property(family->members[i]);
    put_facts(out, family, &facts, "- ", "\n");
}

static void put_origins(FILE *out, const type_family *family) {
    const char *separator = "- From: ";
    for (size_t i = 0; i < family->count; i++) {
        if (!speaks_for(members_like(family, i, same_origin), i))
            continue;
        fputs(separator, out);
        put_origin(out, family->members[i]);
        separator = "; ";
    }
    fputs(".\n", out);
}

/* A table's cell ends at a bar or a line break. */
static void put_cell_text(FILE *out, const char *text, const char *bar) {
    for (; *text; text++) {
        if (*text == '|')
            fputs(bar, out);
        else
            fputc(*text == '\n' ? ' ' : *text, out);
    }
}

static void put_port_type(FILE *out, const tw_port *port) {
    if (port->choices)
        put_cell_text(out, port->choices, ", ");
    else if (port->flags & (TW_NAMES_ENTRY | TW_SPELLS_ENTRY))
        fputs("entry name", out);
    else
        fputs(port->object ? port->object->name : tw_type_word(port->type), out);
    if (port->item_type)
        fprintf(out, " of %ss", tw_type_word(port->item_type));
    fputs(port->flags & TW_NOT_NEGATIVE ? " ≥ 0" : "", out);
}

static char *port_row(const tw_port *port) {
    static const char *const directions[] = {
        [TW_IN] = "in", [TW_OUT] = "out", [TW_INOUT] = "in, out"};
    char *row = NULL;
    size_t size = 0;
    FILE *out = need_memory(open_memstream(&row, &size));
    fprintf(out, "`%s`", port->name);
    if (port->alias)
        fprintf(out, " or `%s`", port->alias);
    if (tw_is_port_below(port))
        fputs(port->flags & TW_ON_LEAVES ? " on each leaf" : " on each child", out);
    fprintf(out, " | %s | ", directions[port->direction]);
    put_port_type(out, port);
    fputs(" | ", out);
    if (port->default_text && *port->default_text) {
        fputc('`', out);
        put_cell_text(out, port->default_text, "\\|");
        fputc('`', out);
    } else if (port->flags & TW_REQUIRED) {
        fputs("required", out);
    }
    fputs(" | ", out);
    put_cell_text(out, text_or_empty(port->description), "\\|");
    fclose(out);
    return need_memory(row);
}

static void put_ports(FILE *out, const type_family *family) {
    const char *heading = "\n| Port | Direction | Type | Default | Meaning |\n"
                          "| --- | --- | --- | --- | --- |\n";
    for (size_t port = 0; port < TW_MAX_PORTS; port++) {
        fact_table rows = {0};
        for (size_t i = 0; i < family->count; i++) {
            const tw_node_type *type = family->members[i];
            if (port >= type->port_count || type->ports[port].direction == TW_PRIVATE)
                continue;
            rows.of[i] = port_row(&type->ports[port]);
            fputs(heading, out);
            heading = "";
        }
        put_facts(out, family, &rows, "| ", " |\n");
    }
}

static void put_family(FILE *out, const type_family *family) {
    fputs("\n### ", out);
    put_names(out, family, members_like(family, 0, any_two));
    fputs("\n\n", out);
    put_descriptions(out, family);
    put_property(out, family, children_of);
    put_property(out, family, alias_of);
    put_property(out, family, openness_of);
    put_origins(out, family);
    put_ports(out, family);
}

/* A family is a run of related types, in the order in which they were registered. */
static void put_kind(FILE *out, const tw_registry *registry, tw_kind kind) {
    for (size_t next = 0; tw_type_at(registry, next);) {
        type_family family = {.members = {tw_type_at(registry, next++)}, .count = 1};
        for (const tw_node_type *type;
             family.count < MOST_MEMBERS && (type = tw_type_at(registry, next)) &&
             are_related(family.members[0], type);
             next++)
            family.members[family.count++] = type;
        if (family.members[0]->kind == kind)
            put_family(out, &family);
    }
}

static void put_provided(FILE *out, const char *name, const tw_node_type *type, const char *fault) {
    static const char *const kinds[] = {[TW_ACTION] = "An action",
                                        [TW_CONDITION] = "A condition",
                                        [TW_CONTROL] = "A control",
                                        [TW_DECORATOR] = "A decorator"};
    (void)fault;
    if (!type)
        return;
    const type_family family = {{type}, 1};
    fprintf(out, "\n### %s\n\n", name);
    put_descriptions(out, &family);
    fprintf(out, "- %s.\n", kinds[type->kind]);
    put_property(out, &family, children_of);
    put_ports(out, &family);
}

void put_reference(FILE *out, const tw_registry *registry) {
    fputs("# Node reference\n\n"
          "`tickwood nodes` writes this page from the node types' descriptors.\n\n"
          "\"From\" names the version of BehaviorTree.CPP, or the first release of Nav2, that has "
          "the node. Where a node has several forms, `--dialect` and `--nav2` choose between them, "
          "and a note in parentheses marks what holds for only some.\n",
          out);
    fputs("\n## Controls\n\nA control takes one child or more, unless it says otherwise.\n", out);
    put_kind(out, registry, TW_CONTROL);
    fputs("\n## Decorators\n\nA decorator takes exactly one child, unless it says otherwise.\n",
          out);
    put_kind(out, registry, TW_DECORATOR);
    fputs("\n## Actions\n", out);
    put_kind(out, registry, TW_ACTION);
    fputs("\n## Conditions\n", out);
    put_kind(out, registry, TW_CONDITION);
    fputs("\n## Nodes that load a library\n", out);
    visit_provided_types(out, registry, OTHER_PROVIDERS, TW_NAV2_JAZZY, true, put_provided);
    fputs("\n## Subtrees\n", out);
    put_family(out, &(type_family){{&tw_subtree_type}, 1});
    fprintf(out, "\n## Reserved attributes\n\n%s\n", tw_conditions_type.description);
    put_ports(out, &(type_family){{&tw_conditions_type}, 1});
}

static void put_left_out(FILE *out, const char *name, const tw_node_type *type, const char *fault) {
    if (!type)
        fprintf(out, "- %s: %s\n", name, fault);
}

void put_ros_reference(FILE *out, const tw_registry *registry, tw_nav2 release) {
    fprintf(
        out,
        "\n## ROS nodes, with Nav2 %s\n\n"
        "A node for an action, a service or a topic also takes each field of its type as a port, "
        "such as `goal.pose`.\n",
        release_names[release]);
    visit_provided_types(out, registry, ROS_PROVIDER, release, true, put_provided);
    fputs("\n## ROS nodes that are not listed\n\n"
          "They are another release's, or their types are missing here.\n\n",
          out);
    visit_provided_types(out, registry, ROS_PROVIDER, release, true, put_left_out);
}
