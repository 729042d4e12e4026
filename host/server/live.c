/*
 * Serves the rings of one block while their RISCs write. tests/model/ring.pml checks the protocol.
 *
 * A read is no snapshot, and anything may overwrite the block at any time. So bytes count as records only if the
 * ring's generation and signature, read after them, are still what they were before.
 */
#include <stdio.h>

#include "host/server/state.h"
#include "util/clock.h"

/* Some changes leave the write words alone, so now and then a poll reads the whole header instead. */
#define AUDIT_PERIOD_NS (50 * NS_PER_MS)
#define AUDIT_PERIOD_POLLS 256u

#define QUIET_NS (100 * NS_PER_MS)
#define QUIET_POLLS 500u
#define STALL_PERIOD_NS NS_PER_MS

#define READ_FIELD offsetof(struct dprint_ring_status, read)
#define REPORTED_FIELD offsetof(struct dprint_ring_status, reported)

struct pending {
    uint32_t *words;
    uint32_t size;
    uint32_t end; /* a position */
};

static void release(struct dprint_server *server, const struct block *block, struct ring *ring) {
    ring->released = ring_write_status(server, block, ring, READ_FIELD, ring->consumed);
}

static bool status_is_sound(const struct block *block, const struct dprint_ring_status *status) {
    return status->signature == block->signature && status->state <= DPRINT_RISC_HALTED && status->mark_due <= 1;
}

/* The header's write word was read before its signature, and may be older than the ring. So both are read again. */
static void adopt(struct dprint_server *server, struct block *block, struct ring *ring) {
    struct dprint_ring_status status;
    uint32_t write = 0;
    if (!ring_read_status(server, block, ring, &status) || status.signature != block->signature ||
        !ring_read_position(server, block, ring, &write) || !position_is_sound(block, write)) {
        return;
    }
    bool served_before = DPRINT_GENERATION(status.read) == DPRINT_GENERATION(write);
    *ring = (struct ring){
        .index = ring->index,
        .risc = ring->risc,
        .source = ring->source,
        .selected = true,
        .seen = write,
        .live = true,
        .consumed = status.read == DPRINT_MUTED ? write : ring_unread_position(block, status.read, write),
        .status = status,
        .reported = status.reported <= status.dropped ? status.reported : 0,
        .waited = served_before ? status.waited : 0,
        .active = server->now,
    };
    if (status.read == DPRINT_MUTED) {
        sink_notice(&server->sink, ring_source(server, block, ring) + 1, DPRINT_WARNING,
                    "an earlier server left it muted, so its prints up to now are missing");
    }
    release(server, block, ring);
}

static void abandon(struct dprint_server *server, struct block *block, struct ring *ring, const struct header *header,
                    const struct pending *pending) {
    uint32_t write = header->words[ring->index];
    bool ended_well = ring->status.state == DPRINT_RISC_IDLE && ring->status.launch != 0 && pending->size == 0;
    ring->live = false;
    if (ring->announced) {
        ring_show_stall(server, block, ring);
        sink_put(&server->sink, (struct event){.type = EVENT_QUIET, .subject = ring_source(server, block, ring)});
    }
    if (pending->size != 0) {
        sink_put(&server->sink, (struct event){.type = EVENT_EVIDENCE, .data = pending->words, .size = pending->size});
    }
    if (!position_is_sound(block, write)) {
        char what[160];
        snprintf(what, sizeof what,
                 "its write position is 0x%08x, which is no word of its ring of %u bytes. Something has written over "
                 "the print block; prints may be missing",
                 write, block->capacity);
        block_report_damage(server, block, ring, header, DPRINT_DATA_FAILED, what);
    } else if (!ended_well) {
        block_report_damage(server, block, ring, header, pending->size != 0 ? DPRINT_DATA_FAILED : DPRINT_WARNING,
                            "its print block was reset or written over; prints may be missing");
    }
}

void ring_settle(struct dprint_server *server, const struct block *block, struct ring *ring) {
    uint32_t write = 0;
    /* With no record since the status was read, every drop that it counts lies behind what has been shown. */
    if (ring->status.dropped != ring->reported && ring_read_position(server, block, ring, &write) &&
        write == ring->consumed) {
        if (!ring->announced) {
            ring_announce(server, block, ring, &write, 0, true);
        }
        ring->reported = ring->status.dropped;
        sink_put(
            &server->sink,
            (struct event){.type = EVENT_DROPPED, .subject = ring_source(server, block, ring), .a = ring->reported});
        ring_write_status(server, block, ring, REPORTED_FIELD, ring->reported);
    }
    ring_show_stall(server, block, ring);
}

static bool has_been_silent(const struct moment *since, const struct moment *now) {
    return now->device_ns - since->device_ns >= QUIET_NS ||
           (now->poll - since->poll >= QUIET_POLLS && now->host_ns - since->host_ns >= QUIET_NS);
}

static void review_status(struct dprint_server *server, struct block *block, struct ring *ring,
                          const struct dprint_ring_status *status, bool printed) {
    if (printed || status->dropped != ring->status.dropped || status->state != ring->status.state) {
        ring->active = server->now;
        ring->quiet = false;
    }
    ring->explained &= status->launch == ring->status.launch;
    ring->status = *status;
    if (server->now.device_ns - ring->stall_shown_ns >= STALL_PERIOD_NS) {
        ring_show_stall(server, block, ring);
    }
    if (!ring->quiet && ring->seen == ring->consumed && has_been_silent(&ring->active, &server->now)) {
        ring->quiet = true;
        ring_settle(server, block, ring);
        if (ring->announced) {
            sink_put(&server->sink, (struct event){.type = EVENT_QUIET, .subject = ring_source(server, block, ring)});
        }
        ring_show_state(server, block, ring);
    }
}

