/* Fault isolation: from the alarms of several residuals to the name of a fault. */
#include "nodes/inputs.h"

TW_LOCAL_REASON(no_fault, "none");
TW_LOCAL_REASON(unknown, "unknown");
TW_LOCAL_REASON(ambiguous, "ambiguous");

enum { MOST_ALARMS = 8, MOST_ROWS = 256 };
enum { FAULTS = MOST_ALARMS, SIGNATURES, MAX_AGE, FAULT, REASON };
enum { RAISED = '1', QUIET = '0', EITHER = 'x' };

/* The alarms as a signature, and whether any is raised. Returns NULL, or why one is not known. */
static tw_reason take_alarms(tw_node *node, uint32_t count, char *seen, bool *any) {
    int64_t oldest = 0;
    for (uint32_t port = 0; port < count; port++) {
        int64_t age = tw_look_at(node, port).age;
        bool raised = false;
        if (tw_port_value(node, port)->type == TW_NONE || !tw_get_bool(node, port, &raised))
            return &tw_no_value;
        oldest = age > oldest ? age : oldest;
        seen[port] = raised ? RAISED : QUIET;
        *any |= raised;
    }
    return tw_check_age(node, MAX_AGE, oldest);
}

static bool fits(const tw_value *signature, const char *seen) {
    for (uint32_t i = 0; i < signature->size; i++)
        if (signature->as.text[i] != seen[i] && signature->as.text[i] != EITHER)
            return false;
    return true;
}

/* NULL, or why no fault is named. `fault` gets a name or a word in either case. */
static tw_reason isolate(tw_node *node, const tw_value **fault) {
    const tw_value *names = tw_port_value(node, FAULTS)->as.items;
    const tw_value *table = tw_port_value(node, SIGNATURES);
    const tw_value *found = NULL;
    char seen[MOST_ALARMS] = {0};
    bool any = false;
    tw_reason doubt = take_alarms(node, table->as.items[0].size, seen, &any);
    *fault = &unknown;
    if (doubt)
        return doubt;
    if (!any)
        return *fault = &no_fault;
    for (uint32_t row = 0; row < table->size; row++) {
        if (!fits(&table->as.items[row], seen))
            continue;
        if (found && !tw_are_same_words(found, &names[row]))
            return *fault = &ambiguous;
        found = &names[row];
    }
    *fault = found ? found : &unknown;
    return found ? NULL : &unknown;
}

static tw_status isolate_tick(tw_node *node) {
    const tw_value *fault = NULL;
    tw_reason reason = isolate(node, &fault);
    tw_status status = tw_answer_because(node, FAULT, reason ? TW_FAILURE : TW_SUCCESS, fault);
    return tw_answer_because(node, REASON, status, reason);
}

const tw_behavior tw_isolate_fault = {.tick = isolate_tick,
                                      .memory_size = MOST_ALARMS * sizeof(tw_watch),
                                      .watch_count = MOST_ALARMS,
                                      .flags = TW_PURE | TW_INSTANT};

static const char *check_row(const tw_value *name, const tw_value *signature, uint32_t width) {
    bool raises = false;
    if (!name->size || tw_are_same_words(name, &no_fault) || tw_are_same_words(name, &unknown) ||
        tw_are_same_words(name, &ambiguous))
        return "each of its faults needs a name other than none, unknown and ambiguous";
    if (name->as.text[0] == ' ' || name->as.text[name->size - 1] == ' ')
        return "its faults must have no spaces beside the semicolons";
    for (uint32_t i = 0; i < signature->size; i++) {
        char mark = signature->as.text[i];
        if (mark != RAISED && mark != QUIET && mark != EITHER)
            return "its signatures may have only 1, 0 and x, with semicolons between them";
        raises |= mark == RAISED;
    }
    if (signature->size != width)
        return "each of its signatures needs one mark for each of its alarms";
    return raises ? NULL : "one of its signatures has no 1, so no alarm would show that fault";
}

static const char *check_table(const tw_node *node) {
    tw_value names = tw_literal(node, FAULTS);
    tw_value table = tw_literal(node, SIGNATURES);
    uint32_t width = 0;
    if (names.type != TW_LIST || table.type != TW_LIST)
        return NULL; /* the loader has refused that already */
    while (width < MOST_ALARMS && tw_is_bound(node, width))
        width++;
    for (uint32_t port = width; port < MOST_ALARMS; port++)
        if (tw_is_bound(node, port))
            return "its alarms must be numbered from 1, with none left out";
    if (!table.size || names.size != table.size)
        return "it needs as many signatures as faults, and at least one";
    if (table.size > MOST_ROWS)
        return "it has more than the limit of 256 signatures";
    for (uint32_t row = 0; row < table.size; row++) {
        const char *fault = check_row(&names.as.items[row], &table.as.items[row], width);
        if (fault)
            return fault;
        for (uint32_t earlier = 0; earlier < row; earlier++)
            if (tw_are_same_words(&table.as.items[earlier], &table.as.items[row]))
                return "two of its signatures are the same, so they cannot be told apart";
    }
    return NULL;
}

#define ALARM_PORT(number) \
    { .name = "alarm_" #number, .type = TW_BOOL, .description = "The alarm for mark " #number "." }
#define TABLE_PORT(port_name, text)                                   \
    {                                                                 \
        .name = (port_name), .type = TW_LIST, .item_type = TW_TEXT,   \
        .flags = TW_REQUIRED | TW_LITERAL_ONLY, .description = (text) \
    }

static const tw_port ports[] = {
    ALARM_PORT(1),
    ALARM_PORT(2),
    ALARM_PORT(3),
    ALARM_PORT(4),
    ALARM_PORT(5),
    ALARM_PORT(6),
    ALARM_PORT(7),
    ALARM_PORT(8),
    TABLE_PORT("faults", "Their names: lidar;wheels. A name may have several signatures."),
    TABLE_PORT("signatures", "One for each name: 110;x01. A mark says whether the fault raises an "
                             "alarm (1), leaves it quiet (0) or may do either (x)."),
    TW_MAX_AGE_PORT("1000"),
    {.name = "fault",
     .direction = TW_OUT,
     .type = TW_TEXT,
     .flags = TW_ALWAYS_KEPT,
     .description = "The fault's name; or none, unknown or ambiguous."},
    TW_REASON_PORT("Why it fails: none, unknown, ambiguous, no_value or stale."),
};

const tw_node_type tw_isolation_types[] = {
    {
        .name = "IsolateFault",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_isolate_fault),
        TW_PORTS(ports),
        .check = check_table,
        .description =
            "Succeeds if the alarms fit the signature of exactly one fault, and names that. It "
            "does not guess: the fault is none if no alarm is raised, ambiguous if several fit, "
            "and unknown if none fits or an alarm is missing or stale. Tickwood's own.",
    },
    {0},
};
