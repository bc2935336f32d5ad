#include "sim/follower.h"

#define STRIDE 0.025 /* between the points of the path that are looked at */
#define LOOK_AHEAD 0.5
#define PASSED 0.06 /* a point of the path that is this near needs no visit */
#define ARRIVED 0.02
#define ALIGNED 0.005
#define SHARPEST_CURVE 0.9 /* further off its course than this, the robot turns on the spot */
#define TURNING_GAIN 3.0
#define PROGRESS 0.1
#define PATIENCE (1500 * TW_MILLISECOND)
#define PROGRESS_SECONDS 10

static const tw_setback blocked = {"PATIENCE_EXCEEDED", "the path is blocked"};
static const tw_setback stuck = {"FAILED_TO_MAKE_PROGRESS", "the robot makes no progress"};

void tw_follower_switch(tw_follower *follower, const tw_world *world) {
    follower->along = tw_path_locate(&world->path, world->robot.at);
}

void tw_follower_start(tw_follower *follower, const tw_world *world) {
    *follower = (tw_follower){
        .blocked_since = TW_NEVER, .milestone = world->robot.at, .milestone_time = world->time};
    tw_follower_switch(follower, world);
}

static void advance(tw_follower *follower, const tw_world *world) {
    const tw_path *path = &world->path;
    double length = tw_path_end(path)->along;
    double distance = tw_distance(tw_path_at(path, follower->along), world->robot.at);
    while (follower->along < length) {
        double next = fmin(follower->along + STRIDE, length);
        double next_distance = tw_distance(tw_path_at(path, next), world->robot.at);
        if (distance > PASSED && next_distance >= distance)
            break;
        follower->along = next;
        distance = next_distance;
    }
}

/* How many strides ahead the robot may aim: not past where the path doubles back. -1 if something
 * is on the path. */
static int look_ahead(const tw_follower *follower, const tw_world *world) {
    tw_point here = tw_path_at(&world->path, follower->along);
    int strides = 0;
    for (double furthest = 0; strides * STRIDE <= LOOK_AHEAD; strides++) {
        tw_point point = tw_path_at(&world->path, follower->along + strides * STRIDE);
        if (!tw_scene_fits(&world->scene, point, world->site->robot.radius))
            return -1;
        if (strides && tw_distance(here, point) <= furthest)
            break;
        furthest = tw_distance(here, point);
    }
    return strides - 1;
}

typedef struct target {
    tw_point at;
    double along;
    double room; /* that the straight way there has */
} target;

/* The furthest point that the robot can go straight to. It squeezes past things only if it must. */
static bool find_target(const tw_follower *follower, const tw_world *world, target *found) {
    static const double margins[] = {3 * TW_LEEWAY, TW_LEEWAY};
    int most = look_ahead(follower, world);
    for (size_t i = 0; most >= 0 && i < TW_COUNT(margins); i++) {
        found->room = world->site->robot.radius + margins[i];
        /* Close to a corner, only a point that was passed may be in reach. */
        double least = i ? -2 * PASSED : 0;
        for (int strides = most; strides * STRIDE > least; strides--) {
            found->along = follower->along + strides * STRIDE;
            found->at = tw_path_at(&world->path, found->along);
            if (tw_scene_lets_pass(&world->scene, world->robot.at, found->at, found->room))
                return true;
        }
    }
    return false;
}

static tw_velocity turn_on_the_spot(double turn) {
    return (tw_velocity){0, turn / TW_STEP_SECONDS};
}

static tw_velocity head_for(const tw_world *world, target aim, double top_speed) {
    double turn = tw_turn(world->robot.yaw, tw_bearing(world->robot.at, aim.at));
    double turn_rate = world->site->robot.turn_rate;
    double distance = tw_distance(world->robot.at, aim.at);
    /* Any faster, and the robot could circle the target. */
    double pace = fmin(TURNING_GAIN, turn_rate / fmax(fabs(turn), ALIGNED)) / 1.2;
    double speed = fmin(top_speed, distance * (fabs(turn) < ALIGNED ? 1 / TW_STEP_SECONDS : pace));
    tw_velocity velocity = {speed * (1 - pow(turn / SHARPEST_CURVE, 2)),
                            tw_clamp(turn * TURNING_GAIN, -turn_rate, turn_rate)};
    /* The straight way was found free, but a curve may not be. */
    double room = fabs(turn) < ALIGNED ? world->site->robot.radius : aim.room - TW_LEEWAY / 2;
    bool is_safe =
        velocity.forward > 0 && tw_scene_lets_pass(&world->scene, world->robot.at,
                                                   tw_world_foresee(world, velocity).at, room);
    return is_safe ? velocity : turn_on_the_spot(turn);
}

static bool makes_progress(tw_follower *follower, const tw_world *world, double top_speed) {
    if (tw_distance(follower->milestone, world->robot.at) >= PROGRESS) {
        follower->milestone = world->robot.at;
        follower->milestone_time = world->time;
    }
    double allowed =
        PROGRESS_SECONDS + 2 * M_PI / world->site->robot.turn_rate + PROGRESS / top_speed;
    return (double)(world->time - follower->milestone_time) < allowed * TW_SECOND;
}

tw_steering tw_follow(tw_follower *follower, const tw_world *world, double top_speed) {
    const tw_path_point *end = tw_path_end(&world->path);
    top_speed = fmin(top_speed, world->site->robot.speed);
    if (!makes_progress(follower, world, top_speed))
        return (tw_steering){.setback = &stuck};
    advance(follower, world);
    if (follower->along >= end->along && tw_distance(world->robot.at, end->at) < ARRIVED) {
        double turn = tw_turn(world->robot.yaw, world->path.last_yaw);
        return (tw_steering){turn_on_the_spot(turn), fabs(turn) < ALIGNED, NULL};
    }
    target aim;
    if (find_target(follower, world, &aim)) {
        follower->blocked_since = TW_NEVER;
        /* Having cut across a hook in the path, the robot never comes near what it left out. */
        if (tw_distance(world->robot.at, aim.at) <= PASSED)
            follower->along = tw_clamp(aim.along, follower->along, end->along);
        return (tw_steering){.velocity = head_for(world, aim, top_speed)};
    }
    if (follower->blocked_since == TW_NEVER)
        follower->blocked_since = world->time;
    return (tw_steering){.setback =
                             world->time - follower->blocked_since >= PATIENCE ? &blocked : NULL};
}
