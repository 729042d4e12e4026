/* A print's arguments: each type's fixed words in order, then the data that some of them point to. */
#ifndef DPRINT_WIRE_ARGUMENTS_H
#define DPRINT_WIRE_ARGUMENTS_H

#include <dprint/data_format.h>
#include <dprint/wire/language.h>

/* Which format specs a type takes. */
enum dprint_category {
    DPRINT_CATEGORY_SIGNED = 1,
    DPRINT_CATEGORY_UNSIGNED = 2,
    DPRINT_CATEGORY_FLOAT = 4,
    DPRINT_CATEGORY_BOOL = 8,
    DPRINT_CATEGORY_CHAR = 16,
    DPRINT_CATEGORY_POINTER = 32,
    DPRINT_CATEGORY_STRING = 64,
    DPRINT_CATEGORY_ENUM = 128,
    DPRINT_CATEGORY_ELEMENTS = 256, /* numbers whose format only the running kernel knows */
    DPRINT_CATEGORY_OTHER = 512,
};

/* clang-format off */
/* TYPE(name, code, fixed words, category). An enum's code is followed by its base type's, its name and ';'. */
#define DPRINT_TYPES(TYPE) \
    TYPE(I8,          'b', 1,  SIGNED) \
    TYPE(U8,          'B', 1,  UNSIGNED) \
    TYPE(I16,         'h', 1,  SIGNED) \
    TYPE(U16,         'H', 1,  UNSIGNED) \
    TYPE(I32,         'i', 1,  SIGNED) \
    TYPE(U32,         'I', 1,  UNSIGNED) \
    TYPE(I64,         'q', 2,  SIGNED) \
    TYPE(U64,         'Q', 2,  UNSIGNED) \
    TYPE(F32,         'f', 1,  FLOAT) \
    TYPE(F64,         'd', 2,  FLOAT) \
    TYPE(BF16,        'w', 1,  FLOAT) \
    TYPE(BF8,         'x', 1,  FLOAT) \
    TYPE(BF4,         'y', 1,  FLOAT) \
    TYPE(BOOL,        '?', 1,  BOOL) \
    TYPE(CHAR,        'c', 1,  CHAR) \
    TYPE(POINTER32,   'p', 1,  POINTER) \
    TYPE(POINTER64,   'P', 2,  POINTER) \
    TYPE(STRING,      's', 1,  STRING) \
    TYPE(ENUM,        'e', 0,  ENUM) \
    TYPE(FLAGS,       'E', 0,  ENUM) \
    TYPE(TILE,        't', 10, ELEMENTS) \
    TYPE(PAGES,       'g', 7,  ELEMENTS) \
    TYPE(PLACED_TILE, 'T', 12, ELEMENTS) \
    TYPE(ARRAY,       'a', 3,  ELEMENTS) \
    TYPE(BUFFER,      'k', 12, OTHER) \
    TYPE(CALL_STACK,  'z', 3,  OTHER) \
    TYPE(NEWLINE,     'n', 0,  OTHER) \
    TYPE(MANIPULATOR, 'm', 1,  OTHER)
/* clang-format on */

#define DPRINT_TYPE_ENUMERATOR_(name, code, words, category) DPRINT_TYPE_##name = (code),
enum dprint_type { DPRINT_TYPES(DPRINT_TYPE_ENUMERATOR_) DPRINT_TYPE_NONE = 0 };

#define DPRINT_TYPE_WORDS_(name, code, words, category) | (type == (code) ? (words) : 0u)
DPRINT_PURE uint32_t dprint_type_words(int type) {
    return 0u DPRINT_TYPES(DPRINT_TYPE_WORDS_);
}

