/* Pairing the entries of two versions, and finding what has changed. */
#include "host/swap_plan.h"

#include "core/script.h"

/* Entries. */

static const tw_value *constant_of(const tw_program *program, tw_operand operand) {
    return &program->constants[operand / sizeof(tw_value)];
}

/* By entry; NULL where it has none. */
static const tw_value **first_values_of(tw_arena *arena, const tw_program *program) {
    const tw_value **values = TW_NEW_ARRAY(arena, const tw_value *, program->entry_count);
    for (uint32_t i = 0; i < program->initial_value_count; i++)
        values[program->initial_values[i].entry] =
            constant_of(program, program->initial_values[i].constant);
    return values;
}

/* 0 is the root's. */
static uint32_t scope_of(tw_node_id owner) {
    return owner == TW_NO_NODE ? 0 : owner + 1;
}

typedef struct namesake {
    tw_entry entry;
    struct namesake *next; /* a node may have several private entries of one name */
} namesake;

static tw_map index_entries(tw_arena *arena, const tw_swap_side *side) {
    tw_map index = {0};
    for (tw_entry entry = side->program->entry_count; entry--;) {
        const tw_entry_info *info = tw_entry_at(side->program, entry);
        if (entry == side->level)
            continue;
        void **first = tw_map_place(&index, arena, scope_of(info->subtree), info->name);
        *first = tw_arena_copy(arena, &(namesake){entry, *first}, 1, sizeof(namesake));
    }
    return index;
}

static tw_entry take_namesake(tw_swap_plan *plan, tw_map *index, const tw_entry_info *info) {
    tw_node_id owner =
        info->subtree == TW_NO_NODE ? TW_NO_NODE : plan->old.nodes[info->subtree].twin;
    if (owner == TW_NO_NODE && info->subtree != TW_NO_NODE)
        return TW_NO_ENTRY;
    void **first = tw_map_place(index, &plan->arena, scope_of(owner), info->name);
    const namesake *found = *first;
    *first = found ? found->next : NULL;
    return found ? found->entry : TW_NO_ENTRY;
}

/* An entry that a literal starts is that literal: with another, it is another entry. */
static void pair_entries(tw_swap_plan *plan) {
    const tw_program *old = plan->old.program;
    const tw_value **old_values = first_values_of(&plan->arena, old);
    const tw_value **new_values = first_values_of(&plan->arena, plan->new.program);
    tw_map index = index_entries(&plan->arena, &plan->new);
    plan->entries = TW_NEW_ARRAY(&plan->arena, tw_swap_entry, old->entry_count);
    for (tw_entry entry = 0; entry < old->entry_count; entry++) {
        tw_entry twin = entry == plan->old.level
                            ? plan->new.level
                            : take_namesake(plan, &index, tw_entry_at(old, entry));
        const tw_value *was = old_values[entry];
        const tw_value *is = twin == TW_NO_ENTRY ? NULL : new_values[twin];
        bool starts_alike = was && is ? tw_values_equal(was, is) : was == is;
        plan->entries[entry].twin = starts_alike ? twin : TW_NO_ENTRY;
    }
}

/* Nodes. */

/* Of a script, or a port that has none. Objects are left to the text of their attributes. */
static bool are_same_values(const tw_swap_plan *plan, tw_operand was, tw_operand is) {
    const tw_program *old = plan->old.program;
    const tw_program *new = plan->new.program;
    if ((was | is) & TW_IN_CONSTANTS) {
        if (!(was & is & TW_IN_CONSTANTS))
            return false;
        const tw_value *a = constant_of(old, was);
        const tw_value *b = constant_of(new, is);
        bool same_bits = a->type < TW_TEXT && a->as.integer == b->as.integer; /* as NaNs have */
        return a->type == b->type && (a->type == TW_OBJECT || same_bits || tw_values_equal(a, b));
    }
    tw_entry entry = tw_operand_entry(old, was);
    tw_entry twin = tw_operand_entry(new, is);
    if (entry == TW_NO_ENTRY || twin == TW_NO_ENTRY)
        return entry == twin && was - old->temporaries == is - new->temporaries;
    return plan->entries[entry].twin == twin;
}

static const char *function_name(const tw_program *program, const tw_instruction *call) {
    const tw_value *number = constant_of(program, call->b);
    const char *name = program->outline->origin.function_names.items[number->as.integer];
    return name ? name : "";
}

static bool are_same_instructions(const tw_swap_plan *plan, const tw_instruction *was,
                                  const tw_instruction *is) {
    if (was->operation != is->operation || was->flags != is->flags)
        return false;
    if (was->operation >= TW_OP_JUMP)
        return was->to == is->to;
    return are_same_values(plan, was->to, is->to) && are_same_values(plan, was->a, is->a) &&
           (was->operation == TW_OP_CALL ? !strcmp(function_name(plan->old.program, was),
                                                   function_name(plan->new.program, is))
                                         : are_same_values(plan, was->b, is->b));
}

