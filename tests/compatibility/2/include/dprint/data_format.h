/* Tile data formats and the layout of a tile in L1. Shared by kernels and the host. */
#ifndef DPRINT_DATA_FORMAT_H
#define DPRINT_DATA_FORMAT_H

#include <dprint/wire/language.h>

enum dprint_encoding {
    DPRINT_ENCODING_UNSIGNED,
    DPRINT_ENCODING_SIGNED,
    DPRINT_ENCODING_FLOAT,        /* IEEE 754 rules */
    DPRINT_ENCODING_FINITE_FLOAT, /* no infinity; NaN only at all ones */
    DPRINT_ENCODING_BLOCK_FLOAT,  /* sign and magnitude; a face row shares one exponent byte */
};

/* clang-format off */
/* FORMAT(name, tt-metal's number, bits per element, encoding, exponent bits) */
#define DPRINT_DATA_FORMATS(FORMAT) \
    FORMAT(Float32,   0,  32, DPRINT_ENCODING_FLOAT,        8) \
    FORMAT(Float16,   1,  16, DPRINT_ENCODING_FLOAT,        5) \
    FORMAT(Bfp8,      2,  8,  DPRINT_ENCODING_BLOCK_FLOAT,  5) \
    FORMAT(Bfp4,      3,  4,  DPRINT_ENCODING_BLOCK_FLOAT,  5) \
    FORMAT(Tf32,      4,  32, DPRINT_ENCODING_FLOAT,        8) \
    FORMAT(Float16_b, 5,  16, DPRINT_ENCODING_FLOAT,        8) \
    FORMAT(Bfp8_b,    6,  8,  DPRINT_ENCODING_BLOCK_FLOAT,  8) \
    FORMAT(Bfp4_b,    7,  4,  DPRINT_ENCODING_BLOCK_FLOAT,  8) \
    FORMAT(Int32,     8,  32, DPRINT_ENCODING_SIGNED,       0) \
    FORMAT(UInt16,    9,  16, DPRINT_ENCODING_UNSIGNED,     0) \
    FORMAT(Lf8,       10, 8,  DPRINT_ENCODING_FLOAT,        5) \
    FORMAT(Bfp2,      11, 2,  DPRINT_ENCODING_BLOCK_FLOAT,  5) \
    FORMAT(Int8,      14, 8,  DPRINT_ENCODING_SIGNED,       0) \
    FORMAT(Bfp2_b,    15, 2,  DPRINT_ENCODING_BLOCK_FLOAT,  8) \
    FORMAT(UInt32,    24, 32, DPRINT_ENCODING_UNSIGNED,     0) \
    FORMAT(Fp8_e4m3,  26, 8,  DPRINT_ENCODING_FINITE_FLOAT, 4) \
    FORMAT(UInt8,     30, 8,  DPRINT_ENCODING_UNSIGNED,     0)
/* clang-format on */

#define DPRINT_FORMAT_ENUMERATOR_(name, number, bits, encoding, exponent_bits) DPRINT_##name = (number),
enum dprint_data_format { DPRINT_DATA_FORMATS(DPRINT_FORMAT_ENUMERATOR_) DPRINT_NO_FORMAT = 255 };

#define DPRINT_FACE_SIDE 16u
#define DPRINT_TILE_SIDE 32u
#define DPRINT_TILE_ELEMENTS 1024u

/* The three functions below are arithmetic on constants: a table would take a kernel's scarce local RAM. */
#define DPRINT_FORMAT_LOG2_BITS_(name, number, bits, encoding, exponent_bits) \
    | (uint32_t)__builtin_ctz(bits) * ((number) / 8 == eighth) << (number) % 8 * 4
#define DPRINT_FORMAT_EXPONENT_BITS_(name, number, bits, encoding, exponent_bits) \
    | (uint32_t)(exponent_bits) * ((number) / 8 == eighth) << (number) % 8 * 4
#define DPRINT_FORMAT_IS_BLOCK_(name, number, bits, encoding, exponent_bits) \
    | (uint32_t)((encoding) == DPRINT_ENCODING_BLOCK_FLOAT) << (number)

/* Zero for a format that is not in the table. */
DPRINT_PURE uint32_t dprint_format_bits(uint32_t format) {
    uint32_t eighth = format / 8;
    uint32_t log2_bits = (0 DPRINT_DATA_FORMATS(DPRINT_FORMAT_LOG2_BITS_)) >> format % 8 * 4 & 15;
    return log2_bits == 0 ? 0 : 1u << log2_bits;
}

/* Zero for an integer format, and for one that is not in the table. */
DPRINT_PURE uint32_t dprint_format_exponent_bits(uint32_t format) {
    uint32_t eighth = format / 8;
    return (0 DPRINT_DATA_FORMATS(DPRINT_FORMAT_EXPONENT_BITS_)) >> format % 8 * 4 & 15;
}

DPRINT_PURE bool dprint_format_is_block(uint32_t format) {
    return format < 32 && ((0 DPRINT_DATA_FORMATS(DPRINT_FORMAT_IS_BLOCK_)) >> format & 1) != 0;
}

DPRINT_PURE bool dprint_tile_shape_is_valid(uint32_t rows, uint32_t columns) {
    return rows - 1 < DPRINT_TILE_SIDE && (rows & (rows - 1)) == 0 &&
           (columns == DPRINT_FACE_SIDE || columns == DPRINT_TILE_SIDE);
}

/* A block-float tile starts with its exponents, padded to 16 bytes. */
DPRINT_PURE uint32_t dprint_tile_exponent_bytes(uint32_t format, uint32_t rows, uint32_t columns) {
    return dprint_format_is_block(format) ? (rows * columns / DPRINT_FACE_SIDE + 15) & ~15u : 0;
}

DPRINT_PURE uint32_t dprint_tile_bytes(uint32_t format, uint32_t rows, uint32_t columns) {
    return dprint_tile_exponent_bytes(format, rows, columns) + rows * columns * dprint_format_bits(format) / 8;
}

DPRINT_PURE uint32_t dprint_usual_face_height(uint32_t rows) {
    return rows < DPRINT_FACE_SIDE ? rows : DPRINT_FACE_SIDE;
}

/* A tile is stored as runs of 16 elements, its face rows. This one holds the given element of the untilized tile. */
DPRINT_PURE uint32_t dprint_face_row(uint32_t face_height, uint32_t columns, uint32_t row, uint32_t column) {
    uint32_t faces_above = row < face_height ? 0 : columns / DPRINT_FACE_SIDE;
    uint32_t row_in_face = row < face_height ? row : row - face_height;
    return (faces_above + column / DPRINT_FACE_SIDE) * face_height + row_in_face;
}

/* The same for a tile whose faces have the usual height. */
DPRINT_PURE uint32_t dprint_tile_face_row(uint32_t rows, uint32_t columns, uint32_t row, uint32_t column) {
    return dprint_face_row(dprint_usual_face_height(rows), columns, row, column);
}

#endif
