/* Giving each element its node type, once however often its tree is used, and measuring the trees
 * before anything is expanded. */
#include <string.h>

#include "compile/machines.h"

/* What takes the place of a type that is not known, so that compiling can go on. */
static const tw_node_type unknown_types[] = {
    {.name = "", .kind = TW_ACTION, .open_ports = true},
    {.name = "", .kind = TW_CONDITION, .open_ports = true},
    {.name = "", .kind = TW_CONTROL, .open_ports = true},
    {.name = "", .kind = TW_DECORATOR, .open_ports = true},
};

static void resolve_tree(tw_compiler *compiler, tw_tree *tree, bool used, uint32_t depth);

const tw_node_type *tw_user_type_of(const tw_compiler *compiler, const tw_element *element,
                                    const char *type_name) {
    const tw_registry *registry = compiler->registry;
    const tw_node_type *type = NULL;
    if (!element->children && registry->substitutes.count) {
        const char *name = tw_own_name_of(element);
        type = name ? tw_map_get(&registry->substitutes, 0, name) : NULL;
        type = type ? type : tw_map_get(&registry->substitutes, 0, type_name);
    }
    return type ? type : tw_map_get(&registry->types, 0, type_name);
}

bool tw_fits_builtin(const tw_compiler *compiler, const tw_element *element,
                     const tw_node_type *type) {
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (tw_is_port_name(given->name) && tw_port_named(type, given->name) == type->port_count &&
            !tw_is_for_above(compiler, element, given->name))
            return false;
    return tw_is_leaf_kind(type->kind) == !element->children &&
           !tw_map_get(&compiler->models, 0, type->name) &&
           !tw_tree_seen_from(compiler, element, type->name);
}

static int rank(const tw_compiler *compiler, const tw_node_type *type) {
    if ((type->only_in && type->only_in != compiler->dialect) || type->first_nav2 > compiler->nav2)
        return 0;
    return 1 + (int)type->first_nav2;
}

static const tw_node_type *builtin_of(tw_compiler *compiler, const tw_element *element,
                                      const char *name) {
    const tw_variant_list *variant = tw_map_get(&compiler->registry->builtins, 0, name);
    const tw_node_type *best = variant ? variant->type : NULL;
    bool is_standard = variant && variant->is_standard;
    for (; variant; variant = variant->next)
        if (rank(compiler, variant->type) > rank(compiler, best))
            best = variant->type;
    if (best && is_standard && tw_is_namesake(compiler, element, name, best))
        return NULL;
    if (tw_is_part_type(best, TW_PART_STATE) || tw_is_part_type(best, TW_PART_TRANSITION))
        return NULL;
    /* Trees had these names before Tickwood did. */
    if (tw_is_part_type(best, TW_PART_MACHINE) || tw_is_part_type(best, TW_PART_CONCURRENCE))
        return tw_has_transitions(element) ||
                       (element->children && !tw_map_get(&compiler->models, 0, name))
                   ? best
                   : NULL;
    if (!best || rank(compiler, best))
        return best;
    if (!best->first_nav2)
        return tw_fits_builtin(compiler, element, best) ? best : NULL;
    TW_WARN_OF(compiler, TW_RULE_UNAVAILABLE_TYPE, tw_at(element),
               "Nav2 %s has no '%s', so this is %s's", tw_nav2_name(compiler->nav2), name,
               tw_nav2_name(best->first_nav2));
    tw_suggest(&compiler->findings, "if the tree is for that release, use --nav2 %s",
               tw_nav2_name(best->first_nav2));
    return best;
}

