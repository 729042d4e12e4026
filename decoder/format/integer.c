#include "decoder/format/value.h"

/* Zero for decimal. */
static unsigned bits_per_digit(char type) {
    switch (ascii_lower(type)) {
    case 'x':
        return 4;
    case 'o':
        return 3;
    case 'b':
        return 1;
    default:
        return 0;
    }
}

static void append_base_prefix(struct bytes *out, char type, uint64_t magnitude) {
    if (type != 'o') {
        bytes_append(out, (char[]){'0', type}, 2);
    } else if (magnitude != 0) {
        bytes_append_char(out, '0');
    }
}

void format_integer(struct bytes *out, bool negative, uint64_t magnitude, const struct dprint_spec *spec) {
    if (spec->type == 'c') {
        format_char(out, (char)(negative ? -magnitude : magnitude), spec);
        return;
    }
    const unsigned bits = bits_per_digit(spec->type);
    size_t start = out->size;
    format_sign(out, negative, spec);
    if (spec->alternate && bits != 0) {
        append_base_prefix(out, spec->type, magnitude);
    }
    size_t prefix_size = out->size - start;

    const char *alphabet = spec->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char digits[64];
    size_t first = sizeof digits;
    do {
        digits[--first] = alphabet[bits == 0 ? magnitude % 10 : magnitude & ((1u << bits) - 1)];
        magnitude = bits == 0 ? magnitude / 10 : magnitude >> bits;
    } while (magnitude != 0);
    bytes_append(out, digits + first, sizeof digits - first);
    format_pad_number(out, start, prefix_size, spec);
}