static const tw_instruction *script_at(const tw_program *program, tw_operand operand) {
    const tw_value *constant = operand & TW_IN_CONSTANTS ? constant_of(program, operand) : NULL;
    return constant && constant->type == TW_SCRIPT ? constant->as.object : NULL;
}

static bool are_same_links(const tw_swap_plan *plan, tw_operand old, tw_operand new) {
    const tw_instruction *was = script_at(plan->old.program, old);
    const tw_instruction *is = script_at(plan->new.program, new);
    if (!was || !is)
        return !was && !is && are_same_values(plan, old, new);
    for (; are_same_instructions(plan, was, is); was++, is++)
        if (was->flags & TW_LAST)
            return true;
    return false;
}

static bool have_same_ports(const tw_swap_plan *plan, const tw_node_type *type,
                            const tw_record *was, const tw_record *is) {
    bool same = was->port_count == is->port_count;
    for (uint32_t port = 0; same && port < was->port_count; port++)
        same = (port < type->port_count && type->ports[port].flags & TW_LINKED) ||
               are_same_links(plan, was->links[port], is->links[port]);
    return same;
}

/* A provider may make a type anew for each version. */
static bool are_same_types(const tw_node_type *a, const tw_node_type *b) {
    const tw_behavior *was = a->behavior;
    const tw_behavior *is = b->behavior;
    return a == b || (!a->behavior_symbol && !b->behavior_symbol && was->tick == is->tick &&
                      was->enter == is->enter && was->flags == is->flags &&
                      was->state_size == is->state_size && was->memory_size == is->memory_size &&
                      tw_stops_slowly(was) == tw_stops_slowly(is));
}

static bool is_same_node(const tw_swap_plan *plan, tw_node_id old, tw_node_id new) {
    const tw_node_type *type = tw_node_at(plan->old.program, old)->type;
    const tw_record *was = tw_own_record(&plan->old, old);
    const tw_record *is = tw_own_record(&plan->new, new);
    if (tw_swap_key(plan->old.program, old) != tw_swap_key(plan->new.program, new) ||
        !are_same_types(type, tw_node_at(plan->new.program, new)->type) ||
        (was->flags ^ is->flags) & TW_RECORD_CONDITIONED)
        return false;
    return (tw_is_known_by_name(type) || have_same_ports(plan, type, was, is)) &&
           (!(was->flags & TW_RECORD_CONDITIONED) ||
            have_same_ports(plan, &tw_conditions_type, was - 1, is - 1));
}

/* Of two nodes that differ. */
static bool keeps_evidence(const tw_swap_plan *plan, tw_node_id old, tw_node_id new) {
    const tw_record *was = tw_own_record(&plan->old, old);
    const tw_record *is = tw_own_record(&plan->new, new);
    unsigned ports = is->behavior->evidence_ports;
    bool keeps = ports && was->port_count == is->port_count &&
                 are_same_types(tw_node_at(plan->old.program, old)->type,
                                tw_node_at(plan->new.program, new)->type);
    for (uint32_t port = 0; keeps && port < is->port_count && ports >> port; port++)
        keeps = !(ports >> port & 1) || are_same_links(plan, was->links[port], is->links[port]);
    return keeps;
}

static const tw_keeping *keeping_of(const tw_behavior *behavior) {
    static const tw_keeping *const families[] = {tw_sequence_keeping, tw_parallel_keeping,
                                                 tw_machine_keeping, tw_nav2_keeping,
                                                 tw_ranking_keeping};
    for (size_t i = 0; i < TW_COUNT(families); i++)
        for (const tw_keeping *keeping = families[i]; keeping->behavior; keeping++)
            if (keeping->behavior == behavior)
                return keeping;
    return NULL;
}

/* A transition counts only if it needs more than it would by default. */
static bool is_gate(const tw_program *program, const tw_record *record) {
    return tw_asks(record) &&
           (tw_is_part(record, TW_PART_GATE) ||
            constant_of(program, record->links[TW_GATE_NEEDS])->as.integer - 1 > TW_AUTONOMY_LOW);
}

static void look_at_types(tw_arena *arena, tw_swap_side *side) {
    side->level = TW_NO_ENTRY;
    for (tw_node_id node = 0; node < side->count; node++) {
        const tw_record *record = tw_own_record(side, node);
        side->nodes[node].keeping = keeping_of(record->behavior);
        if (tw_asks(record))
            side->level = tw_operand_entry(side->program, record->links[TW_GATE_LEVEL]);
        if (record->behavior->state_callbacks)
            (void)TW_PUSH(arena, side->with_callbacks, node);
    }
}

