#include "support/random_tree.h"

#include "support/random_orders.h"

enum { SUBTREES = 2, DEPTH = 4 };

/* In `tag`, each # is a digit from 0 to 2, and each $ a leaf's answers. */
typedef struct pattern {
    const char *tag;
    uint32_t least_children;
    uint32_t most_children;
} pattern;

static const char *const scripted_leaves[] = {
    "A do='$'",
    "B do='$'",
    "A do='R$'",
    "B do='RR$'",
    "Slow do='R$' lag='#'",
    "Slow do='R$' lag='{@lag}'",
};

static const char *const other_leaves[] = {
    "Check do='SSF'",
    "Check do='FFSK'",
    "AlwaysSuccess",
    "AlwaysFailure",
    "Sleep msec='#0'",
    "Script code='@n := #; @flag := !@flag'",
    "Script code='@word := \"w\" .. @n .. @flag'",
    "Script code='own := @word; @word := exists(spare) ? spare : own; spare := own'",
    "ScriptCondition code='@n > #'",
    "RepeatScript code='@flag := !@flag; @flag' max_rounds='#'",
    "SetBlackboard output_key='@goal' value='{@word}'",
    "UnsetBlackboard key='@goal'",
    "WasEntryUpdated entry='@n'",
    "Text in='{@n}' out='{@word}'",
    "Ints in='#;#' out='{@list}'",
    "EndWith outcome='o#'",
    "EndWith outcome='o#' result='SUCCESS'",
};

static const char *const standard_leaves[] = {
    ("HysteresisConditionNode sensor_value='{@n}' low_threshold='0' high_threshold='2' "
     "max_age_msec='#00'"),
    "ControlBarrierGuard h='{@n}' offset='0.5' max_age_msec='#00' max_gap_msec='100'",
    "ResidualFDI_ConditionNode residual='{@n}' reset='{@flag}' drift_mu='0.5' threshold_tau='#'",
    "IsolateFault alarm_1='{@flag}' faults='wheel' signatures='1' max_age_msec='#0'",
    "CheckNetworkLatency latency_ms='{@n}' heartbeat='@word' max_latency_ms='1#0'",
    "CheckConfidenceLevel current_confidence='{@n}' min_threshold='0.#' max_age_msec='#0'",
    "IsInputInRange input_tensor='{@n}' min='1' max='2' max_age_msec='#00'",
    "IsObstacleImminent min_distance='{@n}' threshold='#' max_age_msec='#0'",
    "IsEnergySufficient current_level='{@n}' required_energy='#' max_age_msec='#0'",
    "UpdateStateVector part1='{@n}' part2='{@place}' timeless='2' output_state='{@state}'",
    ("BlendVelocities human_cmd='{@state}' auto_cmd='{@state}' min_obstacle_distance='{@n}' "
     "blended_cmd='{@blend}' max_command_age_msec='#0'"),
    "BayesUpdate observation='{@n}' prior='1;#' observation_model='0.7;0.3;0.2;0.8'",
    "BeliefStateCondition belief_pose='{@n}' max_uncertainty_entropy='1.#5'",
};

