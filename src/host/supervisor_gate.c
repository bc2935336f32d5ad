/* Obeying commands between ticks, and recording them. */
#include <inttypes.h>
#include <string.h>
#include <sys/eventfd.h>

#include "host/supervisor.h"
#include "nodes/machine.h"

enum { MOST_UNRECORDED = 4096, NOTE_SIZE = 512 };

/* One pass through the queue. */
typedef struct sitting {
    tw_supervisor *supervisor;
    tw_time now;
    tw_gate_state state;
} sitting;

/* Recording. */

static void write_note(const tw_supervisor *supervisor, const char *note) {
    if (supervisor->options.recorder)
        tw_recorder_note(supervisor->options.recorder, TW_OPERATOR_CHANNEL, note, strlen(note));
}

/* Between two runs a recorder keeps only a channel's latest note, so they wait for the next run. */
static void record(tw_supervisor *supervisor, const tw_receipt *receipt, const char *word) {
    if (!supervisor->options.recorder)
        return;
    char note[NOTE_SIZE];
    (void)snprintf(note, sizeof note, "%" PRIu64 "\t%s\t%s\t%s\t%s\t%s", receipt->number,
                   receipt->sender, word, receipt->subject,
                   receipt->state == TW_COMMAND_DONE ? "done" : "refused", receipt->reason);
    if (supervisor->instance)
        write_note(supervisor, note);
    else if (supervisor->unrecorded_count++ >= MOST_UNRECORDED ||
             !tw_keep_text(&supervisor->unrecorded, note))
        supervisor->dropped++;
}

static void record_the_unrecorded(tw_supervisor *supervisor) {
    tw_kept_text *oldest = NULL;
    while (supervisor->unrecorded) {
        tw_kept_text *note = supervisor->unrecorded;
        supervisor->unrecorded = note->next;
        note->next = oldest;
        oldest = note;
    }
    for (const tw_kept_text *note = oldest; note; note = note->next)
        write_note(supervisor, note->text);
    tw_free_texts(&oldest);
    supervisor->unrecorded_count = 0;
}

static void conclude(tw_receipt *receipt, const char *refusal) {
    receipt->state = refusal ? TW_COMMAND_REFUSED : TW_COMMAND_DONE;
    if (refusal && refusal != receipt->reason)
        tw_copy_printable(receipt->reason, sizeof receipt->reason, refusal);
}

static void name_subject(tw_receipt *receipt, const char *subject) {
    tw_copy_printable(receipt->subject, sizeof receipt->subject, subject);
}

void tw_supervisor_note(tw_supervisor *supervisor, const char *sender, const char *word,
                        const char *subject, const char *refusal) {
    tw_receipt receipt = {0};
    tw_copy_printable(receipt.sender, sizeof receipt.sender, sender);
    name_subject(&receipt, subject);
    conclude(&receipt, refusal);
    record(supervisor, &receipt, word);
}

static void record_the_dropped(tw_supervisor *supervisor) {
    char subject[TW_NUMBER_TEXT_SIZE];
    (void)snprintf(subject, sizeof subject, "%u commands",
                   atomic_exchange(&supervisor->dropped, 0));
    tw_supervisor_note(supervisor, "supervisor", "drop", subject, "there was no room for them");
}

/* The commands. Each returns NULL, or why not. */

/* The index of the way with that request, or of the other part with that visit; or TW_NO_OWNER. */
static uint32_t part_with(const tw_board *board, uint64_t id, bool is_way) {
    for (uint32_t i = 0; id && i < board->chart.count; i++)
        if (board->standings[i].id == id && tw_is_way(board->chart.items[i].part.kind) == is_way)
            return i;
    return TW_NO_OWNER;
}

static bool give(const sitting *at, tw_queued_command *command, uint32_t index) {
    const tw_board *board = at->supervisor->now.board;
    tw_part part = board->chart.items[index].part;
    part.ticket = board->standings[index].ticket;
    name_subject(&command->receipt, board->chart.items[index].way.path);
    return tw_give_order(at->supervisor->instance, &part, tw_order_of(command->receipt.verb),
                         at->now.tree);
}

static const char *answer(const sitting *at, tw_queued_command *command) {
    const tw_supervisor *supervisor = at->supervisor;
    uint32_t way = part_with(supervisor->now.board, command->id, true);
    if (way != TW_NO_OWNER && give(at, command, way))
        return NULL;
    if (command->id <= supervisor->first_request || command->id > supervisor->last_request)
        return "there has been no such request";
    char subject[TW_NUMBER_TEXT_SIZE];
    (void)snprintf(subject, sizeof subject, "request %" PRIu64,
                   command->id - supervisor->first_request);
    name_subject(&command->receipt, subject);
    return "that request is no longer waiting";
}

