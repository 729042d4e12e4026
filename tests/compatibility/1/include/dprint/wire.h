/* What a kernel leaves in L1 and in its ELF file. docs/wire-format.md explains it; this header defines it. */
#ifndef DPRINT_WIRE_H
#define DPRINT_WIRE_H

#include <stdbool.h>
#include <stdint.h>

#include <dprint/arch.h>
#include <dprint/data_format.h>

#ifdef __cplusplus
#define DPRINT_STATIC_ASSERT static_assert
#define DPRINT_PURE static constexpr inline __attribute__((always_inline))
#else
#define DPRINT_STATIC_ASSERT _Static_assert
#define DPRINT_PURE static inline __attribute__((always_inline))
#endif

#define DPRINT_WIRE_VERSION 1

/* What a RISC does when its ring is full. */
#define DPRINT_WAIT 0
#define DPRINT_DROP 1
#define DPRINT_OVERWRITE 2

/* An Ethernet RISC also carries the host's traffic, so it must not stand still for a print. */
#define DPRINT_DEFAULT_WHEN_FULL(core_type) ((core_type) == DPRINT_ETHERNET ? DPRINT_DROP : DPRINT_WAIT)

/* How long `wait` waits before it drops. The maximum keeps the count of ticks within 31 bits. */
#define DPRINT_DEFAULT_WAIT_LIMIT_MS 5000
#define DPRINT_MAX_WAIT_LIMIT_MS 20000

/* ---- The print block: one write word per ring, then one status per ring, then the rings. ---- */

enum dprint_risc_state { DPRINT_RISC_IDLE, DPRINT_RISC_RUNNING, DPRINT_RISC_HALTED };

struct dprint_ring_status {
    uint32_t signature;  /* DPRINT_SIGNATURE once the RISC has set the ring up */
    int16_t limit;       /* a record of up to DPRINT_LIMIT_BYTES fits at any write offset below this */
    uint16_t stalled_at; /* the read offset, plus one, at which the RISC gave up waiting; or zero */
    uint32_t dropped;    /* prints lost since set-up */
    uint32_t waited;     /* time spent on a full ring, in ticks */
    uint16_t launch;     /* kernels started since set-up */
    uint8_t mark_due;    /* `dropped` or `launch` changed since the last mark */
    uint8_t state;       /* enum dprint_risc_state */
    /* The host writes the rest, a whole word at a time. */
    uint32_t read;     /* a position, or DPRINT_MUTED. In `overwrite` mode the RISC's: dropped << 16 | oldest offset */
    uint32_t reported; /* how much of `dropped` a server has shown, so that the next one does not show it again */
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_ring_status) == 28, "the status has no padding");

#define DPRINT_RING_HEADER_BYTES (4u + (uint32_t)sizeof(struct dprint_ring_status))
#define DPRINT_RING_MIN_BYTES 64u
#define DPRINT_BLOCK_MAX_BYTES 32768u
#define DPRINT_LIMIT_BYTES 16
#define DPRINT_TICK_SHIFT 4 /* a tick is 16 cycles */

#define DPRINT_STATUS_OFFSET(rings, ring) (4u * (rings) + (ring) * (uint32_t)sizeof(struct dprint_ring_status))
#define DPRINT_RING_BYTES(block_bytes, rings) (((block_bytes) / (rings)-DPRINT_RING_HEADER_BYTES) & ~3u)
#define DPRINT_RING_OFFSET(block_bytes, rings, ring) \
    (DPRINT_RING_HEADER_BYTES * (rings) + DPRINT_RING_BYTES(block_bytes, rings) * (ring))

/* Differs between layouts, so that neither side takes a block of another build for its own. */
#define DPRINT_SIGNATURE(block_bytes, risc_mask, when_full) \
    ((((0xD9u << 24 | DPRINT_WIRE_VERSION << 20 | (uint32_t)(when_full) << 16 | (uint32_t)(block_bytes)) * \
       DPRINT_HASH_PRIME) ^ \
      (uint32_t)(risc_mask)) * \
     DPRINT_HASH_PRIME)

/* A position is a generation, chosen at set-up, above a byte offset. Equal offsets mean an empty ring. */
#define DPRINT_GENERATION(position) ((position) >> 16)
#define DPRINT_OFFSET(position) ((position)&0xFFFFu)
#define DPRINT_MUTED 0xFFFFFD59u /* no position, and a 12-bit immediate */

/* ---- Records. The low four bits of the first word tell the length. ---- */

#define DPRINT_LENGTH_MASK 15u
#define DPRINT_SHORT_WORDS 7u /* up to this: site id, stamp and that many words of arguments */
#define DPRINT_CONTROL 14u    /* value << 16 | 0xC << 12 | enum dprint_control << 4 | 14 */
#define DPRINT_LONG 15u       /* site id and stamp; fragments and an end follow */

