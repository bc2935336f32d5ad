/* Deciding which keys name fields. That has to wait for the entries' types, so until then a key
 * with a dot is an entry like any other, which remembers what its whole would be. */
#include <string.h>

#include "compile/draft.h"
#include "compile/field_values.h"
#include "compile/text.h"
#include "core/script.h"

tw_field_draft *tw_suspect_field(tw_draft *draft, tw_entry entry, tw_entry whole, tw_spot spot) {
    const char *name = draft->entries.items[entry].info.name;
    size_t root_size = tw_root_size(name);
    tw_field_draft *field = TW_NEW(draft->scratch, tw_field_draft);
    *field = (tw_field_draft){.entry = entry,
                              .whole = whole,
                              .root = tw_arena_text(draft->scratch, name, root_size),
                              .path = name + root_size + (name[root_size] == '.'),
                              .node = draft->outline->node_count - 1,
                              .named_at = spot};
    (void)TW_PUSH(draft->scratch, draft->fields, field);
    return draft->entries.items[entry].field = field;
}

static tw_entry_draft *whole_of(const tw_draft *draft, const tw_field_draft *field) {
    return &draft->entries.items[field->whole];
}

static void report_no_fields(tw_draft *draft, const tw_field_draft *field,
                             const tw_entry_draft *whole) {
    tw_compiler *compiler = draft->compiler;
    const char *name = draft->entries.items[field->entry].info.name;
    bool in_probe = tw_is_in_probe(field->required_at);
    if (whole->rule.type != TW_ANY) {
        TW_ERROR_AT(compiler, field->required_at, "'%s' is %s, which has no fields", field->root,
                    tw_describe_type((tw_type)whole->rule.type, whole->rule.object));
    } else if (in_probe || !(draft->is_trial || tw_trusts_the_host(compiler))) {
        /* The host that runs the tree may give the type, or have the node that does. */
        tw_complain_of(
            compiler, TW_RULE_UNKNOWN_FIELD,
            in_probe || !compiler->checking || compiler->options.strict, field->required_at,
            "the type of '%s' is not known, so '%s' cannot be looked up", field->root, name);
        tw_suggest(&compiler->findings, "%s",
                   compiler->c_output ? "firmware has no fields"
                                      : "an entry gets its type from a port that writes or reads "
                                        "the whole of it");
    }
}

/* A field of a field is looked up again from the first whole, so a run never has to chain them. */
static void start_from_first_whole(tw_draft *draft, tw_field_draft *field) {
    const tw_field_draft *outer = whole_of(draft, field)->field;
    if (!outer || outer->state != TW_IS_FIELD)
        return;
    field->whole = outer->whole;
    field->path = tw_arena_format(draft->scratch, "%s%s%s", outer->path,
                                  *field->path == '[' ? "" : ".", field->path);
}

static bool look_up(tw_draft *draft, tw_field_draft *field) {
    char fault[400] = "there is no such field";
    start_from_first_whole(draft, field);
    const tw_object_type *type = whole_of(draft, field)->rule.object;
    if (type->structure->find(type, field->path, &field->found, fault, sizeof fault)) {
        tw_found_field found = {type, tw_kept_name(draft, field->path), field->found};
        (void)TW_PUSH(&draft->outline->arena, draft->outline->origin.fields, found);
        return true;
    }
    TW_ERROR_AT(draft->compiler, field->named_at, "%s", fault);
    return false;
}

static void refuse_misuse(tw_draft *draft, const tw_field_draft *field) {
    tw_compiler *compiler = draft->compiler;
    const char *name = draft->entries.items[field->entry].info.name;
    if (!field->named_at.element) {
        TW_ERROR_AT(compiler, field->named_at,
                    "'%s' is a field, so it cannot be set from outside the tree", name);
        tw_suggest(&compiler->findings, "set the whole of '%s'", field->root);
    } else if (compiler->c_output && !draft->is_trial) {
        TW_ERROR_AT(compiler, field->named_at, "'%s' is a field, and firmware has no fields", name);
        tw_suggest(&compiler->findings, "give the value an entry of its own");
    } else if (field->written_by_port.element) {
        TW_ERROR_AT(compiler, field->written_by_port, "a port cannot write the field '%s'", name);
        tw_suggest(&compiler->findings, "write another entry, and copy it in a script: %s := value",
                   name);
    }
}

