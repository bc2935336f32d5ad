/* The supervisor's rules, on one thread. */
#include <stdio.h>

#include "support/checkpoints.h"
#include "support/random.h"
#include "support/stand_ins.h"
#include "support/waiting.h"

#define SURVEY_WITH(flight)                                                       \
    "<StateMachine name='Survey'>"                                                \
    "<State name='Check'><A/><Transition on='SUCCESS' to='Fly' autonomy='high'/>" \
    "<Transition on='FAILURE' to='FAILURE'/></State>"                             \
    "<State name='Fly'>" flight "<Transition on='SUCCESS' to='SUCCESS'/>"         \
    "<Transition on='FAILURE' if='1 &lt; 2' to='Check' autonomy='full'/></State>" \
    "</StateMachine>"
#define SURVEY SURVEY_WITH("<B do='R'/>")
#define LATE "that request is no longer waiting"

static tw_supervisor *supervisor;
static tw_snapshot *seen;

static void note_request(void *context, const tw_operator_request *request, tw_autonomy level) {
    (void)context;
    tw_snapshot *now = tw_supervisor_snapshot(supervisor);
    size_t shown = 0;
    for (size_t i = 0; i < now->request_count; i++)
        shown += now->requests[i].id == request->id;
    tw_snapshot_destroy(now);
    assert_int_equal(shown, 1);
    note_call("?%u:%s(%s<%s)", (unsigned)request->number, request->way.path,
              tw_autonomy_name(level), tw_autonomy_name(request->way.needs));
}

static void attach(const char *tree) {
    unload();
    tw_supervisor_detach(supervisor);
    load(tree);
    assert_true(tw_supervisor_attach(supervisor, rig.instance));
}

static void start_with(const char *tree, tw_supervisor_options options) {
    options.on_request = note_request;
    supervisor = tw_supervisor_create(TW_AUTONOMY_LOW, &options);
    attach(tree);
}

static void start(const char *tree) {
    start_with(tree, (tw_supervisor_options){0});
}

static int tear_down(void **state) {
    unload();
    tw_supervisor_destroy(supervisor);
    tw_snapshot_destroy(seen);
    supervisor = NULL;
    seen = NULL;
    return rig_tear_down(state);
}

static const tw_snapshot *look(void) {
    tw_snapshot_destroy(seen);
    seen = tw_supervisor_snapshot(supervisor);
    assert_int_equal(seen->version, tw_supervisor_version(supervisor));
    return seen;
}

static void expect_calls(const char *calls) {
    assert_string_equal(text_of(&rig.calls), calls);
    text_clear(&rig.calls);
}

static void tick(tw_status status, const char *calls) {
    assert_int_equal(tw_supervisor_tick(supervisor, rig.now), status);
    expect_calls(calls);
}

static uint64_t send(tw_command command) {
    command.sender = "tester";
    return tw_supervisor_send(supervisor, &command).number;
}

/* `reason` is "" for one that was done. */
static void expect_receipt(uint64_t number, const char *reason) {
    tw_receipt receipt = tw_supervisor_await(supervisor, number, 0);
    assert_string_equal(receipt.reason, reason);
    assert_int_equal(receipt.state, *reason ? TW_COMMAND_REFUSED : TW_COMMAND_DONE);
}

/* With no tick after it. */
static void obey(tw_command command, const char *reason) {
    uint64_t number = send(command);
    tw_gate gate = tw_supervisor_gate(supervisor);
    gate.before_tick(gate.context, rig.now);
    expect_receipt(number, reason);
}

static tw_command aimed(tw_verb verb, const char *name) {
    tw_command command = {.verb = verb, .name = name};
    assert_null(tw_aim_command(look(), &command));
    return command;
}

static void fly(void) {
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    obey(aimed(TW_VERB_APPROVE, "Check->Fly"), "");
    tick(TW_RUNNING, "");
}

