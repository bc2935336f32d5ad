/* A fault is part of the leaf, as the engine, a recorder and a debugger see it. So the tree takes
 * an injected failure for any other, and a recording replays without the scenario. */
#include "scenario/injector.h"

#include <string.h>

#include "core/engine.h"
#include "core/lineage.h"
#include "scenario/entries.h"
#include "scenario/leaves.h"

/* What the leaf's own code is doing, while the engine takes the leaf to be running. */
typedef enum activity { WORKING, STOPPING, AT_REST } activity;

typedef struct faulty_leaf {
    tw_behavior wrappers;
    const tw_behavior *own;
    TW_VECTOR(const tw_injection *) faults;
    uint64_t calls;
    activity activity;
    tw_status result; /* TW_IDLE, or what it will answer once it is at rest and `due` has come */
    int64_t due;
} faulty_leaf;

typedef struct stale_entry {
    const tw_injection *fault;
    tw_entry entry;
} stale_entry;

struct tw_injector {
    /* The leaves' contexts are their own, so the wrappers find the injector by this. It also closes
     * the shortcut by which a write would get past a frozen entry. */
    tw_observer observer;
    tw_instance *instance;
    tw_mock_set *mocks;
    uint64_t tick;
    faulty_leaf **leaves; /* by node */
    bool *has_struck;     /* by fault */
    TW_VECTOR(stale_entry) stale_entries;
};

/* What the faults of one leaf come to, at one call. */
typedef struct affliction {
    bool fails;
    bool is_silent;
    int64_t delay;
    int64_t work; /* the time that the call takes */
} affliction;

static void ignore(void *context, const tw_instance *instance, const tw_event *event) {
    (void)context;
    (void)instance;
    (void)event;
}

static tw_injector *injector_of(tw_node *node) {
    const tw_observer *observer = tw_instance_of(node)->observers;
    while (observer->notify != ignore)
        observer = observer->next;
    return observer->context;
}

static bool covers(const tw_injection *fault, uint64_t tick) {
    return tick >= fault->first_tick && (!fault->last_tick || tick <= fault->last_tick);
}

static void note_strike(const tw_injector *injector, const tw_injection *fault) {
    injector->has_struck[fault - injector->mocks->scenario->faults.items] = true;
}

static affliction affliction_of(const tw_injector *injector, const faulty_leaf *leaf) {
    affliction now = {0};
    for (uint32_t i = 0; i < leaf->faults.count; i++) {
        const tw_injection *fault = leaf->faults.items[i];
        if (!covers(fault, injector->tick) || (fault->call && fault->call != leaf->calls))
            continue;
        note_strike(injector, fault);
        now.fails |= fault->kind == TW_INJECT_FAILURE;
        now.is_silent |= fault->kind == TW_INJECT_SILENCE;
        int64_t *total = fault->kind == TW_INJECT_SLOWNESS ? &now.work : &now.delay;
        *total = tw_later(*total, fault->delay);
    }
    return now;
}

static void halt_own(tw_node *node, faulty_leaf *leaf) {
    if (leaf->activity != WORKING)
        return;
    leaf->activity = STOPPING;
    if (leaf->own->halt)
        leaf->own->halt(node);
}

static bool has_stopped(tw_node *node, faulty_leaf *leaf) {
    if (leaf->activity == STOPPING && (!leaf->own->stopped || leaf->own->stopped(node)))
        leaf->activity = AT_REST;
    return leaf->activity == AT_REST;
}

/* Halts the leaf's own code, with the stop deadline that the engine would give it. False until it
 * has stopped. */
static bool cut_off(tw_node *node, faulty_leaf *leaf) {
    tw_instance *instance = tw_instance_of(node);
    tw_cell *cell = tw_cell_of(instance, node->record);
    if (leaf->activity == WORKING && leaf->own->stopped)
        tw_set_stop_deadline(node);
    cell->cause = TW_HALT_REQUESTED;
    halt_own(node, leaf);
    bool stopped = has_stopped(node, leaf);
    cell->cause = 0;
    if (!stopped && instance->now.steady >= *tw_stop_deadline_of(instance, node->record))
        tw_fail(node, "it did not stop within its deadline, after a fault cut it off");
    return stopped;
}

