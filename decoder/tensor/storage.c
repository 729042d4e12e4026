#include "decoder/tensor/storage.h"

static const struct tensor_type types[] = {
    {"bfloat16", "f4", DPRINT_Float16_b}, {"float32", "f4", DPRINT_Float32},   {"bfloat8_b", "f4", DPRINT_Bfp8_b},
    {"bfloat4_b", "f4", DPRINT_Bfp4_b},   {"fp8_e4m3", "f4", DPRINT_Fp8_e4m3}, {"uint32", "u4", DPRINT_UInt32},
    {"uint16", "u2", DPRINT_UInt16},      {"uint8", "u1", DPRINT_UInt8},       {"int32", "i4", DPRINT_Int32},
    {"int8", "i1", DPRINT_Int8},
};

const struct tensor_type *tensor_type_named(const char *name) {
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (strcmp(types[i].name, name) == 0) {
            return &types[i];
        }
    }
    return NULL;
}

static bool count_elements(const struct shape *shape, uint64_t *count) {
    *count = 1;
    for (uint32_t i = 0; i < shape->dimensions; i++) {
        if (__builtin_mul_overflow(*count, shape->sizes[i], count)) {
            return false;
        }
    }
    return *count <= MAX_TENSOR_BYTES;
}

static bool padding_holds_shape(const struct storage *storage) {
    for (uint32_t i = 0; i < DPRINT_MAX_DIMENSIONS; i++) {
        if (shape_size_from_end(&storage->shape, i) > shape_size_from_end(&storage->padded, i)) {
            return false;
        }
    }
    return true;
}

static bool tiles_fill_padding(const struct storage *storage, uint64_t padded_count) {
    const uint32_t rows = storage->tile_rows;
    const uint32_t columns = storage->tile_columns;
    const uint32_t width = shape_size_from_end(&storage->padded, 0);
    if (!dprint_tile_shape_is_valid(rows, columns) || (storage->transposes_within_faces && rows < DPRINT_FACE_SIDE)) {
        return false;
    }
    return padded_count == 0 || (width % columns == 0 && padded_count / width % rows == 0);
}

bool storage_check(struct storage *storage, struct dprint_error *error) {
    uint64_t padded_count = 0;
    if (storage->type == NULL) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the tensor's type is not known");
    }
    if (storage->shape.dimensions > DPRINT_MAX_DIMENSIONS || storage->padded.dimensions > DPRINT_MAX_DIMENSIONS ||
        !count_elements(&storage->shape, &storage->element_count) || !count_elements(&storage->padded, &padded_count)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the tensor is too large");
    }
    if (!padding_holds_shape(storage)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the tensor's shape does not fit into its padded shape");
    }
    const uint32_t format = storage->type->format;
    if (storage->tile_rows == 0 && !dprint_format_is_block(format)) {
        storage->byte_count = padded_count * dprint_format_bits(format) / 8;
        return true;
    }
    if (!tiles_fill_padding(storage, padded_count)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the tensor is not made of whole tiles of %ux%u",
                           storage->tile_rows, storage->tile_columns);
    }
    storage->byte_count = padded_count / storage->tile_rows / storage->tile_columns *
                          dprint_tile_bytes(format, storage->tile_rows, storage->tile_columns);
    return true;
}

