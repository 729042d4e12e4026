/*
 * Events are all that the decoder ever learns, whether from a server or from a capture. So the two give the same
 * records. docs/capture-format.md specifies each one.
 */
#pragma once

#include "util/bytes.h"

enum event_type {
    EVENT_ORIGIN = 1,       /* rank, start_ns. data: host and version fields */
    EVENT_CHIP = 2,         /* chip, hz. data: architecture field */
    EVENT_SOURCE = 3,       /* source: the next number. data: chip, core type, x, y, RISC, flags, two names */
    EVENT_SITE = 4,         /* in_kernel: a kernel's id, or zero. data: the site's ELF entry */
    EVENT_ENUMERATORS = 5,  /* site, argument, in_kernel. data: (varint value, name field)... */
    EVENT_FRAMES = 6,       /* site, risc, in_kernel. data: see frames.h */
    EVENT_CLOCK = 7,        /* chip, cycles, elapsed_ns. data: a core type, or none for Tensix */
    EVENT_RING = 8,         /* source has a new ring. count: drops shown before. launch. data: version, op, kernel */
    EVENT_BATCH = 9,        /* source. data: whole records from its ring */
    EVENT_DROPPED = 10,     /* source. count: its total of drops, all of them after its last batch */
    EVENT_OVERWRITTEN = 11, /* source. count: prints that its next batch no longer has */
    EVENT_STALL = 12,       /* source. cycles: how long it has waited since the last such event */
    EVENT_QUIET = 13,       /* source has stopped printing for now */
    EVENT_UNFINISHED = 14,  /* source is inside a kernel. severity, launch. data: what it is doing */
    EVENT_NOTICE = 15,      /* about: see event_about(). severity. data: the message */
    EVENT_EVIDENCE = 16,    /* data: bytes of a print block that made no sense. For people; not decoded */
    EVENT_END = 17,
    EVENT_KERNEL = 18,   /* kernel: an id, or see kernel_key_of_risc(). data: its name */
    EVENT_OP = 19,       /* op, part: an enum op_part. process. data: the text, or none */
    EVENT_LAUNCH = 20,   /* source, launch. count: unrecorded launches before it. data: op, kernel, begin, any end */
    EVENT_HANG = 21,     /* only in version 2. op, severity. data: the report and its JSON details, as fields */
    EVENT_FACT = 22,     /* data: a key and a value, as fields */
    EVENT_PROCESS = 23,  /* process has chip from now on. pid: its id on the host, or zero */
    EVENT_SNAPSHOT = 24, /* severity. continues: in the next such event. data: the facts of a hang, or a part */
    EVENT_MOVED = 25,    /* the kernels of the latest snapshot have gone on */
    EVENT_TENSOR = 26,   /* process. data: see decoder/tensor/facts.h */
    EVENT_TENSOR_BYTES = 27, /* offset. data: a piece of the next tensor's bytes */
    EVENT_UNREAD_OPS = 28,   /* severity, process. data: ranges of ops whose results were not read */
    EVENT_OP_LEFT_OUT = 29,  /* op, process. --op does not choose it, so any prints of it are only some */
    EVENT_OP_UNSEEN = 30,    /* op, process. It was queued, and no launch or print of it has come so far */
    EVENT_FINDING = 31,      /* process. data: see decoder/check/finding.h */
};

/* The ways to name an op. */
enum op_part { OP_NAME, OP_CALL, OP_LABEL, OP_CALLERS, OP_INPUTS, OP_RESULTS, OP_PART_COUNT };

/* Any may be null. */
struct op_texts {
    union {
        struct {
            const char *name;                       /* "MatmulDeviceOperation" */
            const char *call;                       /* "ttnn.matmul at model.py:41" */
            const char *label;                      /* the user's own */
            const char *callers, *inputs, *results; /* each has a line for each */
        };
        const char *parts[OP_PART_COUNT];
    };
};

/* A capture stores three numbers for each event. The event's type says which names they have. */
struct event {
    enum event_type type;
    union {
        uint64_t subject, source, about, rank, chip, site, kernel, op;
    };
    union {
        uint64_t first, count, cycles, severity, start_ns, hz, argument, risc, part, pid, offset;
    };
    union {
        uint64_t second, launch, elapsed_ns, in_kernel, process, continues;
    };
    const void *data; /* a batch's is aligned to a word, and BATCH_PADDING more bytes may be read after it */
    size_t size;
};

/* Whom a notice is about. */
#define ABOUT_NOBODY 0u
static inline uint64_t event_about(uint32_t source) {
    return (uint64_t)source + 1;
}

/* Names the kernel of a RISC whose marks have no kernel id. */
static inline uint64_t kernel_key_of_risc(uint32_t core_type, uint32_t risc) {
    return 1ull << 32 | core_type << 8 | risc;
}

/* A RISC's name goes into prefixes and file names, so a capture may not put anything else there. */
static inline bool is_risc_name(const char *text, size_t longest) {
    size_t size = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-");
    return text[size] == 0 && size != 0 && size <= longest;
}

#define BATCH_PADDING 32u
#define MAX_CHIPS 1024u
#define MAX_SOURCES 65536u
#define MAX_COORDINATE 255u
#define MAX_EVENT_BYTES (2u << 20)
