/* Follows one ring through the states of block.h. tests/model/ring.pml checks the protocol. */
#include <stdio.h>

#include "host/server/state.h"
#include "util/clock.h"

#define QUIET_NS (100 * NS_PER_MS)
#define QUIET_POLLS 500u
#define STALL_PERIOD_NS (100 * NS_PER_MS)

/* The store of the read word that gives back all that the host has consumed. */
static struct store release_of(const struct block *block, const struct ring *ring) {
    return header_release(&block->layout, ring->index, ring->consumed);
}

static void release(struct dprint_server *server, const struct block *block, struct ring *ring) {
    ring->release_due = !block_store(&server->access, block, release_of(block, ring));
}

static void report_drops(struct dprint_server *server, const struct block *block, const struct ring *ring) {
    block_store(&server->access, block, header_report(&block->layout, ring->index, ring->shown_drops));
}

void ring_consume(struct dprint_server *server, const struct block *block, struct ring *ring,
                  const struct ring_words *words) {
    ring->consumed.offset = words->end;
    ring->status_is_current = false;
    ring->active = server->access.now;
    ring->silence = RING_ACTIVE;
    release(server, block, ring);
}

static void report_wild_position(struct dprint_server *server, struct block *block, struct ring *ring,
                                 const struct audit *audit) {
    const struct ring_status *status = &audit->rings[ring->index];
    char what[160];
    snprintf(what, sizeof what,
             "its write position is 0x%08x, which is no word of its ring of %u bytes. Something has written over "
             "the print block; prints may be missing",
             status->write_word, status->area.capacity);
    ring_report_damage(server, block, ring, &audit->header, DPRINT_DATA_FAILED, what);
}

static void report_moved_read(struct dprint_server *server, struct block *block, struct ring *ring,
                              const struct audit *audit) {
    ring_report_damage(server, block, ring, &audit->header, DPRINT_DATA_FAILED,
                       "something else has moved its read position: a second print server, or a stray store. Prints "
                       "may be wrong or missing");
}

/* For a ring that cannot be followed. A RISC that finds no sound read word checks its header, and starts again. */
static void ask_for_set_up(struct dprint_server *server, const struct block *block, const struct ring *ring,
                           uint32_t generation) {
    const struct position nowhere = {generation, layout_most_bytes()};
    block_store(&server->access, block, header_release(&block->layout, ring->index, nowhere));
}

/* UNSEEN to FOUND. The audit must be later than the one that first showed the signature. */
void ring_adopt(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit) {
    const struct ring_status *status = &audit->rings[ring->index];
    const struct position write = area_position(&status->area, status->write_word);
    if (!ring_can_be_followed(status)) {
        return;
    }
    if (!area_has(&status->area, write.offset)) {
        report_wild_position(server, block, ring, audit);
        ask_for_set_up(server, block, ring, write.generation);
        return;
    }
    if (status->integrity == RING_BROKEN && !status->oldest_is_sound) {
        ring_check_status(server, block, ring, audit);
        ask_for_set_up(server, block, ring, write.generation);
        return;
    }
    /* Our own last release, if it came after the RISC had set the ring up again, leaves a word that is not sound. */
    const bool had_other_generation = ring->consumed.generation != 0;
    const bool is_trusted = ring_check_status(server, block, ring, audit);
    *ring = (struct ring){
        .index = ring->index,
        .risc = ring->risc,
        .source = ring->source,
        .state = RING_STATE_FOUND,
        .write_word = status->write_word,
        .status = is_trusted ? *status : (struct ring_status){.area = status->area, .dropped = status->reported},
        .consumed = {write.generation, status->oldest_is_sound ? status->oldest : 0},
        .shown_drops = status->reported,
        .shown_waited_ticks = is_trusted && status->was_served ? status->waited_ticks : 0,
        .stall_shown_ns = server->access.now.device_ns,
        .active = server->access.now,
    };
    if (!status->reported_is_sound || (!status->oldest_is_sound && !had_other_generation)) {
        report_moved_read(server, block, ring, audit);
    }
    if (status->muted) {
        ring_warn(server, block, ring, "an earlier server left it muted, so its prints up to now are missing");
        ring->consumed = write;
    }
    if (status->read_word != release_of(block, ring).value) {
        release(server, block, ring);
    }
    if (status->muted || !status->reported_is_sound) {
        report_drops(server, block, ring);
    }
    block->audit_due = true;
}

/* FOUND or ANNOUNCED to UNSEEN. */
static void abandon(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit,
                    const struct ring_words *unshown) {
    const struct ring_status *status = &audit->rings[ring->index];
    const bool has_printed = ring->state == RING_STATE_ANNOUNCED;
    const bool has_ended = ring->status.state == DPRINT_RISC_IDLE && ring->status.launch != 0;
    if (has_printed) {
        ring_show_stall(server, block, ring);
        ring_show(server, block, ring, EVENT_QUIET, 0);
    }
    ring->state = RING_STATE_UNSEEN;
    if (unshown->size != 0) {
        sink_put(&server->sink, (struct event){.type = EVENT_EVIDENCE, .data = unshown->words, .size = unshown->size});
    }
    if (ring_is_signed(status) && !area_has(&status->area, area_position(&status->area, status->write_word).offset)) {
        report_wild_position(server, block, ring, audit);
    }
    ring_check_status(server, block, ring, audit);
    /* A runtime may clear the block between kernels. The RISC says so itself if it was something else. */
    if (unshown->size != 0 || (!has_ended && has_printed)) {
        ring_report_damage(server, block, ring, &audit->header,
                           unshown->size != 0 ? DPRINT_DATA_FAILED : DPRINT_WARNING,
                           "its print block was reset or written over; prints may be missing");
    }
}