DEFINE_TEST(a_snapshot_shows_what_is_active_and_what_waits) {
    start(SURVEY);
    assert_int_equal(look()->visit, 0);
    rig.now = tw_time_at(7);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    uint64_t version = look()->version;
    rig.now = tw_time_at(8);
    tick(TW_RUNNING, "");
    assert_int_equal(look()->version, version);
    assert_int_equal(seen->state_count, 2);
    assert_string_equal(seen->states[1].path, "Survey/Check");
    assert_int_equal(seen->states[1].depth, 1);
    assert_int_equal(seen->states[1].transition_count, 2);
    assert_string_equal(seen->states[1].transitions[1].name, "Check->FAILURE");
    assert_int_equal(seen->request_count, 1);
    assert_int_equal(seen->requests[0].since, 7);
    assert_int_equal(seen->requests[0].id, seen->states[1].transitions[0].request);
    assert_int_equal(seen->way_count, 4);
    assert_string_equal(seen->ways[3].on, "FAILURE");
    assert_string_equal(seen->ways[3].condition, "1 < 2");
    assert_string_equal(seen->ways[3].to, "Check");
}

DEFINE_TEST(a_late_or_repeated_answer_hits_nothing) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    tw_command approval = aimed(TW_VERB_APPROVE, "Check->Fly");
    uint64_t first = send(approval);
    uint64_t second = send(approval);
    assert_int_equal(tw_supervisor_await(supervisor, first, 0).state, TW_COMMAND_PENDING);
    tick(TW_RUNNING, "");
    expect_receipt(first, "");
    expect_receipt(second, LATE);
    tick(TW_RUNNING, "B:R ");
    tw_command force = aimed(TW_VERB_FORCE, "Fly->Check");
    obey(force, "");
    obey(force, "a transition of that state is forced already");
    tick(TW_RUNNING, "B:halt(preempted) ");
    tick(TW_RUNNING, "A:S ?2:Survey/Check->Fly(low<high) ");
    obey(approval, LATE);
    obey(aimed(TW_VERB_APPROVE, "Check->Fly"), "");
    tick(TW_RUNNING, "");
    tick(TW_RUNNING, "B:R ");
    obey(force, "that visit of the state is over");
    assert_int_equal(look()->command_count, 7);
    assert_string_equal(seen->commands[0].sender, "tester");
    assert_string_equal(seen->commands[0].subject, "Survey/Check->Fly");
}

DEFINE_TEST(an_id_of_another_supervisor_means_nothing) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    tw_command approval = aimed(TW_VERB_APPROVE, "Check->Fly");
    assert_true(approval.id < UINT64_C(1) << 53);
    unload();
    tw_supervisor_destroy(supervisor);
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    obey(approval, "there has been no such request");
}

DEFINE_TEST(a_state_entered_again_within_a_tick_has_a_new_visit) {
    start("<RetryUntilSuccessful num_attempts='5'><StateMachine name='M'><State name='S'>"
          "<B do='RFR'/><Transition on='FAILURE' to='FAILURE'/>"
          "<Transition on='SUCCESS' to='SUCCESS'/></State></StateMachine></RetryUntilSuccessful>");
    tick(TW_RUNNING, "B:R ");
    tw_command force = aimed(TW_VERB_FORCE, "S->SUCCESS");
    tw_command preempt = aimed(TW_VERB_PREEMPT, "M");
    tick(TW_RUNNING, "B:F B:R ");
    obey(force, "that visit of the state is over");
    obey(preempt, "that visit is over");
}

DEFINE_TEST(a_transition_answers_to_each_of_its_names) {
    start("<StateMachine name='M'><State name='S'><B do='R'/>"
          "<Transition name='done' on='SUCCESS' to='SUCCESS'/>"
          "<Transition on='FAILURE' to='FAILURE'/></State></StateMachine>");
    tick(TW_RUNNING, "B:R ");
    static const char *const names[] = {"done",       "S/done",       "M/S/done",
                                        "S->SUCCESS", "M/S->SUCCESS", "#3"};
    static const char *const others[] = {"one",       "M/done",     "M->SUCCESS",
                                         "->SUCCESS", "M->FAILURE", "#2"};
    for (size_t i = 0; i < TW_COUNT(names); i++) {
        aimed(TW_VERB_FORCE, names[i]);
        assert_non_null(
            tw_aim_command(seen, &(tw_command){.verb = TW_VERB_FORCE, .name = others[i]}));
    }
}