static bool is_intact(const struct block *block, const struct ring *ring, const struct header *header) {
    uint32_t write = header->words[ring->index];
    return header_status(header, block, ring).signature == block->signature &&
           DPRINT_GENERATION(write) == DPRINT_GENERATION(ring->consumed) && position_is_sound(block, write);
}

static void take_ring(struct dprint_server *server, struct block *block, struct ring *ring, const struct header *header,
                      const struct pending *pending) {
    struct dprint_ring_status status = header_status(header, block, ring);
    if (!status_is_sound(block, &status)) {
        block_report_damage(server, block, ring, header, DPRINT_DATA_FAILED,
                            "something has written over its ring's status; counts of lost prints may be wrong");
        status = ring->status;
    }
    if (pending->size != 0) {
        if (!ring->announced) {
            ring->status.launch = status.launch;
            ring->status.mark_due = status.mark_due;
            ring_announce(server, block, ring, pending->words, pending->size, ring->seen == pending->end);
        }
        ring_show_span(server, block, ring, pending->words, pending->size);
    }
    review_status(server, block, ring, &status, pending->size != 0);
}

static void keep_muted(struct dprint_server *server, const struct block *block, struct ring *ring,
                       const struct header *header) {
    struct dprint_ring_status status = header_status(header, block, ring);
    ring->muted = (block->reserved || status.signature == block->signature) &&
                  (status.read == DPRINT_MUTED || ring_write_status(server, block, ring, READ_FIELD, DPRINT_MUTED));
}

void block_unmute(struct dprint_server *server, struct block *block) {
    for (struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++) {
        uint32_t write = 0;
        if (ring->muted && ring_read_position(server, block, ring, &write)) {
            ring->muted = !ring_write_status(server, block, ring, READ_FIELD, write);
        }
    }
}

static bool read_pending(struct dprint_server *server, const struct block *block, const struct header *header,
                         struct pending *pending, bool *any) {
    uint32_t *words = server->spans;
    for (const struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++, pending++) {
        *pending = (struct pending){words, 0, header->words[ring->index]};
        if (ring->live && DPRINT_GENERATION(pending->end) == DPRINT_GENERATION(ring->consumed) &&
            position_is_sound(block, pending->end) &&
            !ring_read_span(server, block, ring, ring->consumed, pending->end, words, &pending->size)) {
            return false;
        }
        words += pending->size / 4;
    }
    *any = words != server->spans;
    return true;
}

/* The RISCs get their room back before any time goes into formatting. */
static void release_rings(struct dprint_server *server, struct block *block, const struct header *header,
                          const struct pending *pending) {
    for (struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++, pending++) {
        if (!ring->live || !is_intact(block, ring, header)) {
            continue;
        }
        bool tampered = ring->released && header_status(header, block, ring).read != ring->consumed;
        if (pending->size != 0) {
            ring->consumed = pending->end;
            block->crowded |= 3 * pending->size >= block->capacity;
        }
        if (pending->size != 0 || tampered || !ring->released) {
            release(server, block, ring);
        }
        if (tampered) {
            block_report_damage(server, block, ring, header, DPRINT_DATA_FAILED,
                                "something else has moved its read position: a second print server, or a stray store. "
                                "Prints may be wrong or missing");
        }
    }
}

/* Returns whether a ring is new, and so has not been read yet. */
static bool take_rings(struct dprint_server *server, struct block *block, const struct header *header,
                       const struct pending *pending) {
    bool adopted = false;
    block->all_muted = true;
    for (struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++, pending++) {
        ring->seen = header->words[ring->index];
        if (!ring->selected) {
            keep_muted(server, block, ring, header);
        } else if (ring->live && is_intact(block, ring, header)) {
            take_ring(server, block, ring, header, pending);
        } else if (ring->live) {
            abandon(server, block, ring, header, pending);
        }
        if (ring->selected && !ring->live && header_status(header, block, ring).signature == block->signature) {
            adopt(server, block, ring);
            adopted |= ring->live;
        }
        block->all_muted &= ring->muted;
    }
    return adopted;
}

static bool has_news(const struct block *block, const struct header *header) {
    for (const struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++) {
        if (header->words[ring->index] != (ring->live ? ring->consumed : ring->seen)) {
            return true;
        }
    }
    return false;
}

static bool visit_once(struct dprint_server *server, struct block *block, bool *adopted) {
    const struct moment *now = &server->now;
    bool audit = block->audit_due || now->device_ns - block->audited.device_ns >= AUDIT_PERIOD_NS ||
                 now->poll - block->audited.poll >= AUDIT_PERIOD_POLLS;
    struct header header;
    struct pending pending[DPRINT_MAX_RISCS];
    bool any = false;
    if (audit ? !block_read_header(server, block, &header)
              : block->all_muted || !block_read(server, block, 0, header.words, 4 * block->ring_count)) {
        return false;
    }
    bool news = has_news(block, &header);
    if ((!news && !audit) || !read_pending(server, block, &header, pending, &any) ||
        ((any || !audit) && !block_read_header(server, block, &header))) {
        return false;
    }
    /* What follows a change of a write word, such as a signature or the end of a kernel, must be seen soon. */
    block->audit_due = news && !any;
    block->audited = *now;
    release_rings(server, block, &header, pending);
    if (any) {
        block_sample_clock(server, block);
    }
    *adopted = take_rings(server, block, &header, pending);
    return news;
}

bool block_visit(struct dprint_server *server, struct block *block) {
    bool adopted = false;
    bool news = visit_once(server, block, &adopted);
    return (adopted && visit_once(server, block, &adopted)) || news;
}
