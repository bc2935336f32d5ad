/* An action server that times its client. It prints `steady` and `measured` around one long goal,
 * and then a line for each delay in nanoseconds: `goal` from a result to the next goal, and
 * `cancel` from an unsafe message to the cancel. */
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>

#include <tickwood/host.h>
#include <tickwood/ros_servers.h>

#define GUARD_PERIOD (50 * TW_MILLISECOND)
#define FEEDBACK_PERIOD (100 * TW_MILLISECOND)
#define CLIENT_PERIOD (10 * TW_MILLISECOND)
/* By then even a client that only polls has asked for the result, and has fallen asleep. */
#define SHORTEST_GOAL (25 * TW_MILLISECOND)
#define PATIENCE (60 * TW_SECOND)
enum { WARM_UP_GOALS = 20 };

typedef struct server {
    tw_ros *ros;
    tw_publisher *guard;
    tw_message safety;
    tw_served_goal *goal; /* or NULL */
    bool is_cancelled;
    int64_t heard_at; /* the last goal or cancel */
    int64_t cycle;
    unsigned short seed[3];
} server;

static bool accept_goal(void *context, tw_served_goal *goal) {
    server *self = context;
    self->heard_at = tw_now().steady;
    if (self->goal)
        errx(3, "the client sent a goal while another was running");
    self->goal = goal;
    return true;
}

static bool accept_cancel(void *context, tw_served_goal *goal) {
    (void)goal;
    server *self = context;
    self->heard_at = tw_now().steady;
    if (tw_message_int(self->safety, "data"))
        errx(3, "the client cancelled a goal while it was safe");
    return self->is_cancelled = true;
}

static void publish_safety(void *context) {
    const server *self = context;
    tw_publish(self->guard, self->safety);
}

static void send_feedback(void *context) {
    server *self = context;
    if (!self->goal)
        return;
    tw_message_set(tw_served_feedback(self->goal), "cycle", tw_int(++self->cycle));
    tw_send_feedback(self->goal);
}

static void serve_for(const server *self, int64_t duration) {
    for (int64_t end = tw_now().steady + duration; tw_now().steady < end;)
        tw_ros_wait(self->ros, end, -1);
}

static void await_client(const server *self, bool to_cancel) {
    int64_t end = tw_now().steady + PATIENCE;
    while (to_cancel ? !self->is_cancelled : !self->goal) {
        if (tw_now().steady >= end)
            errx(3, "the client sent no %s", to_cancel ? "cancel" : "goal");
        tw_ros_wait(self->ros, end, -1);
    }
}

/* Until a random point between two of the client's ticks. */
static void let_goal_run(server *self) {
    await_client(self, false);
    serve_for(self, SHORTEST_GOAL + nrand48(self->seed) % CLIENT_PERIOD);
}

static void finish_goal(server *self, tw_outcome outcome) {
    tw_finish_goal(self->goal, outcome);
    self->goal = NULL;
    self->is_cancelled = false;
}

static int64_t time_next_goal(server *self) {
    let_goal_run(self);
    int64_t start = tw_now().steady;
    finish_goal(self, TW_SUCCEEDED);
    await_client(self, false);
    return self->heard_at - start;
}

static void set_safety(server *self, bool is_safe) {
    tw_message_set(self->safety, "data", tw_bool(is_safe));
    publish_safety(self);
}

static int64_t time_cancel(server *self) {
    let_goal_run(self);
    int64_t start = tw_now().steady;
    set_safety(self, false);
    await_client(self, true);
    finish_goal(self, TW_CANCELED);
    set_safety(self, true);
    return self->heard_at - start;
}

static void open_server(server *self, tw_interfaces *interfaces) {
    tw_ros_error error = {"out of memory"};
    tw_ros_options options = {
        .transport = TW_ROS_CYCLONE, .interfaces = interfaces, .node_name = "bench"};
    tw_action_handlers handlers = {accept_goal, accept_cancel, self};
    if (!interfaces || !tw_interfaces_add_folder(interfaces, INTERFACES, &error) ||
        !(self->ros = tw_ros_open(&options, &error)) ||
        !(self->guard =
              tw_ros_advertise(self->ros, "safe", "std_msgs/Bool", (tw_qos){0}, &error)) ||
        !tw_ros_serve_action(self->ros, "work", "btcpp_ros2_interfaces/Sleep", &handlers, &error) ||
        !tw_ros_every(self->ros, GUARD_PERIOD, publish_safety, self) ||
        !tw_ros_every(self->ros, FEEDBACK_PERIOD, send_feedback, self))
        errx(3, "%s", error.text);
    self->safety = tw_message_create(tw_publisher_type(self->guard));
    set_safety(self, true);
}

static void announce(const char *word) {
    puts(word);
    fflush(stdout);
}

int main(int argc, char **argv) {
    long samples = argc == 3 ? strtol(argv[1], NULL, 10) : 0;
    double seconds = argc == 3 ? strtod(argv[2], NULL) : 0;
    if (samples <= 0 || !(seconds > 0 && seconds < 1e6))
        errx(2, "usage: tickwood-ros-server SAMPLES SECONDS");
    server self = {0};
    tw_interfaces *interfaces = tw_interfaces_create();
    open_server(&self, interfaces);

    for (int i = 0; i < WARM_UP_GOALS; i++)
        time_next_goal(&self);
    announce("steady");
    serve_for(&self, (int64_t)(seconds * (double)TW_SECOND));
    announce("measured");
    for (long i = 0; i < samples; i++)
        printf("goal %" PRId64 "\n", time_next_goal(&self));
    for (long i = 0; i < samples; i++)
        printf("cancel %" PRId64 "\n", time_cancel(&self));

    tw_message_release(self.safety);
    tw_ros_close(self.ros);
    tw_interfaces_destroy(interfaces);
    return 0;
}
