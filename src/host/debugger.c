/* The debugger's commands. They only say what is wanted; debugger_gate.c brings it about. */
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <tickwood/program.h>

#include "host/debugger_shared.h"

tw_debugger *tw_debugger_create(const tw_debugger_options *options) {
    tw_debugger *debugger = calloc(1, sizeof *debugger);
    if (!debugger)
        return NULL;
    debugger->descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (debugger->descriptor < 0) {
        free(debugger);
        return NULL;
    }
    debugger->options = *options;
    debugger->options.allows_forcing |= !options->is_live;
    debugger->pace = options->starts_paused ? TW_PACE_AT_REST : TW_PACE_FREE;
    debugger->cause = TW_NO_NODE;
    pthread_mutex_init(&debugger->commanding, NULL);
    return debugger;
}

void tw_debugger_destroy(tw_debugger *debugger) {
    if (!debugger)
        return;
    tw_debugger_detach(debugger);
    pthread_mutex_destroy(&debugger->commanding);
    close(debugger->descriptor);
    free(debugger);
}

static void announce(tw_debugger *debugger) {
    debugger->version++;
    debugger->rings++;
    eventfd_write(debugger->descriptor, 1);
}

void tw_debug_pause(tw_debugger *debugger) {
    int pace = debugger->pace;
    while (pace != TW_PACE_AT_REST &&
           !atomic_compare_exchange_weak(&debugger->pace, &pace, TW_PACE_PAUSING))
        continue;
    announce(debugger);
}

void tw_debug_resume(tw_debugger *debugger) {
    debugger->cause = TW_NO_NODE;
    debugger->pace = TW_PACE_FREE;
    announce(debugger);
}

bool tw_debug_is_paused(const tw_debugger *debugger) {
    return debugger->pace != TW_PACE_FREE;
}

void tw_debug_step(tw_debugger *debugger) {
    debugger->cause = TW_NO_NODE;
    int pace = debugger->pace;
    while (!atomic_compare_exchange_weak(&debugger->pace, &pace, pace > 0 ? pace + 1 : 1))
        continue;
    announce(debugger);
}

/* The node's own, or else a free one, or else NULL. */
static tw_mark_slot *slot_for(tw_debugger *debugger, tw_debug_node at) {
    tw_mark_slot *vacant = NULL;
    for (size_t i = 0; i < TW_MOST_DEBUG_MARKS; i++) {
        tw_mark_slot *slot = &debugger->slots[i];
        tw_mark_word word = slot->word;
        if (!tw_is_marked(word))
            vacant = vacant ? vacant : slot;
        else if (word.node == at.node && slot->fingerprint == at.fingerprint)
            return slot;
    }
    return vacant;
}

/* Sets either the mark's breakpoint or its result. */
static const char *change_mark(tw_debugger *debugger, tw_debug_mark mark, bool is_breakpoint) {
    pthread_mutex_lock(&debugger->commanding);
    tw_mark_slot *slot = slot_for(debugger, mark.at);
    if (slot) {
        slot->fingerprint = mark.at.fingerprint;
        /* The ticking thread may use up a result meanwhile. */
        tw_mark_word old = slot->word;
        tw_mark_word changed;
        do {
            changed = old;
            changed.node = mark.at.node;
            if (is_breakpoint) {
                changed.breaks = mark.breaks;
            } else {
                changed.forced = (uint8_t)mark.forced;
                changed.once = mark.once && mark.forced;
            }
            changed.serial++;
        } while (!atomic_compare_exchange_weak(&slot->word, &old, changed));
        debugger->marks_version++;
        announce(debugger);
    }
    pthread_mutex_unlock(&debugger->commanding);
    return slot || !(mark.breaks || mark.forced)
               ? NULL
               : "at most 1024 nodes can have a breakpoint or a forced result";
}

const char *tw_debug_break_at(tw_debugger *debugger, tw_debug_node at, bool breaks) {
    return change_mark(debugger, (tw_debug_mark){.at = at, .breaks = breaks}, true);
}

const char *tw_debug_force(tw_debugger *debugger, tw_debug_node at, tw_status result, bool once) {
    if (result != TW_IDLE && result != TW_SUCCESS && result != TW_FAILURE)
        return "a forced result is SUCCESS or FAILURE";
    if (result != TW_IDLE && !debugger->options.allows_forcing)
        return "forcing a result on a live robot needs --allow-control";
    return change_mark(debugger, (tw_debug_mark){.at = at, .forced = result, .once = once}, false);
}

tw_debug_state tw_debug_look(tw_debugger *debugger, tw_debug_mark *marks, size_t capacity) {
    /* The version comes first, so that whatever changes meanwhile is looked at again. */
    tw_debug_state state = {.version = debugger->version, .options = debugger->options};
    int pace = debugger->pace;
    state.is_paused = pace != TW_PACE_FREE;
    state.is_stopping = pace >= TW_PACE_PAUSING && debugger->is_attached;
    state.breaks = debugger->breaks;
    state.cause.node = state.is_paused ? debugger->cause : TW_NO_NODE;
    state.holds_cause = state.cause.node != TW_NO_NODE && debugger->holds_cause;
    state.cause.fingerprint = debugger->fingerprint;
    pthread_mutex_lock(&debugger->commanding);
    for (size_t i = 0; i < TW_MOST_DEBUG_MARKS; i++) {
        tw_mark_word word = debugger->slots[i].word;
        if (tw_is_marked(word) && state.mark_count++ < capacity)
            *marks++ = (tw_debug_mark){.at = {debugger->slots[i].fingerprint, word.node},
                                       .breaks = word.breaks,
                                       .forced = (tw_status)word.forced,
                                       .once = word.once};
    }
    pthread_mutex_unlock(&debugger->commanding);
    return state;
}

static void set_mark(tw_debugger *debugger, tw_debug_mark mark) {
    change_mark(debugger, mark, true);
    change_mark(debugger, mark, false);
}

void tw_copy_marks(tw_debugger *debugger, const tw_swap *swap) {
    tw_debug_mark marks[TW_MOST_DEBUG_MARKS];
    size_t count = tw_debug_look(debugger, marks, TW_COUNT(marks)).mark_count;
    for (size_t i = 0; i < count && debugger->spare_fingerprint != debugger->fingerprint; i++) {
        for (tw_node_id node = 0; node < tw_node_count(swap->to->program); node++) {
            tw_debug_mark copy = marks[i];
            copy.at = (tw_debug_node){debugger->spare_fingerprint, node};
            if (marks[i].at.fingerprint == debugger->fingerprint &&
                marks[i].at.node == swap->old_nodes[node])
                set_mark(debugger, copy);
        }
    }
}

void tw_drop_marks(tw_debugger *debugger, uint64_t fingerprint) {
    tw_debug_mark marks[TW_MOST_DEBUG_MARKS];
    size_t count = tw_debug_look(debugger, marks, TW_COUNT(marks)).mark_count;
    for (size_t i = 0; i < count; i++)
        if (marks[i].at.fingerprint == fingerprint)
            set_mark(debugger, (tw_debug_mark){.at = marks[i].at});
}