DEFINE_TEST(a_refused_gate_fails) {
    start("<B name='Drill' _autonomy='full'/>");
    tick(TW_RUNNING, "?1:Drill(low<full) ");
    obey(aimed(TW_VERB_REFUSE, "Drill"), "");
    tick(TW_FAILURE, "");
}

DEFINE_TEST(a_machine_or_the_whole_tree_is_preempted) {
    start("<Fallback>" SURVEY "<D do='R'/></Fallback>");
    fly();
    tick(TW_RUNNING, "B:R ");
    obey((tw_command){.verb = TW_VERB_PREEMPT, .id = look()->states[1].visit},
         "a state cannot be pre-empted; force one of its transitions");
    obey(aimed(TW_VERB_PREEMPT, "Survey"), "");
    obey(aimed(TW_VERB_PREEMPT, "Survey"), "it is pre-empted already");
    tick(TW_RUNNING, "B:halt(preempted) D:R ");
    tw_command all = aimed(TW_VERB_PREEMPT, NULL);
    send(all);
    uint64_t again = send(all);
    tick(TW_IDLE, "D:halt(requested) ");
    tick(TW_RUNNING, "A:S ?2:Survey/Check->Fly(low<high) ");
    expect_receipt(again, "that visit is over");
}

DEFINE_TEST(an_executor_rests_after_a_preemption) {
    start("<B do='R'/>");
    tw_executor *executor = tw_executor_create(
        rig.instance,
        &(tw_executor_options){.period = A_DAY, .gate = tw_supervisor_gate(supervisor)});
    assert_int_equal(tw_executor_step(executor), TW_RUNNING);
    assert_false(becomes_due(executor, 0));
    send(aimed(TW_VERB_PREEMPT, NULL));
    assert_true(becomes_due(executor, 0));
    assert_int_equal(tw_executor_step(executor), TW_IDLE);
    assert_int_equal(tw_executor_step(executor), TW_IDLE);
    assert_false(becomes_due(executor, 0));
    expect_calls("B:R B:halt(requested) ");
    tw_executor_destroy(executor);
}

DEFINE_TEST(a_lock_leaves_a_waiting_request_as_it_is) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    tw_command approval = aimed(TW_VERB_APPROVE, "Check->Fly");
    obey((tw_command){.verb = TW_VERB_LOCK, .name = "Check->Fly"}, "");
    obey((tw_command){.verb = TW_VERB_LOCK, .name = "heck->Fly"},
         "no transition or gate has that name");
    obey((tw_command){.verb = TW_VERB_LEVEL, .level = TW_AUTONOMY_FULL}, "");
    tick(TW_RUNNING, "");
    obey(approval, "");
}

