#include "cli/sim_picture.h"

#include <string.h>

#include "cli/text.h"
#include "sim/summary.h"

#define INK "#1f2937"
#define FAINT "#6b7280"
#define WALL "#334155"
#define BLUE "#2563eb"
#define GREEN "#15803d"
#define AMBER "#d97706"
#define RED "#dc2626"
#define VIOLET "#7c3aed"
#define TEAL "#0d9488"
#define FLOOR "#f8fafc"

enum {
    WIDTH = 960,
    MARGIN = 32,
    MAP_TOP = 92,
    MAP_WIDTH = WIDTH - 2 * MARGIN,
    TALLEST_MAP = 720,
    KEY_HEIGHT = 56,
    LINE_HEIGHT = 21,
    MOST_LISTED_NOTES = 28,
    ARROW_SPACING = 150
};

static const char *const note_colors[] = {
    [TW_NOTE_CHANGE] = VIOLET,   [TW_NOTE_ARRIVAL] = GREEN, [TW_NOTE_FAILURE] = RED,
    [TW_NOTE_RECOVERY] = AMBER,  [TW_NOTE_COLLISION] = RED, [TW_NOTE_CONFLICT] = RED,
    [TW_NOTE_FLAT_BATTERY] = RED};

typedef struct picture {
    FILE *out;
    const tw_world *world;
    double scale;    /* pixels for a metre */
    tw_point corner; /* the map's lower left one */
} picture;

static tw_point to_page(const picture *page, tw_point point) {
    tw_point origin = page->world->site->grid.origin;
    return (tw_point){page->corner.x + (point.x - origin.x) * page->scale,
                      page->corner.y - (point.y - origin.y) * page->scale};
}

static void put_text(FILE *out, tw_point at, const char *attributes, const char *text) {
    fprintf(out, "<text x='%.1f' y='%.1f' %s>", at.x, at.y, attributes);
    put_xml_text(out, text);
    fputs("</text>\n", out);
}

/* It has a rim of the floor's color, to stand out from whatever is behind it. */
static void put_label(FILE *out, tw_point at, const char *color, const char *text) {
    fprintf(out, "<g text-anchor='middle' font-size='12' fill='%s'>\n", color);
    put_text(out, at, "stroke='" FLOOR "' stroke-width='4' stroke-linejoin='round'", text);
    put_text(out, at, "", text);
    fputs("</g>\n", out);
}

static void put_circle(FILE *out, tw_point at, double radius, const char *attributes) {
    fprintf(out, "<circle cx='%.1f' cy='%.1f' r='%.1f' %s/>\n", at.x, at.y, radius, attributes);
}

/* Opens a group in which x points along the heading. */
static void begin_turned(const picture *page, tw_spot spot) {
    tw_point at = to_page(page, spot.at);
    fprintf(page->out, "<g transform='translate(%.1f %.1f) rotate(%.0f)'>", at.x, at.y,
            -spot.yaw * 180 / M_PI);
}

/* The map. */

static bool rows_match(const tw_grid *grid, int row, int other, int side) {
    for (int column = 0; column < grid->width; column += side)
        if (tw_grid_gist(grid, column, row, side) != tw_grid_gist(grid, column, other, side))
            return false;
    return true;
}

/* As rectangles, in cells. A large map is drawn no finer than the page. */
static void draw_cells(const picture *page, int8_t value, const char *color) {
    const tw_grid *grid = &page->world->site->grid;
    double cell = page->scale * grid->resolution;
    int side = (int)ceil(1 / cell);
    fprintf(page->out, "<path fill='%s' transform='matrix(%g 0 0 %g %.1f %.1f)' d='", color, cell,
            -cell, page->corner.x, page->corner.y);
    for (int bottom = 0, top = 0; bottom < grid->height; bottom = top) {
        do
            top += side;
        while (top < grid->height && rows_match(grid, bottom, top, side));
        for (int left = 0, right = 0; left < grid->width; left = right += side) {
            while (right < grid->width && tw_grid_gist(grid, right, bottom, side) == value)
                right += side;
            if (right > left)
                fprintf(page->out, "M%d %dH%dV%dH%dz", left, bottom, right, top, left);
        }
    }
    fputs("'/>\n", page->out);
}

static void draw_prop(const picture *page, const tw_prop *prop, const tw_prop_state *state) {
    const tw_figure *shape = &prop->shape;
    const char *color = prop->kind == TW_DOOR ? TEAL : VIOLET;
    tw_point centre = to_page(page, shape->centre);
    tw_point half = {fmax((shape->half.x + shape->radius) * page->scale, 2),
                     fmax((shape->half.y + shape->radius) * page->scale, 2)};
    fprintf(page->out,
            "<rect x='%.1f' y='%.1f' width='%.1f' height='%.1f' rx='%.1f' fill='%s' stroke='%s' "
            "stroke-width='1.5' %s/>\n",
            centre.x - half.x, centre.y - half.y, 2 * half.x, 2 * half.y,
            fmax(shape->radius * page->scale, 2), color, color,
            state->present ? "fill-opacity='.55'" : "fill-opacity='.14' stroke-dasharray='4 3'");
}

