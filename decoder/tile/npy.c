#include "decoder/tile/npy.h"

#include <math.h>
#include <stdlib.h>

#include "decoder/tile/tensor_file.h"
#include "util/file.h"

#define MAGIC_BYTES 6u
#define MAX_HEADER_BYTES 4096u
#define HEADER_ALIGNMENT 64u

static bool refuse(struct dprint_error *error, const char *why) {
    return dprint_fail(error, DPRINT_ERROR_USAGE, "%s", why);
}

/* The header is a Python dictionary. Returns the value of a key, or an empty string. */
static const char *find_value(const char *header, const char *key) {
    const char *at = strstr(header, key);
    return at == NULL ? "" : at + strlen(key) + strspn(at + strlen(key), "'\": ");
}

static bool parse_type(struct npy *array, const char *text, struct dprint_error *error) {
    static const char *const known[] = {"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "V2"};
    array->big_endian = *text == '>';
    if (dprint_is_one_of(*text, "<>|=")) {
        text++;
    }
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (strncmp(text, known[i], 2) == 0 && (text[2] == 0 || dprint_is_one_of(text[2], "'\""))) {
            array->kind = text[0];
            array->item_bytes = (uint32_t)(text[1] - '0');
            return true;
        }
    }
    return refuse(error, "its dtype is not bool, an integer, bfloat16, float16, float32 or float64");
}

static bool parse_shape(struct npy *array, const char *text, struct dprint_error *error) {
    const char *malformed = "its header has no valid shape";
    if (*text++ != '(') {
        return refuse(error, malformed);
    }
    for (array->count = 1; *(text += strspn(text, " ,L")) != ')';) {
        char *end = NULL;
        size_t size = strtoull(text, &end, 10);
        if (*text < '0' || *text > '9' || array->dimensions == MAX_NPY_DIMENSIONS ||
            __builtin_mul_overflow(array->count, size, &array->count)) {
            return refuse(error, malformed);
        }
        array->shape[array->dimensions++] = size;
        text = end;
    }
    return true;
}

bool npy_parse(struct npy *array, const void *file, size_t size, struct dprint_error *error) {
    struct cursor cursor = cursor_over(file, size);
    const uint8_t *start = cursor_take(&cursor, MAGIC_BYTES + 2);
    *array = (struct npy){0};
    if (start == NULL || memcmp(start, NPY_MAGIC, MAGIC_BYTES) != 0) {
        return refuse(error, "it is not a .npy file; numpy.save() writes those");
    }
    uint8_t version = start[MAGIC_BYTES];
    if (version < 1 || version > 3) {
        return refuse(error, "its format version is not 1, 2 or 3");
    }
    uint32_t header_size = 0;
    const uint8_t *length = cursor_take(&cursor, version == 1 ? 2 : 4);
    if (length != NULL) {
        memcpy(&header_size, length, version == 1 ? 2 : 4);
    }
    const uint8_t *text = cursor_take(&cursor, header_size);
    if (cursor.failed || header_size > MAX_HEADER_BYTES) {
        return refuse(error, "its header is cut short, or longer than 4096 bytes");
    }
    char header[MAX_HEADER_BYTES + 1] = "";
    memcpy(header, text, header_size);
    const char *order = find_value(header, "fortran_order");
    array->fortran_order = strncmp(order, "True", 4) == 0;
    if (!array->fortran_order && strncmp(order, "False", 5) != 0) {
        return refuse(error, "its header does not give the order");
    }
    if (!parse_type(array, find_value(header, "descr"), error) ||
        !parse_shape(array, find_value(header, "shape"), error)) {
        return false;
    }
    array->data = cursor.at;
    if (array->count > cursor_left(&cursor) / array->item_bytes) {
        return refuse(error, "it is cut short: its shape needs more data");
    }
    return true;
}

bool npy_load(struct npy *array, const char *path, struct bytes *contents, struct dprint_error *error) {
    if (!file_load(path, MAX_NPY_BYTES, contents, error)) {
        return false;
    }
    const bool is_npy = contents->size >= MAGIC_BYTES && memcmp(contents->data, NPY_MAGIC, MAGIC_BYTES) == 0;
    const char *advice = is_npy ? NULL : tensor_file_advice(path, contents->data, contents->size);
    if (advice != NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "%s: %s", path, advice);
    }
    return npy_parse(array, contents->data, contents->size, error) || fail_within(error, "%s", path);
}

bool npy_view(struct npy *array, const void *data, const char *dtype, const size_t *shape, size_t dimensions,
              struct dprint_error *error) {
    *array = (struct npy){.data = data, .count = 1};
    if (data == NULL || dtype == NULL || (shape == NULL && dimensions != 0)) {
        return refuse(error, "its data, dtype or shape is null");
    }
    if (dimensions > MAX_NPY_DIMENSIONS) {
        return refuse(error, "it has more than 32 dimensions");
    }
    for (size_t i = 0; i < dimensions; i++) {
        array->shape[array->dimensions++] = shape[i];
        if (__builtin_mul_overflow(array->count, shape[i], &array->count)) {
            return refuse(error, "its shape is too large");
        }
    }
    return parse_type(array, dtype, error);
}

