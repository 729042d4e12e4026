/* What the server knows of one core's print block, and of each ring in it. */
#pragma once

#include <dprint/record.h>

#include "decoder/wire/header.h"
#include "util/vector.h"

/* A simulator's time may crawl or race, so a delay is measured on the device's clock and in polls. */
struct moment {
    uint64_t device_ns, host_ns, poll;
};

/*
 * A selected ring goes from UNSEEN to FOUND when its RISC has set it up, and to ANNOUNCED with the first thing that is
 * shown of it. It is UNSEEN again when that generation is gone. Any other ring is IGNORED until it is MUTED.
 */
enum ring_state {
    RING_STATE_IGNORED,
    RING_STATE_MUTED,
    RING_STATE_UNSEEN,
    RING_STATE_FOUND,
    RING_STATE_ANNOUNCED,
};

/* What the user has been told of a RISC since it last did something. */
enum ring_silence {
    RING_ACTIVE,
    RING_QUIET, /* its unfinished line and its last drops have been shown */
};

#define NO_SOURCE UINT32_MAX

struct ring {
    uint32_t index, risc;
    uint32_t source; /* the decoder's number for it, or NO_SOURCE */
    enum ring_state state;
    uint32_t write_word; /* at the last visit */

    /* The rest describes one generation, from RING_STATE_FOUND on. */
    struct ring_status status; /* the latest one that could be trusted */
    bool status_is_current;    /* it was read after the last record that has been consumed */
    struct position consumed;
    bool release_due; /* the RISC has not been told of `consumed` */
    uint32_t shown_drops, shown_waited_ticks, shown_launches;
    uint64_t stall_shown_ns;
    struct moment active;
    enum ring_silence silence;
    bool explained; /* the user has been told why its latest launch stopped */
};

static inline bool ring_is_selected(const struct ring *ring) {
    return ring->state >= RING_STATE_UNSEEN;
}

static inline bool ring_is_found(const struct ring *ring) {
    return ring->state >= RING_STATE_FOUND;
}

/* Whether this write word is a position in the generation that the server follows. */
static inline bool ring_continues_at(const struct ring *ring, uint32_t write_word) {
    struct position position = area_position(&ring->status.area, write_word);
    return ring_is_found(ring) && position.generation == ring->consumed.generation &&
           area_has(&ring->status.area, position.offset);
}

/* Whether a new status still shows the generation that the server follows. */
static inline bool ring_is_intact(const struct ring *ring, const struct ring_status *status) {
    return ring_is_signed(status) && ring_continues_at(ring, status->write_word) &&
           status->area.address == ring->status.area.address && status->area.capacity == ring->status.area.capacity;
}

/* How far the server has got with a block. */
enum block_stage {
    BLOCK_NEW,
    BLOCK_TO_CLEAR, /* as soon as its chip is used */
    BLOCK_CLEARED,
    BLOCK_SERVED, /* it has been looked at once */
};

/* See sweep.c. */
struct schedule {
    bool crowded;          /* a visit has found a ring at least a third full */
    uint32_t extra_visits; /* left, unless one of them finds something */
    uint32_t allowance;    /* of extra visits */
};

/* See launches.c. */
struct stack_checks {
    uint64_t checked_ns;
    uint32_t progress;                             /* of the block's launches by then */
    uint32_t overflowed_kernels[DPRINT_MAX_RISCS]; /* each ring's latest, which the user has been told of */
};

/* See rest.h. The times are the device's. */
struct rest {
    bool is_resting;
    uint32_t stamp;
    uint64_t stamped_ns, visited_ns, news_ns;
    struct core_report *report; /* of the resting core, once it has been asked for; or null */
};

struct block {
    struct dprint_core core;
    struct dprint_layout layout;
    const struct wire_format *format;
    enum block_stage stage;
    bool reserved;     /* its bytes are certainly a print block */
    bool has_our_plan; /* this server has written its placements and settings */
    bool damage_reported;

    bool audit_due;
    struct moment audited;
    struct schedule schedule;
    struct rest rest;
    struct stack_checks stacks;
    struct early_read *early; /* see read_ahead.c; may be null */

    uint32_t ring_count;
    struct ring rings[];
};

static inline void block_destroy(struct block *block) {
    free(block->rest.report);
    free(block->early);
    free(block);
}

typedef VECTOR(struct block *) block_vector;

#define FOR_EACH_RING(ring, block) \
    for (__typeof__((block)->rings[0]) *ring = (block)->rings; ring < (block)->rings + (block)->ring_count; ring++)

/* Whether any RISC has been seen to set its ring up. */
static inline bool block_has_ring(const struct block *block) {
    FOR_EACH_RING(ring, block) {
        if (ring_is_found(ring) || ring->state == RING_STATE_MUTED) {
            return true;
        }
    }
    return false;
}

/* Words that have been read from a ring. */
struct ring_words {
    uint32_t *words;
    uint32_t size; /* in bytes */
    uint32_t end;  /* the offset after them */
};

/* What a read of a block's header has given. */
struct audit {
    struct header header;
    struct ring_status rings[DPRINT_MAX_RISCS];
};
