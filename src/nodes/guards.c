/* Conditions that turn a continuous signal into a decision. */
#include "nodes/gaps.h"
#include "nodes/numeric.h"

TW_LOCAL_REASON(below_band, "too_low");
TW_LOCAL_REASON(above_band, "too_high");
TW_LOCAL_REASON(within_band, "in_band");

enum { SENSOR_VALUE, HIGH, LOW, SUCCEEDS_WHEN, SENSOR_MAX_AGE, HYSTERESIS_REASON };
#define SIDES "high|low"
enum { WHEN_HIGH = 1, WHEN_LOW };

typedef struct hysteresis {
    tw_watch watch;
    uint8_t is_on;
} hysteresis;

/* The first port, which may be a distance. But -inf must not pass for a low temperature. */
TW_INLINE tw_reason take_signal(tw_node *node, uint32_t max_age_port, tw_sighting sighting,
                                double *real) {
    tw_reason doubt = tw_take_distance(node, 0, max_age_port, sighting.age, real);
    return *real == -TW_INFINITY ? &tw_not_finite : doubt;
}

/* NULL, or why the node fails. */
static tw_reason judge_signal(tw_node *node, tw_sighting sighting, bool was_on) {
    double value = 0;
    double high = 0;
    double low = 0;
    tw_reason doubt = take_signal(node, SENSOR_MAX_AGE, sighting, &value);
    if (tw_take_real(node, HIGH, &high) || tw_take_real(node, LOW, &low) || high <= low)
        return &tw_bad_limits;
    if (doubt)
        return doubt;
    bool wants_high = tw_port_value(node, SUCCEEDS_WHEN)->as.integer == WHEN_HIGH;
    if (value >= high)
        return wants_high ? NULL : &above_band;
    if (value <= low)
        return wants_high ? &below_band : NULL;
    return was_on ? NULL : &within_band;
}

static tw_status hysteresis_tick(tw_node *node) {
    hysteresis *memory = tw_memory(node);
    tw_sighting sighting = tw_look_at(node, SENSOR_VALUE);
    tw_reason reason = judge_signal(node, sighting, memory->is_on);
    /* A resumed latch waits for the sensor's first reading. */
    if (!reason || !tw_spans_a_resume(sighting.age))
        memory->is_on = !reason;
    return tw_answer_because(node, HYSTERESIS_REASON, reason ? TW_FAILURE : TW_SUCCESS, reason);
}

const tw_behavior tw_hysteresis = {.tick = hysteresis_tick,
                                   .memory_size = sizeof(hysteresis),
                                   .watch_count = 1,
                                   .flags = TW_PURE | TW_INSTANT};

static const char *check_hysteresis(const tw_node *node) {
    tw_value high = tw_literal(node, HIGH);
    tw_value low = tw_literal(node, LOW);
    if (!tw_is_finite_unless_entry(node, HIGH) || !tw_is_finite_unless_entry(node, LOW))
        return "its thresholds must be finite";
    if (high.type == TW_REAL && low.type == TW_REAL && high.as.real <= low.as.real)
        return "its high_threshold must be above its low_threshold";
    return NULL;
}

TW_LOCAL_REASON(outside, "outside");
TW_LOCAL_REASON(no_rate, "no_rate");
TW_LOCAL_REASON(too_fast, "too_fast");

enum { H, H_DOT, OFFSET, ALPHA, GAIN, EPSILON, H_MAX_AGE, MAX_GAP, MARGIN, BARRIER_REASON };
#define ALPHAS "linear|cubic"
enum { LINEAR = 1, CUBIC };

typedef struct barrier {
    tw_watch watches[2];
    /* The last sample's time plus `max_gap_msec`. It is the tree's time, so that a rate is per
     * second of the simulation. */
    int64_t usable_until;
    double sample;
    double rate;
    uint8_t has_sample;
    uint8_t has_rate;
} barrier;

static void take_sample(tw_node *node, barrier *memory, double sample) {
    const tw_slot *slot = (const tw_slot *)tw_port_value(node, H);
    int64_t max_gap = 0;
    tw_duration_from_port(node, MAX_GAP, &max_gap);
    int64_t usable_until = tw_later(slot->time, max_gap);
    int64_t interval = tw_minus(usable_until, memory->usable_until);
    bool follows = memory->has_sample && tw_tick_time(node).tree < memory->usable_until;
    if (follows && !interval && sample == memory->sample)
        return;
    double rate =
        follows && interval > 0 ? (sample - memory->sample) * TW_SECOND / (double)interval : 0;
    memory->has_rate = follows && interval > 0 && tw_is_finite(rate);
    memory->rate = memory->has_rate ? rate : 0;
    memory->has_sample = true;
    memory->sample = sample;
    memory->usable_until = usable_until;
}

/* Keeps the estimate of the rate up to date. No rate spans a sample that cannot be used. */
static tw_reason take_h(tw_node *node, barrier *memory, double *h) {
    tw_sighting sighting = tw_look_at(node, H);
    tw_reason doubt = take_signal(node, H_MAX_AGE, sighting, h);
    bool is_usable = !doubt && tw_is_finite(*h);
    if (!is_usable || tw_spans_a_resume(sighting.interval))
        memory->has_sample = memory->has_rate = false;
    if (is_usable && sighting.is_new && !tw_is_bound(node, H_DOT))
        take_sample(node, memory, *h);
    return doubt;
}

