/* What the parts of the server share. server.c has the calls, sweep.c chooses cores, and the rest read them. */
#pragma once

#include "host/server/selection.h"
#include "host/server/server.h"
#include "host/server/sink.h"

/* A simulator's time may crawl or race, so a delay is measured on the device's clock and in polls. */
struct moment {
    uint64_t device_ns, host_ns, poll;
};

struct ring {
    uint32_t index, risc;
    uint32_t source; /* its number plus one; zero until it has one */
    bool selected, muted;
    uint32_t seen; /* the write word at the last visit */

    /* One generation of the ring. */
    bool live;
    uint32_t consumed;                /* a position */
    bool released;                    /* the read word should equal `consumed` */
    bool announced;                   /* the decoder knows of this generation */
    struct dprint_ring_status status; /* the latest sound one */
    uint32_t reported, waited;        /* as far as shown */
    uint64_t stall_shown_ns;
    struct moment active;
    bool quiet;
    bool explained; /* the user has been told why it stopped */
};

/* One core's print block. */
struct block {
    struct dprint_core core;
    struct dprint_layout layout;
    uint32_t capacity, signature; /* of each ring */
    bool reserved;
    bool damage_reported;
    bool all_muted;
    bool audit_due;
    struct moment audited;
    bool crowded;           /* a visit has found a ring at least a third full */
    uint32_t heat, stamina; /* see sweep.c */
    uint32_t ring_count;
    struct ring rings[];
};

/* A block's first bytes, as read. */
struct header {
    uint32_t words[DPRINT_MAX_RISCS * DPRINT_RING_HEADER_BYTES / 4];
};

struct served_chip {
    bool lost, all_ones_reported;
    uint32_t timeouts;    /* in a row */
    uint64_t resume_poll; /* after a timeout, the other chips come first */
    bool clock_sampled;
    uint64_t clock_sampled_ns;
};

struct dprint_server {
    struct dprint_device *device;
    struct server_hooks hooks;
    struct sink sink;
    struct served_chip *chips;
    struct bytes layouts; /* struct dprint_layout */
    struct bytes blocks;  /* struct block * */
    size_t surveyed;      /* of those */
    struct bytes hot;     /* struct block *, of those with heat */
    size_t next_hot;
    struct bytes asked_ids; /* uint32_t: sites that the hook has heard of */
    uint32_t source_count, unfinished_count;
    uint64_t start_ns;
    struct moment now;
    bool device_stopped, finishing;
    uint32_t spans[(DPRINT_BLOCK_MAX_BYTES + SPAN_PADDING) / 4];
};

static inline struct block *server_block(const struct dprint_server *server, size_t index) {
    return ARRAY_ITEMS(&server->blocks, struct block *)[index];
}

/* Whether its rings are read only once, at the end. */
static inline bool block_is_recorder(const struct dprint_server *server, const struct block *block) {
    return server->sink.options.read_only || block->layout.when_full == DPRINT_OVERWRITE;
}

/* ---- access.c: a block's bytes. A failure has been dealt with; the caller only gives up for now. ---- */

bool block_read(struct dprint_server *server, const struct block *block, uint32_t offset, void *bytes, uint32_t size);

bool block_write(struct dprint_server *server, const struct block *block, uint32_t offset, const void *bytes,
                 uint32_t size);

/* Also false if the chip gave all ones. */
bool block_read_header(struct dprint_server *server, const struct block *block, struct header *header);
struct dprint_ring_status header_status(const struct header *header, const struct block *block,
                                        const struct ring *ring);

bool ring_read_position(struct dprint_server *server, const struct block *block, const struct ring *ring,
                        uint32_t *write);
bool ring_read_status(struct dprint_server *server, const struct block *block, const struct ring *ring,
                      struct dprint_ring_status *status);

/* Reads from one position up to another, and gives the size. */
bool ring_read_span(struct dprint_server *server, const struct block *block, const struct ring *ring, uint32_t from,
                    uint32_t to, uint32_t *words, uint32_t *size);

/* `field` is an offset into the status. */
bool ring_write_status(struct dprint_server *server, const struct block *block, const struct ring *ring, size_t field,
                       uint32_t value);

static inline bool position_is_sound(const struct block *block, uint32_t position) {
    return DPRINT_OFFSET(position) < block->capacity && position % 4 == 0;
}

/* Where a RISC takes its unread bytes to begin. */
static inline uint32_t ring_unread_position(const struct block *block, uint32_t read, uint32_t write) {
    return DPRINT_GENERATION(read) == DPRINT_GENERATION(write) && position_is_sound(block, read)
               ? read
               : write - DPRINT_OFFSET(write);
}

/* Call it after reading spans and before showing them: their stamps are taken to lie before the sample. */
void block_sample_clock(struct dprint_server *server, const struct block *block);

/* ---- report.c: what has been read, as events. ---- */

/* Gives the ring a source if it has none, and returns the source's number. */
uint32_t ring_source(struct dprint_server *server, const struct block *block, struct ring *ring);

/* `status` was read after the span, which may be empty. `is_latest`: so was a write position, and the span ends there.
 */
void ring_announce(struct dprint_server *server, const struct block *block, struct ring *ring, const uint32_t *words,
                   uint32_t size, bool is_latest);
void ring_show_span(struct dprint_server *server, const struct block *block, struct ring *ring, const uint32_t *words,
                    uint32_t size);
void ring_show_stall(struct dprint_server *server, const struct block *block, struct ring *ring);
void ring_show_stop(struct dprint_server *server, const struct block *block, struct ring *ring,
                    enum dprint_severity severity, const char *reason);

/* Says so if the status has the RISC halted or, at the end, still running. */
void ring_show_state(struct dprint_server *server, const struct block *block, struct ring *ring);

/* Once for each block. The header stays in the capture. */
void block_report_damage(struct dprint_server *server, struct block *block, struct ring *ring,
                         const struct header *header, enum dprint_severity severity, const char *what);

/* Says what the blocks that are new since the last call already held. */
void server_survey(struct dprint_server *server);

/* ---- live.c and recorder.c: the two ways to read a ring. ---- */

/* Returns whether there was anything new. */
bool block_visit(struct dprint_server *server, struct block *block);

/* Shows the drops and the waiting that follow the ring's last record. */
void ring_settle(struct dprint_server *server, const struct block *block, struct ring *ring);
void block_unmute(struct dprint_server *server, struct block *block);

void ring_read_recorder(struct dprint_server *server, struct block *block, struct ring *ring);

/* ---- sweep.c ---- */

/* Visits every block. Returns whether any had something new. */
bool server_sweep(struct dprint_server *server);

/* Until a visit finds nothing, or so often that the kernel must still be printing. */
void block_drain(struct dprint_server *server, struct block *block);
