/* What happens within a moment, beside what the engine does by itself. */
#include "nodes/builtin.h"
#include "observe/replay_parts.h"

static void lose_track(tw_reader *in) {
    tw_refuse_bytes(in, "the tree does not do what was recorded", NULL);
}

bool tw_accept_cue(tw_reader *in, unsigned cue) {
    bool is_next = in->next < in->end && *in->next == cue;
    in->next += is_next;
    return is_next;
}

static tw_entry entry_in(const tw_cue_target *target, tw_entry recorded) {
    bool is_mapped = target->entry_for && recorded != TW_NO_ENTRY;
    return is_mapped ? target->entry_for(target->context, recorded) : recorded;
}

tw_entry tw_play_write(tw_reader *in, tw_replay *replay, tw_cue_target *target, int64_t time) {
    tw_entry recorded = tw_take_u32(in);
    if (recorded >= replay->tree.program->entry_count)
        tw_refuse_as_damaged(in);
    tw_value value = tw_take_owned_value(in, &replay->tree, target->instance);
    tw_entry entry = in->fault ? TW_NO_ENTRY : entry_in(target, recorded);
    if (entry != TW_NO_ENTRY)
        tw_store(target->instance, entry, &value, time);
    tw_release(target->instance, &value);
    return in->fault ? TW_NO_ENTRY : recorded;
}

void tw_play_lapses(tw_reader *in, tw_replay *replay, tw_cue_target *target) {
    while (tw_accept_cue(in, TW_CUE_LAPSE))
        tw_play_write(in, replay, target, target->instance->now.tree);
}

/* Putting a fault into words looks its port up. */
static bool has_its_port(const tw_replay *replay, const tw_fault *fault) {
    if (fault->node == TW_NO_NODE || fault->port == TW_NO_PORT || fault->error == TW_ERROR_BAD_PORT)
        return true;
    return fault->port < (fault->in_conditions ? tw_conditions_type.port_count
                                               : replay->records[fault->node]->port_count);
}

void tw_play_fault(tw_reader *in, tw_replay *replay, tw_cue_target *target) {
    const tw_program *program = replay->tree.program;
    tw_instance *instance = target->instance;
    tw_fault fault = {.error = (uint8_t)tw_take_number(in, TW_ERROR_NO_TEXT_HOOKS)};
    tw_forget_fault(instance);
    if (!fault.error)
        return;
    bool faulted = tw_take_number(in, 1);
    bool fails_callback = tw_take_number(in, 1);
    fault.node = (tw_node_id)(tw_take_number(in, tw_node_count(program)) - 1);
    fault.entry = (tw_entry)(tw_take_number(in, program->entry_count) - 1);
    fault.port = (uint8_t)tw_take_number(in, TW_NO_PORT);
    fault.wanted = (uint8_t)tw_take_number(in, TW_SCRIPT);
    fault.in_conditions = tw_take_number(in, 1);
    const char *reason = tw_take_string(in);
    const char *explanation = tw_take_string(in);
    if (!explanation || !has_its_port(replay, &fault)) {
        tw_refuse_as_damaged(in);
        return;
    }
    (void)snprintf(target->reason, sizeof target->reason, "%s", reason ? reason : "");
    (void)snprintf(replay->tree.explanation, sizeof replay->tree.explanation, "%s",
                   explanation + strnlen(explanation, strlen(": ")));
    fault.reason = reason ? target->reason : NULL;
    const tw_record *record = instance->node.record;
    if (target->entry_for) {
        fault.node = record ? record->id : TW_NO_NODE;
        fault.entry = entry_in(target, fault.entry);
        fault.port = TW_NO_PORT;
    }
    instance->fault = fault;
    instance->faulted = faulted;
    instance->callback_failed = fails_callback && record ? TW_CALLBACK_FAILED : 0;
}

static void play_odd_write(tw_reader *in, tw_replay *replay, tw_cue_target *target) {
    tw_instance *instance = target->instance;
    const tw_record *caller = instance->node.record;
    uint64_t writer = tw_take_number(in, replay->tree.program->record_count - 1);
    int64_t time = tw_plus(instance->now.tree, tw_take_signed(in));
    if (!target->entry_for)
        instance->node.record = instance->program->records + writer;
    tw_play_write(in, replay, target, time);
    instance->node.record = caller;
}

static void play_deadline(tw_reader *in, tw_instance *instance) {
    const tw_record *record = instance->node.record;
    int64_t deadline = tw_plus(instance->now.steady, tw_take_signed(in));
    if (tw_stops_slowly(record->behavior))
        *tw_stop_deadline_of(instance, record) = deadline;
}

