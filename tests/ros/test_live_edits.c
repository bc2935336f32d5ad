/* A new version with ROS nodes, offered by another thread than the node's. */
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#include <tickwood/provider.h>

#include "host/swap.h"
#include "ros/support/robot_rig.h"

#define TREE(body)                                                   \
    "<root BTCPP_format='4'><BehaviorTree ID='Main'><Parallel>" body \
    "<Sleep msec='2000000000'/></Parallel></BehaviorTree></root>"
#define INT "type='std_msgs/msg/Int32' topic_name='level' "

typedef struct editor {
    robot_rig *rig;
    tw_swapper *swapper;
    const char *xml;
    bool only_checks;
    bool is_accepted;
    atomic_bool has_ended;
    char complaint[256];
} editor;

static _Thread_local bool is_editing;
static unsigned checks_by_editor;
static unsigned checks_by_node;
static unsigned types_by_node;

static const char *check_probe(const tw_node *node) {
    ++*(is_editing ? &checks_by_editor : &checks_by_node);
    return tw_literal(node, 0).type == TW_TEXT ? tw_literal(node, 0).as.text : NULL;
}

static tw_status succeed(tw_node *node) {
    (void)node;
    return TW_SUCCESS;
}

static bool knows_probe(void *context, const char *name) {
    (void)context;
    return !strcmp(name, "Probe");
}

static const tw_node_type *provide_probe(void *context, tw_type_request *request) {
    static const tw_behavior behavior = {.tick = succeed};
    static const tw_port ports[] = {{.name = "fault", .type = TW_TEXT}};
    static const tw_node_type type = {.name = "Probe",
                                      .kind = TW_ACTION,
                                      .behavior = &behavior,
                                      TW_PORTS(ports),
                                      .check = check_probe};
    (void)context;
    (void)request;
    types_by_node += !is_editing;
    return &type;
}

static void keep_complaint(void *context, const tw_diagnostic *diagnostic) {
    editor *e = context;
    if (diagnostic->is_error)
        (void)snprintf(e->complaint, sizeof e->complaint, "%s", diagnostic->message);
}

static void *edit(void *context) {
    editor *e = context;
    is_editing = true;
    tw_load_options options = {.report = keep_complaint, .report_context = e};
    tw_source *source = tw_source_create(e->rig->registry);
    tw_source_add_text(source, "edit.xml", e->xml, strlen(e->xml));
    e->is_accepted = e->only_checks ? tw_swapper_check(e->swapper, source, &options)
                                    : tw_swapper_offer(e->swapper, source, &options, NULL);
    tw_source_destroy(source);
    e->has_ended = true;
    return NULL;
}

/* Time stands still, so that nothing grows stale however long the editor takes. */
static void tick(const editor *e) {
    tw_time now = tw_time_at(e->rig->now);
    robot_rig_publish(e->rig, "other", "geometry_msgs/msg/Point", (tw_qos){0}, "x: 1");
    tw_ros_receive(e->rig->ros, now.steady);
    tw_swapper_step(e->swapper, now);
    assert_int_equal(tw_tick(tw_swapper_instance(e->swapper), now), TW_RUNNING);
    tw_ros_send(e->rig->ros);
}

static bool offer(editor *e, const char *xml) {
    pthread_t thread;
    e->xml = xml;
    e->has_ended = false;
    assert_int_equal(pthread_create(&thread, NULL, edit, e), 0);
    while (!e->has_ended)
        tick(e);
    pthread_join(thread, NULL);
    return e->is_accepted;
}

static tw_swapper *start(robot_rig *rig) {
    tw_provider probes = {.name = "probes", .knows = knows_probe, .provide = provide_probe};
    assert_true(tw_add_provider(rig->registry, &probes));
    robot_rig_load(rig, TREE(""));
    checks_by_editor = checks_by_node = types_by_node = 0;
    return tw_swapper_create(rig->instance);
}

static void only_the_checks_run_on_the_nodes_thread(void **state) {
    editor e = {.rig = *state, .swapper = start(*state)};
    assert_true(offer(&e, TREE("<Probe/><Probe/>")));
    assert_false(offer(&e, TREE("<Probe fault='first'/><Probe/><Probe fault='second'/>")));
    assert_string_equal(e.complaint, "'Probe': second");
    e.only_checks = true;
    assert_true(offer(&e, TREE("<Probe/>")));
    assert_int_equal(checks_by_node, 6);
    assert_int_equal(checks_by_editor + types_by_node, 0);
    tw_swapper_close(e.swapper);
    assert_false(offer(&e, TREE("<Probe/>")));
    assert_string_equal(e.complaint, "the run is over");
    tw_swapper_destroy(e.swapper);
}

static void new_types_and_endpoints_work(void **state) {
    editor e = {.rig = *state, .swapper = start(*state)};
    assert_true(offer(&e, TREE("<RosSubscribe " INT "message.data='{level}'/>"
                               "<RosPublish " INT "message='data: 7'/>")));
    for (int i = 0; i < 3; i++)
        tick(&e);
    const tw_instance *instance = tw_swapper_instance(e.swapper);
    assert_int_equal(tw_read(instance, tw_find_entry(instance->program, "level")).as.integer, 7);
    assert_true(offer(&e, TREE("")));
    tw_swapper_destroy(e.swapper);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ROBOT_TEST(only_the_checks_run_on_the_nodes_thread),
        ROBOT_TEST(new_types_and_endpoints_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
