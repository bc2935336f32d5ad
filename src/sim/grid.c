#include "sim/grid.h"

#define COARSEST_CELL 0.1001

static void split_cells(tw_grid *grid, tw_arena *arena) {
    double most = floor(sqrt((double)TW_MAX_CELLS / grid->width / grid->height));
    int parts = (int)fmin(ceil(grid->resolution / COARSEST_CELL), most);
    if (parts <= 1)
        return;
    tw_grid coarse = *grid;
    grid->width *= parts;
    grid->height *= parts;
    grid->resolution /= parts;
    grid->cells = tw_arena_take(arena, (size_t)grid->width, (size_t)grid->height);
    for (int row = 0, cell = 0; row < grid->height; row++)
        for (int column = 0; column < grid->width; column++)
            grid->cells[cell++] = coarse.cells[row / parts * coarse.width + column / parts];
}

/* Gives each cell the number of cells from it to the nearest solid one in its column. */
static void measure_columns(tw_grid *grid) {
    int width = grid->width;
    int count = width * grid->height;
    float *steps = grid->clearance;
    for (int cell = 0; cell < count; cell++) {
        float below = cell < width ? 0 : steps[cell - width];
        steps[cell] = tw_grid_is_solid(grid, cell) ? 0 : below + 1;
    }
    for (int cell = count; cell-- > 0;) {
        float above = cell + width < count ? steps[cell + width] : 0;
        if (above + 1 < steps[cell])
            steps[cell] = above + 1;
    }
}

/* The squared distance to a solid corner or side on the line between two columns. */
typedef struct parabola {
    double line;
    double height;
    double lowest_from;
} parabola;

/* From the centre of a cell to the side of the one that many steps away. */
static double gap(float steps) {
    return steps > 0 ? steps - 0.5 : 0;
}

/* Felzenszwalb and Huttenlocher's lower envelope, which takes linear time. */
static void measure_row(float *row, int width, double resolution, parabola *envelope) {
    int last = 0;
    envelope[0] = (parabola){.lowest_from = -INFINITY};
    for (int line = 1; line <= width; line++) {
        double rise = line < width ? gap(row[line - 1] < row[line] ? row[line - 1] : row[line]) : 0;
        parabola next = {.line = line, .height = rise * rise};
        for (;; last--) {
            const parabola *old = &envelope[last];
            next.lowest_from =
                ((next.height - old->height) / (next.line - old->line) + next.line + old->line) / 2;
            if (next.lowest_from > old->lowest_from)
                break;
        }
        envelope[++last] = next;
    }
    for (int column = 0, lowest = 0; column < width; column++) {
        while (lowest < last && envelope[lowest + 1].lowest_from < column + 0.5)
            lowest++;
        double run = column + 0.5 - envelope[lowest].line;
        double aside = sqrt(run * run + envelope[lowest].height);
        row[column] = (float)(tw_clamp(aside, 0, gap(row[column])) * resolution);
    }
}

void tw_grid_finish(tw_grid *grid, tw_arena *arena) {
    split_cells(grid, arena);
    size_t width = (size_t)grid->width;
    grid->clearance = TW_NEW_ARRAY(arena, float, (size_t)grid->height *width);
    parabola *envelope = TW_NEW_ARRAY(arena, parabola, width + 1);
    measure_columns(grid);
    for (size_t row = 0; row < (size_t)grid->height; row++)
        measure_row(grid->clearance + row * width, grid->width, grid->resolution, envelope);
}

int tw_grid_cell_at(const tw_grid *grid, tw_point point) {
    double column = (point.x - grid->origin.x) / grid->resolution;
    double row = (point.y - grid->origin.y) / grid->resolution;
    bool inside = column >= 0 && column < grid->width && row >= 0 && row < grid->height;
    return inside ? (int)row * grid->width + (int)column : -1;
}

static int nearest_index(double offset, double resolution, int count) {
    return (int)tw_clamp(offset / resolution, 0, count - 1);
}

tw_window tw_grid_around(const tw_grid *grid, const tw_figure *shape, double reach) {
    tw_point centre = {shape->centre.x - grid->origin.x, shape->centre.y - grid->origin.y};
    tw_point half = {shape->half.x + shape->radius + reach, shape->half.y + shape->radius + reach};
    return (tw_window){nearest_index(centre.x - half.x, grid->resolution, grid->width),
                       nearest_index(centre.y - half.y, grid->resolution, grid->height),
                       nearest_index(centre.x + half.x, grid->resolution, grid->width),
                       nearest_index(centre.y + half.y, grid->resolution, grid->height)};
}

int8_t tw_grid_gist(const tw_grid *grid, int column, int row, int side) {
    int8_t gist = TW_CELL_UNKNOWN;
    for (int y = row; y < row + side && y < grid->height; y++) {
        for (int x = column; x < column + side && x < grid->width; x++) {
            int8_t cell = grid->cells[y * grid->width + x];
            if (cell == TW_CELL_OCCUPIED)
                return cell;
            if (cell != TW_CELL_UNKNOWN)
                gist = TW_CELL_FREE;
        }
    }
    return gist;
}

static bool is_within_edges(const tw_grid *grid, tw_point centre, double radius) {
    tw_point size = tw_grid_size(grid);
    tw_point offset = {centre.x - grid->origin.x, centre.y - grid->origin.y};
    return fmin(offset.x, size.x - offset.x) >= radius &&
           fmin(offset.y, size.y - offset.y) >= radius;
}

bool tw_grid_fits(const tw_grid *grid, tw_point centre, double radius) {
    int cell = tw_grid_cell_at(grid, centre);
    double slack = grid->resolution * 0.71; /* from a cell's centre to its corners */
    if (cell < 0 || grid->clearance[cell] + slack < radius)
        return false;
    if (grid->clearance[cell] - slack >= radius)
        return true;
    tw_window window = tw_grid_around(grid, &(tw_figure){.centre = centre}, radius);
    tw_figure square = {.half = {grid->resolution / 2, grid->resolution / 2}};
    for (int row = window.bottom; row <= window.top; row++) {
        for (int column = window.left; column <= window.right; column++) {
            if (!tw_grid_is_solid(grid, row * grid->width + column))
                continue;
            square.centre = tw_grid_centre(grid, column, row);
            if (tw_figure_distance(&square, centre) < radius)
                return false;
        }
    }
    return is_within_edges(grid, centre, radius);
}

/* A ray's way along one axis, in cells. */
typedef struct crossing {
    int index, step;
    double next; /* how far along the ray the index changes */
    double stride;
} crossing;

static crossing start_crossing(double position, double direction) {
    double part = position - floor(position);
    double stride = 1 / fmax(fabs(direction), 1e-12);
    return (crossing){(int)position, direction > 0 ? 1 : -1,
                      (direction > 0 ? 1 - part : part) * stride, stride};
}

double tw_grid_cast(const tw_grid *grid, tw_spot ray, double range) {
    if (tw_grid_cell_at(grid, ray.at) < 0)
        return 0;
    crossing x = start_crossing((ray.at.x - grid->origin.x) / grid->resolution, cos(ray.yaw));
    crossing y = start_crossing((ray.at.y - grid->origin.y) / grid->resolution, sin(ray.yaw));
    double gone = 0;
    while (gone < range && x.index >= 0 && x.index < grid->width && y.index >= 0 &&
           y.index < grid->height && !tw_grid_is_solid(grid, y.index * grid->width + x.index)) {
        crossing *first = x.next < y.next ? &x : &y;
        gone = first->next * grid->resolution;
        first->index += first->step;
        first->next += first->stride;
    }
    return fmin(gone, range);
}
