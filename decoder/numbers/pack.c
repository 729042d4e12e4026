#include "decoder/numbers/pack.h"

static uint32_t exponent_for(const struct data_format *format, const double *face_row) {
    return format->encoding == DPRINT_ENCODING_BLOCK_FLOAT ? data_format_shared_exponent(format, face_row) : 0;
}

bool tile_pack(const struct data_format *format, uint32_t rows, uint32_t columns, const double *values, uint8_t *tile,
               struct dprint_error *error) {
    uint8_t *elements = tile + dprint_tile_exponent_bytes(format->number, rows, columns);
    memset(tile, 0, dprint_tile_bytes(format->number, rows, columns));
    for (uint32_t first = 0; first < rows * columns; first += DPRINT_FACE_SIDE) {
        uint32_t face_row = dprint_tile_face_row(rows, columns, first / columns, first % columns);
        uint32_t exponent = exponent_for(format, values + first);
        if (elements != tile) {
            tile[face_row] = (uint8_t)exponent;
        }
        for (uint32_t i = 0; i < DPRINT_FACE_SIDE; i++) {
            uint32_t bits = 0;
            if (!data_format_encode(format, values[first + i], exponent, &bits)) {
                return dprint_fail(error, DPRINT_ERROR_USAGE, "%s cannot hold the value %.10g, in row %u, column %u",
                                   format->name, values[first + i], first / columns, first % columns + i);
            }
            uint32_t at = (face_row * DPRINT_FACE_SIDE + i) * format->bits;
            for (uint32_t done = 0; done < format->bits; done += 8) {
                elements[(at + done) / 8] |= (uint8_t)(bits >> done << at % 8);
            }
        }
    }
    return true;
}

void tile_round(const struct data_format *format, uint32_t count, double *values) {
    for (uint32_t first = 0; first < count; first += DPRINT_FACE_SIDE) {
        uint32_t exponent = exponent_for(format, values + first);
        for (double *value = values + first; value < values + first + DPRINT_FACE_SIDE; value++) {
            uint32_t bits = 0;
            if (data_format_encode(format, *value, exponent, &bits)) {
                *value = data_format_decode(format, bits, exponent);
            }
        }
    }
}
