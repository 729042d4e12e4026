#include "decoder/diff/golden/golden.h"

static size_t divide_up(size_t size, size_t step) {
    return (size + step - 1) / step;
}

struct golden golden_of(const struct npy *array, struct tile_shape tile, size_t printed_count) {
    struct golden golden = {.array = array, .tile = tile, .height = 1, .width = array->count};
    if (array->dimensions >= 2) {
        golden.height = array->shape[array->dimensions - 2];
        golden.width = array->shape[array->dimensions - 1];
    } else if (array->count % ((size_t)tile.rows * tile.columns) == 0 && printed_count != array->count / tile.columns) {
        golden.height = array->count / tile.columns;
        golden.width = tile.columns;
    }
    golden.down = divide_up(golden.height, tile.rows);
    golden.across = divide_up(golden.width, tile.columns);
    golden.tile_count = array->count / (golden.height * golden.width) * golden.down * golden.across;
    return golden;
}

/* The tile's first row and column within its matrix. */
static size_t top_of(const struct golden *golden, size_t tile) {
    return tile / golden->across % golden->down * golden->tile.rows;
}

static size_t left_of(const struct golden *golden, size_t tile) {
    return tile % golden->across * golden->tile.columns;
}

struct tile_shape golden_shape(const struct golden *golden, size_t tile) {
    return (struct tile_shape){.rows = (uint32_t)min_u64(golden->tile.rows, golden->height - top_of(golden, tile)),
                               .columns =
                                   (uint32_t)min_u64(golden->tile.columns, golden->width - left_of(golden, tile))};
}

size_t golden_element(const struct golden *golden, size_t tile, uint32_t row, uint32_t column) {
    size_t matrix = tile / golden->across / golden->down;
    return (matrix * golden->height + top_of(golden, tile) + row) * golden->width + left_of(golden, tile) + column;
}

void golden_load(const struct golden *golden, size_t tile, double *values) {
    struct tile_shape shape = golden_shape(golden, tile);
    size_t first = golden_element(golden, tile, 0, 0);
    for (uint32_t row = 0; row < shape.rows; row++) {
        npy_read(golden->array, first + row * golden->width, shape.columns,
                 values + (size_t)row * golden->tile.columns);
    }
}

/* The last `sliced` dimensions are ranges, from the first element to the last. */
static void append_index(struct bytes *out, const struct npy *array, size_t first, size_t last, uint32_t sliced) {
    size_t stride = array->count;
    bytes_append_char(out, '[');
    for (uint32_t dimension = 0; dimension < array->dimensions; dimension++) {
        size_t size = array->shape[dimension];
        stride /= size;
        bytes_printf(out, "%s%zu", dimension == 0 ? "" : ", ", first / stride % size);
        if (dimension + sliced >= array->dimensions) {
            bytes_printf(out, ":%zu", last / stride % size + 1);
        }
    }
    bytes_append_char(out, ']');
}

void golden_append_position(struct bytes *out, const struct golden *golden, size_t element) {
    append_index(out, golden->array, element, element, 0);
}

void golden_append_slice(struct bytes *out, const struct golden *golden, size_t tile) {
    struct tile_shape shape = golden_shape(golden, tile);
    append_index(out, golden->array, golden_element(golden, tile, 0, 0),
                 golden_element(golden, tile, shape.rows - 1, shape.columns - 1), 2);
}