bool npy_adopt_bfloat16_view(struct npy *array, const struct data_format *format) {
    if ((array->kind != 'i' && array->kind != 'u') || array->item_bytes != 2 || data_format_is_integer(format)) {
        return false;
    }
    struct npy view = *array;
    view.kind = 'V';
    /* Read as bfloat16, an integer from -10000 to 10000 is tiny, huge or NaN. */
    size_t usual = 0;
    size_t unusual = 0;
    for (size_t i = 0; i < view.count; i++) {
        double magnitude = fabs(npy_at(&view, i));
        if (magnitude > 0x1p-40 && magnitude < 0x1p40) {
            usual++;
        } else if (magnitude != 0) {
            unusual++;
        }
    }
    if (usual <= unusual) {
        return false;
    }
    *array = view;
    return true;
}

static size_t fortran_index(const struct npy *array, size_t index) {
    size_t stored = 0;
    for (uint32_t dimension = array->dimensions; dimension-- > 0;) {
        stored = stored * array->shape[dimension] + index % array->shape[dimension];
        index /= array->shape[dimension];
    }
    return stored;
}

double npy_at(const struct npy *array, size_t index) {
    uint32_t unused_bits = 64 - 8 * array->item_bytes;
    uint64_t bits = 0;
    memcpy(&bits, array->data + (array->fortran_order ? fortran_index(array, index) : index) * array->item_bytes,
           array->item_bytes);
    if (array->big_endian) {
        bits = __builtin_bswap64(bits) >> unused_bits;
    }
    if (array->kind == 'i') {
        return (double)((int64_t)(bits << unused_bits) >> unused_bits);
    }
    if (array->kind == 'u' || array->kind == 'b') {
        return (double)bits;
    }
    if (array->item_bytes == 8) {
        double value = 0;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (array->item_bytes == 4) {
        return float_from_bits((uint32_t)bits);
    }
    if (array->kind == 'V') {
        return float_from_bits((uint32_t)bits << 16);
    }
    return data_format_decode(data_format_get(DPRINT_Float16), (uint32_t)bits, 0);
}

void npy_read(const struct npy *array, size_t index, size_t count, double *values) {
    bool is_plain_float32 =
        array->kind == 'f' && array->item_bytes == sizeof(float) && !array->big_endian && !array->fortran_order;
    if (!is_plain_float32) {
        for (size_t i = 0; i < count; i++) {
            values[i] = npy_at(array, index + i);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float value = 0;
        memcpy(&value, array->data + (index + i) * sizeof value, sizeof value);
        values[i] = value;
    }
}

static size_t width_of(const struct npy *array, uint32_t columns) {
    return array->dimensions < 2 ? columns : array->shape[array->dimensions - 1];
}

bool npy_count_tiles(const struct npy *array, uint32_t rows, uint32_t columns, size_t *count,
                     struct dprint_error *error) {
    size_t elements = (size_t)rows * columns;
    bool cuts = array->dimensions < 2 ||
                (width_of(array, columns) % columns == 0 && array->shape[array->dimensions - 2] % rows == 0);
    *count = array->count / elements;
    if (cuts && array->count != 0 && array->count % elements == 0) {
        return true;
    }
    SCOPED(bytes) shape = {0};
    for (uint32_t i = 0; i < array->dimensions; i++) {
        bytes_printf(&shape, i == 0 ? "%zu" : ", %zu", array->shape[i]);
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "its shape (%s) is not a whole number of %ux%u tiles; try (N, %u, %u)", bytes_string(&shape),
                       rows, columns, rows, columns);
}

void npy_get_tile(const struct npy *array, uint32_t rows, uint32_t columns, size_t tile, double *values) {
    size_t width = width_of(array, columns);
    size_t across = width / columns;
    size_t first = tile / across * rows * width + tile % across * columns;
    for (uint32_t i = 0; i < rows * columns; i++) {
        values[i] = npy_at(array, first + i / columns * width + i % columns);
    }
}

static char kind_for(const struct data_format *format) {
    if (!data_format_is_integer(format)) {
        return 'f';
    }
    return format->encoding == DPRINT_ENCODING_SIGNED ? 'i' : 'u';
}

void npy_append_file(struct bytes *file, const struct elements *elements) {
    const struct data_format *format = elements->format;
    bool integer = data_format_is_integer(format);
    uint32_t item_bytes = integer ? format->bits / 8 : 4;
    size_t start = file->size;
    bytes_append(file, NPY_MAGIC "\1\0\0\0", MAGIC_BYTES + 4);
    bytes_printf(file, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (%u, %u), }", kind_for(format), item_bytes,
                 elements->rows, elements->columns);
    bytes_printf(file, "%*s\n", (int)(HEADER_ALIGNMENT - 1 - (file->size - start) % HEADER_ALIGNMENT), "");
    if (!file->failed) {
        file->data[start + MAGIC_BYTES + 2] = (char)(file->size - start - MAGIC_BYTES - 4);
    }
    for (size_t i = 0; i < (size_t)elements->rows * elements->columns; i++) {
        struct element element =
            elements_at(elements, (uint32_t)(i / elements->columns), (uint32_t)(i % elements->columns));
        float real = (float)element.value;
        bytes_append(file, integer ? (const void *)&element.bits : &real, item_bytes);
    }
}
