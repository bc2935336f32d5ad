/* The named outcomes that a node which is chosen for may end with. */
#include <string.h>

#include "compile/machines.h"
#include "host/supervisor_chart.h"
#include "verify/explorer/model.h"

tw_entry tw_outcome_entry_of(const tw_model *model, const tw_record *record, tw_status status) {
    const tw_record *state = tw_state_above(record);
    return state ? tw_entry_in(model, state, status - TW_SUCCESS) : TW_NO_ENTRY;
}

bool tw_is_machine_port(const tw_model *model, const tw_record *record, uint32_t port) {
    const tw_port *declared = tw_port_of(model, record, port);
    if (!declared || !(declared->flags & (TW_SUCCESS_OUTCOME | TW_FAILURE_OUTCOME | TW_LINKED)))
        return false;
    tw_entry entry = tw_entry_in(model, record, port);
    return declared->flags & TW_LINKED || entry == tw_outcome_entry_of(model, record, TW_SUCCESS) ||
           entry == tw_outcome_entry_of(model, record, TW_FAILURE);
}

static void allow(tw_model *model, tw_role *role, tw_status status, const char *name, size_t size) {
    const char *outcome = tw_arena_text(model->arena, name, size);
    for (uint32_t i = 0; i < role->outcomes.count; i++)
        if (role->outcomes.items[i].status == status &&
            !strcmp(role->outcomes.items[i].outcome, outcome))
            return;
    (void)TW_PUSH(model->arena, role->outcomes,
                  (tw_allowed_answer){.status = status, .outcome = outcome});
}

static void allow_declared(tw_model *model, tw_role *role, const tw_port *port) {
    tw_status status = port->flags & TW_SUCCESS_OUTCOME ? TW_SUCCESS : TW_FAILURE;
    for (const char *name = port->choices; name && *name; name += *name == '|') {
        size_t size = strcspn(name, "|");
        allow(model, role, status, name, size);
        name += size;
    }
}

void tw_list_named_outcomes(const tw_program *program, const tw_record *state,
                            void (*tell)(void *context, const tw_value *name), void *context) {
    const tw_record *parent = tw_parent_of(state);
    const tw_record *holder = tw_is_part(parent, TW_PART_CONCURRENCE) ? parent : state;
    for (uint32_t i = 0; i < holder->child_count; i++) {
        const tw_record *child = tw_child_of(holder, i);
        if (!tw_is_part(child, TW_PART_TRANSITION) ||
            child->links[TW_TRANSITION_NAMES] == TW_UNBOUND)
            continue;
        const tw_value *terms = tw_literal_at(program, child->links[TW_TRANSITION_TERMS]);
        for (uint32_t k = 0; k < terms->size; k++) {
            uint32_t term = tw_term_at(terms, k);
            if (term % TW_TERM_STATUSES == 0 &&
                (holder == state || tw_child_of(holder, term / TW_TERM_STATUSES) == state))
                tell(context,
                     &tw_literal_at(program, child->links[TW_TRANSITION_NAMES])->as.items[k]);
        }
    }
}

typedef struct allowance {
    tw_model *model;
    tw_role *role;
} allowance;

static void allow_either_way(void *context, const tw_value *name) {
    const allowance *to = context;
    allow(to->model, to->role, TW_SUCCESS, name->as.text, name->size);
    allow(to->model, to->role, TW_FAILURE, name->as.text, name->size);
}

void tw_find_outcomes(tw_model *model, uint32_t index) {
    const tw_record *record = &model->records[index];
    const tw_record *state = tw_state_above(record);
    tw_role *role = &model->roles[index];
    role->declares_outcomes = tw_node_at(model->source, record->id)->type != NULL;
    for (uint32_t port = 0; state && port < record->port_count; port++) {
        const tw_port *declared = tw_port_of(model, record, port);
        if (!declared || !(declared->flags & (TW_SUCCESS_OUTCOME | TW_FAILURE_OUTCOME)))
            continue;
        role->declares_outcomes = true;
        if (tw_is_machine_port(model, record, port))
            allow_declared(model, role, declared);
    }
    if (state && !role->declares_outcomes)
        tw_list_named_outcomes(model->source, state, allow_either_way, &(allowance){model, role});
}
