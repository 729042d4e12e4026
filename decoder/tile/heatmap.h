/* A tile at a glance. Both append whole lines. */
#pragma once

#include "decoder/events/elements.h"

/* Two columns to an element, in colour or else in shades, with a scale below. */
void tile_append_heatmap(struct bytes *out, const struct elements *tile, bool color);

/* Minimum, maximum and mean of the finite elements, and the counts of the others. */
void tile_append_figures(struct bytes *out, const struct elements *tile);
