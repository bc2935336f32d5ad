/* A flame graph with the root on top, as an SVG that needs no script and no other file. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "cli/reports/profile.h"
#include "cli/reports/spelling.h"
#include "cli/text.h"

enum { WIDTH = 1200, MARGIN = 20, TOP = 68, ROW = 22, INSET = 5 };
static const double column_width = 7.3; /* of the frames' font */
static const double narrowest_frame = 0.2;

static double width_of(const tree_profile *profile, tw_node_id node) {
    return profile->nodes[node].total.sum / fmax(profile->nodes[0].total.sum, 1) *
           (WIDTH - 2 * MARGIN);
}

/* Shortens the name in place. */
static void put_caption(FILE *out, char *name, double x, uint32_t y, double width) {
    int room = (int)((width - 2 * INSET) / column_width);
    if (room < 3)
        return;
    bool is_cut = columns_of(name) > (size_t)room;
    const char *end = name + strlen(name);
    for (const char *at = name, *next = name; is_cut && at < end; at = next) {
        room -= wcwidth(take_character(&next, end));
        if (room < 1) {
            name[at - name] = '\0';
            break;
        }
    }
    fprintf(out, "<text x=\"%.1f\" y=\"%u\">", x + INSET, y + 15);
    put_xml_text(out, name);
    fprintf(out, "%s</text>", is_cut ? "…" : "");
}

/* The more of the whole time a node takes itself, the redder it is. */
static void put_frame(FILE *out, const tree_profile *profile, tw_node_id node, double x) {
    const node_profile *times = &profile->nodes[node];
    const tw_node_info *info = tw_node_at(profile->program, node);
    double whole = fmax(profile->nodes[0].total.sum, 1);
    double heat = sqrt(fmin(times->own.sum / whole, 1));
    double width = width_of(profile, node);
    uint32_t y = TOP + info->depth * ROW;
    char *name = printable_text(info->name);
    fprintf(out, "<g id=\"n%u\"><title>", node);
    put_xml_text(out, name);
    fprintf(out, "\n%" PRIu64 " call%s: %s (%.1f%%), its own %s (%.1f%%)</title>",
            times->total.count, plural(times->total.count), spell_duration(times->total.sum).text,
            100 * times->total.sum / whole, spell_duration(times->own.sum).text,
            100 * times->own.sum / whole);
    fprintf(out,
            "<rect x=\"%.2f\" y=\"%u\" width=\"%.2f\" height=\"%d\" rx=\"3\" fill=\"#fd%02x%02x\" "
            "stroke=\"#fff\" stroke-width=\"%.2f\"/>",
            x, y, width, ROW, (unsigned)(232 - 130 * heat), (unsigned)(160 - 90 * heat),
            fmin(1, width / 4));
    put_caption(out, name, x, y, width);
    fputs("</g>\n", out);
    free(name);
}

void write_flame_graph(FILE *out, const tree_profile *profile) {
    const tw_program *program = profile->program;
    uint32_t deepest = 0;
    for (tw_node_id node = 0; node < tw_node_count(program); node++)
        if (width_of(profile, node) >= narrowest_frame &&
            tw_node_at(program, node)->depth > deepest)
            deepest = tw_node_at(program, node)->depth;
    uint32_t height = TOP + (deepest + 1) * ROW + MARGIN;
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
            "viewBox=\"0 0 %d %u\" font-family=\"DejaVu Sans Mono,Menlo,Consolas,monospace\" "
            "font-size=\"12\" fill=\"#0f172a\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
            "<text x=\"%d\" y=\"32\" font-size=\"18\" font-weight=\"bold\">",
            WIDTH, height, WIDTH, height, MARGIN);
    put_xml_text(out, tw_tree_name(program));
    fprintf(out,
            "</text>\n<text x=\"%d\" y=\"53\" fill=\"#64748b\">%s in %" PRIu64
            " tick%s. A frame is as wide as its node's total time, and redder for its own."
            "</text>\n",
            MARGIN, spell_duration(profile->nodes[0].total.sum).text, profile->duration.count,
            plural(profile->duration.count));
    double next_x[TW_MAX_DEPTH + 2] = {MARGIN}; /* by depth */
    for (tw_node_id node = 0; node < tw_node_count(program); node++) {
        double *x = &next_x[tw_node_at(program, node)->depth];
        if (width_of(profile, node) >= narrowest_frame)
            put_frame(out, profile, node, *x);
        x[1] = *x;
        *x += width_of(profile, node);
    }
    fputs("</svg>\n", out);
}