static void compare_downwards(tw_swap_plan *plan) {
    plan->old_nodes = TW_NEW_ARRAY(&plan->arena, tw_node_id, plan->new.count);
    for (tw_node_id node = 0; node < plan->new.count; node++) {
        tw_swap_node *is = &plan->new.nodes[node];
        is->is_same = is->twin != TW_NO_NODE && is_same_node(plan, is->twin, node);
        plan->old_nodes[node] = is->is_same ? is->twin : TW_NO_NODE;
        plan->outcome.added += is->twin == TW_NO_NODE;
        if (is->twin != TW_NO_NODE && tw_own_record(&plan->new, node)->behavior->watch_count)
            (void)TW_PUSH(&plan->arena, plan->watching, is->twin);
        if (is->twin != TW_NO_NODE && !is->is_same && keeps_evidence(plan, is->twin, node))
            (void)TW_PUSH(&plan->arena, plan->remembering, is->twin);
        if (!is->is_same)
            continue;
        tw_swap_node *was = &plan->old.nodes[is->twin];
        const tw_swap_node *above = node ? &plan->new.nodes[is->parent] : NULL;
        was->is_same = true;
        was->is_kept = is->is_kept =
            above ? above->is_kept && above->twin == was->parent : !is->twin;
        plan->outcome.unchanged += is->is_kept;
        if (tw_own_record(&plan->new, node)->behavior->memory_size ||
            (is->keeping && is->keeping->has_place_while_idle))
            (void)TW_PUSH(&plan->arena, plan->remembering, is->twin);
    }
    plan->outcome.changed = plan->new.count - plan->outcome.added - plan->outcome.unchanged;
    plan->outcome.removed = plan->old.count - plan->outcome.changed - plan->outcome.unchanged;
}

static void compare_upwards(tw_swap_plan *plan) {
    for (tw_node_id node = plan->new.count; node--;) {
        tw_swap_node *is = &plan->new.nodes[node];
        is->has_gate = is_gate(plan->new.program, tw_own_record(&plan->new, node));
        is->has_new_gate = is->has_gate && !is->is_kept;
        is->is_intact = is->is_same && is->end - node == plan->old.nodes[is->twin].end - is->twin;
        TW_EACH_CHILD(&plan->new, node, child) {
            const tw_swap_node *below = &plan->new.nodes[child];
            is->has_gate |= below->has_gate;
            is->has_new_gate |= below->has_new_gate;
            is->is_intact &= below->is_intact && below->twin - is->twin == child - node;
        }
        if (is->is_same)
            plan->old.nodes[is->twin].is_intact = is->is_intact;
    }
}

/* What becomes of the values. */

/* An approval was for what the operator saw: the gated nodes, or the transition's whole state. */
static tw_carriage carriage_of_orders(const tw_swap_plan *plan, tw_node_id part) {
    const tw_swap_node *node = &plan->old.nodes[part];
    bool is_transition = tw_is_part(tw_own_record(&plan->old, part), TW_PART_TRANSITION);
    if (!node->is_kept)
        return TW_CARRY_LOCK;
    return plan->old.nodes[is_transition ? node->parent : part].is_intact ? TW_CARRY_AS_IT_IS
                                                                          : TW_CARRY_UNAPPROVED;
}

static tw_carriage carriage_of(const tw_swap_plan *plan, tw_entry entry) {
    const tw_entry_info *info = tw_entry_at(plan->old.program, entry);
    tw_entry twin = plan->entries[entry].twin;
    if (twin == TW_NO_ENTRY || info->is_field || tw_entry_at(plan->new.program, twin)->is_field)
        return TW_CARRY_NOTHING;
    const tw_node_info *owner = tw_node_at(plan->old.program, info->subtree);
    if (owner && owner->kind != TW_SUBTREE && entry != plan->old.level) {
        if (tw_asks(tw_own_record(&plan->old, info->subtree)))
            return carriage_of_orders(plan, info->subtree);
        if (!plan->old.nodes[info->subtree].is_same)
            return TW_CARRY_NOTHING;
    }
    const tw_entry_rule *was = &plan->old.program->entries[entry];
    const tw_entry_rule *is = &plan->new.program->entries[twin];
    return is->type == TW_ANY || (was->type == is->type && was->item_type == is->item_type &&
                                  was->object == is->object)
               ? TW_CARRY_AS_IT_IS
               : TW_CARRY_CONVERTED;
}

void tw_make_plan(tw_swap_plan *plan) {
    const tw_program *new = plan->new.program;
    tw_pair_nodes(plan);
    look_at_types(&plan->arena, &plan->old);
    look_at_types(&plan->arena, &plan->new);
    pair_entries(plan);
    compare_downwards(plan);
    compare_upwards(plan);
    for (tw_entry entry = 0; entry < plan->old.program->entry_count; entry++)
        plan->entries[entry].carriage = carriage_of(plan, entry);
    for (tw_entry entry = 0; entry < new->entry_count; entry++)
        if (new->entries[entry].has_fields)
            (void)TW_PUSH(&plan->arena, plan->wholes, entry);
    plan->borrowed = TW_NEW_ARRAY(&plan->arena, const void *, new->entry_count);
}