DEFINE_TEST(the_level_and_the_locks_carry_over) {
    start("<A/>");
    unload();
    tw_supervisor_detach(supervisor);
    obey((tw_command){.verb = TW_VERB_LEVEL, .level = TW_AUTONOMY_FULL}, "");
    obey((tw_command){.verb = TW_VERB_LOCK, .name = "Check->Fly"}, "");
    obey((tw_command){.verb = TW_VERB_GOAL, .name = "x", .value = "1"}, "no tree is running");
    assert_null(look()->tree);
    attach(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(full<high) ");
    obey((tw_command){.verb = TW_VERB_UNLOCK, .name = "Survey/Check->Fly"}, "");
    obey((tw_command){.verb = TW_VERB_LOCK, .name = "#7"}, "");
    attach("<Sequence><C/>" SURVEY_WITH("<B/>") "</Sequence>");
    tick(TW_RUNNING, "C:S A:S ");
    tick(TW_RUNNING, "B:S ?2:Survey/Fly->SUCCESS(full<low) ");
}

static void note_pause(const tw_node *node) {
    (void)node;
    note_call("pause");
}

static void note_resume(const tw_node *node) {
    (void)node;
    note_call("resume");
}

static void start_hovering(bool has_virtual_time) {
    static const tw_state_callbacks calls = {
        .execute = keep_running, .pause = note_pause, .resume = note_resume};
    static const tw_behavior hover = {TW_AS_STATE(&calls)};
    add_type((tw_node_type){.name = "Hover", .behavior = &hover});
    start_with("<Parallel><Hover/><B do='R'/></Parallel>",
               (tw_supervisor_options){.has_virtual_time = has_virtual_time});
    tick(TW_RUNNING, "B:R ");
    send((tw_command){.verb = TW_VERB_PAUSE});
}

DEFINE_TEST(a_pause_halts_only_what_cannot_pause) {
    start_hovering(false);
    tick(TW_RUNNING, "pause B:halt(paused) ");
    tick(TW_RUNNING, "");
    assert_true(look()->is_paused);
    send((tw_command){.verb = TW_VERB_RESUME});
    tick(TW_RUNNING, "resume B:R ");
    send((tw_command){.verb = TW_VERB_PAUSE});
    tick(TW_RUNNING, "pause B:halt(paused) ");
    attach("<A/>");
    tick(TW_RUNNING, "");
}

DEFINE_TEST(a_pause_on_virtual_time_halts_nothing) {
    start_hovering(true);
    tick(TW_RUNNING, "pause ");
    send((tw_command){.verb = TW_VERB_RESUME});
    tick(TW_RUNNING, "resume B:R ");
}

static tw_command goal(const char *value, int64_t age, int64_t time_to_live) {
    return (tw_command){.verb = TW_VERB_GOAL,
                        .name = "x",
                        .value = value,
                        .age = age,
                        .time_to_live = time_to_live};
}

static void start_fetching(void) {
    start_with("<Sequence><A do='RS'/><Int in='{x}'/><B do='R'/></Sequence>",
               (tw_supervisor_options){.has_virtual_time = true});
}

DEFINE_TEST(a_goal_carries_its_age_and_expires_unused) {
    start_fetching();
    uint64_t late = send(goal("4", 3 * A_DAY, 2 * A_DAY));
    obey(goal("5", A_DAY, 2 * A_DAY), "");
    assert_contains(tw_supervisor_await(supervisor, late, 0).reason, "it came too late");
    obey(goal("6", A_DAY * 3 / 2, 2 * A_DAY), "a newer goal has overtaken it");
    assert_in_range(-tw_entry_stamp(rig.instance, entry_named("x")).time, A_DAY, A_DAY * 3 / 2);
    rig.now = tw_time_at(A_DAY / 2);
    obey((tw_command){.verb = TW_VERB_RESUME}, "");
    assert_int_equal(tw_read(rig.instance, entry_named("x")).as.integer, 5);
    rig.now = tw_time_at(A_DAY);
    tick(TW_RUNNING, "A:R ");
    assert_int_equal(tw_read(rig.instance, entry_named("x")).type, TW_NONE);
    assert_null(rig.instance->observers);
}

DEFINE_TEST(a_goal_that_an_action_has_started_on_stays) {
    start_fetching();
    uint64_t wrong = send(goal("north", 0, 0));
    send(goal("5", 0, A_DAY));
    tick(TW_RUNNING, "A:R ");
    assert_contains(tw_supervisor_await(supervisor, wrong, 0).reason, "an integer");
    tick(TW_RUNNING, "A:S Int:5 B:R ");
    rig.now = tw_time_at(2 * A_DAY);
    tick(TW_RUNNING, "B:R ");
    assert_int_equal(tw_read(rig.instance, entry_named("x")).as.integer, 5);
}

DEFINE_TEST(a_resume_keeps_neither_an_approval_nor_the_old_level) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    obey(aimed(TW_VERB_APPROVE, "Check->Fly"), "");
    obey(aimed(TW_VERB_FORCE, "Check->FAILURE"), "");
    obey((tw_command){.verb = TW_VERB_LEVEL, .level = TW_AUTONOMY_FULL}, "");
    put_file("other", "");
    tw_checkpoint_error error;
    assert_true(tw_save_checkpoint(rig.instance, TW_RUNNING, CHECKPOINT, &error));
    unload();
    tw_supervisor_detach(supervisor);
    resume_in(SURVEY, "");
    assert_int_equal(tw_autonomy_of(rig.instance), TW_AUTONOMY_LOW);
    for (int i = 0; i < 3; i++)
        assert_int_equal(tw_tick(rig.instance, rig.now), TW_RUNNING);
    expect_calls("");
}

