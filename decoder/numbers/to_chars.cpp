#include "decoder/numbers/to_chars.h"

#include <charconv>

char *to_chars_shortest_float(char *first, char *last, float value, bool plain) {
    return std::to_chars(first, last, value, plain ? std::chars_format::fixed : std::chars_format::scientific).ptr;
}

char *to_chars_shortest_double(char *first, char *last, double value) {
    return std::to_chars(first, last, value, std::chars_format::scientific).ptr;
}

char *to_chars_fixed(char *first, char *last, double value, int precision) {
    return std::to_chars(first, last, value, std::chars_format::fixed, precision).ptr;
}

char *to_chars_scientific(char *first, char *last, double value, int precision) {
    return std::to_chars(first, last, value, std::chars_format::scientific, precision).ptr;
}
