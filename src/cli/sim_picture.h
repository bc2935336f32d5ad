/* `--picture`: a simulated run as an SVG file. */
#ifndef TW_CLI_SIM_PICTURE_H
#define TW_CLI_SIM_PICTURE_H

#include <stdio.h>

#include "sim/world.h"

/* `result` is TW_IDLE where no tree has one. */
void draw_picture(FILE *out, const tw_world *world, const char *title, tw_status result);

#endif
