/* A decision is a ReactiveFallback of two ReactiveSequences. Each has a condition, the second the
 * opposite of the first's, so that an action's failure cannot lead to the other side. */
#include <stdlib.h>

#include <tickwood/program.h>

#include "compile/text.h"
#include "learn/cart.h"

#define TREE_ID "Learned"

typedef struct input {
    const char *key;
    bool is_used;
    bool is_guarded; /* on the way to the node that is being written */
    /* For each category, what it reads as if the host writes the number or the boolean that it
     * spells; NULL unless that differs and is its alone. */
    const char **aliases;
    bool may_be_no_text;
} input;

typedef struct writer {
    tw_xml_writer xml;
    tw_arena *arena;
    const tw_data *data;
    const tw_cart *cart;
    tw_map inputs;    /* by the column's name */
    const char **ids; /* for each label */
    bool *is_given;   /* for each label: some leaf has it */
} writer;

static input *input_of(const writer *w, const tw_column *column) {
    return tw_map_get(&w->inputs, 0, column->name);
}

static void find_aliases(writer *w, const tw_column *column, input *in) {
    tw_map owners = {0};
    in->aliases = TW_NEW_ARRAY(w->arena, const char *, column->texts.count);
    for (uint32_t i = 1; i < column->texts.count; i++) {
        const char *text = column->texts.items[i];
        tw_value spelled = tw_spell_with(NULL, text, strlen(text));
        if (spelled.type == TW_NONE)
            continue;
        in->may_be_no_text = true;
        char *alias = TW_NEW_ARRAY(w->arena, char, TW_NUMBER_TEXT_SIZE);
        tw_format_value(spelled, alias, TW_NUMBER_TEXT_SIZE);
        const char ***owner = (const char ***)tw_map_place(&owners, w->arena, 0, alias);
        if (*owner)
            **owner = NULL;
        else if (!tw_map_get(&column->numbers_of_texts, 0, alias))
            in->aliases[i] = alias;
        *owner = &in->aliases[i];
    }
}

/* Those that are keys already keep their names, whichever come first. */
static void name_inputs(writer *w) {
    tw_namer namer = {.arena = w->arena};
    for (uint32_t i = 0; i < w->data->columns.count; i++)
        if (tw_is_plain_key(w->data->columns.items[i]->name))
            tw_key_for(&namer, w->data->columns.items[i]->name);
    for (uint32_t i = 0; i < w->data->columns.count; i++) {
        const tw_column *column = w->data->columns.items[i];
        input *in = TW_NEW(w->arena, input);
        in->key = tw_key_for(&namer, column->name);
        if (column->kind == TW_COLUMN_CATEGORIES)
            find_aliases(w, column, in);
        *tw_map_place(&w->inputs, w->arena, 0, column->name) = in;
    }
}

static bool is_tag_of_the_format(const char *name) {
    static const char *const tags[] = {TREE_ID,        "Action",         "Condition",   "Control",
                                       "Decorator",    "SubTree",        "SubTreePlus", "root",
                                       "BehaviorTree", "TreeNodesModel", "include"};
    for (size_t i = 0; i < TW_COUNT(tags); i++)
        if (!strcmp(name, tags[i]))
            return true;
    return false;
}

static void name_actions(writer *w, bool (*taken)(void *, const char *), void *context) {
    const tw_column *target = w->data->target;
    tw_namer namer = {.arena = w->arena};
    for (uint32_t i = 1; i < target->texts.count; i++)
        if (tw_is_plain_key(target->texts.items[i]))
            tw_key_for(&namer, target->texts.items[i]);
    for (uint32_t i = 1; i < target->texts.count; i++) {
        const char *id = tw_key_for(&namer, target->texts.items[i]);
        /* The space makes it a text that no label is. */
        while (is_tag_of_the_format(id) || taken(context, id))
            id = tw_key_for(&namer, tw_arena_format(w->arena, "%s action ", id));
        w->ids[i] = id;
    }
}