static void suggest_type(tw_compiler *compiler, const tw_element *element, const char *name) {
    const tw_registry *registry = compiler->registry;
    tw_nearest nearest = tw_nearest_to(name);
    if (tw_map_get(&registry->substitutes, 0, name)) {
        tw_suggest(&compiler->findings, "a mock or a substitute can stand in only for a leaf");
        return;
    }
    const tw_variant_list *builtin = tw_map_get(&registry->builtins, 0, name);
    if (builtin) {
        tw_suggest(&compiler->findings,
                   tw_is_part_type(builtin->type, TW_PART_STATE)
                       ? "a State belongs in a StateMachine or a Concurrence"
                   : tw_is_part_type(builtin->type, TW_PART_TRANSITION)
                       ? "a Transition belongs in a State or a Concurrence"
                       : "the built-in of that name has other ports or children");
        return;
    }
    tw_consider(&nearest, "SubTree");
    tw_consider_keys(&nearest, &registry->builtins, 0);
    tw_consider_keys(&nearest, &registry->types, 0);
    tw_consider_keys(&nearest, &registry->substitutes, 0);
    tw_consider_keys(&nearest, &compiler->models, 0);
    tw_consider_provided(&nearest, registry);
    if (nearest.best && strcmp(nearest.best, name) != 0)
        tw_suggest_nearest(&compiler->findings, &nearest);
    else if (compiler->c_output)
        tw_suggest(&compiler->findings, "load a plugin that has it, or give its TreeNodesModel");
    else if (!compiler->checking)
        tw_suggest(&compiler->findings, "register it, or load a plugin that has it%s",
                   element->children ? "" : ", or mock it in a scenario");
}

/* Once for each type. It cannot stop a run if only a tree that is not used has it. */
static void report_missing_type(tw_compiler *compiler, const tw_element *element, const char *name,
                                bool has_model, bool used) {
    void **reported = tw_map_place(&compiler->reported_types, &compiler->arena, 0, name);
    if (*reported || tw_trusts_the_host(compiler) ||
        (has_model && (compiler->checking || compiler->c_output || !used)))
        return;
    *reported = compiler;
    tw_complain_of(compiler, TW_RULE_UNKNOWN_TYPE,
                   compiler->checking ? compiler->options.strict : used, tw_at(element),
                   has_model ? "the node type '%s' has a model, but nothing implements it"
                             : "unknown node type '%s'",
                   name);
    if (tw_wants_suggestion(&compiler->findings))
        suggest_type(compiler, element, name);
}

static void check_children(tw_compiler *compiler, const tw_element *element,
                           const tw_meaning *meaning) {
    uint32_t least = tw_children_of(meaning->type).least;
    uint32_t most = tw_children_of(meaning->type).most;
    uint32_t count = element->child_count;
    if (count >= least && count <= most)
        return;
    uint32_t limit = count < least ? least : most;
    TW_ERROR_AT(compiler, tw_at(element), "'%s' takes %s%u child%s, and has %u",
                meaning->subtree ? element->tag : meaning->type_name,
                least == most   ? ""
                : count < least ? "at least "
                                : "at most ",
                (unsigned)limit, limit == 1 ? "" : "ren", (unsigned)count);
    if (most == 1 && count > 1)
        tw_suggest(&compiler->findings, "put them in a <Sequence>");
}

static void check_reserved(tw_compiler *compiler, const tw_element *element,
                           const tw_attribute *given) {
    tw_nearest nearest = tw_near_miss_of(given->name);
    for (size_t i = 0; i < tw_conditions_type.port_count; i++)
        tw_consider(&nearest, tw_conditions_type.ports[i].name);
    tw_consider(&nearest, "_category");
    tw_consider(&nearest, "_autonomy");
    tw_consider(&nearest, "_autoremap");
    tw_consider(&nearest, "__autoremap");
    tw_consider(&nearest, "__shared_blackboard");
    if (!nearest.best || !strcmp(nearest.best, given->name))
        return;
    TW_ERROR_AT(compiler, tw_at_name(element, given),
                "'%s' is not a reserved attribute, and would be ignored", given->name);
    tw_suggest_nearest(&compiler->findings, &nearest);
}

static uint64_t hash_of(uint64_t hash, const char *text) {
    return tw_hash(hash, text, strlen(text) + 1);
}

/* Not an editor's note such as `_description`, nor the ID that only repeats the type. */
static bool affects_the_run(const tw_attribute *given) {
    size_t port = 0;
    if (*given->name != '_')
        return strcmp(given->name, "ID") != 0;
    return tw_is_condition(given, &port) || strstr(given->name, "_autoremap") ||
           !strcmp(given->name, "__shared_blackboard");
}