static const pattern parents[] = {
    {"Sequence", 1, 4},
    {"Fallback", 1, 4},
    {"ReactiveSequence", 1, 3},
    {"ReactiveFallback", 1, 3},
    {"AsyncSequence", 1, 3},
    {"AsyncFallback", 1, 3},
    {"SequenceWithMemory", 1, 3},
    {"Parallel", 1, 4},
    {"Parallel success_count='#' failure_count='-1' halt_order='reverse'", 2, 4},
    {"Parallel success_count='{@n}'", 2, 3},
    {"ParallelAll max_failures='#'", 2, 3},
    {"IfThenElse", 2, 3},
    {"WhileDoElse", 2, 3},
    {"Switch2 variable='{@n}' case_1='#' case_2='#'", 3, 3},
    {"Switch3 variable='{@word}' case_1='red' case_3='{@goal}'", 4, 4},
    {"Switch4 variable='{@n}' case_2='#' case_4='#'", 5, 5},
    {"Switch5 variable='{@n}' case_1='#' case_5='#'", 6, 6},
    {"Switch6 variable='{@n}' case_3='#' case_6='#'", 7, 7},
    {"TryCatch", 2, 3},
    {"TryCatch catch_on_halt='true'", 2, 3},
    {"Finally deadline_msec='5'", 2, 2},
    {"Finally deadline_msec='30'", 2, 2},
    {"Inverter", 1, 1},
    {"ForceSuccess", 1, 1},
    {"ForceFailure", 1, 1},
    {"KeepRunningUntilFailure", 1, 1},
    {"RunOnce then_skip='{@flag}'", 1, 1},
    {"Repeat num_cycles='#'", 1, 1},
    {"Repeat num_cycles='-1'", 1, 1},
    {"RetryUntilSuccessful num_attempts='#'", 1, 1},
    {"LoopInt queue='{@list}' value='{item}'", 1, 1},
    {"LoopBool queue='true;false' if_empty='SKIPPED'", 1, 1},
    {"LoopDouble queue='#.5' if_empty='FAILURE'", 1, 1},
    {"LoopString queue='{@word}' value='{@word}'", 1, 1},
    {"Delay delay_msec='#0'", 0, 1},
    {"Timeout msec='#0'", 1, 1},
    {"Precondition if='@flag' else='SKIPPED'", 1, 1},
    {"SkipUnlessUpdated entry='@n'", 1, 1},
    {"WaitValueUpdate entry='@flag'", 1, 1},
    {"BlackboardCheckInt value_A='{@n}' value_B='#'", 1, 1},
    {"BlackboardCheckDouble value_A='{@n}' value_B='#' return_on_mismatch='RUNNING'", 1, 1},
    {"BlackboardCheckString value_A='{@word}' value_B='red'", 1, 1},
    {"BlackboardCheckBool value_A='{@flag}' value_B='true'", 1, 1},
    {"AutonomyGate autonomy='low'", 1, 1},
    {"AutonomyGate autonomy='high'", 1, 1},
    {"RecoveryNode number_of_retries='#'", 2, 2},
    {"PipelineSequence", 2, 4},
    {"PipelineSequence", 2, 2},
    {"NonblockingSequence", 2, 3},
    {"PersistentSequence current_child_idx='{@place}'", 1, 3},
    {"RoundRobin", 1, 3},
    {"RateController hz='#5'", 1, 1},
    {"SingleTrigger", 1, 1},
    {"GoalUpdatedController goal='{@goal}'", 1, 1},
    {"KeepRunningUntilTime msec='#0' repeat='{@flag}' hold_failure='true'", 1, 1},
    {"Debounce rise_msec='#0' fall_msec='#0' max_gap_msec='40'", 1, 1},
    {"FreshnessWatchdog entry='@n' max_age_msec='#0'", 0, 1},
    {"SecureRemoteLatencyMonitor crypto_timeout_sec='0.0#5'", 1, 1},
    {"AdaptiveTimeout min_msec='10' initial_msec='#0' max_msec='60' granularity_msec='5'", 1, 1},
    {"EnergyGuard current_level='{@n}' margin='0.5' max_age_msec='#00'", 1, 1},
    {"ProbabilisticFallback", 1, 3},
    {"ProbabilisticFallback reactive='true'", 2, 3},
    {"ProbabilisticFallback learn='true' forgetting='0.#'", 2, 3},
};

static const char *const conditions[] = {
    " _skipIf='@flag'",      " _successIf='@n == #'",    " _failureIf='@n == #'",
    " _while='@n != #'",     " _onHalted='@halts += 1'", " _onFailure='@word := \"red\"'",
    " _onSuccess='@n := #'", " _post='@flag := !@flag'",
};