enum dprint_control {
    DPRINT_CONTROL_MARK = 1,     /* value: the launch. One word follows: `dropped` */
    DPRINT_CONTROL_FRAGMENT = 2, /* value: how many words follow */
    DPRINT_CONTROL_END = 3,      /* the long print is whole */
};

#define DPRINT_CONTROL_WORD(control, value) \
    ((uint32_t)(value) << 16 | 0xC000u | (uint32_t)(control) << 4 | DPRINT_CONTROL)

/* The length of the record that starts with this word, or zero if none does. */
DPRINT_PURE uint32_t dprint_record_words(uint32_t header) {
    uint32_t length = header & DPRINT_LENGTH_MASK;
    if (length != DPRINT_CONTROL) {
        return header == length ? 0 : length <= DPRINT_SHORT_WORDS ? 2 + length : length == DPRINT_LONG ? 2 : 0;
    }
    if ((header & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, 0)) {
        return 1 + (header >> 16);
    }
    if ((header & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, 0)) {
        return 2;
    }
    return header == DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0) ? 1 : 0;
}

/* ---- Arguments: each type's fixed words in order, then the data that some of them point to. ---- */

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
};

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

struct dprint_wire_tile {
    uint8_t refusal, format, rows, columns;
    struct dprint_slice slice;
    uint8_t flags, unused;
    uint32_t buffer;
    int32_t index;
    uint32_t address;
    struct dprint_address_range valid, fifo;
};

/* Which stored run of 16 elements holds an element, as the print sees the tile. */
static inline uint32_t dprint_wire_tile_face_row(const struct dprint_wire_tile *tile, uint32_t row, uint32_t column) {
    return (tile->flags & DPRINT_TILE_UNTILIZED) != 0 ? dprint_tile_face_row(tile->rows, tile->columns, row, column)
                                                      : (row * tile->columns + column) / DPRINT_FACE_SIDE;
}

/* The face rows that a slice touches, in the order of sending. Each follows the word with its exponent, if any. */
struct dprint_slice_walk {
    uint32_t row, column; /* of the next one */
    uint32_t face_row;
};

static inline struct dprint_slice_walk dprint_slice_walk_start(const struct dprint_wire_tile *tile) {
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

struct dprint_wire_pages {
    uint8_t refusal, format, hex_bytes, unused;
    uint32_t address; /* of page `first` */
    uint32_t elements_per_page, count, first;
    struct dprint_address_range valid;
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
                         sizeof(struct dprint_wire_buffer) == 48,
                     "DPRINT_TYPES gives these sizes in words");

/* ---- The ELF section, which is never loaded: entries of tag, size and body, each padded to whole words. ---- */

#define DPRINT_SECTION ".dprint"

enum dprint_entry_tag {
    DPRINT_ENTRY_LAYOUT = 0x4C5044, /* struct dprint_layout */
    DPRINT_ENTRY_SITE = 0x535044,   /* line (4 bytes), kind (1 byte), types, NUL, file, NUL, format */
    DPRINT_ENTRY_CHUNK = 0x435044,  /* struct dprint_chunk: part of a site */
};

struct dprint_layout {
    uint32_t version;
    uint32_t arch, core_type;
    uint32_t risc;      /* that the file was built for */
    uint32_t risc_mask; /* the RISCs that have a ring */
    uint32_t address, bytes;
    uint32_t when_full;
};

#define DPRINT_CHUNK_BYTES 64u
struct dprint_chunk {
    uint32_t key[2]; /* equal in the chunks of one site */
    uint32_t site_bytes, offset;
    uint8_t bytes[DPRINT_CHUNK_BYTES];
};

enum dprint_site_kind {
    DPRINT_SITE_PRINT = 1,
    DPRINT_SITE_ASSERT,
    DPRINT_SITE_TILE,
    DPRINT_SITE_BUFFER,
    DPRINT_SITE_SPAN_BEGIN,
    DPRINT_SITE_SPAN_END,
    DPRINT_SITE_STREAM, /* no format: the arguments in order, as an iostream shows them */
    DPRINT_SITE_RAISE,
    DPRINT_SITE_WAIT,
    DPRINT_SITE_STRING, /* the format is a constant string; no record has this id */
};

/* A site's id is the FNV-1a hash of its entry's body, without the length bits, and never zero. */
#define DPRINT_HASH_START 0x811C9DC5u
#define DPRINT_HASH_PRIME 0x01000193u

DPRINT_PURE uint32_t dprint_hash_byte(uint32_t hash, uint32_t byte) {
    return (hash ^ (byte & 0xFFu)) * DPRINT_HASH_PRIME;
}

DPRINT_PURE uint32_t dprint_site_id(uint32_t hash) {
    return hash <= DPRINT_LENGTH_MASK ? DPRINT_LENGTH_MASK + 1 : hash & ~DPRINT_LENGTH_MASK;
}

#endif