static tw_swapper *edit_to(const char *tree) {
    tw_swapper *swapper = tw_swapper_create(rig.instance);
    tw_swapper_add_follower(swapper, tw_supervisor_follower(supervisor));
    tw_source *source = tw_source_create(rig.registry);
    const char *xml = whole_xml(tree);
    tw_source_add_text(source, "edited.xml", xml, strlen(xml));
    assert_true(tw_swapper_prepare(swapper, source, NULL));
    assert_int_equal(tw_swapper_step(swapper, rig.now), TW_SWAP_DONE);
    assert_true(tw_swapper_finish(swapper, NULL));
    tw_source_destroy(source);
    return swapper;
}

DEFINE_TEST(a_pause_lasts_through_a_live_edit) {
    start_hovering(false);
    tick(TW_RUNNING, "pause B:halt(paused) ");
    tw_swapper *swapper = edit_to("<Parallel><Hover/><D do='R'/></Parallel>");
    tick(TW_RUNNING, "");
    send((tw_command){.verb = TW_VERB_RESUME});
    tick(TW_RUNNING, "resume D:R ");
    tw_swapper_destroy(swapper);
}

DEFINE_TEST(goals_follow_their_entries_through_a_live_edit) {
    start_fetching();
    obey(goal("5", 0, A_DAY), "");
    tw_swapper *swapper =
        edit_to("<Sequence><Script code='a := 1; b := 2'/><A do='RS' _autonomy='low'/>"
                "<Int in='{x}'/><B do='R'/></Sequence>");
    const tw_instance *edited = tw_swapper_instance(swapper);
    tw_entry x = tw_find_entry(edited->program, "x");
    assert_int_equal(tw_read(edited, x).as.integer, 5);
    rig.now = tw_time_at(A_DAY);
    tick(TW_RUNNING, "A:R ");
    assert_int_equal(tw_read(edited, x).type, TW_NONE);
    send(goal("6", 0, A_DAY));
    tick(TW_RUNNING, "A:S Int:6 B:R ");
    rig.now = tw_time_at(3 * A_DAY);
    tick(TW_RUNNING, "B:R ");
    assert_int_equal(tw_read(edited, x).as.integer, 6);
    tw_swapper_destroy(swapper);
}

DEFINE_TEST(a_live_edit_keeps_locks_and_drops_an_approval) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    tw_command approval = aimed(TW_VERB_APPROVE, "Check->Fly");
    obey((tw_command){.verb = TW_VERB_LOCK, .name = "Fly->SUCCESS"}, "");
    obey(approval, "");
    tw_swapper *swapper = edit_to(SURVEY_WITH("<D/>"));
    tick(TW_RUNNING, "?2:Survey/Check->Fly(low<high) ");
    obey(approval, LATE);
    obey(aimed(TW_VERB_APPROVE, "Check->Fly"), "");
    tick(TW_RUNNING, "");
    tick(TW_RUNNING, "D:S ?3:Survey/Fly->SUCCESS(low<low) ");
    tw_swapper_destroy(swapper);
}

