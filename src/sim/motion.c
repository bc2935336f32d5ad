/* Nav2's controller, behavior and docking servers, and cmd_vel. The robot has one task at a time.
 */
#include "sim/face.h"

#include <string.h>

#define COMMAND_LIFE (500 * TW_MILLISECOND)
#define DOCK_POSE_TOLERANCE 0.5

static const tw_setback preempted = {"NONE", "a newer goal took its place"};
static const tw_setback displaced = {"UNKNOWN", "another goal took the robot over"};
static const tw_setback not_straight = {"INVALID_INPUT", "the target's y and z must be 0"};
static const tw_setback bad_drive = {"INVALID_INPUT", "the speed must lead to the target"};
static const tw_setback bad_angle = {"UNKNOWN", "the angle is not a finite number"};
static const tw_setback no_signal = {"TIMEOUT", "the signal did not come"};
static const tw_setback unknown_dock = {"DOCK_NOT_IN_DB", "there is no dock with that id"};
static const tw_setback absent_dock = {"FAILED_TO_DETECT_DOCK", "there is no dock at that pose"};

static int64_t elapsed(const tw_sim *sim, tw_chore chore) {
    return sim->world->time - chore.started_at;
}

/* `setback` is for TW_ABORTED, and otherwise NULL. */
static void finish(tw_sim *sim, tw_chore chore, tw_outcome outcome, const tw_setback *setback) {
    tw_message result = tw_served_result(chore.goal);
    tw_message_set_time(result, "total_elapsed_time", elapsed(sim, chore));
    tw_message_set(result, "success", tw_bool(outcome == TW_SUCCEEDED));
    if (setback)
        tw_sim_abort(chore.goal, setback);
    else
        tw_finish_goal(chore.goal, outcome);
}

static void end_motion(tw_sim *sim, tw_outcome outcome, const tw_setback *setback) {
    finish(sim, sim->motion, outcome, setback);
    sim->motion.goal = NULL;
    sim->command_expiry = 0;
    sim->world->velocity = (tw_velocity){0};
    tw_path_empty(&sim->world->path);
}

/* Real servers would both drive the robot. Here that is counted, and the newer goal wins. */
static void take_robot(tw_sim *sim, tw_chore chore) {
    if (!sim->motion.goal)
        return;
    tw_world_note(sim->world, TW_NOTE_CONFLICT, chore.action->name, "came while another goal ran");
    end_motion(sim, TW_ABORTED, &displaced);
}

static const tw_setback *begin_task(tw_sim *sim, tw_chore chore, tw_task task) {
    take_robot(sim, chore);
    sim->task = task;
    sim->contested = false;
    const tw_setback *setback = tw_task_start(&sim->task, sim->world);
    if (setback)
        tw_path_empty(&sim->world->path);
    else
        sim->motion = chore;
    return setback;
}

/* A fresh attempt, after which nothing is a recovery until the next failure. */
static const tw_setback *begin_attempt(tw_sim *sim, tw_chore chore, tw_task task) {
    sim->world->struggling = false;
    return begin_task(sim, chore, task);
}

static const tw_setback *follow_path(tw_sim *sim, tw_chore chore, tw_message goal) {
    tw_world *world = sim->world;
    const tw_setback *setback = tw_sim_read_path(sim, tw_message_at(goal, "path"), &sim->scratch);
    bool preempts = sim->motion.goal && sim->task.kind == TW_TASK_FOLLOW;
    tw_velocity velocity = world->velocity;
    if (preempts)
        end_motion(sim, TW_ABORTED, &preempted);
    if (setback)
        return setback;
    take_robot(sim, chore);
    tw_path spare = world->path;
    world->path = sim->scratch;
    sim->scratch = spare;
    if (!preempts)
        return begin_attempt(sim, chore, (tw_task){.kind = TW_TASK_FOLLOW});
    sim->motion = chore;
    world->velocity = velocity;
    world->struggling = false;
    tw_follower_switch(&sim->task.follower, world);
    return NULL;
}

static tw_task behavior(tw_task_kind kind, tw_message goal, double amount) {
    return (tw_task){.kind = kind,
                     .amount = amount,
                     .speed = fabs(tw_message_real(goal, "speed")),
                     .allowance = tw_message_time(goal, "time_allowance"),
                     .heedless = tw_message_int(goal, "disable_collision_checks") != 0};
}

static const tw_setback *spin(tw_sim *sim, tw_chore chore, tw_message goal) {
    double angle = tw_message_real(goal, "target_yaw");
    if (!isfinite(angle))
        return &bad_angle;
    tw_world_note(sim->world, TW_NOTE_RECOVERY, chore.action->name, "turning");
    return begin_task(sim, chore, behavior(TW_TASK_SPIN, goal, angle));
}

