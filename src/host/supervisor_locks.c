/* Locks are kept by name, so that they hold in the next instance too. */
#include <stdlib.h>
#include <string.h>

#include "host/supervisor.h"

enum { MOST_LOCK_NAMES = 1024 };

static bool is_named(const tw_charted *charted, const char *name) {
    return tw_is_way(charted->part.kind) && tw_answers_to(&charted->way, name);
}

/* Returns whether any way has the name. */
static bool order_by_name(tw_supervisor *supervisor, const char *name, tw_order order,
                          int64_t time) {
    const tw_board *board = supervisor->now.board;
    bool found = false;
    for (uint32_t i = 0; board && i < board->chart.count; i++) {
        if (!is_named(&board->chart.items[i], name))
            continue;
        tw_part part = board->chart.items[i].part;
        found |= tw_give_order(supervisor->instance, &part, order, time);
        /* A request that waits is still the same one. */
        tw_look_again(supervisor->instance, &part);
        board->standings[i].ticket = part.ticket;
    }
    return found;
}

const char *tw_lock_by_name(tw_supervisor *supervisor, const char *name, int64_t time) {
    bool found = order_by_name(supervisor, name, TW_LOCK, time);
    if (!found && (supervisor->instance || *name == '#'))
        return "no transition or gate has that name";
    /* A number means nothing in another tree. */
    if (*name == '#')
        return NULL;
    size_t count = 0;
    for (const tw_kept_text *lock = supervisor->locks; lock; lock = lock->next, count++)
        if (!strcmp(lock->text, name))
            return NULL;
    bool is_kept = count < MOST_LOCK_NAMES && tw_keep_text(&supervisor->locks, name);
    return is_kept || found ? NULL : "there is no room for another lock";
}

static bool share_a_way(const tw_board *board, const char *name, const char *other) {
    for (uint32_t i = 0; board && i < board->chart.count; i++)
        if (is_named(&board->chart.items[i], name) && is_named(&board->chart.items[i], other))
            return true;
    return false;
}

const char *tw_unlock_by_name(tw_supervisor *supervisor, const char *name, int64_t time) {
    bool found = order_by_name(supervisor, name, TW_UNLOCK, time);
    for (tw_kept_text **link = &supervisor->locks; *link;) {
        tw_kept_text *lock = *link;
        if (tw_answers_to(&(tw_way){.node = TW_NO_NODE, .path = lock->text}, name) ||
            share_a_way(supervisor->now.board, name, lock->text)) {
            *link = lock->next;
            free(lock);
            found = true;
        } else {
            link = &lock->next;
        }
    }
    return found ? NULL : "no transition, gate or lock has that name";
}

void tw_keep_locks(tw_supervisor *supervisor) {
    const tw_board *board = supervisor->now.board;
    for (uint32_t i = 0; i < board->chart.count; i++) {
        const tw_charted *charted = &board->chart.items[i];
        if (!board->standings[i].is_locked)
            continue;
        const tw_kept_text *lock = supervisor->locks;
        while (lock && !is_named(charted, lock->text))
            lock = lock->next;
        if (!lock)
            tw_keep_text(&supervisor->locks, charted->way.path);
    }
}

void tw_restore_locks(tw_supervisor *supervisor, int64_t time) {
    for (const tw_kept_text *lock = supervisor->locks; lock; lock = lock->next)
        order_by_name(supervisor, lock->text, TW_LOCK, time);
}
