/* The nodes that listen to a topic: selectors, the battery and updated goals. */
#include <string.h>

#include "nav2/family.h"

enum { DEFAULT_CHOICE, CHOICE };

/* The wait is for a choice that was latched before this process started. */
#define SELECTOR_PORTS(what)                                                                 \
    {                                                                                        \
        INPUT("default_" what, "string", NULL, "The choice while the topic has made none."), \
            OUTPUT("selected_" what, "string", "The choice."),                               \
            FIELD("max_age_msec", "max_age_msec", "0", NULL),                                \
            FIELD("wait_msec", "wait_msec", "500", NULL)                                     \
    }

static const tw_row_port planner_ports[] = SELECTOR_PORTS("planner");
static const tw_row_port controller_ports[] = SELECTOR_PORTS("controller");
static const tw_row_port smoother_ports[] = SELECTOR_PORTS("smoother");
static const tw_row_port goal_checker_ports[] = SELECTOR_PORTS("goal_checker");
static const tw_row_port progress_checker_ports[] = SELECTOR_PORTS("progress_checker");
static const tw_row_port path_handler_ports[] = SELECTOR_PORTS("path_handler");

static tw_status choose(tw_node *node, const tw_answer *answer, tw_status status) {
    const char *choice = status == TW_SUCCESS ? tw_message_text(answer->message, "data") : "";
    if (!*choice)
        choice = tw_nav2_text(node, DEFAULT_CHOICE);
    if (!*choice)
        return TW_FAILURE;
    /* Each write would make a running FollowPath build its goal again. */
    tw_value last = tw_get(node, CHOICE);
    if (last.type != TW_TEXT || strcmp(last.as.text, choice) != 0)
        tw_set(node, CHOICE, tw_text(choice));
    return TW_SUCCESS;
}

#define SELECTOR(node_name, what, in_releases)                                                \
    {                                                                                         \
        .name = (node_name), .kind = TW_ROW_SUBSCRIBE, .type = "std_msgs/msg/String",         \
        .endpoint = #what "_selector", PORTS(what##_ports), .conclude = choose,               \
        .releases = (in_releases),                                                            \
        .description =                                                                        \
            "Gives the plugin that the topic last named, or the default. Fails with neither." \
    }

enum { MIN_BATTERY, IS_VOLTAGE };

/* Some batteries report only every five seconds. */
#define BATTERY_PORTS                                              \
    FIELD("battery_topic", "topic_name", "/battery_status", NULL), \
        FIELD("max_age_msec", "max_age_msec", "30000", NULL),      \
        FIELD("wait_msec", "wait_msec", "10000", NULL)
#define HEARS_BATTERY \
    .kind = TW_ROW_SUBSCRIBE, .type = "sensor_msgs/msg/BatteryState", .endpoint = "/battery_status"

static const tw_row_port low_ports[] = {
    INPUT("min_battery", "float64", "0.0",
          "The charge, from 0 to 1, at which it is low; or the volts."),
    INPUT("is_voltage", "bool", "false", "Whether the voltage is compared."),
    BATTERY_PORTS,
};

static const tw_row_port charging_ports[] = {BATTERY_PORTS};

static tw_status is_low(tw_node *node, const tw_answer *answer, tw_status status) {
    double least = 0;
    if (!tw_get_real(node, MIN_BATTERY, &least))
        return TW_ERROR;
    if (answer->outcome != TW_SUCCEEDED) {
        tw_nav2_warn(node, "the battery counts as low, since it has no recent reading");
        return TW_SUCCESS;
    }
    const char *field = tw_nav2_flag(node, IS_VOLTAGE) ? "voltage" : "percentage";
    /* A NaN, which means that it was not measured, is low too. */
    return tw_message_real(answer->message, field) > least ? TW_FAILURE : status;
}

static tw_status is_charging(tw_node *node, const tw_answer *answer, tw_status status) {
    enum { CHARGING = 1 };
    (void)node;
    return tw_message_int(answer->message, "power_supply_status") == CHARGING ? status : TW_FAILURE;
}

