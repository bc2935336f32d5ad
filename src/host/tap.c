/* A tap gives its instance a copy of the program, in which the external nodes and functions are
 * wrappers around their own callbacks. So the tick loop knows nothing of taps. */
#include "host/tap.h"

#include "host/allocator.h"

typedef struct tapped_behavior {
    tw_behavior wrappers;
    const tw_behavior *own;
    bool is_external;
    bool is_watched;
} tapped_behavior;

typedef struct tapped_function {
    tw_function wrapper;
    const tw_function *own;
} tapped_function;

/* What is compared after a call, to find what it did beside its writes. */
typedef struct open_call {
    tw_tap *tap; /* NULL if the call is not to be told */
    bool faulted;
    uint8_t flags;
    int64_t deadline;
} open_call;

static const tw_tap_listener deaf;

static tw_tap *tap_of(const tw_instance *instance) {
    return (tw_tap *)instance->observers;
}

static const tapped_behavior *behavior_of(const tw_node *node) {
    return (const tapped_behavior *)node->record->behavior;
}

static int64_t deadline_of(const tw_instance *instance, const tw_record *record) {
    return tw_stops_slowly(record->behavior) ? *tw_stop_deadline_of(instance, record) : 0;
}

static inline open_call begin_call(tw_node *node, bool is_external) {
    tw_instance *instance = tw_instance_of(node);
    tw_tap *tap = tap_of(instance);
    if (tap->caller || !is_external)
        return (open_call){0};
    tap->caller = node->record;
    return (open_call){tap, instance->faulted, tw_cell_of(instance, node->record)->flags,
                       deadline_of(instance, node->record)};
}

static inline bool has_failed(const tw_instance *instance, bool was_faulted, uint32_t result) {
    return instance->callback_failed || instance->faulted != was_faulted ||
           (result == TW_ERROR && instance->fault.error);
}

static inline void tell_call(tw_tap *tap, const tw_tapped_call *call) {
    if (tap->listener->called)
        tap->listener->called(tap->context, call);
    tap->caller = NULL;
}

static inline uint32_t end_call(const open_call *call, uint32_t result, const tw_value *value) {
    tw_tap *tap = call->tap;
    if (!tap)
        return result;
    const tw_instance *instance = tap->instance;
    const tw_record *record = tap->caller;
    tw_tapped_call told = {.result = result,
                           .value = value,
                           .failed = has_failed(instance, call->faulted, result),
                           .reversed = tw_cell_of(instance, record)->flags & ~call->flags &
                                       TW_CELL_REVERSED,
                           .moved_deadline = deadline_of(instance, record) != call->deadline};
    tell_call(tap, &told);
    return result;
}

static tw_status ask_override(tw_tap *tap, const tw_record *leaf) {
    tw_status answer = tap->override(tap->override_context, leaf->id);
    if (tap->listener->overrode)
        tap->listener->overrode(tap->context, leaf, answer);
    return answer;
}

/* A leaf that was held back has yet to start, though the engine takes it to be running. */
static tw_status tick_leaf(tw_node *node) {
    tw_instance *instance = tw_instance_of(node);
    tw_tap *tap = tap_of(instance);
    const tapped_behavior *behavior = behavior_of(node);
    tw_cell *cell = tw_cell_of(instance, node->record);
    if (cell->flags & TW_CELL_HELD) {
        cell->flags &= (uint8_t)~TW_CELL_HELD;
        cell->phase = TW_PHASE_IDLE;
    }
    bool starts = cell->phase != TW_PHASE_RUNNING;
    tw_status forced =
        starts && behavior->is_watched && tap->override ? ask_override(tap, node->record) : TW_IDLE;
    if (forced == TW_RUNNING)
        cell->flags |= TW_CELL_HELD;
    if (forced)
        return forced;
    const tw_behavior *own = behavior->own;
    open_call call = begin_call(node, behavior->is_external);
    return (tw_status)end_call(&call, (starts && own->start ? own->start : own->tick)(node), NULL);
}