/* What is done to a field is done to its whole, which alone is warned about. */
static void become_field(tw_draft *draft, tw_field_draft *field) {
    tw_entry_draft *entry = &draft->entries.items[field->entry];
    tw_entry_draft *whole = whole_of(draft, field);
    field->state = TW_IS_FIELD;
    entry->rule = (tw_entry_rule){
        .object = field->found.object, .type = (uint8_t)field->found.type, .declared = true};
    entry->typed_at = whole->typed_at;
    entry->info.subtree = field->node;
    entry->info.is_field = true;
    whole->info.used = true;
    whole->only_open_port.element = NULL;
    whole->may_be_written |= entry->first_write.element != NULL;
    whole->first_read = whole->first_read.element ? whole->first_read : entry->first_read;
    whole->first_write = whole->first_write.element ? whole->first_write : entry->first_write;
    refuse_misuse(draft, field);
}

/* The recursion is through remaps, so it is no deeper than the tree. */
static void settle(tw_draft *draft, tw_field_draft *field) {
    if (field->state != TW_MAY_BE_FIELD)
        return;
    static const tw_entry_draft unnamed;
    const tw_entry_draft *whole = field->whole == TW_NO_ENTRY ? &unnamed : whole_of(draft, field);
    if (whole->field)
        settle(draft, whole->field);
    const tw_object_type *type = whole->rule.object;
    /* An index in a key that nothing writes can only have been meant for a field. */
    if (!field->required_at.element && strchr(field->path, '[') &&
        !draft->entries.items[field->entry].may_be_written)
        field->required_at = field->named_at;
    field->state = TW_IS_FAULTY_FIELD;
    if (whole->field && whole->field->state == TW_IS_FAULTY_FIELD)
        return;
    if (type && type->structure && type->structure->find) {
        if (look_up(draft, field))
            become_field(draft, field);
    } else if (field->required_at.element) {
        report_no_fields(draft, field, whole);
    } else {
        field->state = TW_IS_PLAIN_KEY;
    }
}

static void link_fields(tw_draft *draft) {
    tw_field_link *links = NULL;
    for (uint32_t i = 0; i < draft->fields.count; i++) {
        const tw_field_draft *field = draft->fields.items[i];
        if (field->state != TW_IS_FIELD || !draft->entries.items[field->entry].info.used)
            continue;
        if (!links)
            links = TW_NEW_ARRAY(&draft->outline->arena, tw_field_link, draft->entries.count);
        tw_entry_rule *rule = &whole_of(draft, field)->rule;
        tw_entry next = rule->has_fields ? links[field->whole].next : TW_NO_ENTRY;
        links[field->entry] = (tw_field_link){field->found, field->whole, next};
        links[field->whole].next = field->entry;
        rule->has_fields = true;
    }
    draft->outline->field_links = links;
    draft->program->refresh_fields = tw_refresh_fields;
}

/* The instruction was to move a temporary to the entry; now it passes that to a function. */
static void redirect(tw_draft *draft, const tw_field_assignment *assignment) {
    const tw_field_draft *field = assignment->field;
    const tw_object_type *type = whole_of(draft, field)->rule.object;
    if (!type->structure->set)
        TW_ERROR_AT(draft->compiler, assignment->spot, "the fields of %s cannot be assigned to",
                    type->name);
    tw_function *function = TW_NEW(&draft->outline->arena, tw_function);
    *function = (tw_function){tw_assign_field, &draft->outline->field_links[field->entry], 1};
    tw_instruction *move = &draft->code.items[assignment->instruction];
    *move = (tw_instruction){.operation = TW_OP_CALL,
                             .flags = move->flags & TW_LAST,
                             .to = move->a,
                             .a = move->a,
                             .b = tw_function_constant(draft, function, field->path)};
}

void tw_settle_fields(tw_draft *draft) {
    for (uint32_t i = 0; i < draft->fields.count; i++) {
        tw_field_draft *field = draft->fields.items[i];
        if (field->whole == TW_NO_ENTRY)
            field->whole = tw_existing_entry(draft, field->space, field->root);
        if (field->whole != TW_NO_ENTRY)
            whole_of(draft, field)->may_have_fields = true;
    }
    if (draft->fields.count)
        tw_type_mocked_wholes(draft);
    for (uint32_t i = 0; i < draft->fields.count; i++)
        settle(draft, draft->fields.items[i]);
    link_fields(draft);
    for (uint32_t i = 0; i < draft->field_assignments.count; i++)
        if (draft->field_assignments.items[i].field->state == TW_IS_FIELD)
            redirect(draft, &draft->field_assignments.items[i]);
}

void tw_add_initial_fields(tw_draft *draft) {
    for (uint32_t i = 0; i < draft->fields.count; i++) {
        const tw_field_draft *field = draft->fields.items[i];
        if (field->state != TW_IS_FIELD || !draft->entries.items[field->entry].info.used ||
            !whole_of(draft, field)->initial)
            continue;
        tw_operand value = tw_field_constant(draft, whole_of(draft, field)->initial, &field->found);
        if (value != TW_UNBOUND)
            tw_start_entry_with(draft, field->entry, value);
    }
}
