#include "decoder/format/value.h"

static void insert_fill(struct bytes *out, size_t at, size_t count, const char *fill, size_t fill_bytes) {
    if (count == 0 || bytes_reserve(out, count * fill_bytes) == NULL) {
        return;
    }
    memmove(out->data + at + count * fill_bytes, out->data + at, out->size - at);
    for (size_t i = 0; i < count * fill_bytes; i++) {
        out->data[at + i] = fill[fill_bytes == 1 ? 0 : i % fill_bytes];
    }
    out->size += count * fill_bytes;
}

void format_pad(struct bytes *out, size_t start, size_t columns, char align, const struct dprint_spec *spec) {
    if (columns >= (size_t)spec->width) {
        return;
    }
    size_t padding = (size_t)spec->width - columns;
    int side = spec->align != 0 ? spec->align : align;
    size_t before = side == '>' ? padding : side == '^' ? padding / 2 : 0;
    insert_fill(out, start, before, spec->fill, spec->fill_bytes);
    insert_fill(out, out->size, padding - before, spec->fill, spec->fill_bytes);
}

void format_pad_number(struct bytes *out, size_t start, size_t prefix_size, const struct dprint_spec *spec) {
    size_t columns = out->size - start;
    if (!spec->zero || spec->align != 0) {
        format_pad(out, start, columns, '>', spec);
    } else if (columns < (size_t)spec->width && prefix_size <= columns) {
        insert_fill(out, start + prefix_size, (size_t)spec->width - columns, "0", 1);
    }
}
