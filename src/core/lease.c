#include "core/lease.h"

#include "core/tap_point.h"

static void give_back(tw_lease *lease) {
    tw_lease **link = &lease->holder->leases;
    while (*link != lease)
        link = &(*link)->next;
    *link = lease->next;
    lease->holder = NULL;
}

void tw_hold_lease(tw_node *node, tw_lease *lease, bool renews) {
    tw_instance *instance = tw_instance_of(node);
    lease->is_renewed = renews;
    if (lease->holder == instance)
        return;
    if (lease->holder)
        give_back(lease);
    lease->holder = instance;
    lease->next = instance->leases;
    instance->leases = lease;
}

void tw_let_leases_lapse(tw_instance *instance, bool spares_renewed) {
    for (tw_lease *lease = instance->leases, *next = NULL; lease; lease = next) {
        bool lasts = spares_renewed && lease->is_renewed;
        next = lease->next;
        lease->is_renewed = false;
        if (!lasts) {
            give_back(lease);
            tw_tell_tap(instance, (tw_act){.kind = TW_ACT_LAPSING, .detail = true});
            lease->lapse(lease, instance);
            tw_tell_tap(instance, (tw_act){.kind = TW_ACT_LAPSING});
        }
    }
}
