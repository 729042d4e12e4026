/* What the decoder makes of the rings, live or from a capture. Later versions may add members and enumerators. */
#ifndef DPRINT_RECORD_H
#define DPRINT_RECORD_H

#include <dprint/arch.h>
#include <dprint/error.h>
#include <dprint/wire.h>

/* Logical coordinates, as in TT_METAL_DPRINT_CORES. */
struct dprint_core {
    uint32_t chip;
    uint32_t type; /* DPRINT_TENSIX or DPRINT_ETHERNET */
    uint32_t x, y;
};

/* One RISC. It lives as long as the server or reader that it came from. */
struct dprint_source {
    uint32_t index; /* counts from zero within that server or reader, for tables of per-RISC state */
    uint32_t rank;
    const char *host;
    struct dprint_core core;
    uint32_t risc;
    const char *risc_name, *risc_long_name; /* "BR", "BRISC" */
    bool dispatch;                          /* fast dispatch has the core */
    uint64_t clock_hz;                      /* nominal */
};

/* One print in a kernel's source. It lives as long as a source does. */
struct dprint_site {
    uint32_t id;
    uint32_t line;
    const char *file;
    const char *format;
};

enum dprint_record_type {
    /* These have a site, arguments and text. */
    DPRINT_RECORD_PRINT = 0,
    DPRINT_RECORD_ASSERT = 1,
    DPRINT_RECORD_TILE = 2,
    DPRINT_RECORD_BUFFER = 3,
    DPRINT_RECORD_SPAN_BEGIN = 4,
    DPRINT_RECORD_SPAN_END = 5, /* of the source's innermost open span */
    DPRINT_RECORD_RAISE = 6,    /* `count` is the signal */
    DPRINT_RECORD_WAIT = 7,
    /* These have no site. */
    DPRINT_RECORD_LOST = 8,      /* `count` prints are missing here */
    DPRINT_RECORD_UNDECODED = 9, /* the text shows the raw words; a notice has given the cause */
    DPRINT_RECORD_STALL = 10,    /* the RISC has waited `count` more cycles for room in its ring */
    DPRINT_RECORD_QUIET = 11,    /* the RISC has stopped printing for now */
    DPRINT_RECORD_NOTICE = 12,   /* the text is a message for the user; the source may be null */
};

enum dprint_severity {
    DPRINT_NOTE = 0,
    DPRINT_WARNING = 1,
    DPRINT_RUN_FAILED = 2,  /* a hang, an assertion, a dead chip */
    DPRINT_DATA_FAILED = 3, /* something in a ring could not be decoded */
};

/* Only the library makes these. A record is valid until its callback returns, or the reader's next call. */
struct dprint_record {
    enum dprint_record_type type;
    enum dprint_severity severity; /* of a notice */
    const struct dprint_source *source;
    const struct dprint_site *site;
    uint32_t launch; /* which of the RISC's kernels, counting from 1; zero if not known */
    uint64_t cycle;  /* the core's clock; without a site, that of the source's latest print */
    uint64_t count;
};

enum dprint_value_type {
    DPRINT_VALUE_SIGNED = 0,
    DPRINT_VALUE_UNSIGNED = 1,
    DPRINT_VALUE_FLOAT = 2,
    DPRINT_VALUE_DOUBLE = 3,
    DPRINT_VALUE_BOOL = 4,
    DPRINT_VALUE_CHAR = 5,
    DPRINT_VALUE_POINTER = 6,
    DPRINT_VALUE_STRING = 7,
    DPRINT_VALUE_ELEMENTS = 8, /* a tile, a slice, pages or an array: see dprint_record_elements() */
    DPRINT_VALUE_BUFFER = 9,
    DPRINT_VALUE_OTHER = 10, /* has only its text */
};

/* Pointers in it live as long as the record. An enum is its integer. */
struct dprint_value {
    enum dprint_value_type type;
    union {
        int64_t integer;  /* SIGNED */
        uint64_t natural; /* UNSIGNED, BOOL, CHAR, POINTER */
        double real;      /* FLOAT, DOUBLE */
        struct {
            const char *bytes; /* null for a null pointer */
            size_t size;
        } string;
        struct {
            const char *format; /* null, with no rows, if the kernel refused to read them */
            uint32_t rows, columns;
        } elements;
        const struct dprint_wire_buffer *buffer;
        uint64_t reserved[4];
    } as;
};

/* Gives the argument with this index, or returns false if there is none. */
DPRINT_API bool dprint_record_argument(const struct dprint_record *record, size_t index, struct dprint_value *value);

/* Stores up to `capacity` of an argument's elements, row by row, and returns how many it has. */
DPRINT_API size_t dprint_record_elements(const struct dprint_record *record, size_t index, double *values,
                                         size_t capacity);

/* Writes the record's text as snprintf() would, and returns its whole length; SIZE_MAX if memory ran out. */
DPRINT_API size_t dprint_record_text(const struct dprint_record *record, char *text, size_t capacity);

/* The host's time at the record's cycle, in nanoseconds since 1970. docs/analysis.md gives the accuracy. */
DPRINT_API int64_t dprint_record_time_ns(const struct dprint_record *record);

#endif