static uint64_t fingerprint_of(const tw_element *element, const char *type_name) {
    uint64_t fingerprint = hash_of(TW_HASH_START, type_name);
    /* A sum, since the order of attributes means nothing. */
    for (const tw_attribute *given = element->attributes; given; given = given->next)
        if (affects_the_run(given))
            fingerprint += hash_of(hash_of(TW_HASH_START, given->name), given->value);
    return fingerprint;
}

/* Returns the size of the attributes' names and values. */
static size_t read_attributes(tw_compiler *compiler, const tw_element *element,
                              tw_meaning *meaning) {
    const char *name = tw_own_name_of(element);
    meaning->name = name && *name ? name : NULL;
    size_t size = 0;
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        size_t port = 0;
        size += strlen(given->name) + strlen(given->value);
        if (tw_is_condition(given, &port))
            meaning->has_conditions = true;
        else if (*given->name == '_')
            check_reserved(compiler, element, given);
        else if (!strcmp(given->name, "ID") && strcmp(given->value, meaning->type_name) != 0)
            TW_WARN_OF(compiler, TW_RULE_IGNORED_XML, tw_at_name(element, given),
                       "'ID' is ignored on <%s>", element->tag);
    }
    return size;
}

static tw_tree *find_subtree(tw_compiler *compiler, const tw_element *element, const char *id,
                             bool used) {
    tw_tree *tree = tw_tree_seen_from(compiler, element, id);
    if (tree || compiler->lacks_files)
        return tree;
    tw_complain_of(compiler, TW_RULE_UNKNOWN_TREE, used || tw_checks_all(compiler),
                   tw_at_value(element, tw_attribute_named(element, "ID")),
                   "there is no tree with the ID '%s'", id);
    tw_nearest nearest = tw_nearest_to(id);
    if (tw_wants_suggestion(&compiler->findings))
        tw_consider_keys(&nearest, &compiler->trees_by_id, 0);
    if (!tw_suggest_nearest(&compiler->findings, &nearest))
        tw_suggest(&compiler->findings, "define it here, or <include> the file that has it");
    return NULL;
}

/* Version 3 lets a tree's ID stand as a tag. */
static tw_tree *tree_as_tag(const tw_compiler *compiler, const tw_element *element,
                            const char *name) {
    tw_tree *tree = compiler->dialect == TW_DIALECT_3 && !element->children
                        ? tw_tree_seen_from(compiler, element, name)
                        : NULL;
    return tree && tree->progress != TW_RESOLVING ? tree : NULL;
}

static const tw_node_type *stand_in_for(const tw_element *element) {
    tw_kind kind = element->children ? TW_CONTROL : TW_ACTION;
    tw_kind_of_tag(element->tag, &kind);
    return &unknown_types[kind];
}

/* A stand-in where the provider refuses the element; NULL where no provider has a say. */
static const tw_node_type *provided_type_of(tw_compiler *compiler, const tw_element *element,
                                            tw_meaning *meaning, bool used) {
    const tw_provider *provider = tw_provider_of(compiler, meaning->type_name);
    if (!provider || tree_as_tag(compiler, element, meaning->type_name))
        return NULL;
    bool declines = false;
    const tw_node_type *type = tw_provide_type(compiler, provider, element, used, &declines);
    if (declines)
        return NULL;
    /* The host that runs the tree may have a control of the same name. */
    if (type && compiler->checking && element->children && tw_is_leaf_kind(type->kind))
        return NULL;
    if (type && tw_is_mocked_namesake(compiler, element, type))
        type = NULL;
    if (!type && element->children) {
        tw_type_request request = {
            .name = meaning->type_name, .nav2 = compiler->nav2, .checking = true, .listing = true};
        meaning->listed = provider->provide(provider->context, &request);
    }
    meaning->is_provided = type != NULL;
    return type ? type : stand_in_for(element);
}

/* The TW_SOURCE ports as words, if the element gives none of them; or else NULL. */
static const char *missing_sources(tw_compiler *compiler, const tw_element *element,
                                   const tw_node_type *type) {
    const char *names = NULL;
    for (size_t i = 0; i < type->port_count; i++) {
        const tw_port *port = &type->ports[i];
        if (!(port->flags & TW_SOURCE))
            continue;
        if (tw_gives_port(element, port))
            return NULL;
        names =
            names ? tw_arena_format(&compiler->arena, "%s' or '%s", names, port->name) : port->name;
    }
    return names;
}