static tw_reason take_rate(tw_node *node, const barrier *memory, double *rate) {
    if (tw_is_bound(node, H_DOT))
        return tw_take_reading(node, H_DOT, H_MAX_AGE, rate);
    *rate = memory->rate;
    return memory->has_rate ? NULL : &no_rate;
}

/* NULL, or why the guard fails. The margin is left alone where it is not known. */
static tw_reason judge_barrier(tw_node *node, tw_value *margin) {
    double h = 0;
    double offset = 0;
    double gain = 0;
    double epsilon = 0;
    double rate = 0;
    tw_reason doubt = take_h(node, tw_memory(node), &h);
    if (tw_take_real(node, OFFSET, &offset) || !tw_take_amount(node, EPSILON, &epsilon) ||
        tw_take_real(node, GAIN, &gain) || gain <= 0)
        return &tw_bad_limits;
    if (doubt)
        return doubt;
    h -= offset;
    doubt = tw_is_finite(h) ? take_rate(node, tw_memory(node), &rate) : NULL;
    if (!doubt) {
        bool is_cubic = tw_port_value(node, ALPHA)->as.integer == CUBIC;
        *margin = tw_real(rate + gain * (is_cubic ? h * h * h : h) - epsilon);
    }
    if (h < 0)
        return &outside;
    return doubt || margin->as.real >= 0 ? doubt : &too_fast;
}

static tw_status barrier_tick(tw_node *node) {
    tw_value margin = tw_none();
    tw_reason reason = judge_barrier(node, &margin);
    if (!tw_set_if_bound(node, MARGIN, margin))
        return TW_ERROR;
    return tw_answer_because(node, BARRIER_REASON, reason ? TW_FAILURE : TW_SUCCESS, reason);
}

const tw_behavior tw_barrier_guard = {.tick = barrier_tick,
                                      .memory_size = sizeof(barrier),
                                      .watch_count = 2,
                                      .flags = TW_PURE | TW_INSTANT | TW_REMEMBERS_TIMER};

static const char *check_barrier(const tw_node *node) {
    tw_value gain = tw_literal(node, GAIN);
    if (!tw_is_finite_unless_entry(node, OFFSET) || !tw_is_finite_unless_entry(node, GAIN) ||
        !tw_is_finite_unless_entry(node, EPSILON))
        return "its offset, gain and epsilon must be finite";
    if (gain.type == TW_REAL && gain.as.real <= 0)
        return "its gain must be above 0";
    if (tw_literal(node, H).type != TW_NONE && !tw_is_bound(node, H_DOT))
        return "its h is a literal, from which no rate can be estimated";
    return tw_check_max_gap(node, MAX_GAP);
}

static const tw_port hysteresis_ports[] = {
    {.name = "sensor_value", .type = TW_REAL, .flags = TW_REQUIRED, .description = "The signal."},
    {.name = "high_threshold",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "At or above this, the signal is high."},
    {.name = "low_threshold",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "At or below this, it is low."},
    {.name = "succeeds_when",
     .choices = SIDES,
     .flags = TW_LITERAL_ONLY,
     .default_text = "high",
     .description = "The good side. Use low for a temperature, since an Inverter would turn a "
                    "dead sensor into a success."},
    TW_MAX_AGE_PORT("1000"),
    TW_REASON_PORT("Why it fails: too_low, too_high, in_band, no_value, not_finite, stale or "
                   "bad_limits."),
};

static const tw_port barrier_ports[] = {
    {.name = "h",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The barrier function, such as a distance; +inf is safe."},
    {.name = "h_dot",
     .type = TW_REAL,
     .description = "Its change per second. If left out, that of its last two samples."},
    {.name = "offset",
     .type = TW_REAL,
     .default_text = "0",
     .description = "What is subtracted from h, such as the distance to keep."},
    {.name = "alpha",
     .choices = ALPHAS,
     .flags = TW_LITERAL_ONLY,
     .default_text = "linear",
     .description = "Whether alpha(h) is gain * h or gain * h * h * h."},
    {.name = "gain",
     .type = TW_REAL,
     .default_text = "1",
     .description = "Above 0. A lower one allows only a slower approach."},
    {.name = "epsilon",
     .type = TW_REAL,
     .flags = TW_NOT_NEGATIVE,
     .default_text = "0",
     .description = "The least that h' + alpha(h) may be."},
    TW_MAX_AGE_PORT("1000"),
    TW_MAX_GAP_PORT("1000", "Samples that are this far apart give no rate."),
    {.name = "margin",
     .direction = TW_OUT,
     .type = TW_REAL,
     .description = "h' + alpha(h) - epsilon; empty where that is not known."},
    TW_REASON_PORT("Why it fails: too_fast, outside, no_rate, no_value, not_finite, stale or "
                   "bad_limits."),
};

const tw_node_type tw_guard_types[] = {
    {
        .name = "HysteresisConditionNode",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_hysteresis),
        TW_PORTS(hysteresis_ports),
        .check = check_hysteresis,
        .description =
            "Succeeds from when the signal is high until it is low, and starts by failing. It "
            "remembers through halts and restarts. A missing, stale or NaN signal and crossed "
            "thresholds do not keep the last answer: it fails until the signal is high again. "
            "Tickwood's own.",
    },
    {
        .name = "ControlBarrierGuard",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_barrier_guard),
        TW_PORTS(barrier_ports),
        .check = check_barrier,
        .description =
            "Succeeds while h >= 0 and h' + alpha(h) >= epsilon, so it fails the earlier, the "
            "faster h falls. It also fails while h' is not known, as at the first sample. It "
            "remembers the last sample through halts and restarts. Tickwood's own.",
    },
    {0},
};