static void put_category_test(writer *w, FILE *out, const input *in, const char *category,
                              bool is_equal) {
    /* A number compared with a word is an error, and equals both '7' and '007'. */
    fprintf(out, "%s%s %s %s", in->key, in->may_be_no_text ? " .. ''" : "",
            is_equal ? "==" : "!=", tw_script_literal(w->arena, tw_text(category)));
}

static void put_category_tests(writer *w, FILE *out, const tw_decision *node, bool is_first) {
    const input *in = input_of(w, node->column);
    const char *joint = is_first ? " || " : " && ";
    if (node->gaps_go_first)
        put_category_test(w, out, in, "", is_first);
    for (uint32_t i = 0; i < node->category_count; i++) {
        uint16_t category = node->categories[i];
        fputs(i || node->gaps_go_first ? joint : "", out);
        put_category_test(w, out, in, node->column->texts.items[category], is_first);
        if (in->aliases[category]) {
            fputs(joint, out);
            put_category_test(w, out, in, in->aliases[category], is_first);
        }
    }
}

static void put_presence_test(FILE *out, const tw_column *column, const char *key, bool present) {
    fprintf(out, "%sexists(%s)", present ? "" : "!", key);
    if (column->kind != TW_COLUMN_CATEGORIES)
        fprintf(out, " %sisnan(%s)", present ? "&& !" : "|| ", key);
}

static void put_test(writer *w, FILE *out, const tw_decision *node, bool is_first) {
    const tw_column *column = node->column;
    const char *key = input_of(w, column)->key;
    bool is_categorical = column->kind == TW_COLUMN_CATEGORIES;
    bool takes_gaps = node->gaps_go_first == is_first;
    bool needs_brackets = column->has_gaps && is_categorical && is_first && !takes_gaps;
    if (column->has_gaps) {
        put_presence_test(out, column, key, !takes_gaps);
        if (!is_categorical && !node->has_threshold)
            return;
        fputs(takes_gaps ? " || " : needs_brackets ? " && (" : " && ", out);
    }
    if (is_categorical)
        put_category_tests(w, out, node, is_first);
    else if (column->kind == TW_COLUMN_TRUTHS)
        fprintf(out, "%s%s", is_first ? "!" : "", key);
    else
        fprintf(out, "%s %s %s", key, is_first ? "<" : ">=",
                tw_script_literal(w->arena, tw_number_of_cell(node->threshold)));
    fputs(needs_brackets ? ")" : "", out);
}

typedef enum condition_kind { FIRST_SIDE, SECOND_SIDE, PRESENCE } condition_kind;

static void put_condition(writer *w, const tw_decision *node, condition_kind kind) {
    char *code = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&code, &size);
    if (!out)
        abort();
    if (kind == PRESENCE)
        put_presence_test(out, node->column, input_of(w, node->column)->key, true);
    else
        put_test(w, out, node, kind == FIRST_SIDE);
    fclose(out);
    tw_xml_leaf(&w->xml, "ScriptCondition", "code", code, NULL);
    free(code);
}

static void put_action(writer *w, const tw_decision *leaf) {
    const char *label = w->data->target->texts.items[leaf->label];
    w->is_given[leaf->label] = true;
    tw_xml_open(&w->xml, "Action");
    tw_xml_attribute(&w->xml, "ID", w->ids[leaf->label]);
    if (strcmp(label, w->ids[leaf->label]) != 0)
        tw_xml_attribute(&w->xml, "name", label);
    char support[64];
    snprintf(support, sizeof support, "%u of %u rows", leaf->row_count - leaf->error_count,
             leaf->row_count);
    tw_xml_attribute(&w->xml, "_description", support);
    tw_xml_close(&w->xml, "Action");
}

/* No row says what to do without a value that all rows have, so the tree then fails. */
static bool needs_guard(const writer *w, const tw_decision *node) {
    return node->column && !node->column->has_gaps && !input_of(w, node->column)->is_guarded;
}