static void check_sources(tw_compiler *compiler, const tw_element *element, tw_meaning *meaning,
                          bool used) {
    const char *names = missing_sources(compiler, element, meaning->type);
    if (!names)
        return;
    tw_complain_of(compiler, TW_RULE_NO_SOURCE, used && !compiler->checking, tw_at(element),
                   "'%s' needs the port '%s', from the tree or from a parameter file",
                   meaning->type_name, names);
    if (!compiler->checking || !meaning->type->behavior_symbol)
        return;
    /* As it stands it could only fail, and a proof must not rest on that. */
    tw_node_type *model = tw_arena_copy(&compiler->arena, meaning->type, 1, sizeof *model);
    model->behavior = NULL;
    model->behavior_symbol = NULL;
    model->check = NULL;
    meaning->type = model;
    meaning->only_modelled = true;
}

/* Without its tree it is an action of which nothing is known. */
static tw_tree *find_plan_action(tw_compiler *compiler, const tw_element *element,
                                 tw_meaning *meaning, bool used) {
    bool is_mocked = tw_is_mocked(compiler, element, meaning->type_name);
    tw_tree *tree = is_mocked ? NULL : tw_tree_of_plan_action(compiler, element);
    if (!tree && !is_mocked)
        tw_report_plan_action(compiler, element, used);
    meaning->type = tree ? &tw_subtree_type : stand_in_for(element);
    return tree;
}

/* Returns the tree that the element stands for, if any. */
static tw_tree *find_type(tw_compiler *compiler, const tw_element *element, tw_meaning *meaning,
                          bool used) {
    const char *name = meaning->type_name;
    if (tw_is_subtree_tag(element->tag)) {
        meaning->type = &tw_subtree_type;
        return find_subtree(compiler, element, name, used);
    }
    meaning->type = tw_inner_part_of(compiler, element, name);
    if (meaning->type)
        return NULL;
    const tw_stand_ins *stand_ins = compiler->source->stand_ins;
    meaning->type = stand_ins ? stand_ins->node_type(stand_ins->context, element, name,
                                                     tw_key_of(meaning, element))
                              : tw_user_type_of(compiler, element, name);
    if (!meaning->type && tw_is_plan_action(element))
        return find_plan_action(compiler, element, meaning, used);
    if (!meaning->type && compiler->registry->providers.count)
        meaning->type = provided_type_of(compiler, element, meaning, used);
    meaning->type = meaning->type ? meaning->type : builtin_of(compiler, element, name);
    if (meaning->type) {
        check_sources(compiler, element, meaning, used);
        return NULL;
    }
    tw_tree *tree = tree_as_tag(compiler, element, name);
    if (tree) {
        meaning->type = &tw_subtree_type;
        return tree;
    }
    const tw_node_type *model = tw_map_get(&compiler->models, 0, name);
    if (!tw_is_mocked_standard(compiler, element, name))
        report_missing_type(compiler, element, name, model != NULL, used);
    meaning->type = model ? model : stand_in_for(element);
    meaning->only_modelled = model != NULL;
    return NULL;
}

static uint32_t sum(uint32_t a, size_t b) {
    return a + b > TW_MAX_ATTRIBUTE_TEXT ? TW_MAX_ATTRIBUTE_TEXT + 1 : (uint32_t)(a + b);
}

static void add_below(tw_extent *extent, tw_extent below) {
    extent->nodes = sum(extent->nodes, below.nodes);
    extent->conditioned_nodes = sum(extent->conditioned_nodes, below.conditioned_nodes);
    extent->text = sum(extent->text, below.text);
    extent->depth = below.depth < extent->depth ? extent->depth : below.depth + 1;
}

static void check_depth(tw_compiler *compiler, const tw_element *element, uint32_t depth) {
    if (depth <= TW_MAX_DEPTH)
        return;
    TW_ERROR_AT(compiler, tw_at(element),
                "with its subtrees, the tree is deeper than the limit of %d levels", TW_MAX_DEPTH);
    tw_abandon(compiler);
}

