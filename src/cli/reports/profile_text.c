/* A profile as a table, and as JSON. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "cli/message.h"
#include "cli/reports/profile.h"
#include "cli/reports/spelling.h"

enum { CELL_WIDTH = 9, DEEPEST_INDENT = 30 };

static void put_duration(FILE *out, double time) {
    duration_text spelled = spell_duration(time);
    fprintf(out, "%*s%s", CELL_WIDTH - (int)columns_of(spelled.text), "", spelled.text);
}

static void put_times(FILE *out, const time_histogram *times) {
    if (!times->count) {
        fprintf(out, "%*s%*s%*s", CELL_WIDTH, "-", CELL_WIDTH, "-", CELL_WIDTH, "-");
        return;
    }
    put_duration(out, histogram_mean(times));
    put_duration(out, (double)histogram_p99(times));
    put_duration(out, (double)times->worst);
}

static void put_tick_row(FILE *out, const char *title, const time_histogram *times) {
    fprintf(out, "%-*s", CELL_WIDTH, title);
    put_times(out, times);
    fputc('\n', out);
}

static void put_node_row(FILE *out, const tree_profile *profile, tw_node_id node) {
    const node_profile *times = &profile->nodes[node];
    const tw_node_info *info = tw_node_at(profile->program, node);
    const time_histogram *counted = profile->duration.count ? &times->total : &times->runs;
    fprintf(out, "%*" PRIu64, CELL_WIDTH, counted->count);
    if (profile->duration.count) {
        fprintf(out, "%6.1f%%", 100 * times->own.sum / fmax(profile->duration.sum, 1));
        put_times(out, &times->own);
    }
    put_times(out, counted);
    char *name = printable_text(info->name);
    int indent = info->depth < DEEPEST_INDENT ? (int)info->depth : DEEPEST_INDENT;
    fprintf(out, "  %*s%s\n", 2 * indent, "", name);
    free(name);
}

void write_profile_text(FILE *out, const tree_profile *profile) {
    char *tree = printable_text(tw_tree_name(profile->program));
    fprintf(out, "%s: %" PRIu64 " tick%s in %u run%s\n\n", tree, profile->tick_count,
            plural(profile->tick_count), profile->run_count, plural(profile->run_count));
    free(tree);
    fputs("Ticks         mean      p99    worst\n", out);
    put_tick_row(out, "duration", &profile->duration);
    put_tick_row(out, "period", &profile->period);
    put_tick_row(out, "jitter", &profile->jitter);
    fputs(profile->duration.count
              ? "\n           ------------ own ------------  --------- total ---------\n"
                "    calls  share     mean      p99    worst     mean      p99    worst  node\n"
              : "\nThe recording has no node times; record with --node-times to get them.\n"
                "These are the lengths of the nodes' runs, from start to result or halt.\n\n"
                "     runs     mean      p99    worst  node\n",
          out);
    for (tw_node_id node = 0; node < tw_node_count(profile->program); node++)
        put_node_row(out, profile, node);
}

static void put_json_times(FILE *out, const char *name, const time_histogram *times) {
    fprintf(out, ", \"%s\": ", name);
    if (!times->count) {
        fputs("null", out);
        return;
    }
    fprintf(out,
            "{\"count\": %" PRIu64 ", \"sum_ns\": %.0f, \"least_ns\": %" PRId64
            ", \"mean_ns\": %.1f, \"p99_ns\": %" PRId64 ", \"worst_ns\": %" PRId64 "}",
            times->count, times->sum, times->least, histogram_mean(times), histogram_p99(times),
            times->worst);
}

void write_profile_json(FILE *out, const tree_profile *profile) {
    fputs("{\"tree\": ", out);
    put_json(out, tw_text(tw_tree_name(profile->program)));
    fprintf(out, ", \"runs\": %u, \"ticks\": %" PRIu64, profile->run_count, profile->tick_count);
    put_json_times(out, "duration", &profile->duration);
    put_json_times(out, "period", &profile->period);
    put_json_times(out, "jitter", &profile->jitter);
    fputs(", \"nodes\": [", out);
    for (tw_node_id node = 0; node < tw_node_count(profile->program); node++) {
        const tw_node_info *info = tw_node_at(profile->program, node);
        fprintf(out, "%s\n{\"node\": %u, \"parent\": ", node ? "," : "", node);
        put_json(out, node ? tw_int(info->parent) : tw_none());
        fputs(", \"name\": ", out);
        put_json(out, tw_text(info->name));
        fputs(", \"type\": ", out);
        put_json(out, tw_text(info->type_name));
        put_json_times(out, "own", &profile->nodes[node].own);
        put_json_times(out, "total", &profile->nodes[node].total);
        put_json_times(out, "runs", &profile->nodes[node].runs);
        fputc('}', out);
    }
    fputs("\n]}\n", out);
}
