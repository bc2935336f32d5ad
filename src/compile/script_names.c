/* What a name in a script stands for: a port of its node, an entry, or a field of either. */
#include <string.h>

#include "compile/draft.h"
#include "compile/text.h"

/* The link of the port with this name, or NULL. */
static const tw_operand *port_named(const tw_draft *draft, const tw_names *names, const char *name,
                                    size_t size) {
    const tw_operand *link = NULL;
    for (uint32_t i = 0; i < names->port_count; i++) {
        const tw_port *port = &names->ports[i];
        if (port->type != TW_SCRIPT && tw_is_word(name, size, port->name) &&
            (!link || port->direction == TW_PRIVATE))
            link = &draft->links.items[names->first_link + i];
    }
    return link;
}

/* Only entries have fields, so a port's literal is given one. */
static tw_entry entry_holding(tw_draft *draft, const char *name, tw_operand constant) {
    tw_entry entry = tw_new_entry(draft, name, draft->outline->node_count - 1);
    const tw_value *value = tw_constant_at(draft, constant);
    draft->entries.items[entry].rule =
        (tw_entry_rule){.object = tw_object_type_of(*value), .type = value->type};
    draft->entries.items[entry].may_be_written = true;
    tw_start_entry_with(draft, entry, constant);
    return entry;
}

static tw_entry field_of_port(tw_draft *draft, tw_operand port, const char *name, tw_spot spot) {
    void **known = tw_map_place(&draft->port_fields, draft->scratch, port, name);
    if (!*known) {
        const char *root = tw_arena_text(draft->scratch, name, tw_root_size(name));
        tw_entry whole =
            tw_is_constant(port) ? entry_holding(draft, root, port) : tw_entry_at_operand(port);
        tw_entry entry = tw_new_entry(draft, name, draft->outline->node_count - 1);
        *known = tw_suspect_field(draft, entry, whole, spot);
    }
    return ((const tw_field_draft *)*known)->entry;
}

tw_operand tw_operand_named(tw_draft *draft, const tw_names *names, const char *name,
                            unsigned access, tw_spot spot) {
    if (tw_is_in_probe(spot))
        return tw_operand_in_probe(draft, name, access, spot);
    size_t root_size = names->port_count ? tw_root_size(name) : 0;
    const tw_operand *port = port_named(draft, names, name, root_size);
    if (port && (*port == TW_UNBOUND || (tw_is_constant(*port) && access & TW_WRITES))) {
        TW_ERROR_AT(draft->compiler, spot,
                    *port == TW_UNBOUND ? "the script uses the port '%.*s', which is given no value"
                                        : "the port '%.*s' is a literal, and cannot be assigned to",
                    (int)root_size, name);
        return TW_UNBOUND;
    }
    if (port && !name[root_size] && tw_is_constant(*port))
        return *port;
    tw_entry entry = !port             ? tw_entry_of(draft, names->scope, name, spot)
                     : name[root_size] ? field_of_port(draft, *port, name, spot)
                                       : tw_entry_at_operand(*port);
    tw_field_draft *field = draft->entries.items[entry].field;
    if (field && name[tw_root_size(name)] && !field->required_at.element)
        field->required_at = spot;
    /* An assignment notes its write once it has the value. */
    if (access != TW_WRITES)
        tw_note_touch(draft, entry, access & TW_READS, NULL, spot);
    tw_use_entry(draft, (tw_use){.entry = entry, .access = access, .spot = spot});
    return tw_entry_operand(entry);
}
