/* Giving entries their types. The ports that write an entry decide its type, or else the narrowest
 * of those that read it does; an entry that no port types takes any value. */
#include <string.h>

#include "compile/draft.h"
#include "compile/text.h"
#include "core/convert.h"

static bool same_port(const tw_compiler *compiler, tw_spot a, tw_spot b) {
    return a.element && !strcmp(a.attribute->name, b.attribute->name) &&
           !strcmp(compiler->meanings[a.element->index].type_name,
                   compiler->meanings[b.element->index].type_name);
}

void tw_use_entry(tw_draft *draft, tw_use use) {
    tw_entry_draft *entry = &draft->entries.items[use.entry];
    const tw_compiler *compiler = draft->compiler;
    bool unknown =
        use.access & TW_MAY_WRITE && !compiler->meanings[use.spot.element->index].type->behavior;
    if (unknown && !entry->info.used && !entry->may_be_written)
        entry->only_open_port = use.spot;
    else if (!unknown || !same_port(compiler, entry->only_open_port, use.spot))
        entry->only_open_port.element = NULL;
    entry->info.used = true;
    entry->may_be_written |= (use.access & (TW_WRITES | TW_MAY_WRITE)) != 0;
    if (use.access & TW_READS && !entry->first_read.element)
        entry->first_read = use.spot;
    if (use.access & TW_WRITES && !entry->first_write.element)
        entry->first_write = use.spot;
    entry->info.read_as_text |= use.access & TW_READS && use.rule.type >= TW_TEXT;
    if (use.rule.type <= TW_TEXT) {
        /* Another use of the same kind would add nothing. */
        uint16_t *kinds = &entry->kinds_of_use[use.rule.type];
        if (use.rule.type == TW_ANY || *kinds >> use.access & 1)
            return;
        *kinds |= (uint16_t)(1U << use.access);
    }
    (void)TW_PUSH(draft->scratch, draft->uses, use);
}

static bool same_type(const tw_entry_rule *a, const tw_entry_rule *b) {
    return a->type == b->type && a->object == b->object && a->item_type == b->item_type;
}

/* Whether a value of one type can be had as another. Text is given the benefit of the doubt. */
static bool converts(const tw_entry_rule *from, const tw_entry_rule *to) {
    if (from->type == TW_TEXT)
        return to->type != TW_OBJECT || to->object->parse;
    if (to->type == TW_TEXT)
        return from->type < TW_TEXT || (from->type == TW_OBJECT && from->object->format);
    if (from->type == TW_LIST && to->type == TW_LIST)
        return true;
    if (to->type == TW_LIST && tw_array_structure(from->object))
        return tw_item_type_of(from->object) != TW_OBJECT;
    return same_type(from, to) || (from->type <= to->type && to->type <= TW_REAL);
}

static void say_where_typed(tw_draft *draft, const tw_entry_draft *entry) {
    const tw_element *element = entry->typed_at.element;
    if (element)
        tw_suggest(&draft->compiler->findings, "it gets that type at %s:%u",
                   element->place.document->name, (unsigned)element->place.line);
}

static void report_clash(tw_draft *draft, const tw_use *use, const tw_entry_draft *entry) {
    tw_complain_of(draft->compiler, TW_RULE_TYPE_CLASH, true, use->spot,
                   "the entry '%s' is used as %s here, but it is %s", entry->info.name,
                   tw_describe_type((tw_type)use->rule.type, use->rule.object),
                   tw_describe_type((tw_type)entry->rule.type, entry->rule.object));
    say_where_typed(draft, entry);
}

static void adopt(tw_entry_draft *entry, const tw_use *use) {
    bool declared = entry->rule.declared;
    entry->rule = use->rule;
    entry->rule.declared = declared;
    entry->typed_at = use->spot;
}

/* The entry must be able to hold what every writer gives it; one that gives text gives way. */
static void add_writer(tw_draft *draft, const tw_use *use) {
    tw_entry_draft *entry = &draft->entries.items[use->entry];
    bool widens = entry->rule.type < use->rule.type && use->rule.type <= TW_REAL;
    if (!entry->typed_by_writer || widens ||
        (entry->rule.type == TW_TEXT && converts(&entry->rule, &use->rule)))
        adopt(entry, use);
    else if (!converts(&use->rule, &entry->rule))
        report_clash(draft, use, entry);
    entry->typed_by_writer = true;
}

/* Text and lists can be made from much else when they are read, so they impose nothing. */
static void add_reader(tw_draft *draft, const tw_use *use) {
    tw_entry_draft *entry = &draft->entries.items[use->entry];
    bool imposes = use->access & TW_READS && use->rule.type != TW_TEXT && use->rule.type != TW_LIST;
    bool narrows = use->rule.type < entry->rule.type && entry->rule.type <= TW_REAL;
    if (imposes && !entry->typed_by_writer && (entry->rule.type == TW_ANY || narrows))
        adopt(entry, use);
}

static void type_recorded_wholes(tw_draft *draft, const tw_stand_ins *stand_ins) {
    for (tw_entry number = 0; number < draft->entries.count; number++) {
        tw_entry_draft *entry = &draft->entries.items[number];
        const tw_object_type *object =
            entry->may_have_fields && entry->rule.type == TW_ANY
                ? stand_ins->whole_type(stand_ins->context, number, entry->info.name)
                : NULL;
        if (object)
            adopt(entry, &(tw_use){.rule = {.object = object, .type = TW_OBJECT}});
    }
}

