/* A tile or page in which a tap has found a NaN or an infinity. */
#pragma once

#include "decoder/events/elements.h"

/* As in "NaN" or "NaN and infinity". `found` has bits of enum dprint_found. */
const char *found_name(uint32_t found);

/* As in "2 NaN at [3, 7], [3, 8]". Many elements are given as the rows and columns that hold them. */
void found_append_text(struct bytes *out, const struct elements *elements);