static void draw_dock(const picture *page) {
    double radius = fmax(page->world->site->robot.radius * page->scale, 7);
    begin_turned(page, page->world->site->dock.spot);
    fprintf(page->out,
            "<path d='M0 %.1fH%.1fV%.1fH0' fill='#dcfce7' stroke='" GREEN
            "' stroke-width='3' stroke-linejoin='round'/></g>\n",
            -radius - 4, radius + 4, radius + 4);
}

/* The run. */

static void draw_trail(const picture *page) {
    const tw_journal *journal = &page->world->journal;
    fputs("<polyline fill='none' stroke='" BLUE "' stroke-width='3' stroke-opacity='.8' "
          "stroke-linejoin='round' stroke-linecap='round' points='",
          page->out);
    for (uint32_t i = 0; i <= journal->trail_count; i++) {
        tw_point at =
            to_page(page, i < journal->trail_count ? journal->trail[i] : page->world->robot.at);
        fprintf(page->out, "%.1f,%.1f ", at.x, at.y);
    }
    fputs("'/>\n", page->out);
    double since_arrow = ARROW_SPACING / 2.0;
    for (uint32_t i = 1; i < journal->trail_count; i++) {
        since_arrow += tw_distance(journal->trail[i - 1], journal->trail[i]) * page->scale;
        if (since_arrow < ARROW_SPACING)
            continue;
        since_arrow = 0;
        begin_turned(page, (tw_spot){journal->trail[i],
                                     tw_bearing(journal->trail[i - 1], journal->trail[i])});
        fputs("<path d='M-6 -6L6 0L-6 6L-3 0z' fill='" BLUE "'/></g>\n", page->out);
    }
    put_circle(page->out, to_page(page, journal->trail[0]), 6,
               "fill='#fff' stroke='" BLUE "' stroke-width='3'");
}

static void put_recovery(FILE *out, tw_point at) {
    put_circle(out, at, 9, "fill='#fbbf24' fill-opacity='.45' stroke='" AMBER "' stroke-width='2'");
}

static void put_cross(FILE *out, tw_point at) {
    fprintf(out,
            "<path d='M%.1f %.1fm-4 -4l8 8m0 -8l-8 8' stroke='" RED
            "' stroke-width='2.5' stroke-linecap='round'/>\n",
            at.x, at.y);
}

static void draw_troubles(const picture *page, bool recoveries) {
    const tw_journal *journal = &page->world->journal;
    tw_point last = {INFINITY, INFINITY};
    for (uint64_t i = tw_journal_recent(journal, TW_KEPT_NOTES); i < journal->note_count; i++) {
        const tw_happening *note = tw_journal_note(journal, i);
        tw_point at = to_page(page, note->at);
        if (note->kind < TW_NOTE_FAILURE || (note->kind == TW_NOTE_RECOVERY) != recoveries ||
            tw_distance(at, last) < 4)
            continue;
        (recoveries ? put_recovery : put_cross)(page->out, at);
        last = at;
    }
}

static void draw_robot(const picture *page) {
    double radius = fmax(page->world->site->robot.radius * page->scale, 7);
    begin_turned(page, page->world->robot);
    put_circle(page->out, (tw_point){0}, radius, "fill='" BLUE "' stroke='#fff' stroke-width='2'");
    fprintf(page->out,
            "<path transform='scale(%.2f)' d='M-4 -5L7 0L-4 5L-2 0z' fill='#fff'/></g>\n",
            radius / 11);
}

static bool is_drawn(const picture *page, uint32_t prop) {
    return page->world->site->props.items[prop].kind != TW_SIGNAL &&
           page->world->props[prop].appeared;
}

static void draw_labels(const picture *page) {
    const tw_site *site = page->world->site;
    double below = fmax(site->robot.radius * page->scale, 7) + 16;
    for (uint32_t i = 0; i < site->landmarks.count; i++) {
        const tw_landmark *landmark = &site->landmarks.items[i];
        tw_point at = to_page(page, landmark->spot.at);
        if (!strcmp(landmark->name, "dock_staging"))
            continue;
        put_circle(page->out, at, 3, "fill='" FAINT "'");
        put_label(page->out, (tw_point){at.x, at.y + below}, INK, landmark->name);
    }
    for (uint32_t i = 0; i < site->props.count; i++) {
        const tw_prop *prop = &site->props.items[i];
        tw_point at = to_page(page, prop->shape.centre);
        if (is_drawn(page, i) && prop->kind == TW_OBSTACLE)
            put_label(page->out, (tw_point){at.x, at.y + 4}, VIOLET, prop->name);
    }
}

static void draw_map(const picture *page, tw_point size) {
    const tw_site *site = page->world->site;
    fprintf(page->out, "<rect x='%.1f' y='%d' width='%.1f' height='%.1f' fill='" FLOOR "'/>\n",
            page->corner.x, MAP_TOP, size.x, size.y);
    draw_cells(page, TW_CELL_UNKNOWN, "#d7dde5");
    draw_cells(page, TW_CELL_OCCUPIED, WALL);
    for (uint32_t i = 0; i < site->props.count; i++)
        if (is_drawn(page, i))
            draw_prop(page, &site->props.items[i], &page->world->props[i]);
    if (site->dock.exists)
        draw_dock(page);
    draw_trail(page);
    draw_labels(page);
    draw_robot(page);
    draw_troubles(page, true);
    draw_troubles(page, false);
}

