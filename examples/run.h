/* The end of the first program, which the later examples share. */
#ifndef EXAMPLES_RUN_H
#define EXAMPLES_RUN_H

#include <tickwood/tickwood.h>

/* Ticks every 100 ms of virtual time until the tree finishes, and prints how it did. A robot would
 * wait for its timer between ticks, and pass tw_now(). */
static inline tw_status run_to_the_end(tw_instance *robot) {
    tw_status status = TW_RUNNING;
    for (int64_t time = 0; status == TW_RUNNING; time += 100 * TW_MILLISECOND) {
        tw_time now = {time, time};
        status = tw_tick(robot, now);
    }
    if (status == TW_ERROR)
        tw_print_fault(stderr, robot);
    puts(tw_status_name(status));
    return status;
}

/* Loads the tree and runs it. Returns an exit status. */
static inline int load_and_run(const tw_registry *registry, const char *xml) {
    tw_program *program = tw_load_text(registry, xml, NULL);
    tw_instance *robot = tw_instance_create(program);
    bool succeeded = robot && run_to_the_end(robot) == TW_SUCCESS;
    tw_instance_destroy(robot);
    tw_program_destroy(program);
    return succeeded ? 0 : 1;
}

#endif
