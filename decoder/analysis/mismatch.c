#include "decoder/analysis/mismatch.h"

#include <inttypes.h>

#include "decoder/tile/elements_text.h"

void mismatches_add(struct mismatches *found, const struct elements *elements, struct mismatch mismatch) {
    if (found->count < LISTED_MISMATCHES) {
        found->listed[found->count] = mismatch;
    }
    if (elements_are_whole_tile(elements)) {
        uint32_t format = elements->format->number;
        uint32_t stored =
            dprint_tile_face_row(elements->rows, elements->columns, mismatch.row, mismatch.column) * DPRINT_FACE_SIDE +
            mismatch.column % DPRINT_FACE_SIDE;
        uint32_t first =
            dprint_tile_exponent_bytes(format, elements->rows, elements->columns) + stored * elements->format->bits / 8;
        uint32_t last = first + (elements->format->bits - 1) / 8;
        found->first_byte = found->count == 0 ? first : min_u32(first, found->first_byte);
        found->last_byte = last > found->last_byte ? last : found->last_byte;
        found->rows |= 1u << mismatch.row;
        found->columns |= 1u << mismatch.column;
        found->by_face[mismatch.row / DPRINT_FACE_SIDE * (elements->columns / DPRINT_FACE_SIDE) +
                       mismatch.column / DPRINT_FACE_SIDE]++;
    }
    found->count++;
}

/* As in "rows 0-3, 8". */
static void append_runs(struct bytes *out, const char *noun, uint32_t mask) {
    bytes_printf(out, "%s%s ", noun, plural((uint64_t)__builtin_popcount(mask)));
    for (uint64_t left = mask; left != 0;) {
        int first = __builtin_ctzll(left);
        int end = first + __builtin_ctzll(~(left >> first));
        left = left >> end << end;
        bytes_printf(out, end - first == 1 ? "%d" : "%d-%d", first, end - 1);
        bytes_append_string(out, left != 0 ? ", " : "");
    }
}

static void append_places(struct bytes *out, const struct mismatches *found, const struct elements *elements) {
    const char *separator = "; ";
    append_runs(out, "    in row", found->rows);
    append_runs(out, "; column", found->columns);
    for (uint32_t face = 0; face < COUNT_OF(found->by_face); face++) {
        if (found->by_face[face] != 0) {
            bytes_printf(out, "%s%u in face %u", separator, found->by_face[face], face);
            separator = ", ";
        }
    }
    bytes_append_char(out, '\n');
    uint32_t size = found->last_byte - found->first_byte + 1;
    if (2 * size <= dprint_tile_bytes(elements->format->number, elements->rows, elements->columns)) {
        bytes_printf(out, found->first_byte == 0 ? "    all in the tile's first %u bytes" : "    all in %u bytes",
                     size);
        bytes_printf(out, ": bytes %u-%u as stored, at 0x%x\n", found->first_byte, found->last_byte,
                     elements->tile.address + found->first_byte);
    }
}

void mismatches_append_text(struct bytes *out, const struct mismatches *found, const struct elements *elements,
                            const char *own_name, const char *other_name) {
    if (elements_are_whole_tile(elements)) {
        append_places(out, found, elements);
    }
    for (const struct mismatch *item = found->listed; item < found->listed + min_u64(found->count, LISTED_MISMATCHES);
         item++) {
        bytes_printf(out, "    [%u, %u]: %s ", item->row, item->column, own_name);
        element_append(out, elements->format, item->value);
        bytes_printf(out, ", %s ", other_name);
        element_append(out, elements->format, item->expected);
        bytes_append_char(out, '\n');
    }
    if (found->count > LISTED_MISMATCHES) {
        bytes_printf(out, "    and %" PRIu64 " more\n", found->count - LISTED_MISMATCHES);
    }
}