static const char *const failing_conditions[] = {
    " _onHalted='refuse()'",
    " _post='@n == # && refuse()'",
    " _while='@n != # || refuse()'",
};

typedef struct writer {
    dice *dice;
    text *xml;
    uint32_t subtrees; /* that have been written, and so can be used */
    bool is_ranked;    /* the next tag is of a child of a ProbabilisticFallback */
} writer;

static void fill_in(writer *w, const char *words) {
    for (; *words; words++) {
        if (*words == '#')
            text_add(w->xml, "%u", roll(w->dice, 3));
        else if (*words != '$')
            text_add(w->xml, "%c", *words);
        for (uint32_t answers = *words == '$' ? 1 + roll(w->dice, 4) : 0; answers; answers--)
            text_add(w->xml, "%c", one_in(w->dice, 40) ? 'E' : "RRSSSFFK"[roll(w->dice, 8)]);
    }
}

static void open_tag(writer *w, const char *tag) {
    text_add(w->xml, "<");
    fill_in(w, tag);
    if (w->is_ranked && strncmp(tag, "SubTree", strlen("SubTree")) != 0)
        fill_in(w,
                one_in(w->dice, 3) ? " success_probability='{@n}'" : " success_probability='0.#'");
    w->is_ranked = false;
    if (one_in(w->dice, 40)) {
        fill_in(w, PICK(w->dice, failing_conditions));
    } else if (one_in(w->dice, 4)) {
        for (size_t i = 0; i < TW_COUNT(conditions); i++)
            fill_in(w, one_in(w->dice, 4) ? conditions[i] : "");
    }
}

static void write_node(writer *w, int depth);

/* `on` has the state before the ending, if one is needed. */
static void write_transitions(writer *w, const char *on, const char *target) {
    static const char *const endings[] = {"SUCCESS", "FAILURE", "SKIPPED", "o#"};
    static const char *const results[] = {"SUCCESS", "FAILURE", "o0", "o1"};
    static const char *const extras[] = {
        " autonomy='high'", " autonomy='full' do='@n := #'", " if='@flag'", "", "", "", "", ""};
    for (size_t i = 0; i < TW_COUNT(endings); i++) {
        if (i && one_in(w->dice, 10))
            continue;
        text_add(w->xml, "<Transition on='%s", on);
        fill_in(w, endings[i]);
        text_add(w->xml, "' to='");
        fill_in(w, target && one_in(w->dice, 2) ? target : PICK(w->dice, results));
        text_add(w->xml, "'");
        fill_in(w, PICK(w->dice, extras));
        text_add(w->xml, "/>\n");
    }
    if (one_in(w->dice, 4))
        fill_in(w, "<Transition if='@n == #' to='o0'/>\n");
}

static void write_machine(writer *w, int depth) {
    bool is_concurrent = one_in(w->dice, 3);
    open_tag(w, is_concurrent ? "Concurrence" : "StateMachine initial='S#'");
    text_add(w->xml, " successes='o0' failures='o1'>\n");
    for (int state = 0; state < 3; state++) {
        text_add(w->xml, "<State name='S%d'>\n", state);
        write_node(w, depth - 1);
        if (!is_concurrent)
            write_transitions(w, "", "S#");
        text_add(w->xml, "</State>\n");
    }
    if (is_concurrent) {
        write_transitions(w, "S0:", NULL);
        write_transitions(w, one_in(w->dice, 2) ? "S1:" : "S1:SUCCESS;S2:", NULL);
    }
    text_add(w->xml, is_concurrent ? "</Concurrence>\n" : "</StateMachine>\n");
}

