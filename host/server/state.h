/*
 * A server's state, and the calls between its parts. Each part uses only those before it:
 *
 *     read_ahead.c  reads many blocks at once, where a device can
 *     access.c      reads and writes a block's bytes, and gives up a chip that fails
 *     kernels.c     knows the ELF files and the names of ops
 *     report.c      turns what has been read into events
 *     blocks.c      makes, clears and surveys the blocks
 *     launches.c    reads the logs of launches
 *     ring.c        follows one ring through its states
 *     ring_end.c    takes the last look at a ring
 *     recorder.c    reads a ring once, without writing
 *     visit.c       orders the reads and writes of one visit to a block
 *     sweep.c       chooses the block to visit next
 *     inspect.c     answers questions about the RISCs
 *     server.c      has the public calls
 */
#pragma once

#include "host/server/block.h"
#include "host/server/selection.h"
#include "host/server/server.h"
#include "host/server/sink.h"

struct served_chip {
    bool lost, unused;
    bool all_ones_reported;
    uint32_t timeouts;         /* in a row */
    uint64_t resume_poll;      /* after a timeout, the other chips come first */
    struct dprint_error delay; /* why the latest access has to be tried again; DPRINT_OK if it need not */
    bool clock_sampled;
    uint64_t clock_sampled_ns;
};

/* A kernel id that has been added or asked for. */
struct known_kernel {
    uint32_t id;
    char *path; /* null if the hook did not find it */
};

struct dprint_server {
    struct dprint_device *device;
    struct server_hooks hooks;
    struct sink sink;
    struct served_chip *chips;
    struct dprint_settings settings;
    bool records_launches, reports_unfinished;

    VECTOR(struct dprint_layout) layouts;
    VECTOR(struct block *) blocks;
    bool survey_due; /* some block is not BLOCK_SERVED */
    VECTOR(struct block *) hot;
    size_t next_hot;

    void *kernels;                /* a tree of struct known_kernel, for tsearch() */
    VECTOR(uint32_t) asked_sites; /* that the hook has heard of */

    uint32_t source_count, unfinished_count;
    uint64_t start_ns;
    struct moment now;
    bool has_halt, device_stopped, finishing;
    uint32_t batch_words[(DPRINT_BLOCK_MAX_BYTES + BATCH_PADDING) / 4];
};

/* Whether its rings are read only once, at the end. */
static inline bool block_is_recorder(const struct dprint_server *server, const struct block *block) {
    return server->sink.options.read_only || block->layout.when_full == DPRINT_OVERWRITE;
}

static inline bool block_may_be_accessed(const struct dprint_server *server, const struct block *block) {
    const struct served_chip *chip = &server->chips[block->core.chip];
    return !chip->lost && !chip->unused && server->now.poll >= chip->resume_poll;
}

/* ---- read_ahead.c ---- */

/* The reads that come next to a block, in their order. */
struct read_plan {
    uint32_t count;
    struct planned_read {
        uint32_t address, size;
    } reads[DPRINT_MAX_RISCS];
};
typedef void read_planner(const struct dprint_server *server, const struct block *block, struct read_plan *plan);

/* Whole words. The reads of one plan together are no larger than MAX_FRONT_BYTES. */
static inline void plan_read(struct read_plan *plan, uint32_t address, uint32_t size) {
    plan->reads[plan->count++] = (struct planned_read){address, size};
}

/* Any other access ends a block's plan, so a read that checks another is always made after it. */
void server_read_ahead(struct dprint_server *server, read_planner *planner);
bool block_take_early_read(const struct block *block, uint32_t address, void *bytes, uint32_t size);
void block_forget_early_read(const struct block *block);
void server_forget_early_reads(struct dprint_server *server);

/* ---- access.c. A failure has been dealt with; the caller only gives up for now. ---- */

bool block_read(struct dprint_server *server, const struct block *block, uint32_t address, void *bytes, uint32_t size);
bool block_write(struct dprint_server *server, const struct block *block, uint32_t address, const void *bytes,
                 uint32_t size);
bool block_store(struct dprint_server *server, const struct block *block, struct store store);

/* Also false if the chip gave all ones. A ring is RING_BROKEN or RING_UNSIGNED only if two reads have agreed on it. */
bool block_audit(struct dprint_server *server, const struct block *block, struct audit *audit);

/* Reads the header and the context. `front` has room for MAX_FRONT_BYTES. */
bool block_read_front(struct dprint_server *server, const struct block *block, uint32_t *front);

bool ring_read_write_word(struct dprint_server *server, const struct block *block, const struct ring *ring,
                          uint32_t *write_word);

/* Reads from one offset up to `words->end`, and sets `words->size`. */
bool ring_read_words(struct dprint_server *server, const struct block *block, const struct extent *extent,
                     uint32_t from, struct ring_words *words);

/* Call it after reading stamps and before showing them: they are taken to lie before the sample. */
void block_sample_clock(struct dprint_server *server, const struct block *block);

