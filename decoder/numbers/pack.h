/* From values to a tile as it lies in L1. */
#pragma once

#include "decoder/numbers/data_format.h"
#include "util/error.h"

/* `values` go row by row. Fills dprint_tile_bytes() of `tile`. Refuses a value that the format has no place for. */
bool tile_pack(const struct data_format *format, uint32_t rows, uint32_t columns, const double *values, uint8_t *tile,
               struct dprint_error *error);

/* Replaces each value by what the format keeps of it. A value that it has no place for stays. */
void tile_round(const struct data_format *format, uint32_t count, double *values);