void ring_settle(struct dprint_server *server, const struct block *block, struct ring *ring) {
    uint32_t write_word = 0;
    /* With no record since the status was read, every drop that it counts lies behind what has been shown. */
    if (ring->status_is_current && ring->status.dropped != ring->shown_drops &&
        ring_read_write_word(&server->access, block, ring, &write_word) && ring_continues_at(ring, write_word) &&
        area_position(&ring->status.area, write_word).offset == ring->consumed.offset) {
        if (ring->state == RING_STATE_FOUND) {
            ring_announce(server, block, ring, &(struct ring_words){.words = server->batch_words}, &ring->status);
        }
        ring->shown_drops = ring->status.dropped;
        ring_show(server, block, ring, EVENT_DROPPED, ring->shown_drops);
        report_drops(server, block, ring);
    }
    ring_show_stall(server, block, ring);
}

static bool has_been_silent(const struct moment *since, const struct moment *now) {
    return now->device_ns - since->device_ns >= QUIET_NS ||
           (now->poll - since->poll >= QUIET_POLLS && now->host_ns - since->host_ns >= QUIET_NS);
}

static void take_status(struct dprint_server *server, const struct block *block, struct ring *ring,
                        const struct ring_status *status) {
    bool has_moved_on = status->launch != ring->status.launch || status->state != ring->status.state;
    if (status->dropped != ring->status.dropped || status->state != ring->status.state) {
        ring->active = server->access.now;
        ring->silence = RING_ACTIVE;
    }
    if (status->launch != ring->status.launch) {
        ring->explained = false;
    }
    ring->status = *status;
    ring->status_is_current = true;
    if (has_moved_on || server->access.now.device_ns - ring->stall_shown_ns >= STALL_PERIOD_NS) {
        ring_show_stall(server, block, ring);
    }
}

static void notice_silence(struct dprint_server *server, const struct block *block, struct ring *ring) {
    bool has_unread = area_position(&ring->status.area, ring->write_word).offset != ring->consumed.offset;
    if (ring->silence == RING_QUIET || has_unread || !has_been_silent(&ring->active, &server->access.now)) {
        return;
    }
    ring->silence = RING_QUIET;
    ring_settle(server, block, ring);
    if (ring->state == RING_STATE_ANNOUNCED) {
        ring_show(server, block, ring, EVENT_QUIET, 0);
    }
    ring_show_halt(server, block, ring);
}

void ring_check_own_words(struct dprint_server *server, struct block *block, struct ring *ring,
                          const struct audit *audit) {
    const struct ring_status *status = &audit->rings[ring->index];
    bool read_has_moved = !ring->release_due && status->read_word != release_of(block, ring).value;
    bool report_has_moved = status->muted || !status->reported_is_sound;
    if (read_has_moved || report_has_moved) {
        report_moved_read(server, block, ring, audit);
    }
    if (read_has_moved || ring->release_due) {
        release(server, block, ring);
    }
    if (report_has_moved) {
        report_drops(server, block, ring);
    }
}

static void keep_muted(struct dprint_server *server, const struct block *block, struct ring *ring,
                       const struct ring_status *status) {
    bool may_write = block->reserved || ring_is_signed(status);
    bool is_muted =
        may_write && (status->muted || block_store(&server->access, block, header_mute(&block->layout, ring->index)));
    ring->state = is_muted ? RING_STATE_MUTED : RING_STATE_IGNORED;
    ring->status = *status;
}

void ring_unmute(struct dprint_server *server, const struct block *block, struct ring *ring) {
    uint32_t write_word = 0;
    /* A RISC that was left out has no room of its own. */
    if (ring->state != RING_STATE_MUTED || ring->status.left_out ||
        !ring_read_write_word(&server->access, block, ring, &write_word)) {
        return;
    }
    ring->consumed = area_position(&ring->status.area, write_word);
    ring->shown_drops = ring->status.dropped;
    release(server, block, ring);
    report_drops(server, block, ring);
    ring->state = RING_STATE_IGNORED;
}

bool ring_review(struct dprint_server *server, struct block *block, struct ring *ring, const struct audit *audit,
                 const struct ring_words *unshown) {
    const struct ring_status *status = &audit->rings[ring->index];
    server->has_halt |= status->integrity == RING_SOUND && status->state == DPRINT_RISC_HALTED;
    if (!ring_is_selected(ring)) {
        keep_muted(server, block, ring, status);
        return false;
    }
    if (ring_is_found(ring) && !ring_is_intact(ring, status)) {
        abandon(server, block, ring, audit, unshown);
    }
    if (!ring_is_found(ring)) {
        const bool is_to_adopt = ring_can_be_followed(status);
        if (!is_to_adopt) {
            ring_check_status(server, block, ring, audit);
        }
        return is_to_adopt;
    }
    if (ring_check_status(server, block, ring, audit)) {
        take_status(server, block, ring, status);
        notice_silence(server, block, ring);
    } else if (status->integrity == RING_BROKEN) {
        ring->status.state = DPRINT_RISC_IDLE; /* nothing is known against it */
        notice_silence(server, block, ring);
    }
    return false;
}