static const tw_setback *check_drive(tw_message goal, double distance, double speed) {
    if (tw_message_real(goal, "target.y") != 0 || tw_message_real(goal, "target.z") != 0)
        return &not_straight;
    return isfinite(distance + speed) && (distance == 0 || distance * speed > 0) ? NULL
                                                                                 : &bad_drive;
}

static const tw_setback *back_up(tw_sim *sim, tw_chore chore, tw_message goal) {
    tw_task task = behavior(TW_TASK_DRIVE, goal, -fabs(tw_message_real(goal, "target.x")));
    const tw_setback *setback = check_drive(goal, task.amount, -task.speed);
    if (setback)
        return setback;
    tw_world_note(sim->world, TW_NOTE_RECOVERY, chore.action->name, "reversing");
    return begin_task(sim, chore, task);
}

static const tw_setback *drive_on_heading(tw_sim *sim, tw_chore chore, tw_message goal) {
    tw_task task = behavior(TW_TASK_DRIVE, goal, tw_message_real(goal, "target.x"));
    const tw_setback *setback = check_drive(goal, task.amount, tw_message_real(goal, "speed"));
    return setback ? setback : begin_attempt(sim, chore, task);
}

static const tw_setback *find_dock(const tw_sim *sim, tw_message goal) {
    const tw_site *site = sim->site;
    if (tw_message_int(goal, "use_dock_id"))
        return site->dock.exists && !strcmp(tw_message_text(goal, "dock_id"), site->dock.id)
                   ? NULL
                   : &unknown_dock;
    tw_spot spot;
    const tw_setback *setback = tw_sim_read_spot(sim, tw_message_at(goal, "dock_pose"), &spot);
    if (setback)
        return setback;
    return site->dock.exists && tw_distance(spot.at, site->dock.spot.at) <= DOCK_POSE_TOLERANCE
               ? NULL
               : &absent_dock;
}

static int64_t allowance_in(tw_message goal, const char *seconds) {
    return llround(tw_clamp(tw_message_real(goal, seconds), 0, 1e8) * TW_SECOND);
}

static const tw_setback *dock_robot(tw_sim *sim, tw_chore chore, tw_message goal) {
    const tw_setback *setback = find_dock(sim, goal);
    bool stages = tw_message_int(goal, "navigate_to_staging_pose");
    tw_task task = {.kind = TW_TASK_DOCK,
                    .allowance = allowance_in(goal, "max_staging_time"),
                    .phase = stages ? TW_STAGING : TW_APPROACHING};
    return setback ? setback : begin_attempt(sim, chore, task);
}

static const tw_setback *undock_robot(tw_sim *sim, tw_chore chore, tw_message goal) {
    return begin_task(
        sim, chore,
        (tw_task){.kind = TW_TASK_UNDOCK, .allowance = allowance_in(goal, "max_undocking_time")});
}

const tw_setback *tw_sim_wait(tw_sim *sim, tw_chore chore, tw_message goal) {
    (void)goal;
    if (!chore.awaited)
        tw_world_note(sim->world, TW_NOTE_RECOVERY, chore.action->name, "standing by");
    return TW_PUSH(&sim->world->arena, sim->waits, chore) ? NULL : &tw_out_of_memory;
}

const tw_sim_action tw_motion_actions[] = {
    {"follow_path", "nav2_msgs/action/FollowPath", follow_path, false},
    {"spin", "nav2_msgs/action/Spin", spin, false},
    {"backup", "nav2_msgs/action/BackUp", back_up, false},
    {"drive_on_heading", "nav2_msgs/action/DriveOnHeading", drive_on_heading, false},
    {"wait", "nav2_msgs/action/Wait", tw_sim_wait, false},
    {"dock_robot", "nav2_msgs/action/DockRobot", dock_robot, true},
    {"undock_robot", "nav2_msgs/action/UndockRobot", undock_robot, true},
    {0}};

static void end_wait(tw_sim *sim, uint32_t index, tw_outcome outcome) {
    finish(sim, sim->waits.items[index], outcome, outcome == TW_ABORTED ? &no_signal : NULL);
    sim->waits.items[index] = sim->waits.items[--sim->waits.count];
}

void tw_sim_cancel(tw_sim *sim, tw_served_goal *goal) {
    if (goal == sim->motion.goal)
        end_motion(sim, TW_CANCELED, NULL);
    for (uint32_t i = sim->waits.count; i-- > 0;)
        if (sim->waits.items[i].goal == goal)
            end_wait(sim, i, TW_CANCELED);
}

void tw_sim_hear_command(void *context, tw_message message) {
    tw_sim *sim = context;
    tw_message wrapped = tw_message_at(message, "twist");
    tw_message twist = wrapped.data ? wrapped : message;
    tw_velocity command = {tw_message_real(twist, "linear.x"), tw_message_real(twist, "angular.z")};
    sim->command = isfinite(command.forward + command.turning) ? command : (tw_velocity){0};
    sim->command_expiry = sim->world->time + COMMAND_LIFE;
    if (sim->motion.goal && !sim->contested && (command.forward != 0 || command.turning != 0)) {
        sim->contested = true;
        tw_world_note(sim->world, TW_NOTE_CONFLICT, "cmd_vel", "came while a goal ran");
    }
}

