#include "decoder/tile/heatmap.h"

#include <math.h>

#include "decoder/tile/elements_text.h"

#define SCALE_CELLS 12

struct figures {
    double minimum, maximum, sum;
    uint32_t finite, nans, infinities;
};

static struct figures measure(const struct elements *tile) {
    struct figures figures = {INFINITY, -INFINITY, 0, 0, 0, 0};
    for (uint32_t i = 0; i < tile->rows * tile->columns; i++) {
        double value = elements_at(tile, i / tile->columns, i % tile->columns).value;
        figures.nans += isnan(value) != 0;
        figures.infinities += isinf(value) != 0;
        if (isfinite(value)) {
            figures.finite++;
            figures.minimum = fmin(figures.minimum, value);
            figures.maximum = fmax(figures.maximum, value);
            figures.sum += value;
        }
    }
    return figures;
}

/* `level` runs from 0 to 1. The colours get steadily lighter, so they read right with any colour vision. */
static void append_cell(struct bytes *out, double level, bool color) {
    static const char *const shades[] = {"  ", "..", "::", "--", "==", "++", "**", "##", "%%", "@@"};
    static const double stops[][3] = {{68, 1, 84}, {59, 82, 139}, {33, 145, 140}, {94, 201, 98}, {253, 231, 37}};
    const size_t last_shade = COUNT_OF(shades) - 1;
    const size_t last_stop = COUNT_OF(stops) - 1;
    if (!color) {
        bytes_append_string(out, shades[lround(level * (double)last_shade)]);
        return;
    }
    double place = level * (double)last_stop;
    size_t below = min_u64((size_t)place, last_stop - 1);
    bytes_append_string(out, "\033[48;2");
    for (size_t channel = 0; channel < 3; channel++) {
        bytes_printf(out, ";%ld",
                     lround(stops[below][channel] +
                            (stops[below + 1][channel] - stops[below][channel]) * (place - (double)below)));
    }
    bytes_append_string(out, "m  ");
}

void tile_append_heatmap(struct bytes *out, const struct elements *tile, bool color) {
    struct figures figures = measure(tile);
    double spread = figures.maximum - figures.minimum;
    const char *reset = color ? "\033[0m" : "";
    for (uint32_t row = 0; row < tile->rows; row++) {
        bytes_printf(out, "%2u %s", row, color ? "" : "|");
        for (uint32_t column = 0; column < tile->columns; column++) {
            double value = elements_at(tile, row, column).value;
            if (isfinite(value)) {
                append_cell(out, spread > 0 ? (value - figures.minimum) / spread : 0.5, color);
            } else {
                bytes_printf(out, "%s%s%s", color ? "\033[1;97;41m" : "",
                             isnan(value) ? "NN"
                             : value > 0  ? "+I"
                                          : "-I",
                             reset);
            }
        }
        bytes_printf(out, "%s\n", color ? reset : "|");
    }
    if (spread > 0) {
        bytes_append_string(out, "   ");
        element_append(out, tile->format, figures.minimum);
        bytes_append_string(out, color ? " " : " |");
        for (int cell = 0; cell < SCALE_CELLS; cell++) {
            append_cell(out, cell / (SCALE_CELLS - 1.0), color);
        }
        bytes_printf(out, "%s ", color ? reset : "|");
        element_append(out, tile->format, figures.maximum);
        bytes_append_char(out, '\n');
    }
}

void tile_append_figures(struct bytes *out, const struct elements *tile) {
    struct figures figures = measure(tile);
    if (figures.finite == 0) {
        bytes_append_string(out, "no finite value");
    } else {
        bytes_append_string(out, "min ");
        element_append(out, tile->format, figures.minimum);
        bytes_append_string(out, ", max ");
        element_append(out, tile->format, figures.maximum);
        bytes_printf(out, ", mean %g", figures.sum / figures.finite);
    }
    bytes_printf(out, ", %u NaN, %u inf\n", figures.nans, figures.infinities);
}