void tw_type_mocked_wholes(tw_draft *draft) {
    if (draft->compiler->source->stand_ins)
        type_recorded_wholes(draft, draft->compiler->source->stand_ins);
    for (uint32_t i = 0; i < draft->mocked_ports.count; i++) {
        const tw_mocked_port *mocked = &draft->mocked_ports.items[i];
        tw_entry_draft *entry = &draft->entries.items[mocked->entry];
        if (!entry->may_have_fields || entry->rule.type != TW_ANY)
            continue;
        const tw_node_type *type = tw_type_behind(draft->compiler, mocked->spot.element);
        size_t port = type ? tw_port_named(type, mocked->spot.attribute->name) : 0;
        const tw_object_type *object =
            type && port < type->port_count ? type->ports[port].object : NULL;
        if (object && object->structure)
            adopt(entry,
                  &(tw_use){.rule = {.object = object, .type = TW_OBJECT}, .spot = mocked->spot});
    }
}

static tw_operand convert_for(tw_draft *draft, tw_entry number, tw_operand constant, tw_spot spot) {
    const tw_entry_draft *entry = &draft->entries.items[number];
    tw_operand converted = tw_convert_constant(draft, constant, &entry->rule);
    tw_refuse_object_literal(draft, converted, spot);
    if (converted != TW_UNBOUND)
        return converted;
    char text[80];
    const tw_value *value = tw_constant_at(draft, constant);
    tw_format_value(*value, text, sizeof text);
    tw_complain_of(
        draft->compiler, TW_RULE_TYPE_CLASH, true, spot,
        "the entry '%s' is %s, so it cannot hold '%s'%s", entry->info.name,
        tw_describe_type((tw_type)entry->rule.type, entry->rule.object), text,
        tw_explain_refusal(entry->rule.object, value->type == TW_TEXT ? value->as.text : text)
            .text);
    say_where_typed(draft, entry);
    return constant;
}

/* Converting at load both checks the constant and spares every tick the work. */
static void convert_stored_constants(tw_draft *draft) {
    for (uint32_t i = 0; i < draft->constant_stores.count; i++) {
        const tw_constant_store *store = &draft->constant_stores.items[i];
        if (store->in_code) {
            tw_instruction *move = &draft->code.items[store->index];
            move->a = move->b = convert_for(draft, store->entry, move->a, store->spot);
        } else {
            uint32_t *link = &draft->links.items[store->index];
            *link = convert_for(draft, store->entry, *link, store->spot);
        }
    }
}

void tw_start_entry_with(tw_draft *draft, tw_entry entry, tw_operand constant) {
    draft->entries.items[entry].initial = constant;
    (void)TW_PUSH(draft->scratch, draft->initial_values, (tw_initial_value){entry, constant});
}

/* A literal acts as the type that it spells, unless a port wants it as it was written. */
static void add_initial_value(tw_draft *draft, tw_entry number) {
    const tw_entry_draft *entry = &draft->entries.items[number];
    tw_operand constant = tw_text_constant(draft, entry->literal);
    tw_value spelled = tw_as_number(&draft->converter, tw_constant_at(draft, constant));
    if (entry->rule.type != TW_ANY)
        constant = convert_for(draft, number, constant, entry->literal_spot);
    else if (spelled.type != TW_NONE &&
             (!entry->info.read_as_text || tw_keeps_spelling(spelled, entry->literal)))
        constant = tw_scalar_constant(draft, spelled);
    tw_start_entry_with(draft, number, constant);
}

static void check_entry(tw_draft *draft, const tw_entry_draft *entry) {
    tw_compiler *compiler = draft->compiler;
    if (entry->relied_on.element && entry->first_write.element)
        TW_ERROR_AT(compiler, entry->first_write,
                    "the entry '%s' cannot be written, since line %u took its text at load",
                    entry->info.name, (unsigned)entry->relied_on.element->place.line);
}

void tw_settle_types(tw_draft *draft) {
    const tw_use *uses = draft->uses.items;
    for (uint32_t i = 0; i < draft->uses.count; i++)
        if (uses[i].access & TW_WRITES)
            add_writer(draft, &uses[i]);
    for (uint32_t i = 0; i < draft->uses.count; i++)
        add_reader(draft, &uses[i]);
    tw_settle_fields(draft);
    tw_check_measured(draft);
    for (uint32_t i = 0; i < draft->uses.count; i++) {
        const tw_entry_draft *entry = &draft->entries.items[uses[i].entry];
        if (uses[i].access & (TW_READS | TW_CALCULATES) && entry->rule.type != TW_ANY &&
            !converts(&entry->rule, &uses[i].rule))
            report_clash(draft, &uses[i], entry);
    }
    convert_stored_constants(draft);
    for (tw_entry entry = 0; entry < draft->entries.count; entry++) {
        if (draft->entries.items[entry].literal)
            add_initial_value(draft, entry);
        check_entry(draft, &draft->entries.items[entry]);
    }
    if (tw_checks_all(draft->compiler) && !draft->is_trial)
        tw_report_unwritten(draft);
    tw_add_initial_fields(draft);
}