DEFINE_TEST(bad_commands_and_a_full_queue_are_refused) {
    start(SURVEY);
    char name[TW_COMMAND_NAME_SIZE + 1] = "";
    memset(name, 'n', TW_COMMAND_NAME_SIZE);
    obey((tw_command){.verb = TW_VERB_LOCK, .name = name}, "the name is longer than 255 bytes");
    obey((tw_command){.verb = TW_VERB_FORCE}, "it needs a name");
    obey((tw_command){.verb = TW_VERB_APPROVE}, "there has been no such request");
    obey((tw_command){.verb = TW_VERB_PREEMPT}, "that visit is over");
    obey((tw_command){.verb = TW_VERB_COUNT}, "there is no such command");
    obey(goal("1", -1, 0), "neither an age nor a time to live can be negative");
    obey(goal("1", 0, 0), "the tree has no root entry of that name");
    tw_command resume = {.verb = TW_VERB_RESUME,
                         .sender = "a\tb\033\xC2\x9B\xFF\xED\xA0\x80\xC3\xA9"};
    tw_receipt last = {0};
    for (int i = 0; i < TW_KEPT_COMMANDS; i++)
        last = tw_supervisor_send(supervisor, &resume);
    assert_string_equal(last.sender, "a?b???????\xC3\xA9");
    assert_string_equal(tw_supervisor_send(supervisor, &resume).reason,
                        "too many commands are waiting");
    assert_int_equal(tw_supervisor_await(supervisor, 1, 0).state, TW_COMMAND_FORGOTTEN);
    assert_int_equal(tw_supervisor_await(supervisor, last.number + 1, 0).state,
                     TW_COMMAND_FORGOTTEN);
    unload();
    tw_supervisor_close(supervisor);
    expect_receipt(last.number, "the run is over");
    assert_string_equal(tw_supervisor_send(supervisor, &resume).reason, "the run is over");
}

static int commands_during_next_sleep;

/* In place of the C library's, so that a sender oversleeps while the tree and others go on. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
__attribute__((visibility("default"))) int nanosleep(const struct timespec *span,
                                                     struct timespec *left) {
    for (; commands_during_next_sleep; commands_during_next_sleep--)
        obey((tw_command){.verb = TW_VERB_RESUME}, "");
    return clock_nanosleep(CLOCK_MONOTONIC, 0, span, left) ? -1 : 0;
}

static tw_receipt ask_and_oversleep(tw_command command, int others) {
    commands_during_next_sleep = others;
    return tw_supervisor_ask(supervisor, &command, PATIENCE_MS * TW_MILLISECOND);
}

DEFINE_TEST(a_sender_that_oversleeps_still_gets_its_receipt) {
    start(SURVEY);
    tick(TW_RUNNING, "A:S ?1:Survey/Check->Fly(low<high) ");
    tw_command approval = aimed(TW_VERB_APPROVE, "Check->Fly");
    tw_receipt receipt = ask_and_oversleep(approval, TW_KEPT_COMMANDS);
    assert_int_equal(receipt.state, TW_COMMAND_DONE);
    assert_string_equal(receipt.subject, "Survey/Check->Fly");
    assert_int_equal(tw_supervisor_await(supervisor, receipt.number, 0).state,
                     TW_COMMAND_FORGOTTEN);
    assert_string_equal(ask_and_oversleep(approval, TW_KEPT_COMMANDS - 1).reason, LATE);
    assert_string_equal(ask_and_oversleep(approval, 3 * TW_KEPT_COMMANDS).reason, LATE);
}

DEFINE_TEST(a_sender_that_gives_up_leaves_only_its_command) {
    start(SURVEY);
    tw_command lock = {.verb = TW_VERB_LOCK, .name = "Check->Fly"};
    tw_receipt receipt = tw_supervisor_ask(supervisor, &lock, 0);
    assert_int_equal(receipt.state, TW_COMMAND_PENDING);
    obey((tw_command){.verb = TW_VERB_RESUME}, "");
    expect_receipt(receipt.number, "");
    /* From the same frame, where a pointer that the first had left would lead. */
    commands_during_next_sleep = TW_KEPT_COMMANDS - 1;
    assert_int_equal(tw_supervisor_ask(supervisor, &lock, PATIENCE_MS * TW_MILLISECOND).number,
                     receipt.number + 2);
    unload();
    tw_supervisor_close(supervisor);
    assert_string_equal(tw_supervisor_ask(supervisor, &lock, 0).reason, "the run is over");
}

