#include "decoder/format/value.h"

void format_integer(struct bytes *out, bool negative, uint64_t magnitude, const struct dprint_spec *spec) {
    if (spec->type == 'c') {
        format_char(out, (char)(negative ? -magnitude : magnitude), spec);
        return;
    }
    int type = spec->type | 0x20;
    unsigned bits = type == 'x' ? 4 : type == 'o' ? 3 : type == 'b' ? 1 : 0;
    size_t start = out->size;
    format_sign(out, negative, spec);
    if (spec->alternate && bits != 0 && (type != 'o' || magnitude != 0)) {
        bytes_append(out, (char[]){'0', spec->type}, type == 'o' ? 1 : 2);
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
