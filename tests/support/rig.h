/* What every library test stands on: a registry with the stand-in nodes, one tree, and a record of
 * what it did. A test fails if it leaves any of the rig's memory allocated. */
#ifndef TESTS_SUPPORT_RIG_H
#define TESTS_SUPPORT_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <tickwood/tickwood.h>

#include "support/text.h"

typedef struct test_rig {
    tw_allocator allocator;
    size_t requests;        /* for memory, so far */
    size_t refused_request; /* the one to fail, counted from 1 */
    size_t live_blocks;
    size_t bytes_requested;

    tw_registry *registry;
    tw_load_options options;
    tw_program *program;
    tw_instance *instance;
    tw_time now;

    text xml;
    /* A line for each: "file:line:column: cause (suggestion)". The file is left out for inline XML,
     * and a warning's cause starts with "warning: ". */
    text diagnostics;
    text calls;   /* since the last step, each followed by a space */
    text scratch; /* the test's own */
} test_rig;

extern test_rig rig;

int rig_set_up(void **state);
int rig_tear_down(void **state);

#define TEST(function) cmocka_unit_test_setup_teardown(function, rig_set_up, rig_tear_down)
/* Defines a test that takes no row of a table. */
#define DEFINE_TEST(name) static void name(void **state __attribute__((unused)))

/* Runs `test` once for each row, which it gets as its state. A row starts with its name. */
#define RUN_TABLE(rows, test) run_table(#rows, rows, TW_COUNT(rows), sizeof((rows)[0]), test)
int run_table(const char *name, const void *rows, size_t count, size_t row_size,
              CMUnitTestFunction test);

/* Adds to rig.calls. */
void note_call(const char *format, ...) TW_PRINTF(1, 2);

/* A whole file from a fragment, which is one node, or what stands inside a version 4 <root>, or
 * already a file. It is kept in rig.xml. */
const char *whole_xml(const char *fragment);
#define TREE(id, node) "<BehaviorTree ID='" id "'>" node "</BehaviorTree>"
#define ROOT(content) "<root>" content "</root>"

/* These replace the rig's tree. `adopt` and `load` need a load without any diagnostic. */
void unload(void);
void adopt(tw_program *program);
void load(const char *fragment);
bool try_load(const char *fragment);
bool try_check(const char *fragment);

typedef enum host_call { TICK, HALT, POLL } host_call;
/* A halt or a poll gives TW_IDLE or TW_ERROR. */
tw_status call_tree(tw_instance *instance, host_call call, tw_time now);

tw_entry entry_named(const char *name);

void add_type(tw_node_type type);
#define PORTS(array) .ports = (array), .port_count = TW_COUNT(array)

/* Writes a file, and its folders, in a temporary directory that is the working directory until the
 * test ends. */
void put_bytes(const char *path, const void *bytes, size_t size);
void put_file(const char *path, const char *content);

void assert_contains(const char *whole, const char *part);

#endif