/* Feedback. */

static void report_tracking(const tw_sim *sim, tw_message feedback) {
    const tw_world *world = sim->world;
    const tw_path *path = &world->path;
    double along = sim->task.follower.along;
    double left = tw_path_end(path)->along - along;
    tw_message tracking = tw_message_at(feedback, "tracking_feedback");
    tw_message_set(tracking.data ? tracking : feedback, "speed", tw_real(world->velocity.forward));
    if (!tracking.data) {
        tw_message_set(feedback, "distance_to_goal", tw_real(left));
        return;
    }
    uint32_t index = tw_path_index(path, along);
    tw_spot on_path = {tw_path_at(path, along), tw_path_yaw(path, index)};
    double leftwards = tw_distance(on_path.at, world->robot.at) *
                       sin(tw_bearing(on_path.at, world->robot.at) - on_path.yaw);
    tw_sim_set_header(sim, tracking, TW_MAP_FRAME);
    tw_sim_set_header(sim, tw_message_at(tracking, "robot_pose"), TW_MAP_FRAME);
    tw_sim_set_spot(tracking, "robot_pose.pose", world->robot);
    tw_message_set(tracking, "position_tracking_error", tw_real(leftwards));
    tw_message_set(tracking, "heading_tracking_error",
                   tw_real(tw_turn(world->robot.yaw, on_path.yaw)));
    tw_message_set(tracking, "current_path_index", tw_int(index));
    tw_message_set(tracking, "remaining_path_length", tw_real(left));
    tw_message_set(tracking, "distance_to_goal",
                   tw_real(tw_distance(world->robot.at, tw_path_end(path)->at)));
}

static void report_motion(const tw_sim *sim) {
    static const char *const phases[] = {[TW_STAGING] = "NAV_TO_STAGING_POSE",
                                         [TW_APPROACHING] = "CONTROLLING",
                                         [TW_AWAITING_CHARGE] = "WAIT_FOR_CHARGE"};
    const tw_task *task = &sim->task;
    tw_message feedback = tw_served_feedback(sim->motion.goal);
    if (task->kind == TW_TASK_UNDOCK || !feedback.data)
        return;
    if (task->kind == TW_TASK_FOLLOW) {
        report_tracking(sim, feedback);
    } else if (task->kind == TW_TASK_SPIN) {
        tw_message_set(feedback, "angular_distance_traveled", tw_real(task->done));
    } else if (task->kind == TW_TASK_DRIVE) {
        tw_message_set(feedback, "distance_traveled", tw_real(fabs(task->done)));
    } else {
        tw_message_set(feedback, "state", tw_message_constant(feedback.type, phases[task->phase]));
        tw_message_set_time(feedback, "docking_time", elapsed(sim, sim->motion));
    }
    tw_send_feedback(sim->motion.goal);
}

/* Stepping. */

static void step_waits(tw_sim *sim) {
    for (uint32_t i = sim->waits.count; i-- > 0;) {
        tw_chore chore = sim->waits.items[i];
        int64_t left = tw_message_time(tw_served_message(chore.goal), "time") - elapsed(sim, chore);
        if (chore.awaited ? chore.awaited->present : left <= 0) {
            end_wait(sim, i, TW_SUCCEEDED);
        } else if (left <= 0) {
            tw_world_note(sim->world, TW_NOTE_FAILURE, chore.action->name, no_signal.reason);
            end_wait(sim, i, TW_ABORTED);
        } else {
            tw_message_set_time(tw_served_feedback(chore.goal), "time_left", left);
            tw_send_feedback(chore.goal);
        }
    }
}

static tw_velocity steer(tw_sim *sim) {
    tw_world *world = sim->world;
    if (!sim->motion.goal)
        return world->time < sim->command_expiry ? sim->command : (tw_velocity){0};
    tw_steering steering = tw_task_steer(&sim->task, world);
    if (!steering.arrived && !steering.setback)
        return steering.velocity;
    if (steering.setback)
        tw_world_note(world, TW_NOTE_FAILURE, sim->motion.action->name, steering.setback->reason);
    else if (sim->task.kind == TW_TASK_FOLLOW)
        tw_world_note_arrival(world);
    end_motion(sim, steering.setback ? TW_ABORTED : TW_SUCCEEDED, steering.setback);
    return (tw_velocity){0};
}

void tw_sim_step(tw_sim *sim) {
    tw_world_step(sim->world, steer(sim));
    if (sim->motion.goal)
        report_motion(sim);
    step_waits(sim);
}
