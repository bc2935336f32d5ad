/* What the readers of worlds and maps share. Their arena has an escape. */
#ifndef TW_SIM_READING_H
#define TW_SIM_READING_H

#include "scenario/forms.h"
#include "sim/grid.h"

/* No coordinate is further from zero, so that a step always changes it. */
#define TW_FURTHEST 1e8

/* A key whose value is a number. */
typedef struct tw_range {
    const char *key;
    const char *unit; /* "metres" */
    double least, most;
} tw_range;

/* `fallback` for a NULL node, and after a finding. */
double tw_read_number(tw_findings *findings, const tw_yaml *node, tw_range range, double fallback);
/* [x, y] or [x, y, yaw]. False after a finding, which says that `subject` must be `wanted`. */
bool tw_read_coordinates(tw_findings *findings, const tw_yaml *node, const char *subject,
                         const char *wanted, tw_spot *spot);
/* Reports it if the key's value is NULL, and returns whether it is not. */
bool tw_require_key(tw_findings *findings, const tw_yaml *mapping, const tw_yaml_form *form,
                    const tw_yaml *const *values, size_t key);

/* Reads the file that a scalar names, beside its own. NULL after a finding at the scalar. */
tw_document *tw_read_named_file(tw_findings *findings, const tw_yaml *name, const char *subject);

/* A world's `map`: rows of text, or the name of a map_server file. The grid is left without cells
 * after an error. */
void tw_read_map(tw_findings *findings, const tw_yaml *node, tw_grid *grid);

typedef struct tw_image {
    int width, height;
    unsigned white;
    uint16_t *shades; /* row by row, from the top */
} tw_image;

/* Returns NULL, or what is wrong with the file. */
const char *tw_read_pgm(tw_arena *arena, const tw_document *file, tw_image *image);

#endif
