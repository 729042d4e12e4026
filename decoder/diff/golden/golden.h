/* A golden tensor, cut as tt-metal cuts it: each matrix of the batch by itself, and padded to whole tiles. */
#pragma once

#include "decoder/diff/values.h"
#include "decoder/tile/npy.h"

struct golden {
    const struct npy *array;
    struct tile_shape tile;
    size_t height, width; /* of one matrix */
    size_t down, across;  /* its tiles */
    size_t tile_count;
};

/*
 * The array must not be empty. One of a single dimension is one row, as in ttnn; or it is a series of whole tiles, if
 * it has the size for that and `printed_count` is not that row's number of tiles.
 */
struct golden golden_of(const struct npy *array, struct tile_shape tile, size_t printed_count);

/* Without the tile's padding. */
struct tile_shape golden_shape(const struct golden *golden, size_t tile);

/* An element's index in the array, in C order. */
size_t golden_element(const struct golden *golden, size_t tile, uint32_t row, uint32_t column);

/* Fills in a tile's values, and leaves its padding as it is. */
void golden_load(const struct golden *golden, size_t tile, double *values);

/* As NumPy would index an element, "[1, 70, 133]", and a tile, "[1, 64:96, 128:140]". */
void golden_append_position(struct bytes *out, const struct golden *golden, size_t element);
void golden_append_slice(struct bytes *out, const struct golden *golden, size_t tile);