static void write_node(writer *w, int depth) {
    if (depth == 0 || (depth < DEPTH && one_in(w->dice, 4))) {
        if (w->subtrees && one_in(w->dice, 10)) {
            open_tag(w, one_in(w->dice, 2) ? "SubTree _autoremap='true'" : "SubTree own='{@goal}'");
            text_add(w->xml, " ID='Tree%u'", roll(w->dice, w->subtrees));
        } else if (one_in(w->dice, 8)) {
            open_tag(w, PICK(w->dice, standard_leaves));
        } else {
            open_tag(w, one_in(w->dice, 3) ? PICK(w->dice, other_leaves)
                                           : PICK(w->dice, scripted_leaves));
        }
        text_add(w->xml, "/>\n");
        return;
    }
    if (one_in(w->dice, 12)) {
        write_machine(w, depth);
        return;
    }
    pattern parent = PICK(w->dice, parents);
    uint32_t more = roll(w->dice, parent.most_children - parent.least_children + 1);
    open_tag(w, parent.tag);
    text_add(w->xml, ">\n");
    for (uint32_t i = 0; i < parent.least_children + more; i++) {
        w->is_ranked = strstr(parent.tag, "Probabilistic") != NULL;
        write_node(w, depth - 1);
    }
    text_add(w->xml, "</%.*s>\n", (int)strcspn(parent.tag, " "), parent.tag);
}

static const char *const entries[] = {"n", "flag", "word", "goal", "lag", "place", "halts"};

void write_random_tree(dice *d, text *xml, tw_load_options *options) {
    writer w = {d, xml, 0, false};
    text_add(xml, "<root main_tree_to_execute='Tree%d'>\n", SUBTREES);
    for (; w.subtrees <= SUBTREES; w.subtrees++) {
        text_add(xml, "<BehaviorTree ID='Tree%u'>\n", w.subtrees);
        write_node(&w, w.subtrees == SUBTREES ? DEPTH : DEPTH / 2);
        text_add(xml, "</BehaviorTree>\n");
    }
    text_add(xml, "</root>\n");
    options->dialect = one_in(d, 3) ? TW_DIALECT_3 : TW_DIALECT_4;
    options->nav2 = TW_NAV2_HUMBLE + roll(d, 3);
    options->entries = entries;
    options->entry_count = TW_COUNT(entries);
}

host_step random_step(dice *d, tw_time *now) {
    static const char *const words[] = {"red", "one;two",
                                        "a text that needs a larger blob than others"};
    static const host_call calls[] = {TICK, TICK, TICK, TICK, TICK, TICK, TICK, TICK, HALT, POLL};
    now->tree += 10 * TW_MILLISECOND * roll(d, 3);
    now->steady += 10 * TW_MILLISECOND;
    host_step step = {.now = *now, .call = PICK(d, calls)};
    step.orders = 1 + roll(d, UINT16_MAX);
    const struct {
        const char *entry;
        tw_value value;
    } writes[] = {
        {"n", tw_int(0)},        {"n", tw_int(1)},         {"n", tw_real(2)},
        {"flag", tw_bool(true)}, {"flag", tw_bool(false)}, {"word", tw_text(PICK(d, words))},
        {"place", tw_int(1)},    {"lag", tw_int(7)},       {"goal", tw_text("dock")},
    };
    uint32_t write = roll(d, 2 * TW_COUNT(writes));
    if (write < TW_COUNT(writes)) {
        step.entry = writes[write].entry;
        step.value = writes[write].value;
    }
    return step;
}

tw_status take_step(tw_instance *instance, host_step step) {
    /* Scripts read most entries without asking whether they exist. */
    for (size_t i = 0; i < TW_COUNT(entries); i++) {
        tw_entry entry = entry_named(entries[i]);
        if (!tw_entry_stamp(instance, entry).writes)
            assert_true(tw_write(instance, entry, tw_int(0), step.now.tree));
    }
    if (step.entry)
        assert_true(tw_write(instance, entry_named(step.entry), step.value, step.now.tree));
    if (step.orders)
        give_random_orders(instance, &(dice){step.orders}, step.now.tree);
    return call_tree(instance, step.call, step.now);
}
