#include "testing/evidence.h"

#include <string.h>

#include <tickwood/host.h>

#include "compile/registry.h"
#include "compile/text.h"

enum { LONGEST_VALUE = 200, MOST_ITEMS = 8 };

typedef struct item_list {
    const tw_judge *judge;
    const char *text;
    uint32_t count;
} item_list;

static void add_item(item_list *list, const char *item) {
    if (list->count <= MOST_ITEMS)
        list->text =
            tw_arena_format(list->judge->findings->arena, "%s%s%s", list->text,
                            list->count ? ", " : "", list->count < MOST_ITEMS ? item : "...");
    list->count++;
}

const char *tw_value_in_words(const tw_judge *judge, tw_value value) {
    if (value.type == TW_NONE)
        return "empty";
    char text[LONGEST_VALUE];
    bool is_cut = tw_format_value(value, text, sizeof text) >= sizeof text;
    const char *marks = value.type == TW_TEXT ? "\"\"" : value.type == TW_LIST ? "[]" : "\0";
    return tw_arena_format(judge->findings->arena, "%.1s%s%s%.1s", marks, text, is_cut ? "..." : "",
                           marks + 1);
}

const char *tw_fault_in_words(const tw_judge *judge) {
    char first[1];
    size_t capacity = tw_describe_fault(judge->instance, first, sizeof first) + 1;
    char *text = tw_arena_take(judge->findings->arena, capacity, 1);
    tw_describe_fault(judge->instance, text, capacity);
    return text;
}

static void add_entries_of_script(item_list *list, const char *script) {
    const tw_judge *judge = list->judge;
    tw_arena *arena = judge->findings->arena;
    while (*script && list->count <= MOST_ITEMS) {
        size_t size = 0;
        while (tw_is_letter(script[size]) || tw_is_digit(script[size]))
            size++;
        const char *word = tw_arena_text(arena, script, size);
        tw_entry entry = tw_find_entry(judge->program, word);
        if (entry != TW_NO_ENTRY)
            add_item(list,
                     tw_arena_format(arena, "%s is %s", word,
                                     tw_value_in_words(judge, tw_read(judge->instance, entry))));
        script += size ? size : 1;
    }
}

/* The recursion is as deep as the formula, whose nesting has been checked. */
static void add_atoms(item_list *list, const tw_formula *formula) {
    for (uint32_t i = 0; i < formula->operand_count; i++)
        add_atoms(list, formula->operands[i]);
    if (formula->op != TW_ATOM)
        return;
    bool holds = tw_holds_in_tick(formula, list->judge->happened);
    add_item(list,
             tw_arena_format(list->judge->findings->arena, "%.*s is %s", (int)formula->text_size,
                             formula->text, holds ? "true" : "false"));
    if (formula->kind == TW_FACT_HOLDS)
        add_entries_of_script(list, formula->name);
}

void tw_show_atoms(const tw_judge *judge, const tw_formula *formula) {
    item_list list = {judge, "", 0};
    add_atoms(&list, formula);
    if (list.count)
        tw_suggest(judge->findings, "in that tick, %s", list.text);
}

void tw_show_running_leaves(const tw_judge *judge) {
    item_list list = {judge, "", 0};
    for (uint32_t i = 0; i < judge->fact_count; i++) {
        tw_node_id node = tw_subject_of(judge->facts[i]);
        if (tw_kind_of_fact(judge->facts[i]) != TW_FACT_RUNNING)
            continue;
        const tw_node_info *info = tw_node_at(judge->program, node);
        if (tw_is_leaf_kind(info->type->kind))
            add_item(&list, info->name);
    }
    if (list.count)
        tw_suggest(judge->findings, "running in that tick: %s", list.text);
}
