/* The records in a batch of ring words, for every wire version. The versions differ only in their marks. */
#pragma once

#include "decoder/wire/version1.h"
#include <stddef.h>

/* In words. Zero if no record starts with this word. */
static inline uint32_t record_length(uint32_t version, uint32_t header) {
    return version == 1 ? dprint_record_words(header) : dprint_record_length(header);
}

enum record_kind { RECORD_SHORT_PRINT, RECORD_HEAD, RECORD_FRAGMENT, RECORD_END, RECORD_MARK };

/* `header` starts a record. */
static inline enum record_kind record_kind_of(uint32_t header) {
    if (!dprint_is_control(header)) {
        return (header & DPRINT_LENGTH_MASK) == DPRINT_LONG ? RECORD_HEAD : RECORD_SHORT_PRINT;
    }
    switch (header >> 4 & 0xFFu) {
    case DPRINT_CONTROL_FRAGMENT:
        return RECORD_FRAGMENT;
    case DPRINT_CONTROL_END:
        return RECORD_END;
    default:
        return RECORD_MARK;
    }
}

/* What a RISC says before the first print of a launch, and before the first after a gap. */
struct mark {
    uint32_t launch; /* only the bits of the format's launch_mask */
    uint32_t dropped;
    uint32_t op, kernel; /* zero if it has none */
};

/* `at` is a whole record of the kind RECORD_MARK. Returns false if something has written over it. */
bool mark_parse(const uint32_t *at, struct mark *mark);

/* A run of ring words that should be whole records. */
struct batch {
    const uint32_t *at, *end;
};

/* Moves past the next record, and returns its start. Null at the end, and where the framing is broken. */
const uint32_t *batch_take_record(struct batch *batch, uint32_t version);

/* Moves past the next mark that names an op and a kernel. It needs no sound framing, and is faster than a walk. */
bool batch_take_op_mark(struct batch *batch, struct mark *mark);
