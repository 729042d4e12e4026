/* NumPy's .npy files. */
#pragma once

#include "decoder/events/elements.h"
#include "util/error.h"

#define MAX_NPY_BYTES (1u << 30)
#define MAX_NPY_DIMENSIONS 32u

/* A view of a file's bytes. */
struct npy {
    const uint8_t *data;
    char kind; /* NumPy's b, i, u or f; or V for the bfloat16 of ml_dtypes */
    uint32_t item_bytes;
    bool big_endian, fortran_order;
    uint32_t dimensions;
    size_t shape[MAX_NPY_DIMENSIONS];
    size_t count;
};

bool npy_parse(struct npy *array, const void *file, size_t size, struct dprint_error *error);

/* `contents` is the caller's to free, also on failure. */
bool npy_load(struct npy *array, const char *path, struct bytes *contents, struct dprint_error *error);

/* An array in memory, in C order. `dtype` is as NumPy's dtype.str. */
bool npy_view(struct npy *array, const void *data, const char *dtype, const size_t *shape, size_t dimensions,
              struct dprint_error *error);

/*
 * NumPy has no bfloat16, so people save such a tensor as a view of 16-bit integers. If the array looks like that, and
 * is meant for tiles of a float format, this makes it bfloat16 and returns true. Then the caller must tell the user.
 */
bool npy_adopt_bfloat16_view(struct npy *array, const struct data_format *format);
#define NPY_BFLOAT16_VIEW_NOTE \
    "has 16-bit integers, which are taken for the bits of bfloat16 values. Save integers in 32 bits"

/* The index counts in C order, whichever the file has. */
double npy_at(const struct npy *array, size_t index);
void npy_read(const struct npy *array, size_t index, size_t count, double *values);

/*
 * An array as a series of tiles. Its last two dimensions are cut into tiles, row by row, as tt-metal tilizes a tensor.
 * An array of one dimension holds one tile after another, each row by row.
 */
bool npy_count_tiles(const struct npy *array, uint32_t rows, uint32_t columns, size_t *count,
                     struct dprint_error *error);
void npy_get_tile(const struct npy *array, uint32_t rows, uint32_t columns, size_t tile, double *values);

/* Appends a file that holds the elements exactly: floats as float32, integers in their own type. */
void npy_append_file(struct bytes *file, const struct elements *elements);
