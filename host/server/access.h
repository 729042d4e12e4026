/* The server's way to the print blocks: it gives up a chip that fails, and keeps the time. */
#pragma once

#include "decoder/wire/context.h"
#include "host/device/device.h"
#include "host/server/block.h"
#include "host/server/sink.h"

struct served_chip {
    bool lost, unused;
    const struct dprint_selection *selection; /* of the process that has it, or null for the server's */
    struct skipped_ops skipped;               /* see server_skip_ops() */
    bool skips_other_ops;                     /* in some block, which could not be written */
    bool all_ones_reported, jam_reported;
    bool is_idle;              /* all of its cores rested in the last sweep */
    bool has_resting_core;     /* so its firmware stamps idle cores */
    bool is_quiet;             /* at its latest visit; see rest.c */
    uint64_t active_ns;        /* when a visit last found a print or an op */
    uint64_t put_off_ns;       /* since when each sweep has ended with its "later", or zero */
    uint64_t accesses;         /* that have succeeded */
    uint64_t loading_ns;       /* until then at most, tt-metal is loading its firmware */
    uint64_t fastest_visit_ns; /* these two only for a remote chip */
    uint64_t printed_ns;
    uint32_t timeouts;         /* in a row */
    uint64_t resume_poll;      /* after a timeout, the other chips come first */
    struct dprint_error delay; /* why the latest access has to be tried again; DPRINT_OK if it need not */
    /* Each type of core has a clock of its own: the Tensix cores' stands still while they are gated. */
    struct sampled_clock {
        bool is_sampled;
        uint64_t sampled_ns;
    } clocks[DPRINT_CORE_TYPE_COUNT];
};

struct chip_access {
    struct dprint_device *device;
    struct sink *sink;
    struct served_chip *chips;
    uint64_t start_ns;
    struct moment now;
};

/* Begins a poll. */
void access_read_clocks(struct chip_access *access);

/* Delays the chip's next access, or gives the chip up. */
void access_note_failure(struct chip_access *access, uint32_t index, const struct dprint_error *error);

static inline bool block_may_be_accessed(const struct chip_access *access, const struct block *block) {
    const struct served_chip *chip = &access->chips[block->core.chip];
    return !chip->lost && !chip->unused && access->now.poll >= chip->resume_poll;
}

/* ---- access.c. A failure has been dealt with; the caller only gives up for now. ---- */

bool block_read(struct chip_access *access, const struct block *block, uint32_t address, void *bytes, uint32_t size);
bool block_write(struct chip_access *access, const struct block *block, uint32_t address, const void *bytes,
                 uint32_t size);
/* Tries for a few seconds while the block's chip says "later". After that the chip is lost. */
void block_await_chip(struct chip_access *access, const struct block *block);

bool block_store(struct chip_access *access, const struct block *block, struct store store);

/* Also false if the chip gave all ones. A ring is RING_BROKEN or RING_UNSIGNED only if two reads have agreed on it. */
bool block_audit(struct chip_access *access, const struct block *block, struct audit *audit);

/* Reads the header and the context. `front` has room for MAX_FRONT_BYTES. */
bool block_read_front(struct chip_access *access, const struct block *block, uint32_t *front);

bool ring_read_write_word(struct chip_access *access, const struct block *block, const struct ring *ring,
                          uint32_t *write_word);

/* Reads from one offset up to `words->end`, and sets `words->size`. */
bool ring_read_words(struct chip_access *access, const struct block *block, const struct ring_area *area, uint32_t from,
                     struct ring_words *words);

/* Call it after reading stamps and before showing them: they are taken to lie before the sample. */
void block_sample_clock(struct chip_access *access, const struct block *block);

/* ---- read_ahead.c ---- */

/* The reads that come next to a block, in their order. */
struct read_plan {
    uint32_t count;
    struct planned_read {
        uint32_t address, size;
    } reads[DPRINT_MAX_RISCS];
};
typedef void read_planner(const void *context, const struct block *block, struct read_plan *plan);

/* Whole words. The reads of one plan together are no larger than MAX_FRONT_BYTES. */
static inline void plan_read(struct read_plan *plan, uint32_t address, uint32_t size) {
    plan->reads[plan->count++] = (struct planned_read){address, size};
}

/* Any other access ends a block's plan, so a read that checks another is always made after it. */
void blocks_read_ahead(const struct chip_access *access, const block_vector *blocks, read_planner *planner,
                       const void *context);
bool block_take_early_read(const struct block *block, uint32_t address, void *bytes, uint32_t size);
void block_forget_early_read(const struct block *block);
void blocks_forget_early_reads(const struct chip_access *access, const block_vector *blocks);