/* Zero for an unknown type. */
#define DPRINT_TYPE_CATEGORY_(name, code, words, category) \
    | (type == (code) ? (uint32_t)DPRINT_CATEGORY_##category : 0u)
DPRINT_PURE uint32_t dprint_type_category(int type) {
    return 0u DPRINT_TYPES(DPRINT_TYPE_CATEGORY_);
}

#define DPRINT_MAX_ARGUMENTS 64 /* in C, 32 */

/* A string's word is its address. One with these top bits names a constant in the dictionary instead. */
#define DPRINT_CONSTANT_STRING(id) (0x80000000u | (id) >> 4)
#define DPRINT_IS_CONSTANT_STRING(word) ((word) >> 28 == 8)

/* A manipulator's word is its number << 16 | its operand. */
enum dprint_manipulator {
    DPRINT_SET_WIDTH,
    DPRINT_SET_PRECISION,
    DPRINT_SET_BASE,
    DPRINT_SET_FIXED,
};

/* Why a kernel did not read a tile, pages or a buffer. */
enum dprint_refusal {
    DPRINT_ACCEPTED,
    DPRINT_NO_SUCH_BUFFER,
    DPRINT_UNCONFIGURED_BUFFER,
    DPRINT_UNKNOWN_FORMAT,
    DPRINT_BAD_SHAPE,
    DPRINT_BAD_SLICE,
    DPRINT_BAD_INDEX,
    DPRINT_OUTSIDE_L1,
    DPRINT_OUTSIDE_BUFFER,
    DPRINT_MISALIGNED,
    DPRINT_ON_MATH,
    DPRINT_ON_ETHERNET,
    DPRINT_WHILE_MUTED,
};

/* A kernel reads these structs in place, from the words of a print. */
#define DPRINT_KEPT_AS_WORDS __attribute__((may_alias))

struct dprint_address_range {
    uint32_t start, end; /* half-open */
};

/* Half-open ranges of rows and columns, with strides. The names are tt-metal's. */
struct dprint_slice {
    uint8_t h0, h1, hs, w0, w1, ws;
};

enum dprint_tile_flag {
    DPRINT_TILE_ROW_PER_LINE = 1,
    DPRINT_TILE_UNTILIZED = 2,
    DPRINT_TILE_IN_BUFFER = 4,
    DPRINT_TILE_SENT_WHOLE = 8, /* otherwise only the face rows that the slice touches follow */
};

struct DPRINT_KEPT_AS_WORDS dprint_wire_tile {
    uint8_t refusal, format, rows, columns;
    struct dprint_slice slice;
    uint8_t flags;
    uint8_t face_height; /* zero for the usual one, which is the tile's height up to 16 */
    uint32_t buffer;
    int32_t index;
    uint32_t address;
    struct dprint_address_range valid, fifo;
};

DPRINT_PURE uint32_t dprint_wire_tile_face_height(const struct dprint_wire_tile *tile) {
    return tile->face_height != 0 ? tile->face_height : dprint_usual_face_height(tile->rows);
}

/* Pooling gives its buffers lower or fewer faces than their tiles have. Faces are 16 wide, and at most two abreast. */
DPRINT_PURE void dprint_wire_tile_set_faces(struct dprint_wire_tile *tile, uint8_t face_height, uint32_t faces) {
    if (face_height != dprint_usual_face_height(tile->rows) ||
        faces * face_height * DPRINT_FACE_SIDE != (uint32_t)tile->rows * tile->columns) {
        tile->face_height = face_height;
        tile->rows = (uint8_t)(faces > 2 ? 2 * face_height : face_height);
        tile->columns = faces > 1 ? DPRINT_TILE_SIDE : DPRINT_FACE_SIDE;
    }
}

/* A tile is one or two faces high. */
DPRINT_PURE bool dprint_wire_tile_shape_is_valid(const struct dprint_wire_tile *tile) {
    if (tile->face_height == 0) {
        return dprint_tile_shape_is_valid(tile->rows, tile->columns);
    }
    return tile->face_height <= DPRINT_FACE_SIDE && dprint_tile_shape_is_valid(1, tile->columns) &&
           (tile->rows == tile->face_height || tile->rows == 2 * tile->face_height);
}

/* Which stored run of 16 elements holds an element, as the print sees the tile. */
DPRINT_PURE uint32_t dprint_wire_tile_face_row(const struct dprint_wire_tile *tile, uint32_t row, uint32_t column) {
    if ((tile->flags & DPRINT_TILE_UNTILIZED) == 0) {
        return (row * tile->columns + column) / DPRINT_FACE_SIDE;
    }
    return dprint_face_row(dprint_wire_tile_face_height(tile), tile->columns, row, column);
}

/* The face rows that a slice touches, in the order of sending. Each follows the word with its exponent, if any. */
struct dprint_slice_walk {
    uint32_t row, column; /* of the next one */
    uint32_t face_row;
};

DPRINT_PURE struct dprint_slice_walk dprint_slice_walk_start(const struct dprint_wire_tile *tile) {
    struct dprint_slice_walk walk = {tile->slice.h0, tile->slice.w0, 0};
    return walk;
}

static inline bool dprint_slice_walk_next(struct dprint_slice_walk *walk, const struct dprint_wire_tile *tile) {
    if (walk->column >= tile->slice.w1 || walk->column >= tile->columns) {
        walk->row += tile->slice.hs;
        walk->column = tile->slice.w0;
    }
    if (walk->row >= tile->slice.h1 || walk->row >= tile->rows || walk->column >= tile->slice.w1) {
        return false;
    }
    walk->face_row = dprint_wire_tile_face_row(tile, walk->row, walk->column);
    walk->column = (walk->column | (DPRINT_FACE_SIDE - 1)) + 1;
    return true;
}

struct DPRINT_KEPT_AS_WORDS dprint_wire_pages {
    uint8_t refusal, format, hex_bytes, unused;
    uint32_t address; /* of page `first` */
    uint32_t elements_per_page, count, first;
    struct dprint_address_range valid;
};

enum dprint_place_kind {
    DPRINT_PLACE_PAGE = 1, /* `number` is the tile's page in its tensor, as the kernel gave it */
    DPRINT_PLACE_TAP,      /* `number` counts the pages pushed into the buffer since the launch began */
    DPRINT_PLACE_POP,      /* the same, from the RISC that pops the page. Only a find is sent so */
};

enum dprint_found { DPRINT_FOUND_NAN = 1, DPRINT_FOUND_INFINITY = 2 };

/* Where a tile or page belongs. */
struct dprint_wire_place {
    uint8_t kind, buffer;
    uint8_t found;        /* bits of enum dprint_found, if it is sent as the first in its buffer to hold such a value */
    uint8_t is_row_major; /* a struct dprint_wire_pages lies in the place of the tile */
    uint32_t number;
};

struct DPRINT_KEPT_AS_WORDS dprint_wire_placed_tile {
    struct dprint_wire_tile tile;
    struct dprint_wire_place place;
};

/*
 * Sent in place of the data of a string or an array that the RISC cannot read. No text starts with the marker's bytes,
 * and the address must match too.
 */
#define DPRINT_WILD_MARKER 0xFCFDFEFFu
struct dprint_wire_wild_pointer {
    uint32_t marker, address;
    struct dprint_address_range l1, local_ram;
};

#define DPRINT_RAW_WORDS 0xFFFFFFFFu
struct dprint_wire_array {
    uint32_t format; /* of the DEST register that the words came from, or DPRINT_RAW_WORDS */
    uint32_t address, words;
};

/* Everything in bytes. The pointers are the printing RISC's own copies. */
struct dprint_wire_buffer {
    uint8_t refusal, format, rows, columns;
    uint32_t id;
    struct dprint_address_range fifo;
    uint32_t page_bytes, pages;
    uint32_t read, write;
    uint32_t pushed, popped; /* pages so far. Their difference counts modulo 65,536 */
    struct dprint_address_range valid;
};

#define DPRINT_UNKNOWN_ADDRESS 0xFFFFFFFFu
struct dprint_wire_call_stack {
    uint32_t pc, return_address; /* as linked in the ELF file */
    uint32_t skipped_frames;
};

DPRINT_STATIC_ASSERT(sizeof(struct dprint_wire_tile) == 40 && sizeof(struct dprint_wire_pages) == 28 &&
                         sizeof(struct dprint_wire_buffer) == 48 && sizeof(struct dprint_wire_place) == 8,
                     "DPRINT_TYPES gives these sizes in words");

#endif