static const char *force(const sitting *at, tw_queued_command *command) {
    const tw_board *board = at->supervisor->now.board;
    uint32_t state = part_with(board, command->id, false);
    if (state == TW_NO_OWNER)
        return "that visit of the state is over";
    for (uint32_t i = state + 1; i < board->chart.count; i++) {
        const tw_charted *charted = &board->chart.items[i];
        if (charted->owner == state && charted->part.kind == TW_PART_TRANSITION &&
            tw_answers_to(&charted->way, command->name))
            return give(at, command, i) ? NULL : "a transition of that state is forced already";
    }
    return "that state has no transition of that name";
}

static const char *preempt(sitting *at, tw_queued_command *command) {
    tw_instance *instance = at->supervisor->instance;
    const tw_board *board = at->supervisor->now.board;
    if (command->id && command->id == at->supervisor->now.visit) {
        name_subject(&command->receipt, board->tree);
        at->supervisor->is_preempted = true;
        at->state =
            tw_halt(instance, at->now, TW_STOP_KEEP_POWER) ? TW_GATE_HALTED : TW_GATE_FAILED;
        return NULL;
    }
    uint32_t machine = part_with(board, command->id, false);
    if (machine == TW_NO_OWNER)
        return "that visit is over";
    const tw_part *part = &board->chart.items[machine].part;
    if (!tw_takes_verb(part->kind, TW_VERB_PREEMPT))
        return "a state cannot be pre-empted; force one of its transitions";
    bool is_repeated =
        tw_orders_of(instance, instance->program->records + part->place) & TW_IS_FORCED;
    return give(at, command, machine) && !is_repeated ? NULL : "it is pre-empted already";
}

bool tw_supervisor_debug(tw_supervisor *supervisor) {
    if (!supervisor->debugger)
        supervisor->debugger = tw_debugger_create(
            &(tw_debugger_options){.is_live = !supervisor->options.has_virtual_time});
    if (!supervisor->debugger || !supervisor->instance || supervisor->is_debugged)
        return supervisor->debugger != NULL;
    supervisor->is_debugged = supervisor->debugger == supervisor->options.debugger ||
                              tw_debugger_attach(supervisor->debugger, supervisor->instance);
    return supervisor->is_debugged;
}

static const char *set_pause(tw_supervisor *supervisor, bool pauses) {
    if (pauses && !tw_supervisor_debug(supervisor))
        return "there is no memory for it";
    if (supervisor->debugger)
        (pauses ? tw_debug_pause : tw_debug_resume)(supervisor->debugger);
    return NULL;
}

static const char *set_level(const sitting *at, tw_autonomy level) {
    at->supervisor->now.level = level;
    if (at->supervisor->instance)
        tw_set_autonomy(at->supervisor->instance, level, at->now.tree);
    return NULL;
}

/* Only here is the level known that the commands before it have left. To pre-empt one machine is to
 * steer, since what is above it goes on. */
static bool restrains(const tw_supervisor *supervisor, const tw_queued_command *command) {
    tw_verb verb = command->receipt.verb;
    if (verb == TW_VERB_PREEMPT)
        return !supervisor->instance ||
               part_with(supervisor->now.board, command->id, false) == TW_NO_OWNER;
    return verb == TW_VERB_PAUSE || verb == TW_VERB_LOCK ||
           (verb == TW_VERB_LEVEL && command->level <= supervisor->now.level);
}

static const char *objection_to(const tw_supervisor *supervisor, const tw_queued_command *command) {
    const tw_board *board = supervisor->now.board;
    tw_verb verb = command->receipt.verb;
    if (command->fault)
        return command->fault;
    if (command->fingerprint && (!board || board->fingerprint != command->fingerprint))
        return "that tree is no longer the one that runs";
    if (restrains(supervisor, command))
        return NULL;
    bool answers = verb == TW_VERB_APPROVE || verb == TW_VERB_REFUSE || verb == TW_VERB_RESUME;
    if (command->is_limited && !answers)
        return TW_NEEDS_CONTROL;
    return command->is_late ? TW_CAME_LATE : NULL;
}

static const char *obey(sitting *at, tw_queued_command *command) {
    tw_supervisor *supervisor = at->supervisor;
    tw_verb verb = command->receipt.verb;
    const char *objection = objection_to(supervisor, command);
    if (objection)
        return objection;
    if (verb == TW_VERB_LEVEL)
        return set_level(at, command->level);
    if (verb == TW_VERB_PAUSE || verb == TW_VERB_RESUME)
        return set_pause(supervisor, verb == TW_VERB_PAUSE);
    if (verb == TW_VERB_LOCK || verb == TW_VERB_UNLOCK)
        return (verb == TW_VERB_LOCK ? tw_lock_by_name
                                     : tw_unlock_by_name)(supervisor, command->name, at->now.tree);
    if (!supervisor->instance)
        return "no tree is running";
    if (verb == TW_VERB_GOAL)
        return tw_set_goal(supervisor, command, at->now);
    if (verb == TW_VERB_PREEMPT)
        return preempt(at, command);
    return verb == TW_VERB_FORCE ? force(at, command) : answer(at, command);
}

