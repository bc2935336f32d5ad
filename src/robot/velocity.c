/* The nodes that publish a velocity. */
#include "nodes/shared_control.h"
#include "robot/drive.h"

enum { VELOCITY, MAX_AGE, FIRST_DRIVE_PORT };

static const tw_row_port publishing_ports[] = {
    INPUT("velocity", NULL, NULL, "`forward;turning`, six numbers, a Twist or a TwistStamped.",
          .flags = TW_REQUIRED),
    INPUT("max_age_msec", "int64", "500",
          "A velocity that was written this long ago is stale; 0 for never.",
          .flags = TW_NOT_NEGATIVE),
    TW_DRIVE_PORTS("cmd_vel"),
};

static tw_status publish_velocity(tw_node *node) {
    tw_twist twist;
    tw_reason doubt = tw_take_twist(node, VELOCITY, MAX_AGE, &twist);
    return tw_drive(node, FIRST_DRIVE_PORT, twist, doubt ? TW_FAILURE : TW_SUCCESS, doubt);
}

static const char *check_publishing(const tw_node *node) {
    const char *fault = tw_check_twist(node, VELOCITY);
    return fault ? fault : tw_open_drive(node, FIRST_DRIVE_PORT);
}

#define ROW_TYPE_ANY NULL
#define ROW_TYPE_REAL "float64"
#define ROW_TYPE_INT "int64"
#define ROW_PORT(its_name, way, of, initially, its_flags, text) \
    OWN_PORT(its_name, way, ROW_TYPE_##of, initially, text, .flags = (its_flags))

/* Not cmd_vel, which is where the autonomous command usually comes from. */
static const tw_row_port blending_ports[] = {TW_BLEND_PORTS(ROW_PORT),
                                             TW_DRIVE_PORTS("cmd_vel_out")};

static tw_status publish_blend(tw_node *node) {
    tw_twist blended;
    tw_reason reason = NULL;
    tw_status status = tw_blend(node, &blended, &reason);
    return tw_drive(node, TW_BLEND_PORT_COUNT, blended, status, reason);
}

static const char *check_blending(const tw_node *node) {
    const char *fault = tw_check_blend(node);
    return fault ? fault : tw_open_drive(node, TW_BLEND_PORT_COUNT);
}

static const tw_row rows[] = {
    {.name = "PublishVelocity",
     CUSTOM(TW_ACTION, .tick = publish_velocity, .watch_count = 1, .memory_size = sizeof(tw_watch),
            .flags = TW_INSTANT),
     PORTS(publishing_ports),
     .check = check_publishing,
     .works_in_scenarios = true,
     .description =
         "Publishes a velocity. One zero follows as soon as a tick does not renew it, or "
         "the tree stops ticking. A velocity that is missing, stale, not finite or of "
         "the wrong length gives that zero, and a failure."},
    {.name = "MixedInitiativeBlendingNode",
     CUSTOM(TW_ACTION, .tick = publish_blend, TW_BLEND_WATCHES, .flags = TW_INSTANT),
     PORTS(blending_ports),
     .check = check_blending,
     .works_in_scenarios = true,
     .description = "Publishes what BlendVelocities gives, as PublishVelocity does. So a stale "
                    "operator has no weight, a missing input is no error, and the zero follows "
                    "although a node that has succeeded is never halted."},
};

const tw_robot_family tw_robot_velocity = {rows, TW_COUNT(rows)};
