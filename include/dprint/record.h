/*
 * A record is one thing that happened on a RISC: a print, a gap, the start of a kernel. A server gives records live,
 * and a reader gives the same records from a capture.
 *
 * Only the library makes records. It lends each one: the record is valid until the server's callback returns, or until
 * the reader's next call. Its source, its site and its names stay valid for as long as that server or reader exists.
 * To keep a record for longer, use dprint_record_copy().
 *
 * Later versions may add members at the end of these structs, and enumerators. Skip a type that you do not know.
 */
#ifndef DPRINT_RECORD_H
#define DPRINT_RECORD_H

#include <dprint/arch.h>
#include <dprint/error.h>
#include <dprint/wire.h>

/* A core, by the logical coordinates that TT_METAL_DPRINT_CORES uses. */
struct dprint_core {
    uint32_t chip;
    uint32_t type; /* DPRINT_TENSIX or DPRINT_ETHERNET */
    uint32_t x, y;
};

/* One RISC of one core. */
struct dprint_source {
    uint32_t index;   /* counts from zero within a server or reader, so it can index a table of your own */
    uint32_t rank;    /* the MPI rank of the server */
    const char *host; /* the name of the server's machine */
    struct dprint_core core;
    uint32_t risc;                          /* its number within the core */
    const char *risc_name, *risc_long_name; /* "BR", "BRISC" */
    bool dispatch;                          /* fast dispatch uses this core */
    uint64_t clock_hz;                      /* the nominal rate of `cycle` */
};

/* One print statement in a kernel's code. */
struct dprint_site {
    uint32_t id;
    uint32_t line;
    const char *file;
    const char *format; /* empty for a `<<` statement */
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
    DPRINT_RECORD_WAIT = 7,     /* likewise */

    /* These have no site. */
    DPRINT_RECORD_LOST = 8,          /* a gap: `count` prints are missing here */
    DPRINT_RECORD_UNDECODED = 9,     /* the text shows the raw words; a notice has given the cause */
    DPRINT_RECORD_STALL = 10,        /* the RISC has waited `count` more cycles for room in its ring */
    DPRINT_RECORD_QUIET = 11,        /* the RISC has stopped printing for now */
    DPRINT_RECORD_NOTICE = 12,       /* the text is a message for the user; the source may be null */
    DPRINT_RECORD_LAUNCH_BEGIN = 13, /* see dprint_server_record_launches(): these usually follow the prints */
    DPRINT_RECORD_LAUNCH_END = 14,   /* of the kernel whose beginning came last */
    DPRINT_RECORD_HANG = 15,         /* the text is a hang report of several lines; the source is null */

    /* `count` prints in one record, for dprint_printer_put(). It comes only if you have allowed bundles. */
    DPRINT_RECORD_BUNDLE = 16,

    /*
     * Only a printer gives these, with DPRINT_OUTPUT_RECORDS. Each joins a beginning with its end. It has the members
     * of the beginning, and `count` is its length in cycles.
     */
    DPRINT_RECORD_SPAN = 17,
    DPRINT_RECORD_LAUNCH = 18,

    DPRINT_RECORD_TENSOR = 19, /* see <dprint/tensor.h>; the source is null */
    DPRINT_RECORD_CHECK = 20,  /* the text is a finding of --check, made `count` times; the source is null */

    /* An op that was queued, and of which no launch or print had been seen when its process ended. It has no source. */
    DPRINT_RECORD_UNSEEN_OP = 21,
};

enum dprint_severity {
    DPRINT_NOTE = 0,
    DPRINT_WARNING = 1,
    DPRINT_RUN_FAILED = 2,  /* a hang, an assertion, a dead chip */
    DPRINT_DATA_FAILED = 3, /* something in a ring could not be decoded */
};

struct dprint_record {
    enum dprint_record_type type;
    enum dprint_severity severity; /* of a notice or a hang */
    const struct dprint_source *source;
    const struct dprint_site *site;
    uint32_t launch; /* which of the RISC's kernels, counted from 1; zero if that is not known */
    uint64_t cycle;  /* the core's clock. A gap, a stall or a notice has that of the source's latest print */
    uint64_t count;  /* see the type */

    /* Each of these is zero or null where it is not known. */
    uint32_t op;          /* ttnn's id of the device operation */
    const char *op_name;  /* as in "MatmulDeviceOperation" */
    const char *kernel;   /* the kernel's name */
    const char *op_call;  /* the call that launched the op, as in "ttnn.matmul at model.py:41" */
    const char *op_label; /* what the program called this part of its work, as in "layer 3" */

