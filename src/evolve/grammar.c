#include "evolve/grammar.h"

#include <string.h>

#include "compile/compiler.h"

const char *const tw_evolvable_controls[] = {
    "Sequence", "Fallback", "ReactiveSequence", "ReactiveFallback", "SequenceWithMemory", NULL};

bool tw_is_evolvable_control(const char *tag) {
    const char *const *control = tw_evolvable_controls;
    while (*control && strcmp(*control, tag) != 0)
        control++;
    return *control != NULL;
}

tw_element *tw_new_piece_element(tw_grammar *grammar, const char *tag, tw_place place) {
    tw_element *element = TW_NEW(grammar->findings->arena, tw_element);
    *element = (tw_element){.tag = tag, .place = place};
    return element;
}

const tw_attribute *tw_add_piece_attribute(tw_grammar *grammar, tw_element *element,
                                           const char *name, const char *value) {
    tw_attribute **last = &element->attributes;
    while (*last)
        last = &(*last)->next;
    *last = TW_NEW(grammar->findings->arena, tw_attribute);
    **last = (tw_attribute){.name = name, .value = value};
    return *last;
}

void tw_add_piece(tw_grammar *grammar, tw_piece piece) {
    tw_arena *arena = grammar->findings->arena;
    (void)TW_PUSH(arena, grammar->by_role[piece.role], grammar->pieces.count);
    (void)TW_PUSH(arena, grammar->pieces, piece);
}

const tw_element *tw_subtree_named(const tw_grammar *grammar, const char *id) {
    for (uint32_t i = 0; id && i < grammar->subtrees.count; i++)
        if (!strcmp(tw_attribute_value(grammar->subtrees.items[i], "ID"), id))
            return grammar->subtrees.items[i];
    return NULL;
}

static void take_models(tw_grammar *grammar, const tw_element *models) {
    for (tw_element *model = models->children; model; model = model->next)
        if (tw_type_name_of(model))
            *tw_map_place(&grammar->models, grammar->findings->arena, 0, tw_type_name_of(model)) =
                model;
}

static void take_trees(tw_grammar *grammar, const tw_element *root) {
    const char *format = tw_attribute_value(root, "BTCPP_format");
    if (!format || strcmp(format, "4") != 0)
        tw_find(
            grammar->findings, true, root->place,
            "the file must have BTCPP_format=\"4\", since its nodes are copied into such a one");
    for (const tw_element *tree = root->children; tree; tree = tree->next)
        if (!strcmp(tree->tag, "TreeNodesModel"))
            take_models(grammar, tree);
        else if (!strcmp(tree->tag, "BehaviorTree") && tw_attribute_value(tree, "ID"))
            (void)TW_PUSH(grammar->findings->arena, grammar->subtrees, tree);
}

const tw_element *tw_add_subtrees(tw_grammar *grammar, const tw_registry *registry,
                                  const tw_document *document) {
    tw_findings *findings = grammar->findings;
    tw_source *source = tw_source_create(registry);
    findings->out_of_memory |= !source;
    if (!source)
        return NULL;
    (void)TW_PUSH(findings->arena, grammar->sources, source);
    if (document->text)
        tw_source_add_text(source, document->name, document->text, document->size);
    else
        tw_source_add_file(source, document->name);
    findings->out_of_memory |= source->findings.out_of_memory;
    for (uint32_t i = 0; i < source->findings.list.count; i++) {
        const tw_finding *found = &source->findings.list.items[i];
        tw_find(findings, found->is_error, found->place, "%s", found->message);
    }
    /* The file of an ExecutePlanSys2Action is only named. */
    for (const tw_file *file = source->files; file; file = file->next)
        if (file->root && !file->tree_space && !tw_has_errors(&source->findings))
            take_trees(grammar, file->root);
    return tw_has_errors(findings) || !source->files ? NULL : source->files->root;
}

void tw_close_grammar(tw_grammar *grammar) {
    for (uint32_t i = 0; i < grammar->sources.count; i++)
        tw_source_destroy(grammar->sources.items[i]);
}