/* Around the map. */

static void draw_heading(const picture *page, const char *title, tw_status result) {
    put_text(page->out, (tw_point){MARGIN, 46}, "font-size='24' font-weight='700'", title);
    put_text(page->out, (tw_point){MARGIN, 72}, "font-size='15' fill='" FAINT "'",
             tw_describe_run(page->world).text);
    if (result == TW_IDLE)
        return;
    const char *color = result == TW_SUCCESS ? GREEN : RED;
    fprintf(page->out, "<rect x='%d' y='26' width='112' height='30' rx='15' fill='%s'/>\n",
            WIDTH - MARGIN - 112, result == TW_RUNNING ? FAINT : color);
    put_text(page->out, (tw_point){WIDTH - MARGIN - 56, 46},
             "text-anchor='middle' font-size='14' font-weight='700' fill='#fff'",
             tw_status_name(result));
}

static void draw_key(const picture *page, double y) {
    static const char *const words[] = {"trail", "failure", "recovery", "obstacle", "door"};
    FILE *out = page->out;
    fprintf(out, "<g transform='translate(%d %.1f)' fill='" FAINT "'>\n", MARGIN, y);
    for (size_t i = 0; i < TW_COUNT(words); i++)
        put_text(out, (tw_point){28 + 110 * (double)i, 4}, "", words[i]);
    fputs("<path d='M0 0h20' stroke='" BLUE "' stroke-width='3' stroke-linecap='round'/>\n"
          "<rect x='333' y='-7' width='14' height='14' rx='2' fill='" VIOLET "' opacity='.55'/>\n"
          "<rect x='440' y='-3' width='20' height='6' rx='2' fill='" TEAL "' opacity='.55'/>\n",
          out);
    put_cross(out, (tw_point){122, 0});
    put_recovery(out, (tw_point){230, 0});
    double metres = pow(10, floor(log10(200 / page->scale)));
    fprintf(out,
            "<path d='M%d -4v4h%.1fv-4' fill='none' stroke='" FAINT "'/>\n"
            "<text x='%.1f' y='4' text-anchor='end'>%g m</text></g>\n",
            MAP_WIDTH, -metres * page->scale, MAP_WIDTH - metres * page->scale - 8, metres);
}

/* In two columns. */
static void draw_notes(const picture *page, uint64_t first, uint64_t rows, double top) {
    const tw_journal *journal = &page->world->journal;
    for (uint64_t i = 0; first + i < journal->note_count; i++) {
        const tw_happening *note = tw_journal_note(journal, first + i);
        double x = MARGIN + (i < rows ? 0 : MAP_WIDTH * 0.53);
        double y = top + (double)(i < rows ? i : i - rows) * LINE_HEIGHT;
        fprintf(page->out,
                "<text x='%.0f' y='%.0f' text-anchor='end' fill='" FAINT "'>%.1f s</text>\n"
                "<circle cx='%.0f' cy='%.0f' r='4' fill='%s'/>\n"
                "<text x='%.0f' y='%.0f'><tspan font-weight='600'>",
                x + 52, y, tw_seconds(note->time), x + 66, y - 4, note_colors[note->kind], x + 80,
                y);
        put_xml_text(page->out, note->subject);
        fputs("</tspan>: ", page->out);
        put_xml_text(page->out, tw_describe_note(note).text);
        fputs("</text>\n", page->out);
    }
}

void draw_picture(FILE *out, const tw_world *world, const char *title, tw_status result) {
    tw_point size = tw_grid_size(&world->site->grid);
    double scale = fmin(MAP_WIDTH / size.x, TALLEST_MAP / size.y);
    size = (tw_point){size.x * scale, size.y * scale};
    picture page = {out, world, scale, {(WIDTH - size.x) / 2, MAP_TOP + size.y}};
    uint64_t first_note = tw_journal_recent(&world->journal, MOST_LISTED_NOTES);
    uint64_t rows = (world->journal.note_count - first_note + 1) / 2;
    double height = page.corner.y + KEY_HEIGHT + (double)rows * LINE_HEIGHT + 16;
    fprintf(
        out,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%.0f' viewBox='0 0 %d %.0f' "
        "font-family='system-ui, sans-serif' font-size='13' fill='" INK "'>\n"
        "<rect width='100%%' height='100%%' rx='12' fill='#fff'/>\n",
        WIDTH, height, WIDTH, height);
    draw_heading(&page, title, result);
    draw_map(&page, size);
    draw_key(&page, page.corner.y + KEY_HEIGHT / 2.0 - 2);
    draw_notes(&page, first_note, rows, page.corner.y + KEY_HEIGHT + 8);
    fputs("</svg>\n", out);
}
