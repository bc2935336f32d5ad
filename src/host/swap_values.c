/* Carrying the entries' values over to a new version. They stay where they are in the pool, which
 * every version shares, so a large one costs no more than a number. */
#include "core/blackboard.h"
#include "host/swap_plan.h"

static tw_error convert(const tw_swap_plan *plan, tw_instance *from, tw_entry entry,
                        tw_value *owned) {
    tw_value value = tw_value_even_if_stale(tw_slot_of(from, entry));
    const tw_entry_rule *rule = &plan->new.program->entries[plan->entries[entry].twin];
    *owned = tw_none();
    return value.type == TW_NONE ? TW_OK : tw_convert(from, &value, rule, owned);
}

tw_entry tw_find_misfit(const tw_swap_plan *plan, tw_instance *from) {
    for (tw_entry entry = 0; entry < from->program->entry_count; entry++) {
        if (plan->entries[entry].carriage != TW_CARRY_CONVERTED)
            continue;
        tw_value converted;
        if (convert(plan, from, entry, &converted))
            return entry;
        tw_release(from, &converted);
    }
    return TW_NO_ENTRY;
}

/* One more write is a new ticket, so an answer to the old request is void. */
static void limit_orders(tw_slot *slot, unsigned kept) {
    slot->value.as.integer &= kept;
    slot->writes++;
}

static void carry(tw_swap_plan *plan, tw_instance *from, tw_entry entry, tw_slot *to) {
    tw_slot *slot = tw_slot_of(from, entry);
    tw_carriage carriage = plan->entries[entry].carriage;
    *to = *slot;
    if (carriage == TW_CARRY_CONVERTED) {
        (void)convert(plan, from, entry, &to->value);
        tw_empty_slot(from, slot);
        if (to->stale_type) {
            to->stale_type = to->value.type;
            to->value.type = TW_NONE;
        }
    } else if (carriage == TW_CARRY_UNAPPROVED) {
        limit_orders(to, ~(unsigned)(TW_IS_APPROVED | TW_IS_FORCED));
    } else if (carriage == TW_CARRY_LOCK) {
        limit_orders(to, TW_IS_LOCKED);
    }
    if (to->value.storage == TW_CONSTANT)
        plan->borrowed[plan->borrowed_count++] = to->value.as.object;
}

void tw_carry_values(tw_swap_plan *plan, tw_instance *from, tw_instance *to) {
    const tw_program *old = from->program;
    for (tw_entry entry = 0; entry < old->entry_count; entry++) {
        if (plan->entries[entry].carriage)
            carry(plan, from, entry, tw_slot_of(to, plan->entries[entry].twin));
        else
            tw_empty_slot(from, tw_slot_of(from, entry));
    }
    tw_release_range(from, old->conversions, old->block_size, sizeof(tw_value));
    to->pool = from->pool;
    from->pool = NULL;
    for (uint32_t i = 0; i < plan->wholes.count; i++)
        to->program->refresh_fields(to, plan->wholes.items[i]);
}
