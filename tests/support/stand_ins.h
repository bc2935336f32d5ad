/* Nodes and functions that stand in for a robot, and note their calls in the rig.
 *
 * <A do='RRS'/>, and B, C and D, give one answer a call, going round: Running, Success (the
 * default), Failure, sKipped or Error. A halt does not rewind them. They note "A:R", or
 * "A:halt(cause)" with the stop category after the cause unless that is the default. B and D have a
 * `start`, and A and C do not, since the engine runs the two kinds differently. <Check> is the same
 * as a condition. <Slow lag='2'/> says that many times after a halt that it has not yet stopped.
 * All of them fail the test if they are started, ticked or halted out of turn.
 *
 * <Int in='..' out='..'/>, and Bool, Real, Text, Ints, Label and Any, read a value of that type,
 * note it as "Int:5" and write it.
 *
 * Scripts have the enums RED (1) and GREEN (2); note(x), which notes x and returns it; minus(a, b);
 * and refuse(), which fails. */
#ifndef TESTS_SUPPORT_STAND_INS_H
#define TESTS_SUPPORT_STAND_INS_H

#include <tickwood/registry.h>

enum { SLOW_DEADLINE_MS = 50 };

/* A user's type that owns memory from the rig's allocator, so that a missing or a second `destroy`
 * fails the test. Its text is any that starts with '#'. */
typedef struct label {
    char *text;
} label;
extern const tw_object_type label_type;

/* A user's type that is plain data. */
typedef struct point {
    double x;
    double y;
} point;
extern const tw_object_type point_type;

/* A `tick` for a test's own leaf. */
tw_status keep_running(tw_node *node);

/* How many scripted leaves have started and neither finished nor been halted. */
extern int running_leaves;

bool add_stand_ins(tw_registry *registry);

#endif
