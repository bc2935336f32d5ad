#include "sim/task.h"

#define DONE 1e-6
#define FORESIGHT_SECONDS 2
#define DOCKING_SPEED 0.15
#define DOCK_IN_VIEW 1.5
#define CHARGE_PATIENCE (2 * TW_SECOND)

static const tw_setback timed_out = {"TIMEOUT", "the time allowance ran out"};
static const tw_setback collision_ahead = {"COLLISION_AHEAD", "something is in the way"};
static const tw_setback no_power = {"UNKNOWN", "the battery is flat"};
static const tw_setback no_staging = {"FAILED_TO_STAGE", "the staging pose cannot be reached"};
static const tw_setback dock_unseen = {"FAILED_TO_DETECT_DOCK", "the dock is not in view"};
static const tw_setback dock_blocked = {"FAILED_TO_CONTROL", "something is in the way"};
static const tw_setback no_charge = {"FAILED_TO_CHARGE", "the dock does not charge"};

static bool is_late(const tw_task *task, const tw_world *world) {
    return task->allowance > 0 && world->time - task->started_at > task->allowance;
}

static tw_steering spin_or_drive(tw_task *task, const tw_world *world) {
    bool spins = task->kind == TW_TASK_SPIN;
    double left = task->amount - task->done;
    if (fabs(left) < DONE)
        return (tw_steering){.arrived = true};
    if (is_late(task, world))
        return (tw_steering){.setback = &timed_out};
    double top = spins ? world->site->robot.turn_rate : fmin(task->speed, world->site->robot.speed);
    double rate = tw_clamp(left / TW_STEP_SECONDS, -top, top);
    if (spins) {
        task->done += rate * TW_STEP_SECONDS;
        return (tw_steering){.velocity.turning = rate};
    }
    double reach = tw_clamp(left, -top * FORESIGHT_SECONDS, top * FORESIGHT_SECONDS);
    if (task->heedless
            ? world->bumping && task->done != 0
            : !tw_scene_lets_pass(&world->scene, world->robot.at, tw_ahead(world->robot, reach),
                                  world->site->robot.radius + TW_LEEWAY / 2))
        return (tw_steering){.setback = &collision_ahead};
    task->done += rate * TW_STEP_SECONDS;
    return (tw_steering){.velocity.forward = rate};
}

static const tw_setback *plan_to_staging(tw_task *task, tw_world *world) {
    tw_path_empty(&world->path);
    task->due_at = world->time + TW_SECOND;
    return tw_plan(&world->planner, world->robot.at, world->site->dock.staging, 0, &world->path)
               ? &no_staging
               : NULL;
}

static const tw_setback *start_approach(tw_task *task, tw_world *world) {
    tw_spot dock = world->site->dock.spot;
    if (tw_distance(world->robot.at, dock.at) > DOCK_IN_VIEW || !tw_world_sees(world, dock.at))
        return &dock_unseen;
    task->phase = TW_APPROACHING;
    tw_path_empty(&world->path);
    tw_path_add(&world->path, world->robot.at);
    tw_path_add(&world->path, dock.at);
    world->path.last_yaw = dock.yaw;
    if (world->path.out_of_memory)
        return &tw_out_of_memory;
    tw_follower_start(&task->follower, world);
    return NULL;
}

static tw_steering stage(tw_task *task, tw_world *world) {
    if (world->time >= task->due_at) {
        if (is_late(task, world) || plan_to_staging(task, world))
            return (tw_steering){.setback = &no_staging};
        tw_follower_switch(&task->follower, world);
    }
    tw_steering steering = tw_follow(&task->follower, world, INFINITY);
    if (steering.arrived)
        return (tw_steering){.setback = start_approach(task, world)};
    return (tw_steering){steering.velocity, false, steering.setback ? &no_staging : NULL};
}

static tw_steering dock(tw_task *task, tw_world *world) {
    if (task->phase == TW_STAGING)
        return stage(task, world);
    if (task->phase == TW_AWAITING_CHARGE) {
        bool gives_up = !world->charging && world->time >= task->due_at;
        return (tw_steering){.arrived = world->charging, .setback = gives_up ? &no_charge : NULL};
    }
    tw_steering steering = tw_follow(&task->follower, world, DOCKING_SPEED);
    if (steering.arrived) {
        task->phase = TW_AWAITING_CHARGE;
        task->due_at = world->time + CHARGE_PATIENCE;
    }
    return (tw_steering){steering.velocity, false, steering.setback ? &dock_blocked : NULL};
}

static const tw_setback *start_docking(tw_task *task, tw_world *world) {
    if (world->charging) {
        task->phase = TW_AWAITING_CHARGE;
        return NULL;
    }
    if (task->phase == TW_APPROACHING)
        return start_approach(task, world);
    const tw_setback *setback = plan_to_staging(task, world);
    if (!setback)
        tw_follower_start(&task->follower, world);
    return setback;
}

const tw_setback *tw_task_start(tw_task *task, tw_world *world) {
    task->started_at = world->time;
    if (task->kind == TW_TASK_FOLLOW)
        tw_follower_start(&task->follower, world);
    if (task->kind == TW_TASK_UNDOCK) {
        task->amount = world->docked ? -TW_STAGING_DISTANCE : 0;
        task->speed = DOCKING_SPEED;
    }
    return task->kind == TW_TASK_DOCK ? start_docking(task, world) : NULL;
}

tw_steering tw_task_steer(tw_task *task, tw_world *world) {
    if (world->battery <= 0 && !world->charging)
        return (tw_steering){.setback = &no_power};
    if (task->kind == TW_TASK_FOLLOW)
        return tw_follow(&task->follower, world, INFINITY);
    if (task->kind == TW_TASK_DOCK)
        return dock(task, world);
    tw_steering steering = spin_or_drive(task, world);
    if (task->kind == TW_TASK_UNDOCK && steering.setback == &collision_ahead)
        steering.setback = &dock_blocked;
    return steering;
}
