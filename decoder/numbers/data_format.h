/* The table of data formats as data for the host, and what their bits mean. */
#pragma once

#include <stddef.h>
#include <string.h>

#include <dprint/data_format.h>

struct data_format {
    const char *name;
    enum dprint_data_format number;
    uint32_t bits;
    enum dprint_encoding encoding;
    uint32_t exponent_bits;
};

#define DATA_FORMAT_NUMBERS 32u /* every format's is below this */

/* Null for a number that the table lacks. */
const struct data_format *data_format_get(uint32_t number);

static inline bool data_format_is_integer(const struct data_format *format) {
    return format->encoding == DPRINT_ENCODING_UNSIGNED || format->encoding == DPRINT_ENCODING_SIGNED;
}

/* Exact. Only a block float uses `shared_exponent`. */
double data_format_decode(const struct data_format *format, uint32_t bits, uint32_t shared_exponent);

/* The exponent that the 16 values of a block float's face row share. */
uint32_t data_format_shared_exponent(const struct data_format *format, const double *values);

/* Rounds to nearest, ties to even. Returns false for a value that the format has no place for. */
bool data_format_encode(const struct data_format *format, double value, uint32_t shared_exponent, uint32_t *bits);

static inline float float_from_bits(uint32_t bits) {
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}