    bool ended; /* of a span or a launch. If false, its end was not seen, and `count` runs to the last sign of life */
    uint64_t launches_lost; /* of a launch: how many just before it are missing */

    /* Which process of the command had the chip, counted from 1; or zero. Each process numbers its ops anew. */
    uint32_t process;

    /* More of the op's call, or null. Each has one or more lines, without a line end after the last. */
    const char *op_callers; /* of the call's line, innermost first, as in "model.py:90" */
    const char *op_inputs;  /* its tensors on the chip, as in "[2, 45, 384] bfloat16 tile DRAM" */
    const char *op_results; /* likewise, if the call had returned when the server first met the op */
};

/*
 * Returns a copy that stays valid until you free it, even after its server or reader is gone. Returns null if memory
 * ran out. The copy shares the table of sites with that server or reader, so do not use the two at the same time from
 * different threads. A bundle cannot be copied: that gives null too.
 */
DPRINT_API struct dprint_record *dprint_record_copy(const struct dprint_record *record);

/* Frees a copy, from any thread. It takes null. */
DPRINT_API void dprint_record_free(struct dprint_record *copy);

/*
 * Writes the record's text, without a prefix. Like snprintf(), it writes at most `capacity` bytes, the last of them a
 * NUL, and returns the length of the whole text. Returns SIZE_MAX if memory ran out.
 */
DPRINT_API size_t dprint_record_text(const struct dprint_record *record, char *text, size_t capacity);

/* Likewise writes the record as one JSON object (docs/json.md). That is empty for a type that JSON does not show. */
DPRINT_API size_t dprint_record_json(const struct dprint_record *record, char *text, size_t capacity);

/* Likewise writes the record's op as messages name it: "op 12 (MatmulDeviceOperation)". It is empty without an op. */
DPRINT_API size_t dprint_record_op_text(const struct dprint_record *record, char *text, size_t capacity);

/* Likewise writes a source's name, as in "0:1-2:BR". It cannot fail. */
DPRINT_API size_t dprint_source_name(const struct dprint_source *source, char *text, size_t capacity);

/* Returns the record's `type` in JSON, as in "print", or null for a type that JSON does not show. It is static. */
DPRINT_API const char *dprint_record_type_name(const struct dprint_record *record);

/* Returns the host's time at the record's cycle, in nanoseconds since 1970. docs/analysis.md gives the accuracy. */
DPRINT_API int64_t dprint_record_time_ns(const struct dprint_record *record);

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
    DPRINT_VALUE_BUFFER = 9,   /* the state of a circular buffer */
    DPRINT_VALUE_OTHER = 10,   /* it has only its text: a call stack, ENDL() or a manipulator such as HEX() */
};

/* One argument of a print. Its pointers are valid for as long as the record is. An enum is given as its integer. */
struct dprint_value {
    enum dprint_value_type type;
    union {
        int64_t integer;  /* SIGNED */
        uint64_t natural; /* UNSIGNED, BOOL, CHAR, POINTER */
        double real;      /* FLOAT, DOUBLE */
        struct {
            const char *bytes; /* null for a null pointer, or one that the kernel refused to follow */
            size_t size;
        } string;
        struct {
            const char *format; /* as in "Float16_b". Null, with no rows, if the kernel refused to read them */
            uint32_t rows, columns;
            uint32_t buffer; /* with `in_buffer`: the circular buffer that holds the tile */
            int32_t index;   /* with `in_buffer`: the tile's index there; zero for a tap */
            char dtype[3];   /* the NumPy type that holds every element exactly, as in "f4" or "u2" */
            bool in_buffer;
        } elements;
        const struct dprint_wire_buffer *buffer;
        bool only_formats; /* OTHER: it is ENDL() or a manipulator, and JSON leaves it out of `args` */
        uint64_t reserved[4];
    } as;
};

/* Gives the argument with this index, counted from zero. Returns false if the record has no such argument. */
DPRINT_API bool dprint_record_argument(const struct dprint_record *record, size_t index, struct dprint_value *value);

/* Stores up to `capacity` of an argument's elements, row by row. Returns how many it has: zero for any other value. */
DPRINT_API size_t dprint_record_elements(const struct dprint_record *record, size_t index, double *values,
                                         size_t capacity);

/*
 * Stores up to `capacity` bytes of a NumPy .npy file that holds an argument's elements, and returns the size of the
 * whole file. Returns zero if the argument has no elements, and SIZE_MAX if memory ran out.
 */
DPRINT_API size_t dprint_record_npy(const struct dprint_record *record, size_t index, void *file, size_t capacity);

#endif