/* The same for less, where there is no override, and neither `start` nor a stop deadline. */
static tw_status tick_simple_leaf(tw_node *node) {
    tw_instance *instance = tw_instance_of(node);
    tw_tap *tap = tap_of(instance);
    bool was_faulted = instance->faulted;
    tap->caller = node->record;
    tw_tapped_call told = {.result = behavior_of(node)->own->tick(node)};
    told.failed = has_failed(instance, was_faulted, told.result);
    tell_call(tap, &told);
    return (tw_status)told.result;
}

static bool is_held(tw_node *node) {
    return tw_cell_of(tw_instance_of(node), node->record)->flags & TW_CELL_HELD;
}

static void halt(tw_node *node) {
    const tapped_behavior *behavior = behavior_of(node);
    if (is_held(node))
        return;
    open_call call = begin_call(node, behavior->is_external);
    if (behavior->own->halt)
        behavior->own->halt(node);
    end_call(&call, 0, NULL);
}

static bool stopped(tw_node *node) {
    if (is_held(node))
        return true;
    open_call call = begin_call(node, behavior_of(node)->is_external);
    return end_call(&call, behavior_of(node)->own->stopped(node), NULL);
}

static tw_step enter(tw_node *node) {
    open_call call = begin_call(node, true);
    return end_call(&call, behavior_of(node)->own->enter(node), NULL);
}

static tw_step child_done(tw_node *node, uint32_t child, tw_status status) {
    open_call call = begin_call(node, true);
    return end_call(&call, behavior_of(node)->own->child_done(node, child, status), NULL);
}

static tw_step wind_down(tw_node *node) {
    open_call call = begin_call(node, true);
    return end_call(&call, behavior_of(node)->own->wind_down(node), NULL);
}

static tw_stop_category stop_category(tw_node *node) {
    open_call call = begin_call(node, behavior_of(node)->is_external);
    return (tw_stop_category)end_call(&call, behavior_of(node)->own->stop_category(node), NULL);
}

static bool call_function(tw_node *node, void *context, const tw_value *arguments,
                          tw_value *result) {
    const tw_function *own = ((const tapped_function *)context)->own;
    open_call call = begin_call(node, true);
    bool succeeded = own->call(node, own->context, arguments, result);
    bool gave_value = succeeded && !tw_instance_of(node)->callback_failed;
    return end_call(&call, succeeded, gave_value ? result : NULL);
}

static void wrap(tapped_behavior *tapped, tw_record *record, const tw_behavior *own,
                 bool is_external) {
    *tapped = (tapped_behavior){*own, own, is_external, false};
    tw_behavior *wrappers = &tapped->wrappers;
    wrappers->start = own->start ? tick_leaf : NULL;
    wrappers->tick = own->tick ? tick_leaf : NULL;
    wrappers->stopped = own->stopped ? stopped : NULL;
    wrappers->enter = own->enter ? enter : NULL;
    wrappers->child_done = own->child_done ? child_done : NULL;
    wrappers->wind_down = own->wind_down ? wind_down : NULL;
    wrappers->stop_category = own->stop_category ? stop_category : NULL;
    wrappers->halt = halt;
    record->behavior = wrappers;
}

static void tell_act(tw_tap *tap, const tw_act *act) {
    if (tap->listener->acted)
        tap->listener->acted(tap->context, act);
    if (tap->tracer)
        tap->tracer(tap->tracer_context, act);
}

static void remove_tap(tw_tap *tap) {
    tap->instance->observers = tap->point.observer.next;
    tap->instance->program = tap->program.outline->program;
    tw_arena_free(&tap->arena);
}

static void hear(tw_instance *instance, const tw_act *act) {
    tw_tap *tap = tap_of(instance);
    if (act->kind < TW_ACT_OVER) {
        tap->ticks += act->kind == TW_ACT_TICK;
        if (!tap->acts++)
            tell_act(tap, act);
    } else if (act->kind == TW_ACT_POSTING) {
        tap->is_posting = act->detail;
    } else if (act->kind == TW_ACT_LAPSING) {
        tap->is_lapsing = act->detail;
    } else if (act->kind != TW_ACT_OVER || !--tap->acts) {
        tell_act(tap, act);
    }
    if (act->kind == TW_ACT_DESTROYED)
        remove_tap(tap);
}