enum { INPUT_GOAL, OUTPUT_GOAL, INPUT_GOALS, OUTPUT_GOALS };

static const tw_row_port updater_ports[] = {
    INPUT("input_goal", POSE, NULL, "The first goal."),
    OUTPUT("output_goal", POSE, "That, or a newer one from `goal_update`."),
    INPUT("input_goals", GOALS, NULL, "The first goals.", .releases = TW_LYRICAL),
    OUTPUT("output_goals", GOALS, "Those, or newer ones from `goals_update`.",
           .releases = TW_LYRICAL),
};

typedef struct update_topics {
    tw_topic *goal;
    tw_topic *goals;
} update_topics;

static update_topics *topics_of(const tw_node *node) {
    static const char key = 0;
    return tw_ros_shared(tw_row_ros(node), &key, sizeof(update_topics), NULL);
}

static tw_topic *subscribe(const tw_node *node, const char *parameter, const char *fallback,
                           const char *type) {
    tw_ros *ros = tw_row_ros(node);
    return tw_ros_subscribe(ros, tw_ros_text_parameter(ros, parameter, fallback), type,
                            (tw_qos){.adapts = true}, tw_nav2_fault());
}

static const char *hear_updates(const tw_node *node) {
    if (!tw_row_is_live(node))
        return NULL;
    update_topics *topics = topics_of(node);
    if (!topics)
        return "out of memory";
    update_topics opened = *topics;
    bool has_goals = tw_row_release(node) == TW_NAV2_LYRICAL;
    opened.goal = subscribe(node, "goal_updater_topic", "goal_update", POSE);
    if (has_goals)
        opened.goals = subscribe(node, "goals_updater_topic", "goals_update", GOALS);
    if (!opened.goal || (has_goals && !opened.goals))
        return tw_nav2_fault()->text;
    *topics = opened;
    return NULL;
}

static tw_message newer_of(tw_node *node, tw_message given, tw_message heard) {
    int64_t heard_at = tw_message_time(heard, "header.stamp");
    int64_t given_at = tw_message_time(given, "header.stamp");
    bool wins_ties = tw_row_release(node) == TW_NAV2_LYRICAL;
    return heard_at && (heard_at > given_at || (wins_ties && heard_at == given_at)) ? heard : given;
}

static tw_step update_goals(tw_node *node) {
    const update_topics *topics = topics_of(node);
    tw_message goal = tw_topic_reading(topics->goal)->message;
    tw_nav2_update(node, OUTPUT_GOAL, newer_of(node, tw_get_message(node, INPUT_GOAL), goal));
    if (tw_nav2_is_used(node, OUTPUT_GOALS)) {
        tw_message given = tw_get_message(node, INPUT_GOALS);
        tw_message heard = tw_topic_reading(topics->goals)->message;
        tw_nav2_update(node, OUTPUT_GOALS,
                       tw_poses_in(heard).count ? newer_of(node, given, heard) : given);
    }
    return tw_tick_child(0);
}

static const tw_row rows[] = {
    SELECTOR("PlannerSelector", planner, 0),
    SELECTOR("ControllerSelector", controller, 0),
    SELECTOR("SmootherSelector", smoother, 0),
    SELECTOR("GoalCheckerSelector", goal_checker, 0),
    SELECTOR("ProgressCheckerSelector", progress_checker, 0),
    SELECTOR("PathHandlerSelector", path_handler, TW_LYRICAL),
    {.name = "IsBatteryLow",
     HEARS_BATTERY,
     PORTS(low_ports),
     .conclude = is_low,
     .description = "Whether the battery is at or below the limit, or has no recent reading."},
    {.name = "IsBatteryCharging",
     HEARS_BATTERY,
     PORTS(charging_ports),
     .conclude = is_charging,
     .description = "Whether a recent reading says that the battery is charging."},
    {.name = "GoalUpdater",
     DECORATES(.enter = update_goals),
     PORTS(updater_ports),
     .check = hear_updates,
     .description = "Gives its child the goal, or an update whose stamp is newer."},
};

const tw_nav2_family tw_nav2_topics = {rows, TW_COUNT(rows)};