/* `depth` counts this element. The recursion is as deep as the tree, and stops at the limit. */
static tw_extent resolve(tw_compiler *compiler, const tw_element *element, bool used,
                         uint32_t depth) {
    check_depth(compiler, element, depth);
    tw_meaning *meaning = &compiler->meanings[element->index];
    tw_tree *subtree = NULL;
    meaning->type_name = tw_type_name_of(element);
    if (meaning->type_name) {
        meaning->fingerprint = fingerprint_of(element, meaning->type_name);
        subtree = find_type(compiler, element, meaning, used);
        if (subtree && compiler->own_subtrees && compiler->own_subtrees[element->index])
            subtree = compiler->own_subtrees[element->index];
        meaning->subtree = subtree;
        check_children(compiler, element, meaning);
        tw_note_reader(compiler, meaning->type);
    } else {
        TW_ERROR_AT(compiler, tw_at(element), "<%s> needs an 'ID'", element->tag);
        *meaning = (tw_meaning){.type = &unknown_types[TW_CONTROL], .type_name = ""};
    }
    tw_extent extent = {.nodes = 1, .depth = 1};
    extent.text = sum(0, strlen(element->tag) + read_attributes(compiler, element, meaning));
    extent.conditioned_nodes = meaning->has_conditions;
    if (subtree && subtree->progress == TW_RESOLVING) {
        TW_ERROR_AT(compiler, tw_at(element), "the tree '%s' contains itself, through this SubTree",
                    subtree->id);
        meaning->subtree = NULL;
    } else if (subtree) {
        resolve_tree(compiler, subtree, used, depth);
        check_depth(compiler, element, depth + subtree->extent.depth);
        add_below(&extent, subtree->extent);
        /* Its model's defaults are read again at every use. */
        const tw_node_type *model = tw_map_get(&compiler->subtree_models, 0, subtree->id);
        for (size_t i = 0; model && i < model->port_count; i++)
            if (model->ports[i].default_text)
                extent.text = sum(extent.text, 1 + strlen(model->ports[i].default_text));
    }
    for (const tw_element *child = element->children; child; child = child->next)
        add_below(&extent, resolve(compiler, child, used, depth + 1));
    if (meaning->type->behavior && meaning->type->behavior->flags & TW_SUPERVISED)
        tw_check_part(compiler, element);
    return extent;
}

static void resolve_tree(tw_compiler *compiler, tw_tree *tree, bool used, uint32_t depth) {
    if (tree->progress != TW_UNRESOLVED)
        return;
    tree->progress = TW_RESOLVING;
    tree->used = used;
    tw_extent extent = {.depth = 1};
    for (const tw_element *top = tree->element->children; top; top = top->next)
        add_below(&extent, resolve(compiler, top, used, depth + 1));
    extent.depth--;
    tree->extent = extent;
    tree->progress = TW_RESOLVED;
    if (extent.nodes > TW_MAX_NODES)
        TW_ERROR_AT(compiler, tw_at(tree->element),
                    "with its subtrees, the tree '%s' has more than the limit of %d nodes",
                    tree->id, TW_MAX_NODES);
    else if (extent.text > TW_MAX_ATTRIBUTE_TEXT)
        TW_ERROR_AT(compiler, tw_at(tree->element),
                    "with its subtrees, the tree '%s' has more than the limit of 64 MiB of "
                    "tags and attributes",
                    tree->id);
    else
        return;
    tw_abandon(compiler);
}

void tw_resolve_trees(tw_compiler *compiler) {
    compiler->meanings = TW_NEW_ARRAY(&compiler->arena, tw_meaning, compiler->element_count);
    if (compiler->main)
        resolve_tree(compiler, compiler->main, true, 0);
    for (uint32_t i = 0; i < compiler->trees.count && !compiler->source->stand_ins; i++)
        resolve_tree(compiler, compiler->trees.items[i], false, 0);
}

bool tw_is_placeholder(const tw_compiler *compiler, const tw_tree *tree) {
    const tw_element *element = tree->element;
    while (element->child_count == 1)
        element = element->children;
    const char *name = compiler->meanings[element->index].type_name;
    return name && (!strcmp(name, "AlwaysSuccess") || !strcmp(name, "AlwaysFailure"));
}
