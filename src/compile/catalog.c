/* Finding the trees in the files, and the main one. */
#include <string.h>

#include "compile/compiler.h"

static bool same_attributes(const tw_attribute *a, const tw_attribute *b) {
    while (a && b && !strcmp(a->name, b->name) && !strcmp(a->value, b->value)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

/* Compares two lists of siblings. */
static bool same_elements(const tw_element *a, const tw_element *b) {
    while (a && b && !strcmp(a->tag, b->tag) && same_attributes(a->attributes, b->attributes) &&
           same_elements(a->children, b->children)) {
        a = a->next;
        b = b->next;
    }
    return !a && !b;
}

static void check_tree_element(tw_compiler *compiler, const tw_element *element, const char *id) {
    if (element->child_count == 0) {
        TW_ERROR_AT(compiler, tw_at(element), "the tree '%s' is empty", id);
    } else if (element->child_count > 1) {
        TW_ERROR_AT(compiler, tw_at(element->children->next),
                    "the tree '%s' has %u top nodes, and may have only one", id,
                    (unsigned)element->child_count);
        tw_suggest(&compiler->findings, "put them in a <Sequence>");
    }
    size_t port = 0;
    for (const tw_attribute *given = element->attributes; given; given = given->next) {
        if (tw_is_condition(given, &port)) {
            TW_WARN_OF(compiler, TW_RULE_IGNORED_XML, tw_at_name(element, given),
                       "'%s' does nothing on a <BehaviorTree>", given->name);
            tw_suggest(&compiler->findings, "put it on the tree's top node, or on the <SubTree>");
        }
    }
}

static void add_tree(tw_compiler *compiler, const tw_element *element, uint32_t *unnamed) {
    const tw_attribute *given = tw_attribute_named(element, "ID");
    const char *id = given && *given->value
                         ? given->value
                         : tw_arena_format(&compiler->arena, "BehaviorTree_%u", (*unnamed)++);
    tw_tree *tree = TW_NEW(&compiler->arena, tw_tree);
    *tree = (tw_tree){.id = id, .element = element};
    void **place =
        tw_map_place(&compiler->trees_by_id, &compiler->arena, tw_tree_space_of(element), id);
    const tw_tree *first = *place;
    if (!first) {
        *place = tree;
    } else if (same_elements(first->element->children, element->children)) {
        return;
    } else {
        TW_ERROR_AT(compiler, tw_at_value(element, given),
                    "there are two different trees with the ID '%s'", id);
        tw_suggest(&compiler->findings, "the other is at %s:%u",
                   first->element->place.document->name, (unsigned)first->element->place.line);
    }
    (void)TW_PUSH(&compiler->arena, compiler->trees, tree);
    check_tree_element(compiler, element, id);
}

static void report_stray(tw_compiler *compiler, const tw_element *element) {
    tw_nearest nearest = tw_near_miss_of(element->tag);
    tw_consider(&nearest, "BehaviorTree");
    tw_consider(&nearest, "TreeNodesModel");
    tw_consider(&nearest, "include");
    TW_WARN_OF(compiler, TW_RULE_IGNORED_XML, tw_at(element),
               "<%s> is ignored here, outside any <BehaviorTree>", element->tag);
    tw_suggest_nearest(&compiler->findings, &nearest);
}

static void read_file(tw_compiler *compiler, const tw_file *file, uint32_t *unnamed) {
    if (strcmp(file->root->tag, "root") != 0) {
        TW_ERROR_AT(compiler, tw_at(file->root), "the outermost element must be <root>, not <%s>",
                    file->root->tag);
        return;
    }
    if (file->open && file->open != file->root)
        TW_ERROR_AT(compiler, tw_at(file->open), "<%s> was not closed", file->open->tag);
    for (const tw_element *element = file->root->children; element; element = element->next) {
        if (!strcmp(element->tag, "TreeNodesModel"))
            tw_read_models(compiler, element);
        else if (file->only_models || !strcmp(element->tag, "include"))
            continue;
        else if (!strcmp(element->tag, "BehaviorTree"))
            add_tree(compiler, element, unnamed);
        else
            report_stray(compiler, element);
    }
}

static void find_named_main(tw_compiler *compiler, const char *id, tw_spot spot) {
    compiler->main = tw_map_get(&compiler->trees_by_id, 0, id);
    if (compiler->main || compiler->lacks_files)
        return;
    TW_ERROR_AT(compiler, spot, "there is no tree with the ID '%s' to run", id);
    tw_nearest nearest = tw_nearest_to(id);
    tw_consider_keys(&nearest, &compiler->trees_by_id, 0);
    if (!nearest.best && compiler->trees.count == 1)
        nearest.best = compiler->trees.items[0]->id;
    tw_suggest_nearest(&compiler->findings, &nearest);
}

static void find_main(tw_compiler *compiler, const tw_element *root) {
    const tw_attribute *named = tw_attribute_named(root, "main_tree_to_execute");
    if (compiler->options.tree) {
        find_named_main(compiler, compiler->options.tree, tw_at(root));
        return;
    }
    if (named && *named->value) {
        find_named_main(compiler, named->value, tw_at_value(root, named));
        return;
    }
    uint32_t own_trees = 0;
    for (uint32_t i = 0; i < compiler->trees.count; i++)
        own_trees += compiler->trees.items[i]->element->parent == root;
    /* The first file's trees come first. */
    bool has_models = compiler->models.count || compiler->subtree_models.count;
    bool may_lack_main = compiler->checking && !compiler->needs_main;
    if (own_trees == 1 || compiler->trees.count == 1) {
        compiler->main = compiler->trees.items[0];
    } else if (compiler->lacks_files) {
        return;
    } else if (!compiler->trees.count && !(may_lack_main && has_models)) {
        TW_ERROR_AT(compiler, tw_at(root), "there is no <BehaviorTree> here");
    } else if (!may_lack_main) {
        TW_ERROR_AT(compiler, tw_at(root), "there are %u trees, and nothing says which to run",
                    (unsigned)compiler->trees.count);
        tw_suggest(&compiler->findings, "give <root> a main_tree_to_execute, or use --tree");
    }
}

tw_tree *tw_tree_seen_from(const tw_compiler *compiler, const tw_element *element, const char *id) {
    uint32_t space = tw_tree_space_of(element);
    tw_tree *own = space ? tw_map_get(&compiler->trees_by_id, space, id) : NULL;
    return own ? own : tw_map_get(&compiler->trees_by_id, 0, id);
}

/* An action file's main tree is the one that it names, or else its only one. */
static void find_action_trees(tw_compiler *compiler) {
    tw_map counted = {0};
    for (uint32_t i = 0; i < compiler->trees.count; i++) {
        tw_tree *tree = compiler->trees.items[i];
        const tw_element *root = tree->element->parent;
        const tw_document *document = root->place.document;
        if (tw_tree_space_of(root) == document->order + 1) {
            void **earlier = tw_map_place(&counted, &compiler->arena, 0, document->name);
            *tw_map_place(&compiler->action_trees, &compiler->arena, 0, document->name) =
                *earlier ? NULL : tree;
            *earlier = tree;
        }
    }
    for (const tw_file *file = compiler->source->files; file; file = file->next) {
        bool is_action = file->root && file->tree_space == file->document.order + 1;
        const char *id = is_action ? tw_attribute_value(file->root, "main_tree_to_execute") : NULL;
        if (id && *id)
            *tw_map_place(&compiler->action_trees, &compiler->arena, 0, file->document.name) =
                tw_map_get(&compiler->trees_by_id, file->tree_space, id);
    }
}

void tw_read_catalog(tw_compiler *compiler) {
    const tw_file *first = NULL;
    uint32_t unnamed = 0;
    for (const tw_file *file = compiler->source->files; file; file = file->next) {
        first = first || file->only_models || file->tree_space ? first : file;
        if (file->root)
            read_file(compiler, file, &unnamed);
    }
    find_action_trees(compiler);
    if (!first)
        tw_find(&compiler->findings, true, (tw_place){0}, "there is no tree to load");
    else if (first->root && !strcmp(first->root->tag, "root"))
        find_main(compiler, first->root);
}