static tw_status call_own(tw_node *node, faulty_leaf *leaf) {
    const tw_behavior *own = leaf->own;
    tw_cell *cell = tw_cell_of(tw_instance_of(node), node->record);
    bool starts = leaf->activity == AT_REST;
    /* After a silence, the leaf must find itself as the engine would start it. */
    if (starts && cell->phase == TW_PHASE_RUNNING) {
        cell->phase = TW_PHASE_IDLE;
        memset(tw_state(node), 0, own->state_size);
    }
    tw_status status = (starts && own->start ? own->start : own->tick)(node);
    bool finished =
        status >= TW_SUCCESS && status <= TW_SKIPPED && !tw_instance_of(node)->callback_failed;
    leaf->activity = finished ? AT_REST : WORKING;
    return status;
}

static tw_status answer(tw_node *node, faulty_leaf *leaf, affliction now) {
    int64_t time = tw_tick_time(node).tree;
    int64_t *stopwatch = &tw_instance_of(node)->virtual_stopwatch;
    *stopwatch = tw_later(*stopwatch, now.work);
    if (now.fails) {
        leaf->result = TW_FAILURE;
        leaf->due = time;
    }
    bool is_cut_off = now.fails || now.is_silent || leaf->activity == STOPPING;
    if (is_cut_off && leaf->activity != AT_REST && !cut_off(node, leaf))
        return TW_RUNNING;
    if (now.is_silent && !now.fails)
        return TW_RUNNING;
    if (!leaf->result) {
        tw_status status = call_own(node, leaf);
        if (leaf->activity == WORKING)
            return status;
        leaf->result = status;
        leaf->due = tw_later(time, now.delay);
    }
    return time < leaf->due ? TW_RUNNING : leaf->result;
}

/* A trace lists what the tree got from a mock, as a replay's does. */
static void tell(const tw_injector *injector, tw_node *node, tw_status result) {
    tw_mock_set *mocks = injector->mocks;
    mocks->is_muted = false;
    if (mocks->listener && node->record->behavior->flags & TW_MOCK && result != TW_ERROR)
        mocks->listener(mocks->listener_context, tw_id(node), result);
}

static tw_status tick(tw_node *node) {
    const tw_injector *injector = injector_of(node);
    faulty_leaf *leaf = injector->leaves[tw_id(node)];
    if (tw_cell_of(tw_instance_of(node), node->record)->phase != TW_PHASE_RUNNING) {
        leaf->activity = AT_REST;
        leaf->result = TW_IDLE;
    }
    leaf->calls++;
    injector->mocks->is_muted = true;
    tw_status status = answer(node, leaf, affliction_of(injector, leaf));
    tell(injector, node, status);
    return status;
}

static void halt(tw_node *node) {
    const tw_injector *injector = injector_of(node);
    injector->mocks->is_muted = true;
    halt_own(node, injector->leaves[tw_id(node)]);
    tell(injector, node, TW_IDLE);
}

static bool stopped(tw_node *node) {
    return has_stopped(node, injector_of(node)->leaves[tw_id(node)]);
}

static faulty_leaf *wrap(tw_arena *arena, tw_record *record) {
    faulty_leaf *leaf = TW_NEW(arena, faulty_leaf);
    const tw_behavior *own = record->behavior;
    *leaf = (faulty_leaf){.wrappers = *own, .own = own};
    leaf->wrappers.start = own->start ? tick : NULL;
    leaf->wrappers.tick = tick;
    leaf->wrappers.halt = halt;
    leaf->wrappers.stopped = own->stopped ? stopped : NULL;
    record->behavior = &leaf->wrappers;
    return leaf;
}

static bool can_have(tw_findings *findings, const tw_injection *fault, const tw_node_info *leaf,
                     const tw_record *record) {
    bool is_builtin = leaf->type->behavior_symbol != NULL;
    if (!is_builtin && (record->shape != TW_SHAPE_INSTANT || !tw_holds_leaves_back(fault->kind)))
        return true;
    tw_find(findings, true, fault->subject->place,
            is_builtin ? "'%s' is built in, so it has no faults"
                       : "'%s' always answers at once, so it can be neither late nor silent",
            leaf->name);
    tw_suggest(findings, "give it a mock, which can have any fault");
    return false;
}

