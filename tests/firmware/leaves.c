/* The node types of support/stand_ins.h that random trees use. Those need the C library. */
#include "board.h"
#include "firmware/trial.h"

enum { DO, STOP_LAG };

/* The pointer makes this smaller on the board than on the host that compiles the trees. */
typedef struct run {
    const char *answers;
    uint32_t polls;
} run;

static tw_status answer_with(tw_node *node, const char *answers) {
    static const char letters[] = "IRSFKE";
    uint32_t *place = tw_memory(node);
    *place = answers[*place] ? *place : 0;
    tw_status status = TW_IDLE;
    while (letters[status] != answers[*place])
        status++;
    ++*place;
    board_print_field(" call", tw_id(node));
    return status == TW_ERROR ? tw_fail(node, "it broke") : status;
}

static tw_status answer(tw_node *node) {
    const char *answers = NULL;
    return tw_get_text(node, DO, &answers) ? answer_with(node, answers) : TW_ERROR;
}

static tw_status go_on(tw_node *node) {
    return answer_with(node, ((run *)tw_state(node))->answers);
}

static tw_status start(tw_node *node) {
    board_print(" start");
    return tw_get_text(node, DO, &((run *)tw_state(node))->answers) ? go_on(node) : TW_ERROR;
}

static void halt(tw_node *node) {
    board_print_field(" halt", tw_id(node));
    board_print_field(",", tw_why_halted(node));
    board_print_field(",", tw_how_to_stop(node));
}

static bool stopped(tw_node *node) {
    int64_t lag = 0;
    board_print_field(" poll", tw_id(node));
    return !tw_get_int(node, STOP_LAG, &lag) || ((run *)tw_state(node))->polls++ >= lag;
}

enum { IN, OUT };

static tw_status relay(tw_node *node, tw_value value) {
    print_value(value);
    return tw_set(node, OUT, value) ? TW_SUCCESS : TW_ERROR;
}

static tw_status relay_text(tw_node *node) {
    const char *text = NULL;
    return tw_get_text(node, IN, &text) ? relay(node, tw_text(text)) : TW_ERROR;
}

static tw_status relay_ints(tw_node *node) {
    tw_value list;
    return tw_get_list(node, IN, TW_INT, &list) ? relay(node, list) : TW_ERROR;
}

static bool refuse(tw_node *node, void *context, const tw_value *arguments, tw_value *result) {
    (void)arguments;
    (void)result;
    tw_fail(node, context);
    return false;
}

#define ANSWERS .memory_size = sizeof(uint32_t)
#define RUNS ANSWERS, .start = start, .tick = go_on, .halt = halt, .state_size = sizeof(run)

const tw_behavior behavior_A = {ANSWERS, .tick = answer, .halt = halt};
const tw_behavior behavior_B = {RUNS};
const tw_behavior behavior_Slow = {RUNS, .stopped = stopped, .stop_deadline_ms = 50};
const tw_behavior behavior_Check = {ANSWERS, .tick = answer, .flags = TW_INSTANT};
const tw_behavior behavior_Text = {.tick = relay_text};
const tw_behavior behavior_Ints = {.tick = relay_ints};
const tw_function function_refuse = {.call = refuse, .context = "it was refused"};

bool add_trial_leaves(tw_registry *registry) {
    static const tw_port answering[] = {{.name = "do", .type = TW_TEXT},
                                        {.name = "lag", .type = TW_INT}};
    static const tw_port texts[] = {{.name = "in", .type = TW_TEXT},
                                    {.name = "out", .type = TW_TEXT, .direction = TW_OUT}};
    static const tw_port ints[] = {
        {.name = "in", .type = TW_LIST, .item_type = TW_INT},
        {.name = "out", .type = TW_LIST, .item_type = TW_INT, .direction = TW_OUT}};
    static const tw_node_type types[] = {
        {"A", TW_ACTION, &behavior_A, answering, .port_count = 1},
        {"B", TW_ACTION, &behavior_B, answering, .port_count = 1},
        {"Slow", TW_ACTION, &behavior_Slow, answering, .port_count = 2},
        {"Check", TW_CONDITION, &behavior_Check, answering, .port_count = 1},
        {"Text", TW_ACTION, &behavior_Text, texts, .port_count = 2},
        {"Ints", TW_ACTION, &behavior_Ints, ints, .port_count = 2},
    };
    bool added = tw_add_function(registry, "refuse", &function_refuse);
    for (size_t i = 0; i < TW_COUNT(types); i++)
        added &= tw_add_type(registry, &types[i]);
    return added;
}