static void keep_bytes(void *context, const void *data, size_t size) {
    bytes *kept = context;
    if (kept->size + size <= sizeof kept->data)
        memcpy(kept->data + kept->size, data, size);
    kept->size += size;
}

DEFINE_TEST(every_command_is_recorded) {
    static bytes kept;
    tw_recording_error error;
    tw_recorder *recorder = tw_recorder_create(
        &(tw_recorder_options){.follow = keep_bytes, .context = &kept, .waits = true}, &error);
    supervisor =
        tw_supervisor_create(TW_AUTONOMY_LOW, &(tw_supervisor_options){.recorder = recorder});
    obey((tw_command){.verb = TW_VERB_LEVEL, .level = TW_AUTONOMY_OFF}, "");
    obey((tw_command){.verb = TW_VERB_APPROVE}, "no tree is running");
    attach(SURVEY);
    assert_true(tw_recorder_attach(recorder, rig.instance, &error));
    tick(TW_RUNNING, "A:S ");
    obey(aimed(TW_VERB_REFUSE, "Check->Fly"), "");
    unload();
    assert_true(tw_recorder_destroy(recorder, &error));
    assert_true(kept.size <= sizeof kept.data);
    static const char *const notes[] = {"1\ttester\tlevel\toff\tdone\t",
                                        "2\ttester\tapprove\t\trefused\tno tree is running",
                                        "3\ttester\trefuse\tSurvey/Check->Fly\tdone\t"};
    for (size_t i = 0; i < TW_COUNT(notes); i++)
        assert_non_null(memmem(kept.data, kept.size, notes[i], strlen(notes[i])));
}

static void expect_a_true_snapshot(void) {
    const tw_active_state *state = look()->states;
    size_t states = 0;
    size_t ways = 0;
    for (tw_part part = {0}; tw_next_part(rig.instance, &part);) {
        if (part.kind >= TW_PART_TRANSITION) {
            const tw_way *way = &seen->ways[ways++];
            assert_int_equal(way->request != 0, part.is_waiting);
            assert_int_equal(way->is_locked, part.is_locked);
            assert_int_equal(way->is_refused, part.is_refused);
        } else if (part.is_active) {
            assert_true(states < seen->state_count);
            assert_int_equal(state[states++].node, part.node);
        }
    }
    assert_int_equal(seen->state_count, states);
    assert_int_equal(seen->level, tw_autonomy_of(rig.instance));
}

DEFINE_TEST(snapshots_agree_with_the_instance_whatever_is_sent) {
    start("<ReactiveSequence><Check do='SSSSSSSSSSSSSSSSSSSSSSF'/><Concurrence>"
          "<State name='L'>" SURVEY_WITH(
              "<B do='RRFRS'/>") "</State>"
                                 "<State name='R'><D do='RRRRRRS' _autonomy='high'/></State>"
                                 "<Transition on='L:SUCCESS;R:SUCCESS' to='SUCCESS'/><Transition "
                                 "on='L:FAILURE' to='FAILURE'/>"
                                 "<Transition on='R:FAILURE' to='FAILURE' "
                                 "autonomy='full'/></Concurrence></ReactiveSequence>");
    dice d = {7};
    for (int round = 0; round < 5000; round++) {
        size_t count = look()->way_count;
        tw_command command = {.verb = (tw_verb)roll(&d, TW_VERB_GOAL),
                              .name = seen->ways[roll(&d, (uint32_t)count)].path,
                              .level = (tw_autonomy)roll(&d, TW_AUTONOMY_FULL + 1)};
        if (command.verb == TW_VERB_PREEMPT)
            command.name = one_in(&d, 5) ? NULL : "Survey";
        tw_aim_command(seen, &command);
        send(command);
        tw_supervisor_tick(supervisor, rig.now);
        text_clear(&rig.calls);
        expect_a_true_snapshot();
    }
}

