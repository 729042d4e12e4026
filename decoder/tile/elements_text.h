/* Tiles, pages and arrays as values, with tt-metal's spacing. */
#pragma once

#include "decoder/events/elements.h"

struct element_format {
    const struct dprint_spec *spec;
    const struct stream_state *stream; /* in the stream style; it then rules numbers */
};

/* Or why the kernel did not read them. Stops once `out` is larger than `limit`. */
void elements_append_text(struct bytes *out, const struct elements *elements, const struct element_format *format,
                          size_t limit);

/* As in "CB 0 tile 1: Float16_b 32x32 at 0x1a800". */
void tile_append_name(struct bytes *out, const struct elements *elements);

/* With the fewest digits that tell it from the format's other values. */
void element_append(struct bytes *out, const struct data_format *format, double value);
