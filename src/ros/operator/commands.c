#include <stdlib.h>
#include <string.h>

#include "compile/text.h"
#include "ros/operator/operator.h"

#define BLANKS " \t\r\n"
/* Two clocks are never quite alike. */
#define MOST_SKEW TW_SECOND
/* Of seconds, so that their nanoseconds fit. */
#define LONGEST_TIME 9e9

static const char *const usages[TW_VERB_COUNT] = {
    [TW_VERB_APPROVE] = "write: approve ID, with the id of a request in the status",
    [TW_VERB_REFUSE] = "write: refuse ID, with the id of a request in the status",
    [TW_VERB_LOCK] = "write: lock NAME",
    [TW_VERB_UNLOCK] = "write: unlock NAME",
    [TW_VERB_FORCE] = "write: force VISIT NAME, with the visit of a state in the status",
    [TW_VERB_PREEMPT] = "write: preempt VISIT, with a visit in the status",
    [TW_VERB_PAUSE] = "write: pause",
    [TW_VERB_RESUME] = "write: resume",
    [TW_VERB_LEVEL] = "write: level off, low, high or full",
    [TW_VERB_GOAL] = "write: goal STAMP TIME_TO_LIVE ENTRY VALUE, with the times in seconds"};

/* "" at the end. */
static const char *take_word(char **rest) {
    char *word = *rest + strspn(*rest, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

/* A name or a value may have spaces in it. */
static bool take_rest(char **rest, const char **text) {
    char *end = strchr(*rest, '\0');
    while (end > *rest && strchr(BLANKS, end[-1]))
        *--end = '\0';
    *text = *rest;
    *rest = end;
    return **text;
}

static bool take_id(char **rest, uint64_t *id) {
    const char *word = take_word(rest);
    *id = word[strspn(word, "0123456789")] ? 0 : strtoull(word, NULL, 10);
    return *id;
}

static bool read_seconds(const char *word, int64_t *time) {
    tw_value number = tw_read_real(word);
    double seconds = number.type == TW_REAL ? number.as.real : -1;
    bool fits = seconds >= 0 && seconds < LONGEST_TIME;
    *time = fits ? (int64_t)(seconds * (double)TW_SECOND) : 0;
    return fits && (*time || seconds == 0);
}

static bool take_goal(char **rest, int64_t now, tw_command *command) {
    const char *stamp = take_word(rest);
    int64_t made = now;
    if ((strcmp(stamp, "now") != 0 && !read_seconds(stamp, &made)) ||
        !read_seconds(take_word(rest), &command->time_to_live))
        return false;
    command->age = now - made;
    command->name = take_word(rest);
    return take_rest(rest, &command->value);
}

static bool take_arguments(char **rest, int64_t now, tw_command *command) {
    switch (command->verb) {
    case TW_VERB_APPROVE:
    case TW_VERB_REFUSE:
    case TW_VERB_PREEMPT:
        return take_id(rest, &command->id);
    case TW_VERB_FORCE:
        return take_id(rest, &command->id) && take_rest(rest, &command->name);
    case TW_VERB_LOCK:
    case TW_VERB_UNLOCK:
        return take_rest(rest, &command->name);
    case TW_VERB_LEVEL:
        return tw_autonomy_named(take_word(rest), &command->level);
    case TW_VERB_GOAL:
        return take_goal(rest, now, command);
    default:
        return true;
    }
}

const char *tw_read_command(char *words, int64_t now, tw_command *command) {
    if (!tw_verb_named(take_word(&words), &command->verb))
        return "the commands are approve, refuse, lock, unlock, force, preempt, pause, resume, "
               "level and goal";
    if (!take_arguments(&words, now, command) || *words)
        return usages[command->verb];
    if (command->age < -MOST_SKEW)
        return "its stamp is in the future, so the two clocks disagree and its age is not known";
    command->age = command->age < 0 ? 0 : command->age;
    return NULL;
}
