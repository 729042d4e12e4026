/* Float digits, from C++'s std::to_chars: no C library has the shortest ones. Each returns the end of its text. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The fewest digits that read back as the same value, as in 1.25e+03; or if `plain`, as in 1250. */
char *to_chars_shortest_float(char *first, char *last, float value, bool plain);
char *to_chars_shortest_double(char *first, char *last, double value);

/* As printf's %.*f and %.*e. */
char *to_chars_fixed(char *first, char *last, double value, int precision);
char *to_chars_scientific(char *first, char *last, double value, int precision);

#ifdef __cplusplus
}
#endif