static void afflict_leaves(tw_injector *injector, tw_findings *findings, const tw_leaf_index *index,
                           const tw_injection *fault) {
    for (const tw_leaf_match *match =
             tw_match_leaves(index, findings, fault->subject, "the name", true);
         match; match = match->next) {
        tw_record *record = (tw_record *)tw_record_of_node(index->program, match->leaf);
        faulty_leaf **leaf = &injector->leaves[match->leaf];
        if (!can_have(findings, fault, tw_node_at(index->program, match->leaf), record))
            return;
        *leaf = *leaf ? *leaf : wrap(findings->arena, record);
        (void)TW_PUSH(findings->arena, (*leaf)->faults, fault);
    }
}

static void afflict_entry(tw_injector *injector, tw_findings *findings, const tw_program *program,
                          const tw_injection *fault) {
    tw_entry entry = tw_entry_place(program, tw_find_entry(program, fault->subject->text));
    if (entry == TW_NO_ENTRY)
        tw_refuse_entry(findings, program, fault->subject);
    else
        (void)TW_PUSH(findings->arena, injector->stale_entries, (stale_entry){fault, entry});
}

tw_injector *tw_start_injector(tw_mock_set *mocks, tw_findings *findings, const tw_program *program,
                               tw_instance *instance) {
    tw_injector *injector = TW_NEW(findings->arena, tw_injector);
    *injector = (tw_injector){
        .observer = {.notify = ignore, .context = injector},
        .instance = instance,
        .mocks = mocks,
        .has_struck = TW_NEW_ARRAY(findings->arena, bool, mocks->scenario->faults.count),
        .leaves = TW_NEW_ARRAY(findings->arena, faulty_leaf *, tw_node_count(program))};
    tw_observe(instance, &injector->observer);
    tw_leaf_index index = tw_index_leaves(findings->arena, program);
    const tw_injections *faults = &mocks->scenario->faults;
    for (uint32_t i = 0; i < faults->count; i++) {
        if (faults->items[i].kind == TW_INJECT_STALENESS)
            afflict_entry(injector, findings, program, &faults->items[i]);
        else
            afflict_leaves(injector, findings, &index, &faults->items[i]);
    }
    return injector;
}

void tw_move_injector(const tw_injector *injector, tw_injector *next, const tw_swap *swap) {
    next->mocks = injector->mocks;
    next->tick = injector->tick;
    memcpy(next->has_struck, injector->has_struck,
           next->mocks->scenario->faults.count * sizeof *next->has_struck);
    for (tw_node_id node = 0; node < tw_node_count(swap->to->program); node++) {
        faulty_leaf *leaf = next->leaves[node];
        if (!leaf || swap->old_nodes[node] == TW_NO_NODE)
            continue;
        const faulty_leaf *old = injector->leaves[swap->old_nodes[node]];
        /* A fault that names a number may mean another leaf now. */
        leaf->activity = old ? old->activity : WORKING;
        leaf->calls = old ? old->calls : 0;
        leaf->result = old ? old->result : TW_IDLE;
        leaf->due = old ? old->due : 0;
    }
}

void tw_inject_for_tick(tw_injector *injector, uint64_t tick) {
    const stale_entry *stale = injector->stale_entries.items;
    injector->tick = tick;
    for (uint32_t i = 0; i < injector->stale_entries.count; i++)
        tw_slot_of(injector->instance, stale[i].entry)->frozen = false;
    for (uint32_t i = 0; i < injector->stale_entries.count; i++) {
        if (covers(stale[i].fault, tick)) {
            tw_slot_of(injector->instance, stale[i].entry)->frozen = true;
            note_strike(injector, stale[i].fault);
        }
    }
}

bool tw_has_struck(const tw_injector *injector, uint32_t fault) {
    return injector->has_struck[fault];
}
