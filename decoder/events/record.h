/* A record as the library sees it, and its arguments. */
#pragma once

#include <stdatomic.h>

#include "decoder/events/bundle.h"
#include "decoder/events/dictionary.h"

/* What stream-style manipulators have set on a RISC. */
struct stream_state {
    uint16_t width, precision;
    uint8_t base;
    bool fixed;
};
#define STREAM_STATE_INITIAL ((struct stream_state){.precision = 6, .base = 10})

/* One moment on a chip's clock and on the host's. */
struct clock_sample {
    uint64_t cycle;
    int64_t time_ns;
};

/* What a record's sources, sites and names belong to. It lives until its maker and all kept records have let go. */
struct record_owner {
    atomic_size_t references;
    void (*destroy)(struct record_owner *owner);
};

void record_owner_release(struct record_owner *owner);

struct record {
    struct dprint_record view;
    const struct site *site;
    const struct dictionary *dictionary;
    const uint32_t *words; /* the arguments, what was not decoded, or a tensor's bytes */
    size_t word_count;
    const struct bundle *bundle; /* of a bundle */
    struct record_owner *owner;  /* null if the record points at nothing of a decoder's */
    const char *message;         /* of a notice or a hang */
    const char *details;         /* of a hang from a capture of version 2: a JSON object, or null */
    const void *facts;           /* of any other hang: see decoder/hang/record.h */
    size_t facts_size;
    struct stream_state stream; /* before this print */
    struct clock_sample clock;
    uint32_t rank, chip; /* of a record without a source. Its chip may be ALL_CHIPS */
};

static inline const struct record *record_of(const struct dprint_record *view) {
    return (const struct record *)view;
}

static inline bool record_is_of_launch(const struct dprint_record *view) {
    return view->type == DPRINT_RECORD_LAUNCH_BEGIN || view->type == DPRINT_RECORD_LAUNCH_END ||
           view->type == DPRINT_RECORD_LAUNCH;
}

/* A copy in one allocation, for free(). It needs its decoder alive. Null if memory ran out. */
struct record *record_copy(const struct record *record);
size_t record_copy_size(const struct record *record);

#define MAX_PRINT_BYTES (4u << 20) /* more than any L1 */

struct argument {
    const struct parameter *parameter;
    const uint32_t *words;
    const uint8_t *data; /* a string's bytes, or the elements; null for a null or unknown string */
    size_t data_size;
    const struct dprint_wire_wild_pointer *wild; /* sent in place of the data, or null */
};

/* Finds each argument's words and data. False if they do not add up, which the decoder rules out for its records. */
bool record_unpack(const struct record *record, struct argument arguments[DPRINT_MAX_ARGUMENTS]);

/* False if the record has no argument with this index. */
bool record_find_argument(const struct record *record, size_t index, struct argument *argument);

/* Any argument but elements, as its value. */
struct dprint_value argument_scalar(const struct argument *argument);

void stream_state_apply(struct stream_state *state, uint32_t manipulator);

/* Moves the state past a stream-style print. */
void stream_state_advance(struct stream_state *state, const struct site *site, const uint32_t *words);