static uint32_t bits_of_float(float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static uint32_t load(const uint8_t *items, size_t index, uint32_t bits) {
    uint16_t half = 0;
    uint32_t word = 0;
    switch (bits) {
    case 4:
        return (uint32_t)items[index / 2] >> index % 2 * 4 & 0xF;
    case 8:
        return items[index];
    case 16:
        memcpy(&half, items + 2 * index, sizeof half);
        return half;
    default:
        memcpy(&word, items + 4 * index, sizeof word);
        return word;
    }
}

/* Elements that lie side by side, and share an exponent if their format has one. */
struct stretch {
    const uint8_t *items;
    size_t first, count;
    uint32_t exponent;
};

static void convert_block_floats(const struct data_format *format, struct stretch stretch, uint32_t *words) {
    const uint32_t sign = 1u << (format->bits - 1);
    const float unit = (float)data_format_decode(format, 1, stretch.exponent);
    for (size_t i = 0; i < stretch.count; i++) {
        const uint32_t item = load(stretch.items, stretch.first + i, format->bits);
        words[i] = bits_of_float((float)(item & ~sign) * unit) | item / sign << 31;
    }
}

static void convert(const struct data_format *format, struct stretch stretch, uint32_t *words) {
    if (format->bits == 32) {
        memcpy(words, stretch.items + 4 * stretch.first, 4 * stretch.count);
    } else if (format->number == DPRINT_Float16_b) {
        for (size_t i = 0; i < stretch.count; i++) {
            words[i] = load(stretch.items, stretch.first + i, 16) << 16;
        }
    } else if (format->encoding == DPRINT_ENCODING_BLOCK_FLOAT && stretch.exponent != UINT8_MAX) {
        convert_block_floats(format, stretch, words);
    } else {
        for (size_t i = 0; i < stretch.count; i++) {
            const uint32_t item = load(stretch.items, stretch.first + i, format->bits);
            const double value = data_format_decode(format, item, stretch.exponent);
            words[i] = data_format_is_integer(format) ? (uint32_t)(int32_t)value : bits_of_float((float)value);
        }
    }
}

/* The elements from this one to the end of its face row. */
static struct stretch find_in_tile(const struct storage *storage, const uint8_t *tile, uint32_t row, uint32_t column) {
    const uint32_t face_height = dprint_usual_face_height(storage->tile_rows);
    const uint32_t faces_down = storage->tile_rows / face_height;
    const uint32_t faces_across = storage->tile_columns / DPRINT_FACE_SIDE;
    const uint32_t down = row < face_height ? 0 : 1;
    const uint32_t across = column / DPRINT_FACE_SIDE;
    const uint32_t face = storage->transposes_faces ? across * faces_down + down : down * faces_across + across;
    row -= down * face_height;
    column %= DPRINT_FACE_SIDE;
    const bool transposes = storage->transposes_within_faces;
    const uint32_t face_row = face * face_height + (transposes ? column : row);
    const uint32_t exponent_bytes =
        dprint_tile_exponent_bytes(storage->type->format, storage->tile_rows, storage->tile_columns);
    return (struct stretch){.items = tile + exponent_bytes,
                            .first = face_row * DPRINT_FACE_SIDE + (transposes ? row : column),
                            .count = transposes ? 1 : DPRINT_FACE_SIDE - column,
                            .exponent = exponent_bytes == 0 ? 0 : tile[face_row]};
}

/* The row counts those of padding too. */
static void read_in_row(const struct stored_tensor *tensor, uint64_t row, uint32_t column, size_t count,
                        uint32_t *words) {
    const struct storage *storage = &tensor->storage;
    const struct data_format *format = data_format_get(storage->type->format);
    const uint64_t width = shape_size_from_end(&storage->padded, 0);
    if (storage->tile_rows == 0) {
        convert(format, (struct stretch){.items = tensor->bytes, .first = row * width + column, .count = count}, words);
        return;
    }
    const uint32_t columns = storage->tile_columns;
    const size_t tile_bytes = dprint_tile_bytes(format->number, storage->tile_rows, columns);
    const uint32_t row_in_tile = (uint32_t)(row % storage->tile_rows);
    const uint8_t *tiles = tensor->bytes + row / storage->tile_rows * (width / columns) * tile_bytes;
    for (const uint32_t *end = words + count; words < end;) {
        struct stretch stretch =
            find_in_tile(storage, tiles + column / columns * tile_bytes, row_in_tile, column % columns);
        stretch.count = min_u64(stretch.count, (uint64_t)(end - words));
        convert(format, stretch, words);
        words += stretch.count;
        column += (uint32_t)stretch.count;
    }
}

static uint64_t padded_row_of(const struct storage *storage, uint64_t row) {
    uint64_t padded_row = 0;
    uint64_t stride = 1;
    for (uint32_t i = 1; row != 0; i++) {
        const uint32_t size = shape_size_from_end(&storage->shape, i);
        padded_row += row % size * stride;
        row /= size;
        stride *= shape_size_from_end(&storage->padded, i);
    }
    return padded_row;
}

void tensor_read_words(const struct stored_tensor *tensor, uint64_t first, size_t count, uint32_t *words) {
    const uint32_t width = shape_size_from_end(&tensor->storage.shape, 0);
    for (size_t done = 0; done < count;) {
        const uint32_t column = (uint32_t)((first + done) % width);
        const size_t in_row = min_u64(count - done, width - column);
        read_in_row(tensor, padded_row_of(&tensor->storage, (first + done) / width), column, in_row, words + done);
        done += in_row;
    }
}
