/* One value under one spec, as {fmt} 11 writes it. The spec must fit the type. */
#pragma once

#include <dprint/format_syntax.h>

#include "util/bytes.h"

/* Unlike tolower(), it is the same in every locale. */
static inline char ascii_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

void format_integer(struct bytes *out, bool negative, uint64_t magnitude, const struct dprint_spec *spec);

static inline void format_signed(struct bytes *out, int64_t value, const struct dprint_spec *spec) {
    format_integer(out, value < 0, value < 0 ? -(uint64_t)value : (uint64_t)value, spec);
}

void format_float(struct bytes *out, float value, const struct dprint_spec *spec);
void format_double(struct bytes *out, double value, const struct dprint_spec *spec);
void format_string(struct bytes *out, const char *text, size_t size, const struct dprint_spec *spec);
void format_char(struct bytes *out, char c, const struct dprint_spec *spec);

/* The most room that format_string() asks for. */
static inline size_t format_string_bound(size_t size) {
    return 4 * (size + DPRINT_MAX_WIDTH) + 256;
}

/* Pads what was appended since `start`, and takes `columns`. `align` holds if the spec has none. */
void format_pad(struct bytes *out, size_t start, size_t columns, char align, const struct dprint_spec *spec);

/* The same for a number, whose zeros go after its sign and base: the first `prefix_size` bytes. */
void format_pad_number(struct bytes *out, size_t start, size_t prefix_size, const struct dprint_spec *spec);

static inline void format_sign(struct bytes *out, bool negative, const struct dprint_spec *spec) {
    if (negative || spec->sign == '+' || spec->sign == ' ') {
        bytes_append_char(out, (char)(negative ? '-' : spec->sign));
    }
}
