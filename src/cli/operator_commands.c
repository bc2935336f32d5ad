/* The lines that the operator types at the terminal. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/operator.h"
#include "compile/text.h"
#include "host/supervisor.h"

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define PATIENCE (5 * TW_SECOND)
#define LONGEST_LIFE_SECONDS 1e9

static const char help[] =
    "  approve N, refuse N      answer request N\n"
    "  force Check->Fly         take a transition of an active state now\n"
    "  lock NAME, unlock NAME   make a transition or a gate ask at every level\n"
    "  preempt [MACHINE]        halt a machine, which fails; or the whole tree\n"
    "  pause, resume\n"
    "  level off|low|high|full\n"
    "  goal [SECONDS] KEY=VALUE write an entry, which is emptied if unused for that long\n"
    "  status                   the level, the active states and what is waiting\n";

/* Names come from the tree's file, and must not steer the terminal. */
TW_PRINTF(2, 3) static void put_line(FILE *out, const char *format, ...) {
    char text[2 * TW_GOAL_SIZE];
    char shown[sizeof text];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    tw_copy_printable(shown, sizeof shown, text);
    fprintf(out, "%s\n", shown);
}

static void put_status(FILE *out, const tw_snapshot *now) {
    put_line(out, "tickwood: the level is %s%s", tw_autonomy_name(now->level),
             now->is_paused ? ", and the tree is paused" : "");
    for (const tw_active_state *state = now->states; state < now->states + now->state_count;
         state++) {
        put_line(out, "  active: %s", state->path);
        for (size_t i = 0; i < state->transition_count; i++) {
            const tw_way *way = &state->transitions[i];
            put_line(out, "    %s (#%u)%s%s%s%s, at %s%s", way->name, way->node,
                     *way->on ? " on " : "", way->on, *way->condition ? " if " : "", way->condition,
                     tw_autonomy_name(way->needs), way->is_refused ? ", refused" : "");
        }
    }
    for (size_t i = 0; i < now->way_count; i++)
        if (now->ways[i].is_locked)
            put_line(out, "  locked: %s", now->ways[i].path);
    for (size_t i = 0; i < now->request_count; i++) {
        const tw_operator_request *request = &now->requests[i];
        char need[TW_NEED_SIZE];
        put_line(out, "  request %" PRIu64 ": %s has waited %" PRId64 " s, since %s",
                 request->number, request->way.path, request->waited / TW_SECOND,
                 tw_describe_need(&request->way, now->level, need));
    }
}

/* Ends the first word, and returns what follows the blanks after it. */
static char *cut_word(char *text) {
    char *end = text + strcspn(text, BLANKS);
    char *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return rest;
}

static const char *read_goal(char *words, tw_command *command) {
    size_t size = strcspn(words, BLANKS);
    tw_value seconds = words[size] ? tw_spell_number(words, size) : tw_none();
    if (seconds.type != TW_NONE) {
        if (seconds.type != TW_REAL || !(seconds.as.real >= 1e-9) ||
            seconds.as.real > LONGEST_LIFE_SECONDS)
            return "its time to live must be a number of seconds above 0";
        command->time_to_live = (int64_t)(seconds.as.real * TW_SECOND);
        words = cut_word(words);
    }
    char *equals = strchr(words, '=');
    if (!equals)
        return "it needs KEY=VALUE";
    *equals = '\0';
    command->name = words;
    command->value = equals + 1;
    return NULL;
}

/* Ids go up with the numbers, so one that is over is refused, and recorded, as any late one is. */
static uint64_t id_of_request(const tw_supervisor *supervisor, const char *digits) {
    return supervisor->first_request + strtoull(digits, NULL, 10);
}

/* NULL, or why it cannot be sent. */
static const char *read_command(tw_supervisor *supervisor, const tw_snapshot *now, char *words,
                                tw_command *command) {
    enum { MOST_DIGITS = 15 };
    tw_verb verb = command->verb;
    size_t digits = strspn(words, "0123456789");
    if (verb == TW_VERB_GOAL)
        return read_goal(words, command);
    if (verb == TW_VERB_LEVEL)
        return tw_autonomy_named(words, &command->level) ? NULL : "it is off, low, high or full";
    if (verb == TW_VERB_PAUSE || verb == TW_VERB_RESUME)
        return *words ? "nothing can follow it" : NULL;
    /* Not by name, since a line that came late or twice would answer the next request. */
    if (verb <= TW_VERB_REFUSE) {
        if (!digits || words[digits] || digits > MOST_DIGITS)
            return "it needs the request's number";
        command->id = id_of_request(supervisor, words);
        return NULL;
    }
    command->name = words;
    return tw_aim_command(now, command);
}

static void send(tw_supervisor *supervisor, const tw_command *command, const char *cause,
                 FILE *out) {
    tw_receipt receipt = tw_supervisor_ask(supervisor, command, PATIENCE);
    const char *verb = tw_verb_name(command->verb);
    const char *space = *receipt.subject ? " " : "";
    if (receipt.state == TW_COMMAND_DONE)
        put_line(out, "tickwood: done: %s%s%s", verb, space, receipt.subject);
    else if (receipt.state == TW_COMMAND_REFUSED)
        put_line(out, "tickwood: cannot %s%s%s: %s", verb, space, receipt.subject,
                 cause ? cause : receipt.reason);
    else
        put_line(out, "tickwood: %s was sent, but the tree has not answered yet", verb);
}

static void refuse_word(const char *word, FILE *out) {
    tw_nearest nearest = tw_nearest_to(word);
    for (tw_verb verb = TW_VERB_APPROVE; verb < TW_VERB_COUNT; verb++)
        tw_consider(&nearest, tw_verb_name(verb));
    tw_consider(&nearest, "status");
    put_line(out, "tickwood: there is no command '%s'; %s", word,
             suggest(&nearest, "`help` lists them").text);
}

static void obey_words(tw_supervisor *supervisor, const char *word, char *rest, FILE *out) {
    tw_snapshot *now = need_memory(tw_supervisor_snapshot(supervisor));
    tw_command command = {.sender = "terminal"};
    if (!strcmp(word, "help")) {
        fputs(help, out);
    } else if (!strcmp(word, "status")) {
        put_status(out, now);
    } else if (!tw_verb_named(word, &command.verb)) {
        refuse_word(word, out);
    } else {
        const char *cause = read_command(supervisor, now, rest, &command);
        /* One whose name fits nothing has no id. It is sent all the same, to be recorded. */
        if (!cause || command.name)
            send(supervisor, &command, cause, out);
        else
            put_line(out, "tickwood: cannot take `%s`: %s", word, cause);
    }
    tw_snapshot_destroy(now);
}

void operator_obey(tw_supervisor *supervisor, char *line, FILE *out) {
    if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
        line += strlen(BYTE_ORDER_MARK);
    line += strspn(line, BLANKS);
    for (size_t size = strlen(line); size && strchr(BLANKS, line[size - 1]);)
        line[--size] = '\0';
    if (*line)
        obey_words(supervisor, line, cut_word(line), out);
}