/* Those after a pre-emption of the whole tree wait for the next step, since a write would clear the
 * fault that the halt may have left. */
static void obey_all(sitting *at, const char *refusal) {
    tw_supervisor *supervisor = at->supervisor;
    uint64_t sent = supervisor->sent;
    while (supervisor->now.obeyed < sent && at->state == TW_GATE_OPEN) {
        tw_queued_command *command = &supervisor->ring[++supervisor->now.obeyed % TW_KEPT_COMMANDS];
        command->receipt.time = at->now.tree;
        conclude(&command->receipt, refusal ? refusal : obey(at, command));
        record(supervisor, &command->receipt, tw_verb_name(command->receipt.verb));
        supervisor->has_changed = true;
        if (supervisor->instance)
            tw_supervisor_look(supervisor, at->now.tree);
    }
}

/* Before the queue is read, so that no command is left with the bell silent. */
static void silence_bell(tw_supervisor *supervisor) {
    eventfd_t rings = 0;
    if (supervisor->sent != supervisor->rings_read && !eventfd_read(supervisor->bell, &rings))
        supervisor->rings_read += rings;
}

static void ring_again(tw_supervisor *supervisor) {
    supervisor->rings_read--;
    eventfd_write(supervisor->bell, 1);
}

/* The gate. */

void tw_supervisor_idle(tw_supervisor *supervisor) {
    if (supervisor->instance)
        return;
    silence_bell(supervisor);
    obey_all(&(sitting){.supervisor = supervisor}, NULL);
    if (supervisor->debugger)
        tw_debugger_idle(supervisor->debugger);
    tw_supervisor_show(supervisor);
}

static tw_gate_state pass_debugger(tw_supervisor *supervisor, tw_time now, bool is_before) {
    if (!supervisor->is_debugged)
        return TW_GATE_OPEN;
    tw_gate gate = tw_debugger_gate(supervisor->debugger);
    return (is_before ? gate.before_tick : gate.after_tick)(gate.context, now);
}

static tw_gate_state before_tick(void *context, tw_time now) {
    tw_supervisor *supervisor = context;
    sitting at = {supervisor, now, TW_GATE_OPEN};
    if (!supervisor->instance) {
        tw_supervisor_idle(supervisor);
        return TW_GATE_SHUT;
    }
    if (supervisor->unrecorded)
        record_the_unrecorded(supervisor);
    if (supervisor->dropped)
        record_the_dropped(supervisor);
    silence_bell(supervisor);
    tw_supervisor_look(supervisor, now.tree);
    if (supervisor->has_mortal_goals)
        tw_expire_goals(supervisor, now);
    obey_all(&at, NULL);
    if (at.state == TW_GATE_OPEN)
        at.state = pass_debugger(supervisor, now, true);
    else
        ring_again(supervisor);
    tw_supervisor_look(supervisor, now.tree);
    tw_supervisor_show(supervisor);
    return at.state;
}

static tw_gate_state after_tick(void *context, tw_time now) {
    tw_supervisor *supervisor = context;
    tw_gate_state state = pass_debugger(supervisor, now, false);
    if (supervisor->instance)
        tw_supervisor_look(supervisor, now.tree);
    tw_supervisor_show(supervisor);
    return state;
}

tw_gate tw_supervisor_gate(tw_supervisor *supervisor) {
    return supervisor ? (tw_gate){before_tick, after_tick, supervisor->descriptor, supervisor}
                      : (tw_gate){0};
}

tw_status tw_supervisor_tick(tw_supervisor *supervisor, tw_time now) {
    tw_gate_state state = before_tick(supervisor, now);
    if (!supervisor->instance || state == TW_GATE_HALTED)
        return TW_IDLE;
    if (state != TW_GATE_OPEN)
        return state == TW_GATE_SHUT && tw_poll(supervisor->instance, now) ? TW_RUNNING : TW_ERROR;
    tw_status status = tw_tick(supervisor->instance, now);
    return after_tick(supervisor, now) == TW_GATE_FAILED ? TW_ERROR : status;
}

void tw_supervisor_close(tw_supervisor *supervisor) {
    if (!supervisor)
        return;
    pthread_mutex_lock(&supervisor->turns);
    supervisor->is_closed = true;
    pthread_mutex_unlock(&supervisor->turns);
    tw_supervisor_detach(supervisor);
    obey_all(&(sitting){.supervisor = supervisor}, "the run is over");
    record_the_unrecorded(supervisor);
    tw_supervisor_show(supervisor);
}
