#include "decoder/diff/values.h"

#include <math.h>
#include <stdlib.h>

#include "decoder/numbers/pack.h"

/* Between these, a value is a normal number in every format that has an 8-bit exponent. */
#define SMALLEST_PLAIN 0x1p-100
#define LARGEST_PLAIN 0x1p100
#define DOUBLE_FRACTION_BITS 52u

static size_t count_of(const struct elements *elements) {
    return (size_t)elements->rows * elements->columns;
}

double *values_allocate(const struct elements *elements) {
    return calloc(count_of(elements) / DPRINT_FACE_SIDE + 1, DPRINT_FACE_SIDE * sizeof(double));
}

/* Returns false for a format that has no fast path. */
static bool load_face_row(const struct data_format *format, struct face_row row, double *values) {
    if (format->number == DPRINT_Float16_b) {
        uint16_t halves[DPRINT_FACE_SIDE];
        memcpy(halves, row.bytes, sizeof halves);
        for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            values[i] = float_from_bits((uint32_t)halves[i] << 16);
        }
        return true;
    }
    if (format->number == DPRINT_Float32) {
        float floats[DPRINT_FACE_SIDE];
        memcpy(floats, row.bytes, sizeof floats);
        for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            values[i] = floats[i];
        }
        return true;
    }
    if (format->number == DPRINT_Bfp8_b && row.exponent != UINT8_MAX) {
        double step = data_format_decode(format, 1, row.exponent);
        for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            values[i] = (row.bytes[i] & 0x7F) * (1 - (row.bytes[i] >> 7) * 2) * step;
        }
        return true;
    }
    return false;
}

void values_load(const struct elements *elements, double *values) {
    bool has_face_rows = elements_are_whole_tile(elements);
    for (uint32_t row = 0; row < elements->rows; row++) {
        double *line = values + (size_t)row * elements->columns;
        uint32_t column = 0;
        while (has_face_rows && column < elements->columns &&
               load_face_row(elements->format, elements_face_row(elements, row, column), line + column)) {
            column += DPRINT_FACE_SIDE;
        }
        for (; column < elements->columns; column++) {
            line[column] = elements_at(elements, row, column).value;
        }
    }
}

static uint64_t bits_of(double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Whether each value is zero or plain. Gives the largest magnitude. */
static bool are_plain(const double *face_row, double *largest) {
    double most = 0;
    bool plain = true;
    for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
        double magnitude = fabs(face_row[i]);
        plain &= magnitude <= LARGEST_PLAIN && (magnitude >= SMALLEST_PLAIN || magnitude == 0);
        most = magnitude > most ? magnitude : most;
    }
    *largest = most;
    return plain;
}

/* To nearest, ties to even, by the bits of the double. */
static void round_floats(const struct data_format *format, double *face_row) {
    const uint32_t dropped = DOUBLE_FRACTION_BITS - (format->bits - 1 - format->exponent_bits);
    const uint64_t half = 1ull << (dropped - 1);
    for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
        uint64_t bits = bits_of(face_row[i]);
        bits = (bits + half - 1 + (bits >> dropped & 1)) >> dropped << dropped;
        memcpy(&face_row[i], &bits, sizeof bits);
    }
}

/* To whole steps, whose size follows from the largest value. */
static void round_block(const struct data_format *format, double largest, double *face_row) {
    const double step = ldexp(1, ilogb(largest) - ((int)format->bits - 2));
    const double limit = ((1u << (format->bits - 1)) - 1) * step;
    const double shifter = 0x1.8p52 * step; /* a sum with it has no bits below one step */
    for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
        double magnitude = fabs(face_row[i]) + shifter - shifter;
        face_row[i] = copysign(magnitude < limit ? magnitude : limit, face_row[i]);
    }
}

void values_round(const struct elements *elements, double *values) {
    const struct data_format *format = elements->format;
    if (data_format_is_integer(format)) {
        return;
    }
    for (double *face_row = values; face_row < values + count_of(elements); face_row += DPRINT_FACE_SIDE) {
        double largest = 0;
        if (format->exponent_bits != 8 || !are_plain(face_row, &largest)) {
            tile_round(format, DPRINT_FACE_SIDE, face_row);
        } else if (format->encoding != DPRINT_ENCODING_BLOCK_FLOAT) {
            round_floats(format, face_row);
        } else if (largest != 0) {
            round_block(format, largest, face_row);
        }
    }
}

uint64_t values_hash(const double *values, uint32_t width, struct tile_shape shape) {
    const uint64_t odd = 0x9E3779B97F4A7C15u;
    uint64_t hash = 0;
    for (uint32_t row = 0; row < shape.rows; row++) {
        for (uint32_t column = 0; column < shape.columns; column++) {
            double value = values[(size_t)row * width + column];
            uint64_t bits = isnan(value) ? 1 : bits_of(value + 0.0); /* the sum turns -0 into 0 */
            hash = ((hash << 29 | hash >> 35) ^ bits ^ bits >> 32) * odd + 1;
        }
    }
    return hash;
}
