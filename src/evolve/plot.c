/* The best and the mean fitness of each generation, as a picture. */
#include <math.h>

#include "evolve/evolution.h"

enum { WIDTH = 720, HEIGHT = 400, LEFT = 70, RIGHT = 690, TOP = 40, BOTTOM = 350 };
enum { MOST_POINTS = 2000 };

/* It starts and ends at a mark. */
typedef struct axis {
    double least, step;
    int steps;
} axis;

static axis axis_over(double least, double most) {
    double rough = (most - least) / 6;
    double step = pow(10, ceil(log10(rough)));
    step /= step / 5 >= rough ? 5 : step / 2 >= rough ? 2 : 1;
    least = floor(least / step) * step;
    return (axis){least, step, (int)ceil((most - least) / step)};
}

static double place_on(axis along, double value, double from, double to) {
    return from + (value - along.least) / (along.step * along.steps) * (to - from);
}

static void put_marks(FILE *out, axis x, axis y) {
    for (int i = 0; i <= y.steps; i++) {
        double value = y.least + i * y.step;
        double at = place_on(y, value, BOTTOM, TOP);
        fprintf(out,
                "<path d=\"M%d %.1fH%d\" stroke=\"#ddd\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%g</text>\n",
                LEFT, at, RIGHT, LEFT - 8, at + 4, value + 0.0);
    }
    for (int i = 0; i <= x.steps; i++)
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%.0f</text>\n",
                place_on(x, i * x.step, LEFT, RIGHT), BOTTOM + 18, i * x.step);
    fprintf(out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">Generation</text>\n"
            "<text x=\"%d\" y=\"%d\" font-weight=\"bold\">Fitness</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 38, LEFT, TOP - 16);
}

static void put_line(FILE *out, const tw_evolution *evolution, axis x, axis y, bool of_best) {
    const char *name = of_best ? "best" : "mean";
    const char *style = of_best
                            ? "stroke=\"#1565c0\" stroke-width=\"2\""
                            : "stroke=\"#e07b00\" stroke-width=\"1.5\" stroke-dasharray=\"5 2\"";
    uint32_t count = evolution->generation_count;
    uint32_t stride = count / MOST_POINTS + 1;
    fprintf(out, "<polyline id=\"%s\" fill=\"none\" %s points=\"", name, style);
    for (uint32_t i = (count - 1) % stride; i < count; i += stride) {
        const tw_milestone *one = &evolution->history[i];
        fprintf(out, "%.1f,%.1f ", place_on(x, i, LEFT, RIGHT),
                place_on(y, of_best ? one->best : one->mean, BOTTOM, TOP));
    }
    int key = RIGHT - (of_best ? 150 : 65);
    fprintf(out, "\"/>\n<path d=\"M%d %dh24\" %s/><text x=\"%d\" y=\"%d\">%s</text>\n", key,
            TOP - 20, style, key + 30, TOP - 16, name);
}

void tw_plot_fitness(const tw_evolution *evolution, FILE *out) {
    double least = evolution->history[0].mean;
    double most = least;
    for (uint32_t i = 0; i < evolution->generation_count; i++) {
        const tw_milestone *one = &evolution->history[i];
        least = fmin(least, fmin(one->best, one->mean));
        most = fmax(most, fmax(one->best, one->mean));
    }
    axis x = axis_over(0, fmax(evolution->generation_count - 1, 6));
    axis y = axis_over(least, fmax(most, least + 1e-3 * (1 + fabs(least))));
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" "
            "font-family=\"sans-serif\" font-size=\"13\" fill=\"#222\">\n"
            "<title>The best and the mean fitness of each generation</title>\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
            WIDTH, HEIGHT);
    put_marks(out, x, y);
    put_line(out, evolution, x, y, false);
    put_line(out, evolution, x, y, true);
    fputs("</svg>\n", out);
}