void tw_drop_tap(tw_instance *instance) {
    tw_tap *tap = (tw_tap *)tw_tap_point_of(instance);
    if (!tap)
        return;
    tap->point.observer.next = NULL;
    tap->listener = &deaf;
    hear(instance, &(tw_act){.kind = TW_ACT_DESTROYED});
}

static void poll_slow_stoppers(tw_instance *instance) {
    hear(instance, &(tw_act){.kind = TW_ACT_POLL});
    tw_poll_slow_stoppers(instance);
    hear(instance, &(tw_act){.kind = TW_ACT_OVER});
}

static bool compared(tw_instance *instance, const tw_value *object, bool equal) {
    tw_tap *tap = tap_of(instance);
    bool is_told = tap->listener->compared && !tap->caller;
    return is_told ? tap->listener->compared(tap->context, object, equal) : equal;
}

static void broadcast(const tw_instance *instance, tw_event_kind kind, const tw_record *record,
                      uint32_t detail) {
    tw_tap *tap = tap_of(instance);
    if (kind == TW_EVENT_WROTE) {
        tap->writers[detail] = (tw_writer_of){record ? record->id : TW_NO_NODE, tap->ticks};
        if (tap->listener->wrote)
            tap->listener->wrote(tap->context, detail);
    } else if (tap->listener->answered && kind == TW_EVENT_ANSWERED &&
               !(record->flags & TW_RECORD_CONDITIONED)) {
        tap->listener->answered(tap->context, record->id);
    }
    const tw_observer *next = tap->point.observer.next;
    if (next)
        next->broadcast(instance, kind, record, detail);
}

static void ignore(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    (void)event;
}

static bool wrap_records(tw_tap *tap) {
    tw_program *program = &tap->program;
    tw_record *records =
        tw_arena_copy(&tap->arena, program->records, program->record_count, sizeof *records);
    program->records = records;
    for (uint32_t i = 0; records && i < program->record_count; i++) {
        if (tw_is_builtin(program, &records[i]))
            continue;
        tapped_behavior *tapped = TW_NEW(&tap->arena, tapped_behavior);
        if (!tapped)
            return false;
        const tw_behavior *own = records[i].behavior;
        wrap(tapped, &records[i], own, true);
        if (own->tick && !own->start && !own->stopped)
            tapped->wrappers.tick = tick_simple_leaf;
    }
    return records != NULL;
}

static bool wrap_functions(tw_tap *tap) {
    tw_program *program = &tap->program;
    const tw_origin *origin = &program->outline->origin;
    uint32_t count = origin->function_names.count;
    const tw_function **functions = TW_NEW_ARRAY(&tap->arena, const tw_function *, count);
    tapped_function *tapped = TW_NEW_ARRAY(&tap->arena, tapped_function, count);
    if (!functions || !tapped)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const tw_function *own = program->functions[i];
        tapped[i] = (tapped_function){{call_function, &tapped[i], own->argument_count}, own};
        functions[i] = origin->function_names.items[i] ? &tapped[i].wrapper : own;
    }
    program->functions = functions;
    return true;
}

static tw_tap *tap_into(tw_instance *instance) {
    const tw_program *program = instance->program;
    if (tw_tap_point_of(instance))
        return tap_of(instance);
    tw_arena arena = {.allocator = tw_allocator_of(program)};
    tw_tap *tap = program->outline ? TW_NEW(&arena, tw_tap) : NULL;
    if (!tap)
        return NULL;
    *tap = (tw_tap){.point = {{ignore, tw_tap_mark(&tap->program), instance->observers, broadcast},
                              hear,
                              compared,
                              false},
                    .program = *program,
                    .instance = instance,
                    .arena = arena,
                    .listener = &deaf};
    tap->program.poll = program->poll ? poll_slow_stoppers : NULL;
    tap->writers = TW_NEW_ARRAY(&tap->arena, tw_writer_of, program->entry_count);
    if (!tap->writers || !wrap_records(tap) || !wrap_functions(tap)) {
        tw_arena_free(&tap->arena);
        return NULL;
    }
    instance->program = &tap->program;
    instance->observers = &tap->point.observer;
    return tap;
}