DEFINE_TEST(a_tree_with_no_gate_is_left_alone) {
    start("<B do='R'/>");
    tick(TW_RUNNING, "B:R ");
    assert_null(rig.instance->observers);
    assert_ptr_equal(rig.instance->program, rig.program);
}

#ifdef __SANITIZE_ADDRESS__
/* NOLINTNEXTLINE(bugprone-reserved-identifier) */
int __sanitizer_install_malloc_and_free_hooks(void (*taken)(const volatile void *, size_t),
                                              void (*freed)(const volatile void *));
static _Thread_local size_t allocations;

static void count_allocation(const volatile void *memory, size_t size) {
    (void)memory, (void)size;
    allocations++;
}

static void ignore_release(const volatile void *memory) {
    (void)memory;
}

DEFINE_TEST(ticks_and_approvals_do_not_allocate) {
    supervisor = tw_supervisor_create(TW_AUTONOMY_OFF, NULL);
    attach("<StateMachine><State name='S'><AlwaysSuccess/><Transition on='SUCCESS' to='S'/>"
           "<Transition if='1 > 2' to='SUCCESS'/></State></StateMachine>");
    __sanitizer_install_malloc_and_free_hooks(count_allocation, ignore_release);
    for (int round = 0; round < 10; round++) {
        tw_supervisor_tick(supervisor, rig.now);
        uint64_t number = send(aimed(TW_VERB_APPROVE, "S->S"));
        assert_int_not_equal(allocations, 0); /* for the snapshot */
        allocations = 0;
        for (int i = 0; i < 3; i++)
            tw_supervisor_tick(supervisor, rig.now);
        assert_int_equal(allocations, 0);
        expect_receipt(number, "");
    }
}
#endif

#define SUPERVISED(function) cmocka_unit_test_setup_teardown(function, rig_set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        SUPERVISED(a_snapshot_shows_what_is_active_and_what_waits),
        SUPERVISED(a_late_or_repeated_answer_hits_nothing),
        SUPERVISED(an_id_of_another_supervisor_means_nothing),
        SUPERVISED(a_state_entered_again_within_a_tick_has_a_new_visit),
        SUPERVISED(a_transition_answers_to_each_of_its_names),
        SUPERVISED(a_refused_gate_fails),
        SUPERVISED(a_machine_or_the_whole_tree_is_preempted),
        SUPERVISED(an_executor_rests_after_a_preemption),
        SUPERVISED(a_lock_leaves_a_waiting_request_as_it_is),
        SUPERVISED(the_level_and_the_locks_carry_over),
        SUPERVISED(a_pause_halts_only_what_cannot_pause),
        SUPERVISED(a_pause_on_virtual_time_halts_nothing),
        SUPERVISED(a_goal_carries_its_age_and_expires_unused),
        SUPERVISED(a_goal_that_an_action_has_started_on_stays),
        SUPERVISED(a_resume_keeps_neither_an_approval_nor_the_old_level),
        SUPERVISED(a_pause_lasts_through_a_live_edit),
        SUPERVISED(goals_follow_their_entries_through_a_live_edit),
        SUPERVISED(a_live_edit_keeps_locks_and_drops_an_approval),
        SUPERVISED(bad_commands_and_a_full_queue_are_refused),
        SUPERVISED(a_sender_that_oversleeps_still_gets_its_receipt),
        SUPERVISED(a_sender_that_gives_up_leaves_only_its_command),
        SUPERVISED(every_command_is_recorded),
        SUPERVISED(snapshots_agree_with_the_instance_whatever_is_sent),
        SUPERVISED(a_tree_with_no_gate_is_left_alone),
#ifdef __SANITIZE_ADDRESS__
        SUPERVISED(ticks_and_approvals_do_not_allocate),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
