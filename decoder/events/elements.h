/* A tile, a slice of one, pages or an array, seen as rows and columns of numbers. */
#pragma once

#include "decoder/events/record.h"
#include "decoder/numbers/data_format.h"

/* What the kernel, or a tap, said of where the elements belong. */
struct elements_place {
    bool in_buffer, has_page, tapped;
    uint32_t found;  /* bits of enum dprint_found, if a tap sent them as the first in their buffer with such a value */
    bool popped;     /* they were found by the RISC that pops them, and not the one that pushes */
    uint32_t buffer; /* if `in_buffer` */
    uint32_t page;   /* if `has_page`: the tile's number in its tensor */
    uint32_t number; /* if `tapped`: how many pages were pushed into the buffer before, in this launch */
};

struct elements {
    enum dprint_type type;
    const struct data_format *format; /* null, with no rows, if the kernel refused or the format is unknown */
    uint32_t rows, columns;
    const uint8_t *data;
    struct elements_place place;
    const struct dprint_wire_wild_pointer *wild; /* in place of an array that the kernel could not read */
    union {
        struct dprint_wire_tile tile;
        struct dprint_wire_pages pages;
        struct dprint_wire_array array;
    };
};

struct element {
    double value;
    uint32_t bits;
};

/* Takes the argument's data. False if its description is impossible, or the data is short. */
bool elements_unpack(struct argument *argument, struct cursor *data);

/* For an unpacked argument. False if it is of another type. */
bool elements_open(struct elements *elements, const struct argument *argument);

struct element elements_at(const struct elements *elements, uint32_t row, uint32_t column);

/* Where a tile's element lies: the 16 of its face row, and their exponent if they share one. */
struct face_row {
    const uint8_t *bytes;
    uint32_t exponent;
};
struct face_row elements_face_row(const struct elements *elements, uint32_t row, uint32_t column);

/* Whether these are all the elements of a tile, untilized. */
bool elements_are_whole_tile(const struct elements *elements);
