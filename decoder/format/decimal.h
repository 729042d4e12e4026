/* Decimal digits of a word, eight at a time. This is most of the work in a typical line. */
#pragma once

#include <stdint.h>
#include <string.h>

/* The most that a call stores, which may be more than it keeps. */
#define DECIMAL_ROOM 16u

/* One digit to a byte, the first in the lowest. Each step halves every lane with one multiplication. */
static inline uint64_t decimal_spread(uint32_t below_1e8) {
    uint64_t high = below_1e8 / 10000;
    uint64_t fours = high | (below_1e8 - high * 10000) << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007F0000007Fu;
    uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
    uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000Fu;
    return tens | (twos - tens * 10) << 8;
}

static inline char *decimal_write_short(char *at, uint32_t below_1e8) {
    uint64_t digits = decimal_spread(below_1e8);
    unsigned zeros = (unsigned)__builtin_ctzll(digits | 1ull << 56) / 8;
    digits = (digits | 0x3030303030303030u) >> 8 * zeros;
    memcpy(at, &digits, sizeof digits);
    return at + 8 - zeros;
}

/* These two return the end of the digits. */
static inline char *decimal_write_u32(char *at, uint32_t value) {
    if (value < 100000000) {
        return decimal_write_short(at, value);
    }
    at = decimal_write_short(at, value / 100000000);
    uint64_t digits = decimal_spread(value % 100000000) | 0x3030303030303030u;
    memcpy(at, &digits, sizeof digits);
    return at + 8;
}

static inline char *decimal_write_i32(char *at, int32_t value) {
    *at = '-';
    return decimal_write_u32(at + (value < 0), value < 0 ? -(uint32_t)value : (uint32_t)value);
}
