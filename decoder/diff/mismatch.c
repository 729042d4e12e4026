#include "decoder/diff/mismatch.h"

#include <inttypes.h>
#include <math.h>

#include "decoder/tile/elements_text.h"

static void add_place(struct mismatches *found, const struct elements *elements, uint32_t row, uint32_t column) {
    const uint32_t bits = elements->format->bits;
    const uint32_t face_row = dprint_wire_tile_face_row(&elements->tile, row, column);
    const uint32_t first = dprint_tile_exponent_bytes(elements->format->number, elements->rows, elements->columns) +
                           (face_row * DPRINT_FACE_SIDE + column % DPRINT_FACE_SIDE) * bits / 8;
    const uint32_t last = first + (bits - 1) / 8;
    if (found->count == 0 || first < found->first_byte) {
        found->first_byte = first;
    }
    if (last > found->last_byte) {
        found->last_byte = last;
    }
    found->rows |= 1u << row;
    found->columns |= 1u << column;
    uint32_t faces_above =
        row < dprint_wire_tile_face_height(&elements->tile) ? 0 : elements->columns / DPRINT_FACE_SIDE;
    found->by_face[faces_above + column / DPRINT_FACE_SIDE]++;
}

void mismatches_add(struct mismatches *found, const struct elements *elements, struct mismatch mismatch) {
    double error = fabs(mismatch.value - mismatch.expected);
    if (isnan(error)) {
        error = INFINITY;
    }
    if (found->count == 0 || error > found->worst_error) {
        found->worst = mismatch;
        found->worst_error = error;
        found->worst_is_listed = found->count < LISTED_MISMATCHES;
    }
    if (found->count < LISTED_MISMATCHES) {
        found->listed[found->count] = mismatch;
    }
    if (elements_are_whole_tile(elements)) {
        add_place(found, elements, mismatch.row, mismatch.column);
    }
    found->count++;
}

static bool has_bit(uint32_t mask, uint32_t bit) {
    return bit < DPRINT_TILE_SIDE && (mask >> bit & 1) != 0;
}

/* As in "rows 0-3, 8". */
static void append_ranges(struct bytes *out, const char *noun, uint32_t mask) {
    bytes_printf(out, "%s%s", noun, plural((uint64_t)__builtin_popcount(mask)));
    const char *separator = " ";
    for (uint32_t bit = 0; bit < DPRINT_TILE_SIDE; bit++) {
        if (!has_bit(mask, bit)) {
            continue;
        }
        if (bit == 0 || !has_bit(mask, bit - 1)) {
            bytes_printf(out, "%s%u", separator, bit);
            separator = ", ";
        } else if (!has_bit(mask, bit + 1)) {
            bytes_printf(out, "-%u", bit);
        }
    }
}

static void append_places(struct bytes *out, const struct mismatches *found, const struct elements *elements) {
    const char *separator = "; ";
    append_ranges(out, "    in row", found->rows);
    append_ranges(out, "; column", found->columns);
    for (uint32_t face = 0; face < COUNT_OF(found->by_face); face++) {
        if (found->by_face[face] != 0) {
            bytes_printf(out, "%s%u in face %u", separator, found->by_face[face], face);
            separator = ", ";
        }
    }
    bytes_append_char(out, '\n');
    uint32_t size = found->last_byte - found->first_byte + 1;
    if (2 * size <= dprint_tile_bytes(elements->format->number, elements->rows, elements->columns)) {
        bytes_printf(out, "    all in %s%u bytes: bytes %u-%u as stored, at 0x%x\n",
                     found->first_byte == 0 ? "the tile's first " : "", size, found->first_byte, found->last_byte,
                     elements->tile.address + found->first_byte);
    }
}

static void append_mismatch(struct bytes *out, const struct mismatch *item, const struct elements *elements,
                            const struct mismatch_names *names) {
    if (names->append_position != NULL) {
        names->append_position(out, names->context, item->row, item->column);
    } else {
        bytes_printf(out, "[%u, %u]", item->row, item->column);
    }
    const bool swap = names->expected_first;
    bytes_printf(out, ": %s ", swap ? names->expected : names->value);
    element_append(out, elements->format, swap ? item->expected : item->value);
    bytes_printf(out, ", %s ", swap ? names->value : names->expected);
    element_append(out, elements->format, swap ? item->value : item->expected);
}

void mismatches_append_text(struct bytes *out, const struct mismatches *found, const struct elements *elements,
                            const struct mismatch_names *names) {
    if (elements_are_whole_tile(elements)) {
        append_places(out, found, elements);
    }
    for (uint64_t i = 0; i < min_u64(found->count, LISTED_MISMATCHES); i++) {
        bytes_append_string(out, "    ");
        append_mismatch(out, &found->listed[i], elements, names);
        bytes_append_char(out, '\n');
    }
    if (found->count <= LISTED_MISMATCHES) {
        return;
    }
    bytes_printf(out, "    and %" PRIu64 " more", found->count - LISTED_MISMATCHES);
    if (!found->worst_is_listed) {
        bytes_append_string(out, "; the worst is ");
        append_mismatch(out, &found->worst, elements, names);
    }
    bytes_append_char(out, '\n');
}
