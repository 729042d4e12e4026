/* Numbers in plain decimal, straight into a buffer. This is most of the work in a typical line. */
#pragma once

#include <stdint.h>
#include <string.h>

/* The most that a call stores, which may be more than it keeps. */
#define DECIMAL_ROOM 64u
#define DECIMAL_MAX_PLACES 8

/* Each number below 1,000 as three digits, and then how many of them are leading zeros. One more pads the end. */
extern const char decimal_groups[1001][4] __attribute__((visibility("hidden")));

/* All these return the end of the text. */

static inline char *decimal_write_group(char *at, uint32_t below_1000) {
    memcpy(at, decimal_groups[below_1000], 4);
    return at + 3;
}

static inline char *decimal_write_first_group(char *at, uint32_t below_1000) {
    const char *group = (const char *)decimal_groups + (size_t)4 * below_1000;
    size_t zeros = (uint8_t)group[3];
    memcpy(at, group + zeros, 4);
    return at + 3 - zeros;
}

static inline __attribute__((always_inline)) char *decimal_write_u32(char *at, uint32_t value) {
    if (value < 1000) {
        return decimal_write_first_group(at, value);
    }
    if (value < 1000000) {
        at = decimal_write_first_group(at, value / 1000);
    } else {
        at = value < 1000000000
                 ? decimal_write_first_group(at, value / 1000000)
                 : decimal_write_group(decimal_write_first_group(at, value / 1000000000), value / 1000000 % 1000);
        at = decimal_write_group(at, value / 1000 % 1000);
    }
    return decimal_write_group(at, value % 1000);
}

static inline char *decimal_write_i32(char *at, int32_t value) {
    *at = '-';
    return decimal_write_u32(at + (value < 0), value < 0 ? -(uint32_t)value : (uint32_t)value);
}

/* As {} and {:.Nf}, for N from 1 to DECIMAL_MAX_PLACES. */
char *decimal_write_shortest(char *at, float value);
char *decimal_write_fixed(char *at, float value, int places);