tw_tap *tw_listen(tw_instance *instance, const tw_tap_listener *listener, void *context) {
    tw_tap *tap = tap_into(instance);
    if (!tap || tap->listener != &deaf)
        return NULL;
    tap->listener = listener;
    tap->point.hears_nodes = listener->answered != NULL;
    tap->context = context;
    tap->ticks = 0;
    for (tw_entry entry = 0; entry < tap->program.entry_count; entry++)
        tap->writers[entry] = (tw_writer_of){TW_NO_NODE, 0};
    return tap;
}

/* A tap that has had an override stays, since only it can start a leaf that was held back. */
void tw_stop_listening(tw_tap *tap) {
    tap->listener = &deaf;
    tap->point.hears_nodes = false;
    if (!tap->leaves && !tap->tracer)
        remove_tap(tap);
}

/* Only now are the built-in leaves wrapped too, so that a recorder alone does not slow them. */
static bool wrap_leaves(tw_tap *tap) {
    const tw_program *program = &tap->program;
    const tw_record *originals = program->outline->program->records;
    tap->leaves = TW_NEW_ARRAY(&tap->arena, tapped_behavior, program->outline->node_count);
    for (uint32_t i = 1; tap->leaves && i < program->record_count; i++) {
        tw_record *record = (tw_record *)&program->records[i];
        if (record->shape <= TW_SHAPE_STATEFUL)
            wrap(&tap->leaves[record->id], record, originals[i].behavior,
                 !tw_is_builtin(program, record));
    }
    return tap->leaves != NULL;
}

bool tw_set_override(tw_instance *instance, tw_override *override, void *context) {
    if (!override && !tw_tap_point_of(instance))
        return true;
    tw_tap *tap = tap_into(instance);
    if (!tap || (override && !tap->leaves && !wrap_leaves(tap)))
        return false;
    tap->override = override;
    tap->override_context = context;
    return true;
}

bool tw_hear_acts(tw_instance *instance, tw_act_tracer *tracer, void *context) {
    tw_tap *tap = tap_into(instance);
    if (!tap)
        return false;
    tap->tracer = tracer;
    tap->tracer_context = context;
    return true;
}

void tw_watch_leaf(tw_instance *instance, tw_node_id leaf, bool watched) {
    tw_tap *tap = (tw_tap *)tw_tap_point_of(instance);
    if (tap && tap->leaves && leaf < tw_node_count(instance->program))
        tap->leaves[leaf].is_watched = watched;
}

bool tw_halt_leaves(tw_instance *instance, tw_time now, tw_node_id leaf, tw_halt_cause cause) {
    const tw_program *program = instance->program;
    if (!tw_begin(instance, now))
        return false;
    /* Records are in the order of their nodes, and none comes before its node's number. */
    for (uint32_t i = leaf == TW_NO_NODE ? 1 : leaf + 1;
         i < program->record_count && program->records[i].id <= leaf; i++) {
        const tw_record *at = program->records + i;
        bool is_meant = leaf == TW_NO_NODE ? !(at->behavior->flags & TW_PURE) : at->id == leaf;
        /* With its conditions, so that `_onHalted` runs and the others are tested again. */
        if (is_meant && at->shape <= TW_SHAPE_STATEFUL &&
            tw_cell_of(instance, at)->phase == TW_PHASE_RUNNING)
            tw_halt_alone(instance, at->flags & TW_RECORD_CONDITIONED ? at - 1 : at, cause);
    }
    if (instance->faulted)
        tw_halt_tree(instance, TW_HALT_ERROR, TW_STOP_KEEP_POWER);
    return !instance->faulted;
}
