#include "report.h"

#include <err.h>
#include <math.h>

report begin_report(bool as_json) {
    return (report){.json = as_json ? json_object() : NULL};
}

static json_t *json_of(const figures *found) {
    json_t *json = json_object();
    json_object_set_new(json, "nodes", json_integer(found->nodes));
    json_object_set_new(json, "leaf_calls_per_tick", json_real(found->per_tick.calls));
    json_object_set_new(json, "ns_per_tick", json_real(found->ns_per_tick));
    json_object_set_new(json, "allocations_per_tick", json_real(found->allocations_per_tick));
    json_object_set_new(json, "load_ms", json_real(found->load_ms));
    json_object_set_new(json, "instance_ns", json_real(found->instance_ns));
    json_object_set_new(json, "renewal_ns", json_real(found->renewal_ns));
    json_object_set_new(json, "state_bytes_per_node", json_real(found->state_bytes_per_node));
    json_object_set_new(json, "bytes_per_instance",
                        json_integer((json_int_t)found->instance_bytes));
    if (found->recorded_bytes_per_tick > 0)
        json_object_set_new(json, "recorded_bytes_per_tick",
                            json_real(found->recorded_bytes_per_tick));
    return json;
}

static void print_heading(void) {
    printf("%-10s %6s %10s %10s %11s %8s %11s %10s %10s %12s\n", "workload", "nodes", "calls/tick",
           "ns/tick", "allocs/tick", "load ms", "instance ns", "renewal ns", "instance B",
           "state B/node");
}

static void print_row(const char *name, const figures *found) {
    printf("%-10s %6u %10g %10.1f %11g %8.3f %11.0f %10.0f %10zu %12.1f\n", name,
           (unsigned)found->nodes, found->per_tick.calls, found->ns_per_tick,
           found->allocations_per_tick, found->load_ms, found->instance_ns, found->renewal_ns,
           found->instance_bytes, found->state_bytes_per_node);
    if (found->recorded_bytes_per_tick > 0)
        printf("\nThe recording has %.1f bytes a tick.\n", found->recorded_bytes_per_tick);
    fflush(stdout);
}

void add_to_report(report *out, const workload *work, const figures *found) {
    if (out->json) {
        if (json_object_set_new(out->json, work->name, json_of(found)) != 0)
            errx(2, "%s cannot be named in JSON", work->name);
        return;
    }
    if (out->rows++ == 0)
        print_heading();
    print_row(work->name, found);
    if (!work->is_extra) {
        out->standard_rows++;
        out->sum_of_logs += log(found->ns_per_tick);
    }
}

void end_report(report *out) {
    if (out->json) {
        json_dumpf(out->json, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(7));
        putchar('\n');
        json_decref(out->json);
    } else if (out->standard_rows > 1) {
        printf("\nGeometric mean of the first %zu: %.1f ns/tick\n", out->standard_rows,
               exp(out->sum_of_logs / (double)out->standard_rows));
    }
}
