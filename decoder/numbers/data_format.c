#include "decoder/numbers/data_format.h"

#include <math.h>

#define FORMAT_ROW(name, number, bits, encoding, exponent_bits) \
    [number] = {#name, DPRINT_##name, bits, encoding, exponent_bits},

const struct data_format *data_format_get(uint32_t number) {
    static const struct data_format table[DATA_FORMAT_NUMBERS] = {DPRINT_DATA_FORMATS(FORMAT_ROW)};
    return number < DATA_FORMAT_NUMBERS && table[number].name != NULL ? &table[number] : NULL;
}

static int bias_of(const struct data_format *format) {
    return (1 << (format->exponent_bits - 1)) - 1;
}

static int fraction_bits_of(const struct data_format *format) {
    return (int)(format->bits - 1 - format->exponent_bits);
}

/* The top bit of a block float's magnitude is the one that other floats hide. */
static int block_scale(const struct data_format *format, uint32_t shared_exponent) {
    return (int)shared_exponent - bias_of(format) - ((int)format->bits - 2);
}

static double decode_block_magnitude(const struct data_format *format, uint32_t magnitude, uint32_t shared_exponent) {
    /* Unpacked to a float, the largest 8-bit exponent means what it does there. */
    if (format->exponent_bits == 8 && shared_exponent == 255 && magnitude >> (format->bits - 2) != 0) {
        return magnitude == 1u << (format->bits - 2) ? INFINITY : NAN;
    }
    return ldexp(magnitude, block_scale(format, shared_exponent));
}

static double decode_float_magnitude(const struct data_format *format, uint32_t magnitude) {
    int fraction_bits = fraction_bits_of(format);
    uint32_t exponent = magnitude >> fraction_bits;
    uint32_t fraction = magnitude & ((1u << fraction_bits) - 1);
    if (format->encoding == DPRINT_ENCODING_FINITE_FLOAT ? magnitude == (1u << (format->bits - 1)) - 1
                                                         : exponent == (1u << format->exponent_bits) - 1) {
        return fraction == 0 ? INFINITY : NAN;
    }
    uint32_t significand = exponent == 0 ? 2 * fraction : fraction | 1u << fraction_bits;
    return ldexp(significand, (int)exponent - bias_of(format) - fraction_bits);
}

double data_format_decode(const struct data_format *format, uint32_t bits, uint32_t shared_exponent) {
    uint32_t sign = 1u << (format->bits - 1);
    if (format->encoding == DPRINT_ENCODING_UNSIGNED) {
        return bits;
    }
    if (format->encoding == DPRINT_ENCODING_SIGNED) {
        return (double)(bits ^ sign) - sign;
    }
    double magnitude = format->encoding == DPRINT_ENCODING_BLOCK_FLOAT
                           ? decode_block_magnitude(format, bits & ~sign, shared_exponent)
                           : decode_float_magnitude(format, bits & ~sign);
    return copysign(magnitude, (bits & sign) != 0 ? -1 : 1);
}

/* With its bias, and zero for a subnormal value. It may be too large for the format. */
static int exponent_of(const struct data_format *format, double finite) {
    int exponent = finite == 0 ? 0 : ilogb(finite) + bias_of(format);
    return exponent < 0 ? 0 : exponent;
}

static int largest_block_exponent(const struct data_format *format) {
    return format->exponent_bits == 8 ? 254 : (1 << format->exponent_bits) - 1;
}

uint32_t data_format_shared_exponent(const struct data_format *format, const double *values) {
    int largest = 0;
    for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
        int exponent = isfinite(values[i]) ? exponent_of(format, values[i]) : 0;
        if (exponent > largest && exponent <= largest_block_exponent(format)) {
            largest = exponent;
        }
    }
    return (uint32_t)largest;
}

/* As tt-metal's host packer: it saturates, and has no negative zero. */
static bool encode_block(const struct data_format *format, double value, uint32_t shared_exponent, uint32_t *bits) {
    uint32_t sign = 1u << (format->bits - 1);
    if (!isfinite(value) || exponent_of(format, value) > (int)shared_exponent) {
        return false;
    }
    uint32_t magnitude = (uint32_t)fmin(rint(ldexp(fabs(value), -block_scale(format, shared_exponent))), sign - 1);
    *bits = magnitude != 0 && value < 0 ? sign | magnitude : magnitude;
    return true;
}

static bool encode_float(const struct data_format *format, double value, uint32_t *bits) {
    int fraction_bits = fraction_bits_of(format);
    bool has_infinity = format->encoding == DPRINT_ENCODING_FLOAT;
    uint32_t sign = 1u << (format->bits - 1);
    uint32_t first_special = has_infinity ? sign - (1u << fraction_bits) : sign - 1;
    *bits = signbit(value) ? sign : 0;
    if (!isfinite(value)) {
        *bits |= first_special | (isnan(value) ? 1u << (fraction_bits - 1) : 0);
        return has_infinity || isnan(value);
    }
    /* The hidden bit, and a carry out of the fraction, add to the exponent. */
    int exponent = exponent_of(format, value);
    if (exponent == 0) {
        exponent = 1;
    }
    double magnitude =
        ldexp(exponent - 1, fraction_bits) + rint(ldexp(fabs(value), fraction_bits - exponent + bias_of(format)));
    *bits |= (uint32_t)fmin(magnitude, first_special);
    return magnitude < first_special;
}

bool data_format_encode(const struct data_format *format, double value, uint32_t shared_exponent, uint32_t *bits) {
    if (!data_format_is_integer(format)) {
        return format->encoding == DPRINT_ENCODING_BLOCK_FLOAT ? encode_block(format, value, shared_exponent, bits)
                                                               : encode_float(format, value, bits);
    }
    double values = ldexp(1, (int)format->bits);
    double lowest = format->encoding == DPRINT_ENCODING_SIGNED ? -values / 2 : 0;
    if (value != trunc(value) || value < lowest || value >= lowest + values) {
        return false;
    }
    *bits = (uint32_t)(value < 0 ? value + values : value);
    return true;
}