/* ---- kernels.c ---- */

/* Learns a file's sites, name and id. */
bool server_learn_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error);

/* Lets the hooks supply what a launch's records need. Either id may be zero. */
void server_prepare_launch(struct dprint_server *server, uint32_t op, uint32_t kernel);
void server_prepare_batch(struct dprint_server *server, const struct block *block, const struct ring_words *words);
void server_forget_kernels(struct dprint_server *server);

/* ---- report.c ---- */

/* Gives the ring a source if it has none, and returns the source's number. */
uint32_t ring_source(struct dprint_server *server, const struct block *block, struct ring *ring);

/*
 * Tells the decoder of the ring's generation, before its first words, which may be none. `status` was read after them,
 * and is null if it cannot be trusted or the RISC has written more since.
 */
void ring_announce(struct dprint_server *server, const struct block *block, struct ring *ring,
                   const struct ring_words *first, const struct ring_status *status);

void ring_show_words(struct dprint_server *server, const struct block *block, struct ring *ring,
                     const struct ring_words *words);

/* For the events that have at most a count. */
void ring_show(struct dprint_server *server, const struct block *block, struct ring *ring, enum event_type type,
               uint64_t count);
void ring_show_stall(struct dprint_server *server, const struct block *block, struct ring *ring);
void ring_show_stop(struct dprint_server *server, const struct block *block, struct ring *ring,
                    enum dprint_severity severity, const char *reason);

/* Each says so once if the status has the RISC halted. The second also does if its kernel is still running. */
void ring_show_halt(struct dprint_server *server, const struct block *block, struct ring *ring);
void ring_show_last_state(struct dprint_server *server, const struct block *block, struct ring *ring);

void ring_warn(struct dprint_server *server, const struct block *block, struct ring *ring, const char *message);

/* Keeps a header in the capture, for people. */
void block_keep_header(struct dprint_server *server, const struct block *block, const struct header *header);

/* Once for each block. `header` may be null. */
void ring_report_damage(struct dprint_server *server, struct block *block, struct ring *ring,
                        const struct header *header, enum dprint_severity severity, const char *what);

/* Reports what is wrong with a ring's status by itself, if anything is. Returns whether its counts can be trusted. */
bool ring_check_status(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit);

/* ---- blocks.c ---- */

/* Starts serving the blocks that are ready, and says what they already held. */
void server_survey(struct dprint_server *server);

/* Writes our placements and settings again where they are gone. */
void block_keep_plan(struct dprint_server *server, struct block *block, const struct audit *audit);

/* The ring of this RISC, or null. */
struct ring *server_find_ring(const struct dprint_server *server, struct dprint_core core, uint32_t risc,
                              struct block **block);

/* ---- launches.c ---- */

/* Shows the launches that have ended since the last call; when the server finishes, also those that have not. */
void block_show_launches(struct dprint_server *server, struct block *block);

/* ---- ring.c ---- */

/* Gives the RISC the room of words that have been read. */
void ring_consume(struct dprint_server *server, const struct block *block, struct ring *ring,
                  const struct ring_words *words);

/* Mends the host's words of an intact ring, if something has changed them. Call it before ring_consume(). */
void ring_check_own_words(struct dprint_server *server, struct block *block, struct ring *ring,
                          const struct audit *audit);

/*
 * Moves the ring on by what an audit says of it. `unshown`: words that were read just before it, and not shown. Returns
 * whether the ring is new, and so is to be adopted with a later audit.
 */
bool ring_review(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit,
                 const struct ring_words *unshown);
void ring_adopt(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit);

/* Shows the drops and the waiting that follow the ring's last record. */
void ring_settle(struct dprint_server *server, const struct block *block, struct ring *ring);

void ring_unmute(struct dprint_server *server, const struct block *block, struct ring *ring);

/* ---- ring_end.c ---- */

/* Shows a print that lies beyond the write position, and reports anything else that does. */
void ring_check_end(struct dprint_server *server, struct block *block, struct ring *ring);
read_planner block_plan_end_checks;

/* ---- recorder.c ---- */

void ring_read_once(struct dprint_server *server, struct block *block, struct ring *ring);

/* ---- visit.c ---- */

/* Returns whether there was anything new. */
bool block_visit(struct dprint_server *server, struct block *block);

/* False if a visit would read nothing now. */
bool block_needs_visit(const struct dprint_server *server, const struct block *block);

/* ---- sweep.c ---- */

/* Visits every block. Returns whether any had something new. */
bool server_sweep(struct dprint_server *server);

/* Tries for a few seconds while the block's chip says "later". After that the chip is lost. */
void block_await_chip(struct dprint_server *server, const struct block *block);

/* Until a visit finds nothing, or so often that the kernel must still be printing. */
void block_drain(struct dprint_server *server, struct block *block);
read_planner block_plan_drain;