/* Within a ReactiveSequence. */
static void put_decision(writer *w, const tw_decision *node) {
    if (!node->column) {
        put_action(w, node);
        return;
    }
    input *in = input_of(w, node->column);
    bool guards = needs_guard(w, node);
    if (guards)
        put_condition(w, node, PRESENCE);
    in->is_used = true;
    in->is_guarded |= guards;
    tw_xml_open(&w->xml, "ReactiveFallback");
    for (condition_kind side = FIRST_SIDE; side <= SECOND_SIDE; side++) {
        tw_xml_open(&w->xml, "ReactiveSequence");
        put_condition(w, node, side);
        put_decision(w, &w->cart->nodes.items[node->first + side]);
        tw_xml_close(&w->xml, "ReactiveSequence");
    }
    tw_xml_close(&w->xml, "ReactiveFallback");
    in->is_guarded &= !guards;
}

static void put_input_models(writer *w) {
    tw_xml_open(&w->xml, "SubTree");
    tw_xml_attribute(&w->xml, "ID", TREE_ID);
    for (uint32_t i = 0, count = 0; i < w->data->columns.count; i++) {
        const tw_column *column = w->data->columns.items[i];
        const input *in = input_of(w, column);
        if (in->is_used && count++ < TW_MAX_PORTS)
            tw_xml_leaf(&w->xml, "input_port", "name", in->key, NULL);
        if (!in->is_used || !strcmp(in->key, column->name))
            continue;
        tw_xml_comment(&w->xml,
                       tw_arena_format(w->arena, "%s is the column '%s'", in->key, column->name));
        tw_find(w->data->findings, false, w->data->place, "the column '%s' has the key '%s'",
                column->name, in->key);
    }
    tw_xml_close(&w->xml, "SubTree");
}

static void put_action_models(writer *w) {
    for (uint32_t i = 1; i < w->data->target->texts.count; i++) {
        const char *label = w->data->target->texts.items[i];
        if (!w->is_given[i]) {
            tw_find(w->data->findings, false, w->data->place, "the tree never chooses '%s'", label);
            continue;
        }
        tw_xml_leaf(&w->xml, "Action", "ID", w->ids[i], NULL);
        if (strcmp(label, w->ids[i]) != 0)
            tw_find(w->data->findings, false, w->data->place,
                    "the label '%s' %s, so its action has the ID '%s'", label,
                    tw_is_plain_key(label) ? "names another node type" : "is not a plain name",
                    w->ids[i]);
    }
}

void tw_write_cart(FILE *out, const tw_data *data, const tw_cart *cart, const char *summary,
                   bool (*taken)(void *context, const char *name), void *context) {
    writer w = {.xml.out = out, .arena = data->findings->arena, .data = data, .cart = cart};
    w.ids = TW_NEW_ARRAY(w.arena, const char *, data->target->texts.count);
    w.is_given = TW_NEW_ARRAY(w.arena, bool, data->target->texts.count);
    name_inputs(&w);
    name_actions(&w, taken, context);
    tw_xml_open_root(&w.xml, TREE_ID);
    tw_xml_comment(&w.xml, summary);
    tw_xml_open(&w.xml, "BehaviorTree");
    tw_xml_attribute(&w.xml, "ID", TREE_ID);
    bool is_guarded = needs_guard(&w, cart->nodes.items);
    if (is_guarded)
        tw_xml_open(&w.xml, "ReactiveSequence");
    put_decision(&w, cart->nodes.items);
    if (is_guarded)
        tw_xml_close(&w.xml, "ReactiveSequence");
    tw_xml_close(&w.xml, "BehaviorTree");
    tw_xml_open(&w.xml, "TreeNodesModel");
    put_input_models(&w);
    put_action_models(&w);
    tw_xml_close(&w.xml, "TreeNodesModel");
    tw_xml_close(&w.xml, "root");
}
