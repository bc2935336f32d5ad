/* Sharing a robot between an operator and its own controller. */
#include "nodes/shared_control.h"

TW_DEFINE_REASON(tw_no_operator, "no_operator");
TW_DEFINE_REASON(tw_no_autonomy, "no_autonomy");
TW_DEFINE_REASON(tw_no_distance, "no_distance");

enum { MIN_DISTANCE, THRESHOLD, MAX_AGE, REASON };

static tw_status is_imminent(tw_node *node) {
    double distance = 0;
    double threshold = 0;
    tw_reason doubt = tw_take_distance(node, MIN_DISTANCE, MAX_AGE,
                                       tw_look_at(node, MIN_DISTANCE).age, &distance);
    if (!tw_take_amount(node, THRESHOLD, &threshold))
        doubt = &tw_bad_limits;
    return tw_answer_because(node, REASON, doubt || distance <= threshold ? TW_SUCCESS : TW_FAILURE,
                             doubt);
}

const tw_behavior tw_is_obstacle_imminent = {.tick = is_imminent,
                                             .watch_count = 1,
                                             .memory_size = sizeof(tw_watch),
                                             .flags = TW_PURE | TW_INSTANT};

static const char *check_threshold(const tw_node *node) {
    tw_value threshold = tw_literal(node, THRESHOLD);
    return threshold.type != TW_REAL || tw_is_amount(threshold.as.real)
               ? NULL
               : "its threshold must be finite, and not negative";
}

/* The blend. */

#define DEFAULT_SAFE_RATIO 3.0

static bool is_ramp(double critical, double safe) {
    return critical >= 0 && critical < safe && tw_is_finite(safe);
}

TW_INLINE bool take_ramp(tw_node *node, double *critical, double *safe) {
    if (tw_take_real(node, TW_BLEND_CRITICAL, critical))
        return false;
    *safe = DEFAULT_SAFE_RATIO * *critical;
    return !(tw_is_bound(node, TW_BLEND_SAFE) && tw_take_real(node, TW_BLEND_SAFE, safe)) &&
           is_ramp(*critical, *safe);
}

/* A source that has nothing to say is normal. One that says nonsense is broken. */
static bool is_broken(tw_reason doubt) {
    return doubt && doubt != &tw_no_value && doubt != &tw_stale;
}

static double weight_at(double distance, double critical, double safe) {
    return distance <= critical ? 0
           : distance >= safe   ? 1
                                : (distance - critical) / (safe - critical);
}

tw_status tw_blend(tw_node *node, tw_twist *blended, tw_reason *reason) {
    tw_twist human;
    double distance = 0;
    double critical = 0;
    double safe = 0;
    tw_reason of_human = tw_take_twist(node, TW_BLEND_HUMAN, TW_BLEND_COMMAND_AGE, &human);
    tw_reason of_auto = tw_take_twist(node, TW_BLEND_AUTO, TW_BLEND_COMMAND_AGE, blended);
    tw_reason of_distance = tw_take_distance(node, TW_BLEND_DISTANCE, TW_BLEND_MAX_AGE,
                                             tw_look_at(node, TW_BLEND_DISTANCE).age, &distance);
    tw_reason fault = !take_ramp(node, &critical, &safe) ? &tw_bad_limits
                      : is_broken(of_human)              ? of_human
                      : is_broken(of_auto)               ? of_auto
                                                         : NULL;
    /* A silent controller counts as a stop, and its share never passes to the operator. */
    double alpha = fault || of_human || of_distance ? 0 : weight_at(distance, critical, safe);
    bool fails = fault || (of_auto && alpha == 0);
    for (size_t i = 0; i < TW_AXIS_COUNT; i++)
        blended->axes[i] = fails ? 0 : alpha * human.axes[i] + (1 - alpha) * blended->axes[i];
    blended->has_six |= human.has_six;
    *reason = fault         ? fault
              : of_distance ? &tw_no_distance
              : of_human    ? &tw_no_operator
              : of_auto     ? &tw_no_autonomy
                            : NULL;
    if (!tw_set_if_bound(node, TW_BLEND_ALPHA, tw_real(alpha)))
        return TW_ERROR;
    return fails ? TW_FAILURE : TW_SUCCESS;
}

const char *tw_check_blend(const tw_node *node) {
    tw_value critical = tw_literal(node, TW_BLEND_CRITICAL);
    tw_value safe = tw_literal(node, TW_BLEND_SAFE);
    double from = critical.type == TW_REAL ? critical.as.real : 0;
    bool is_derived = critical.type == TW_REAL && !tw_is_bound(node, TW_BLEND_SAFE);
    double to = safe.type == TW_REAL ? safe.as.real
                : is_derived         ? DEFAULT_SAFE_RATIO * from
                                     : __DBL_MAX__;
    if (!is_ramp(from, to))
        return "its critical distance must be from 0 up, and below a finite safe distance";
    const char *fault = tw_check_twist(node, TW_BLEND_HUMAN);
    return fault ? fault : tw_check_twist(node, TW_BLEND_AUTO);
}

enum { BLENDED = TW_BLEND_PORT_COUNT, BLEND_REASON };

static tw_status blend_to_entry(tw_node *node) {
    tw_twist blended;
    tw_reason reason = NULL;
    tw_status status = tw_blend(node, &blended, &reason);
    if (status == TW_ERROR || !tw_give_twist(node, BLENDED, &blended))
        return TW_ERROR;
    return tw_answer_because(node, BLEND_REASON, status, reason);
}

const tw_behavior tw_blend_velocities = {
    .tick = blend_to_entry, TW_BLEND_WATCHES, .flags = TW_PURE | TW_INSTANT};

static const tw_port imminent_ports[] = {
    {.name = "min_distance",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "Metres to the nearest obstacle; infinity if there is none in range."},
    {.name = "threshold",
     .type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "An obstacle this near, or nearer, is imminent."},
    TW_MAX_AGE_PORT("1000"),
    TW_REASON_PORT("Why it could not tell: `no_value`, `not_finite`, `stale` or `bad_limits`."),
};

#define PLAIN_PORT(its_name, way, of, initially, its_flags, text)                             \
    {                                                                                         \
        .name = (its_name), .direction = (way), .type = TW_##of, .default_text = (initially), \
        .flags = (its_flags), .description = (text)                                           \
    }

static const tw_port blend_ports[] = {
    TW_BLEND_PORTS(PLAIN_PORT),
    {.name = "blended_cmd",
     .direction = TW_OUT,
     .type = TW_LIST,
     .item_type = TW_REAL,
     .flags = TW_REQUIRED,
     .description = "The blend; zeros after a failure."},
    TW_REASON_PORT("The input that it went without, or why it failed."),
};

const tw_node_type tw_shared_control_types[] = {
    {
        .name = "IsObstacleImminent",
        .kind = TW_CONDITION,
        TW_BEHAVIOR(tw_is_obstacle_imminent),
        TW_PORTS(imminent_ports),
        .check = check_threshold,
        .description = "Succeeds if an obstacle is within the threshold, and also if the distance "
                       "is missing, stale or NaN. Put a brake directly after it: behind an "
                       "Inverter, the brake would act only while the way is clear.",
    },
    {
        .name = "BlendVelocities",
        .kind = TW_ACTION,
        TW_BEHAVIOR(tw_blend_velocities),
        TW_PORTS(blend_ports),
        .check = tw_check_blend,
        .description = "Mixes an operator's velocity with an autonomous one. The operator's weight "
                       "falls to 0 near an obstacle, and is 0 without a fresh command and a fresh "
                       "distance. It fails, with zeros, if nothing is left or a command is broken.",
    },
    {0},
};
