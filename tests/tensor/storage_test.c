/* A tensor's elements, from its bytes. tests/ttnn/tensor_storage.py checks the same against ttnn's own reading. */
#include <math.h>

#include "decoder/numbers/pack.h"
#include "decoder/tensor/measure.h"
#include "tests/support/shell.h"

#define BATCHES 2u
#define ROWS 45u
#define COLUMNS 70u

/* Small whole numbers, which every type holds exactly. Padding has another. */
static double value_at(uint32_t batch, uint32_t row, uint32_t column) {
    return row < ROWS && column < COLUMNS ? (batch + 3 * row + column * column) % 7 : 7;
}

static struct stored_tensor make_tensor(const char *type, uint32_t tile_rows, uint32_t tile_columns) {
    struct dprint_error error;
    struct storage storage = {.type = tensor_type_named(type),
                              .shape = {3, {BATCHES, ROWS, COLUMNS}},
                              .padded = {3, {BATCHES, 64, 96}},
                              .tile_rows = tile_rows,
                              .tile_columns = tile_columns};
    cr_assert(storage_check(&storage, &error), "%s", error.message);
    const struct data_format *format = data_format_get(storage.type->format);
    /* A tile of one face row is 16 elements of a row. */
    const uint32_t rows = tile_rows != 0 ? tile_rows : 1;
    const uint32_t columns = tile_rows != 0 ? tile_columns : DPRINT_FACE_SIDE;
    uint8_t *bytes = malloc(storage.byte_count);
    uint8_t *tile = bytes;
    for (uint32_t top = 0; top < BATCHES * 64; top += rows) {
        for (uint32_t left = 0; left < 96; left += columns, tile += dprint_tile_bytes(format->number, rows, columns)) {
            double values[DPRINT_TILE_ELEMENTS];
            for (uint32_t i = 0; i < rows * columns; i++) {
                values[i] = value_at(top / 64, top % 64 + i / columns, left + i % columns);
            }
            cr_assert(tile_pack(format, rows, columns, values, tile, &error), "%s", error.message);
        }
    }
    cr_assert_eq((uint64_t)(tile - bytes), storage.byte_count);
    return (struct stored_tensor){storage, bytes};
}

static void expect_elements(const struct stored_tensor *tensor) {
    uint32_t words[37];
    size_t wrong = 0;
    for (uint32_t first = 0; first + COUNT_OF(words) <= (size_t)BATCHES * ROWS * COLUMNS; first += 29) {
        tensor_read_words(tensor, first, COUNT_OF(words), words);
        for (uint32_t i = 0, at = first; i < COUNT_OF(words); i++, at++) {
            wrong += tensor_word_value(tensor->storage.type, words[i]) !=
                     value_at(at / COLUMNS / ROWS, at / COLUMNS % ROWS, at % COLUMNS);
        }
    }
    cr_expect_eq(wrong, 0, "%s in tiles of %ux%u", tensor->storage.type->name, tensor->storage.tile_rows,
                 tensor->storage.tile_columns);
}

Test(storage, every_type_and_layout_gives_the_same_elements_and_checksum) {
    static const char *const types[] = {"float32", "bfloat16", "bfloat8_b", "bfloat4_b", "fp8_e4m3",
                                        "uint32",  "int32",    "uint16",    "uint8",     "int8"};
    static const uint32_t tiles[][2] = {{32, 32}, {16, 32}, {32, 16}, {8, 32}, {1, 16}, {0, 0}};
    uint64_t checksums[2] = {0};
    for (size_t type = 0; type < COUNT_OF(types); type++) {
        const bool needs_tiles = dprint_format_is_block(tensor_type_named(types[type])->format);
        for (size_t i = 0; i < COUNT_OF(tiles) - needs_tiles; i++) {
            const struct stored_tensor tensor = make_tensor(types[type], tiles[i][0], tiles[i][1]);
            const struct dprint_tensor_figures figures = tensor_measure(&tensor, (struct interlude){0}).figures;
            uint64_t *checksum = &checksums[tensor_type_is_float(tensor.storage.type)];
            *checksum = *checksum != 0 ? *checksum : figures.checksum;
            expect_elements(&tensor);
            cr_expect(figures.checksum == *checksum && figures.min == 0 && figures.max == 6);
            free((void *)tensor.bytes);
        }
    }
}

static struct measures measure_row(const float *values, uint32_t count) {
    struct dprint_error error;
    struct stored_tensor tensor = {
        {.type = tensor_type_named("float32"), .shape = {1, {count}}, .padded = {1, {count}}}, (const uint8_t *)values};
    cr_assert(storage_check(&tensor.storage, &error));
    return tensor_measure(&tensor, (struct interlude){0});
}

Test(storage, figures_are_of_the_finite_elements) {
    const struct dprint_tensor_figures figures =
        measure_row((float[]){16777214.0F, INFINITY, NAN, 16777216.0F, -INFINITY, NAN}, 6).figures;
    cr_expect(figures.min == 16777214 && figures.max == 16777216 && figures.mean == 16777215 && figures.deviation == 1);
    cr_expect(figures.nan.count == 2 && figures.nan.first == 2);
    cr_expect(figures.infinity.count == 2 && figures.infinity.first == 1 && figures.negative_infinities == 1);
    cr_expect(isnan(measure_row(NULL, 0).figures.mean));
}

Test(storage, the_checksum_tells_order_and_signs_apart) {
    static const float rows[][3] = {{1, 2, 0}, {2, 1, 0}, {-1, -2, 0}, {1, 2, -0.0F}};
    for (size_t i = 1; i < COUNT_OF(rows); i++) {
        cr_expect_neq(measure_row(rows[i], 3).figures.checksum, measure_row(rows[0], 3).figures.checksum);
    }
}

Test(storage, an_impossible_description_is_refused) {
    const struct tensor_type *bfloat16 = tensor_type_named("bfloat16");
    const struct shape tile = {2, {32, 32}};
    const struct shape huge = {3, {UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    const struct {
        struct storage storage;
        const char *cause;
    } cases[] = {
        {{.type = bfloat16, .shape = tile, .padded = huge}, "too large"},
        {{.type = bfloat16, .shape = {3, {2, 1, 1}}, .padded = tile}, "does not fit"},
        {{.type = bfloat16, .shape = tile, .padded = {2, {48, 32}}, .tile_rows = 32, .tile_columns = 32},
         "whole tiles"},
        {{.type = tensor_type_named("bfloat8_b"), .shape = tile, .padded = tile}, "whole tiles"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct dprint_error error;
        struct storage storage = cases[i].storage;
        cr_assert_not(storage_check(&storage, &error));
        expect_has(error.message, cases[i].cause);
    }
}