static void play_value(tw_reader *in, tw_replay *replay, tw_cue_target *target, tw_value *result) {
    tw_release(target->instance, &target->result);
    target->result = tw_take_owned_value(in, &replay->tree, target->instance);
    if (result)
        *result = target->result;
}

uint32_t tw_play_cues(tw_reader *in, tw_replay *replay, tw_cue_target *target,
                      const tw_stand_in_call *call) {
    while (in->next < in->end) {
        unsigned cue = *in->next++;
        if (cue <= TW_CUE_RESULT) {
            uint32_t result = cue < TW_CUE_RESULT ? cue : tw_take_u32(in);
            if (!in->fault)
                return result;
        } else if (cue == TW_CUE_WRITE) {
            tw_play_write(in, replay, target, target->instance->now.tree);
        } else if (cue == TW_CUE_ODD_WRITE) {
            play_odd_write(in, replay, target);
        } else if (cue == TW_CUE_FAULT) {
            tw_play_fault(in, replay, target);
        } else if (cue == TW_CUE_REVERSED) {
            tw_halt_children_in_reverse(call->node);
        } else if (cue == TW_CUE_DEADLINE) {
            play_deadline(in, target->instance);
        } else if (cue == TW_CUE_VALUE) {
            play_value(in, replay, target, call->result);
        } else {
            break;
        }
    }
    lose_track(in);
    return TW_ERROR;
}

uint32_t tw_play_recorded_call(void *context, const tw_stand_in_call *call) {
    tw_replay *replay = context;
    const tw_record *record = call->node->record;
    uint32_t result = tw_play_cues(&replay->in, replay, &replay->target, call);
    bool is_listed = call->callback <= TW_CALL_HALT && record->behavior->flags & TW_MOCK;
    if (is_listed && replay->mock_listener && !replay->is_seeking && result <= TW_SKIPPED)
        replay->mock_listener(replay->mock_context, record->id, (tw_status)result);
    return result;
}

tw_status tw_play_override(void *context, tw_node_id leaf) {
    tw_replay *replay = context;
    tw_reader ahead = replay->in;
    if (!tw_accept_cue(&ahead, TW_CUE_FORCED) || tw_take_u32(&ahead) != leaf)
        return TW_IDLE;
    tw_status answer = (tw_status)tw_take_number(&ahead, TW_ERROR);
    replay->in = ahead;
    replay->forced_leaf = answer ? leaf : TW_NO_NODE;
    return answer;
}

int64_t tw_take_node_time(tw_replay *replay) {
    if (tw_accept_cue(&replay->in, TW_CUE_TIME))
        replay->elapsed =
            tw_later(replay->elapsed, (int64_t)tw_take_number(&replay->in, INT64_MAX));
    return replay->elapsed;
}

/* Only the ends of calls are recorded. One starts where its first child's did, or else where the
 * call before it ended. */
static void time_call(tw_replay *replay, tw_node_id node) {
    tw_open_call *own = &replay->open_calls[node];
    int64_t start = own->moment == replay->moments_played ? own->start : replay->elapsed;
    int64_t end = tw_take_node_time(replay);
    tw_node_id parent = tw_node_at(replay->tree.program, node)->parent;
    own->moment = 0;
    if (parent != TW_NO_NODE && replay->open_calls[parent].moment != replay->moments_played)
        replay->open_calls[parent] = (tw_open_call){replay->moments_played, start};
    if (replay->call_listener && !replay->is_seeking)
        replay->call_listener(replay->call_context, node, start, end - start);
}

static void answered(void *context, tw_node_id node) {
    tw_replay *replay = context;
    replay->was_forced = replay->forced_leaf == node;
    replay->forced_leaf = TW_NO_NODE;
    if (replay->last_seen.has_node_times && replay->moment.kind == TW_MOMENT_TICK)
        time_call(replay, node);
}

static void wrote(void *context, tw_entry entry) {
    tw_replay *replay = context;
    const tw_tap *tap = replay->tap;
    if (!tap->acts || tap->caller ||
        !tw_is_stand_in_type(tw_object_type_of(tw_read(tap->instance, entry))))
        return;
    if (!tw_accept_cue(&replay->in, TW_CUE_OBJECT) || tw_take_u32(&replay->in) != entry)
        lose_track(&replay->in);
    tw_take_value(&replay->in, &replay->tree);
}

static bool compared(void *context, const tw_value *object, bool equal) {
    tw_replay *replay = context;
    if (!tw_is_stand_in_type(tw_object_type_of(*object)))
        return equal;
    if (tw_accept_cue(&replay->in, TW_CUE_EQUAL))
        return true;
    if (!tw_accept_cue(&replay->in, TW_CUE_UNEQUAL))
        lose_track(&replay->in);
    return false;
}

const tw_tap_listener tw_cue_listener = {
    .wrote = wrote, .answered = answered, .compared = compared};
