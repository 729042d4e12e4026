#include "decoder/numbers/decimal.h"

#include <math.h>

#include "decoder/numbers/to_chars.h"

/* clang-format off */
#define GROUP(a, b, c) {'0' + (a), '0' + (b), '0' + (c), (a) != 0 ? 0 : (b) != 0 ? 1 : 2},
#define TEN(a, b) GROUP(a, b, 0) GROUP(a, b, 1) GROUP(a, b, 2) GROUP(a, b, 3) GROUP(a, b, 4) \
                  GROUP(a, b, 5) GROUP(a, b, 6) GROUP(a, b, 7) GROUP(a, b, 8) GROUP(a, b, 9)
#define HUNDRED(a) TEN(a, 0) TEN(a, 1) TEN(a, 2) TEN(a, 3) TEN(a, 4) TEN(a, 5) TEN(a, 6) TEN(a, 7) TEN(a, 8) TEN(a, 9)
const char decimal_groups[1001][4] = {
    HUNDRED(0) HUNDRED(1) HUNDRED(2) HUNDRED(3) HUNDRED(4) HUNDRED(5) HUNDRED(6) HUNDRED(7) HUNDRED(8) HUNDRED(9)
};
/* clang-format on */

#define ASCII_ZEROS 0x3030303030303030u
#define FRACTION_BITS 23
#define EXPONENT_OF_WHOLE_UNITS 150 /* the biased exponent at which a float's last bit is worth 1 */

/* From 1e-4 and below 1e7, format/float.c lays the digits out without an exponent. */
#define LEAST_PLAIN_BITS 0x38D1B717u
#define FIRST_LARGE_BITS 0x4B189680u

static const uint64_t powers_of_ten[] = {
    1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000, 10000000000, 100000000000, 1000000000000,
};

/* The digits of a number below 10^8, one in each byte, the first in the lowest. Each step splits all of its lanes. */
static inline uint64_t spread_8_digits(uint32_t number) {
    uint64_t fours = number / 10000 | (uint64_t)(number % 10000) << 32;
    uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007Fu;
    uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = twos * 103 >> 10 & 0xF000F000F000Fu;
    return tens | (twos - 10 * tens) << 8;
}

/*
 * The float significand / 2^shift as a count of 10^-places, with the fewest digits that read back as that float.
 * Floats lie 1 to 10 such units apart. So the nearest unit always reads back, and at most one multiple of ten does.
 * This is the idea of Giulietti's Schubfach. In the range of plain notation, every product is exact in 64 bits.
 */
static inline uint32_t shortest_units(uint32_t significand, uint32_t shift, uint32_t places) {
    const uint64_t step = powers_of_ten[places] >> places;
    const uint32_t point = shift - places + 2; /* quarter steps keep the bounds whole */
    const uint64_t exact = 4 * step * significand;
    /* A power of two is nearer to the float below it. A bound itself reads back as the even one of its two floats. */
    const uint64_t lowest = exact - (significand == 1u << FRACTION_BITS ? step : 2 * step) + significand % 2;
    const uint64_t highest = exact + 2 * step - significand % 2;
    const uint32_t tens = (uint32_t)(highest >> point) / 10 * 10;
    const uint64_t below_half = (UINT64_C(1) << (point - 1)) - 1;
    const uint32_t nearest = (uint32_t)((exact + below_half + (exact >> point & 1)) >> point);
    /* Without a branch, which would be mispredicted on one value in three. */
    const uint32_t takes_tens = -(uint32_t)((uint64_t)tens << point >= lowest);
    return nearest ^ ((nearest ^ tens) & takes_tens);
}

/* Writes the point and the fraction without its trailing zeros. It is not zero, and below 2 * 10^8. */
static inline char *write_short_fraction(char *at, uint32_t fraction, uint32_t places) {
    const uint32_t ninth_digit = fraction >= powers_of_ten[8];
    const uint32_t leading = places > 8 ? places - 8 : 0;
    const uint64_t head = (uint64_t)(ninth_digit << 24) >> 8 * (4 - leading) | ASCII_ZEROS;
    const uint64_t digits = spread_8_digits(fraction - ninth_digit * 100000000) >> 8 * (8 + leading - places);
    const uint64_t text = digits | ASCII_ZEROS;
    *at = '.';
    memcpy(at + 1, &head, sizeof head);
    memcpy(at + 1 + leading, &text, sizeof text);
    return at + 1 + leading + (digits == 0 ? 0 : 8 - (uint32_t)__builtin_clzll(digits) / 8);
}

char *decimal_write_shortest(char *at, float value) {
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    const uint32_t magnitude = bits & INT32_MAX;
    if (magnitude < LEAST_PLAIN_BITS || magnitude >= FIRST_LARGE_BITS) {
        return to_chars_shortest_float(at, at + DECIMAL_ROOM, value, magnitude == 0);
    }
    const uint32_t significand = (bits & ((1u << FRACTION_BITS) - 1)) | 1u << FRACTION_BITS;
    const uint32_t shift = EXPONENT_OF_WHOLE_UNITS - (magnitude >> FRACTION_BITS);
    const uint32_t places = (shift * 1233 + 4095) >> 12; /* shift * log10(2), rounded up */
    const uint32_t whole = (uint32_t)((uint64_t)significand >> shift);
    const uint32_t fraction = shortest_units(significand, shift, places) - whole * (uint32_t)powers_of_ten[places];
    *at = '-';
    at = decimal_write_u32(at + (bits >> 31), whole);
    return fraction == 0 ? at : write_short_fraction(at, fraction, places);
}

char *decimal_write_fixed(char *at, float value, int places) {
    const float magnitude = fabsf(value);
    if (!(magnitude < 1e9f)) {
        return to_chars_fixed(at, at + DECIMAL_ROOM, value, places);
    }
    /* The product of 24 and at most 19 significant bits is exact. Adding 2^52 rounds it to a whole, a tie to even. */
    const uint32_t power = (uint32_t)powers_of_ten[places];
    const int32_t whole = (int32_t)magnitude;
    const double rounded = (double)(magnitude - (float)whole) * power + 0x1p52;
    uint64_t rounded_bits = 0;
    memcpy(&rounded_bits, &rounded, sizeof rounded_bits);
    const bool carries = (uint32_t)rounded_bits == power;
    const uint32_t fraction = carries ? 0 : (uint32_t)rounded_bits;
    *at = '-';
    at = decimal_write_u32(at + (signbit(value) != 0), (uint32_t)whole + carries);
    *at++ = '.';
    if (places <= 3) {
        memcpy(at, (const char *)decimal_groups + (size_t)4 * fraction + 3 - places, 4);
    } else {
        const uint64_t text = spread_8_digits(fraction) >> 8 * (8 - places) | ASCII_ZEROS;
        memcpy(at, &text, sizeof text);
    }
    return at + places;
}
