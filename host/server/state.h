/*
 * A server's state, and the calls between its parts. They reach the chips through access.h, and each uses only those
 * before it:
 *
 *     kernels.c     knows the ELF files and the names of ops
 *     report.c      turns what has been read into events
 *     blocks.c      makes, clears and surveys the blocks
 *     launches.c    reads the logs of launches
 *     ring.c        follows one ring through its states
 *     ring_end.c    takes the last look at a ring
 *     recorder.c    reads a ring once, without writing
 *     visit.c       orders the reads and writes of one visit to a block
 *     rest.c        says whether a block is worth a visit
 *     sweep.c       chooses the block to visit next
 *     skipping.c    tells running kernels which ops print nothing
 *     inspect.c     answers questions about the RISCs
 *     chips.c       starts the serving of a chip
 *     server.c      has the public calls
 */
#pragma once

#include "host/server/access.h"
#include "host/server/kernels.h"
#include "host/server/selection.h"
#include "host/server/server.h"
#include "host/server/sink.h"

/* The blocks that get extra visits; see sweep.c. */
struct hot_blocks {
    block_vector blocks;
    size_t next;
};

struct dprint_server {
    struct dprint_device *device;
    struct server_hooks hooks;
    struct check_listener checks;
    struct sink sink;
    struct chip_access access;
    struct dprint_settings settings;
    bool records_launches, reports_unfinished;
    bool has_new_launches; /* in this sweep. The logs are short, so the next must follow at once */

    VECTOR(struct dprint_layout) layouts;
    block_vector blocks;
    bool survey_due; /* some block is not BLOCK_SERVED */
    struct hot_blocks hot;

    struct kernels kernels;

    uint32_t source_count, unfinished_count;
    bool has_halt, device_stopped, finishing, flushing;
    uint32_t batch_words[(DPRINT_BLOCK_MAX_BYTES + BATCH_PADDING) / 4];
};

/* Whether its rings are read only once, at the end. */
static inline bool block_is_recorder(const struct dprint_server *server, const struct block *block) {
    return server->sink.options.read_only || block->layout.when_full == DPRINT_OVERWRITE;
}

/* ---- checks.c ---- */

static inline void server_settle_checks(struct dprint_server *server, bool is_urgent) {
    if (server->checks.settle != NULL) {
        server->checks.settle(server->checks.context, is_urgent);
    }
}

/* There must be a listener. */
void ring_pass_overflow(struct dprint_server *server, struct block *block, struct ring *ring, uint32_t op,
                        uint32_t kernel);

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

/* Until a visit finds nothing, or so often that the kernel must still be printing. */
void block_drain(struct dprint_server *server, struct block *block);
read_planner block_plan_drain;
