/* Records runs as `serve` does, with no ROS: three_runs FILE. Run N has N ticks, and the second is
 * of another tree. */
#include <tickwood/recorder.h>

#define TREE(id, body) \
    "<root BTCPP_format='4'><BehaviorTree ID='" id "'>" body "</BehaviorTree></root>"

int main(int argc, char **argv) {
    static const char *const trees[] = {TREE("Odd", "<Inverter><AlwaysFailure/></Inverter>"),
                                        TREE("Even", "<AlwaysFailure/>")};
    tw_recording_error error;
    tw_registry *registry = tw_registry_create(NULL);
    tw_recorder *recorder =
        tw_recorder_create(&(tw_recorder_options){.path = argv[argc - 1], .waits = true}, &error);
    bool recorded = recorder != NULL;
    for (int64_t run = 0; recorded && run < 3; run++) {
        tw_program *program = tw_load_text(registry, trees[run % 2], NULL);
        tw_instance *instance = tw_instance_create(program);
        recorded = tw_recorder_attach(recorder, instance, &error);
        for (int64_t tick = 0; tick <= run; tick++)
            tw_tick(instance, tw_time_at(run * TW_SECOND + tick * tick * TW_MILLISECOND));
        tw_instance_destroy(instance);
        tw_program_destroy(program);
    }
    recorded = tw_recorder_destroy(recorder, &error) && recorded;
    tw_registry_destroy(registry);
    return !recorded;
}
