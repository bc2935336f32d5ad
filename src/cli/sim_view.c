#include "cli/sim_view.h"

#include <stdlib.h>
#include <string.h>

#include "cli/message.h"
#include "sim/summary.h"

#define DIM "\033[2m"
#define RED "\033[1;31m"
#define GREEN "\033[32m"
#define YELLOW "\033[1;33m"
#define BLUE "\033[34m"
#define MAGENTA "\033[35m"
#define CYAN "\033[36m"

enum { FEWEST_ROWS = 4, NOTE_COLUMNS = 40 };

typedef struct glyph {
    const char *text;
    const char *color;
} glyph;

static int divide_up(int count, int share) {
    return (count + share - 1) / share;
}

static bool is_wall(const tw_grid *grid, int column, int row, int side) {
    return row * side < grid->height &&
           tw_grid_gist(grid, column * side, row * side, side) != TW_CELL_FREE;
}

static void draw_walls(world_panel *panel, int side) {
    static const char *const blocks[] = {" ", "▄", "▀", "█"};
    const tw_grid *grid = &panel->world->site->grid;
    world_panel_fini(panel);
    panel->side = side;
    panel->columns = divide_up(grid->width, side);
    panel->rows = divide_up(grid->height, 2 * side);
    size_t count = (size_t)panel->columns * (size_t)panel->rows;
    panel->walls = need_memory(calloc(2 * count, sizeof *panel->walls));
    panel->frame = panel->walls + count;
    for (int row = 0; row < panel->rows; row++) {
        for (int column = 0; column < panel->columns; column++) {
            int halves =
                is_wall(grid, column, 2 * row, side) + 2 * is_wall(grid, column, 2 * row + 1, side);
            panel->walls[row * panel->columns + column] =
                (glyph){blocks[halves], halves ? DIM : ""};
        }
    }
}

static glyph *glyph_at(const world_panel *panel, int column, int row) {
    return &panel->frame[row / panel->side / 2 * panel->columns + column / panel->side];
}

static void plot(const world_panel *panel, tw_point point, glyph look) {
    const tw_grid *grid = &panel->world->site->grid;
    int cell = tw_grid_cell_at(grid, point);
    if (cell >= 0)
        *glyph_at(panel, cell % grid->width, cell / grid->width) = look;
}

static void plot_prop(const world_panel *panel, const tw_prop *prop, bool present) {
    const tw_grid *grid = &panel->world->site->grid;
    glyph look = {prop->kind == TW_DOOR ? "=" : "▒", prop->kind == TW_DOOR ? CYAN : MAGENTA};
    if (prop->kind == TW_SIGNAL || (!present && prop->kind != TW_DOOR))
        return;
    tw_window window = tw_grid_around(grid, &prop->shape, 0);
    for (int row = window.bottom; row <= window.top; row++)
        for (int column = window.left; column <= window.right; column++)
            if (!tw_grid_is_solid(grid, row * grid->width + column))
                *glyph_at(panel, column, row) = present ? look : (glyph){" ", ""};
}

static void plot_world(const world_panel *panel) {
    static const char *const arrows[] = {"→", "↗", "↑", "↖", "←", "↙", "↓", "↘"};
    const tw_world *world = panel->world;
    const tw_site *site = world->site;
    memcpy(panel->frame, panel->walls, (size_t)(panel->frame - panel->walls) * sizeof(glyph));
    for (uint32_t i = 0; i < site->props.count; i++)
        plot_prop(panel, &site->props.items[i], world->props[i].present);
    for (uint32_t i = 0; i < world->journal.trail_count; i++)
        plot(panel, world->journal.trail[i], (glyph){"·", BLUE});
    if (world->path.points.count) {
        double from = tw_path_locate(&world->path, world->robot.at);
        double stride = panel->side * site->grid.resolution / 2;
        for (int i = 0; from + i * stride < tw_path_end(&world->path)->along; i++)
            plot(panel, tw_path_at(&world->path, from + i * stride), (glyph){"•", GREEN});
        plot(panel, tw_path_end(&world->path)->at, (glyph){"◎", GREEN});
    }
    for (uint32_t i = 0; i < site->props.count; i++)
        if (world->props[i].present)
            plot_prop(panel, &site->props.items[i], true);
    if (site->dock.exists)
        plot(panel, site->dock.spot.at, (glyph){"D", GREEN});
    size_t heading = (size_t)lround(world->robot.yaw / M_PI_4) % TW_COUNT(arrows);
    plot(panel, world->robot.at, (glyph){arrows[heading], "\033[1;7;33m"});
}

static void put_note(tree_view *view, const tw_happening *note) {
    static const char *const colors[] = {
        [TW_NOTE_CHANGE] = MAGENTA,  [TW_NOTE_ARRIVAL] = GREEN, [TW_NOTE_FAILURE] = RED,
        [TW_NOTE_RECOVERY] = YELLOW, [TW_NOTE_COLLISION] = RED, [TW_NOTE_CONFLICT] = RED,
        [TW_NOTE_FLAT_BATTERY] = RED};
    char time[ADVICE_SIZE];
    snprintf(time, sizeof time, " %4.0f s ", tw_seconds(note->time));
    view_put(view, DIM, time);
    view_put(view, colors[note->kind], note->subject);
    view_put(view, "", ": ");
    view_put(view, "", tw_describe_note(note).text);
}

void draw_world_panel(void *context, tree_view *view, uint32_t rows, uint32_t columns) {
    world_panel *panel = context;
    const tw_grid *grid = &panel->world->site->grid;
    const tw_journal *journal = &panel->world->journal;
    if (rows < FEWEST_ROWS || columns < FEWEST_ROWS)
        return;
    int room = (int)(columns > 2 * NOTE_COLUMNS ? columns - NOTE_COLUMNS : columns / 2);
    int for_width = divide_up(grid->width, room);
    int for_height = divide_up(grid->height, 2 * ((int)rows - 1));
    int side = for_width > for_height ? for_width : for_height;
    if (side != panel->side)
        draw_walls(panel, side);
    plot_world(panel);
    uint64_t note = tw_journal_recent(journal, (uint64_t)panel->rows);
    for (int row = panel->rows; row-- > 0; note++) {
        view_begin_row(view);
        for (int i = row * panel->columns; i < (row + 1) * panel->columns; i++)
            view_put(view, panel->frame[i].color, panel->frame[i].text);
        if (note < journal->note_count)
            put_note(view, tw_journal_note(journal, note));
    }
    view_begin_row(view);
    view_put(view, "", tw_describe_run(panel->world).text);
}

void world_panel_fini(world_panel *panel) {
    free(panel->walls);
}
