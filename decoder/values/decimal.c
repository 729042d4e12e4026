#include "decoder/values/decimal.h"

#include <math.h>

#include "decoder/values/to_chars.h"

/* clang-format off */
#define GROUP(a, b, c) {'0' + (a), '0' + (b), '0' + (c), (a) != 0 ? 0 : (b) != 0 ? 1 : 2},
#define TEN(a, b) GROUP(a, b, 0) GROUP(a, b, 1) GROUP(a, b, 2) GROUP(a, b, 3) GROUP(a, b, 4) \
                  GROUP(a, b, 5) GROUP(a, b, 6) GROUP(a, b, 7) GROUP(a, b, 8) GROUP(a, b, 9)
#define HUNDRED(a) TEN(a, 0) TEN(a, 1) TEN(a, 2) TEN(a, 3) TEN(a, 4) TEN(a, 5) TEN(a, 6) TEN(a, 7) TEN(a, 8) TEN(a, 9)
const char decimal_groups[1001][4] = {
    HUNDRED(0) HUNDRED(1) HUNDRED(2) HUNDRED(3) HUNDRED(4) HUNDRED(5) HUNDRED(6) HUNDRED(7) HUNDRED(8) HUNDRED(9)
};
/* clang-format on */

char *decimal_write_shortest(char *at, float value) {
    /* The range in which float.c lays the digits out without an exponent. */
    bool plain = value == 0 || (fabsf(value) >= 1e-4f && fabsf(value) < 1e7f);
    return to_chars_shortest_float(at, at + DECIMAL_ROOM, value, plain);
}

char *decimal_write_fixed(char *at, float value, int places) {
    static const uint32_t powers[DECIMAL_MAX_PLACES + 1] = {1,      10,      100,      1000,      10000,
                                                            100000, 1000000, 10000000, 100000000, 1000000000};
    /* The product of 24 and at most 21 significant bits is exact, so a tie is seen as one. */
    double scaled = (double)fabsf(value) * powers[places];
    if (!(scaled < INT32_MAX)) {
        return to_chars_fixed(at, at + DECIMAL_ROOM, value, places);
    }
    uint32_t units = (uint32_t)scaled;
    units += (scaled - units > 0.5) | (scaled - units == 0.5 && units % 2 == 1);
    *at = '-';
    at = decimal_write_u32(at + (signbit(value) != 0), units / powers[places]);
    /* A leading 1 keeps the fraction's zeros, and the point takes its place. */
    char *end = decimal_write_u32(at, units % powers[places] + powers[places]);
    *at = '.';
    return end;
}
