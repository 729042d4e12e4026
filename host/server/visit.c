/*
 * One visit to a block, while its RISCs write.
 *
 * A read is no snapshot, and anything may overwrite the block at any time. So words count as records only if the
 * ring's generation, read after them, is still what it was before. An idle block costs one read. A busy one costs a
 * read of the new words, a read of the write words, and a write that gives the room back.
 */
#include "decoder/wire/context.h"
#include "host/server/state.h"
#include "util/clock.h"

/* Some changes leave the write words alone, so now and then a visit reads the whole header. That is an audit. */
#define AUDIT_PERIOD_NS (50 * NS_PER_MS)
#define QUIET_AUDIT_PERIOD_NS (2 * NS_PER_SECOND) /* what still runs on a quiet chip is mostly dispatch */
#define AUDIT_PERIOD_POLLS 256u

struct visit {
    struct audit audit; /* its header also takes the write words when they are read alone */
    bool has_audit;     /* of the latest read */
    bool needs_audit;
    bool has_words;
    struct ring_words words[DPRINT_MAX_RISCS];
};

static bool audit_is_due(const struct chip_access *access, const struct block *block) {
    const uint64_t period_ns = access->chips[block->core.chip].is_quiet ? QUIET_AUDIT_PERIOD_NS : AUDIT_PERIOD_NS;
    return block->audit_due || access->now.device_ns - block->audited.device_ns >= period_ns ||
           access->now.poll - block->audited.poll >= AUDIT_PERIOD_POLLS;
}

static bool follows_launches(const struct dprint_server *server, const struct block *block) {
    return server->records_launches && layout_has_context(&block->layout);
}

static bool is_all_muted(const struct block *block) {
    FOR_EACH_RING(ring, block) {
        if (ring->state != RING_STATE_MUTED) {
            return false;
        }
    }
    return true;
}

bool block_needs_visit(const struct dprint_server *server, const struct block *block) {
    return audit_is_due(&server->access, block) || !is_all_muted(block);
}

/* Whether the write words show anything but more records in a ring that the server follows. */
static bool has_surprise(const struct dprint_server *server, const struct block *block, const struct header *header) {
    FOR_EACH_RING(ring, block) {
        uint32_t write_word = header->words[ring->index];
        if (!ring_is_found(ring)) {
            if (ring->state != RING_STATE_MUTED && write_word != ring->write_word) {
                return true;
            }
        } else if (!ring_continues_at(ring, write_word) || ring->release_due ||
                   (follows_launches(server, block) &&
                    context_launch_differs(&block->layout, header, ring->index, &ring->status))) {
            return true;
        }
    }
    return false;
}

static bool read_header(struct dprint_server *server, struct block *block, struct visit *visit) {
    visit->has_audit = visit->needs_audit;
    if (visit->has_audit) {
        if (!block_audit(&server->access, block, &visit->audit)) {
            return false;
        }
    } else {
        uint32_t size = follows_launches(server, block) ? context_poll_bytes(&block->layout) : 4 * block->ring_count;
        if (!block_read(&server->access, block, block->layout.address, visit->audit.header.words, size)) {
            return false;
        }
        visit->needs_audit = has_surprise(server, block, &visit->audit.header);
    }
    return true;
}

static bool read_new_words(struct dprint_server *server, const struct block *block, struct visit *visit) {
    uint32_t *free_words = server->batch_words;
    FOR_EACH_RING(ring, block) {
        struct ring_words *words = &visit->words[ring->index];
        uint32_t write_word = visit->audit.header.words[ring->index];
        *words = (struct ring_words){.words = free_words};
        if (!ring_continues_at(ring, write_word)) {
            continue;
        }
        /* Rings that a stray store has made overlap may hold more than the block. The rest waits for the next visit. */
        if ((size_t)(free_words - server->batch_words) * 4 + ring->status.area.capacity > DPRINT_BLOCK_MAX_BYTES) {
            continue;
        }
        words->end = area_position(&ring->status.area, write_word).offset;
        if (!ring_read_words(&server->access, block, &ring->status.area, ring->consumed.offset, words)) {
            return false;
        }
        free_words += words->size / 4;
        if (words->size != 0) {
            visit->has_words = true;
            visit->needs_audit |= ring->state == RING_STATE_FOUND;
        }
    }
    return true;
}

static bool is_confirmed(const struct ring *ring, const struct visit *visit) {
    if (visit->has_audit) {
        return ring_is_intact(ring, &visit->audit.rings[ring->index]);
    }
    return ring_continues_at(ring, visit->audit.header.words[ring->index]);
}

static void release_rings(struct dprint_server *server, struct block *block, const struct visit *visit) {
    FOR_EACH_RING(ring, block) {
        const struct ring_words *words = &visit->words[ring->index];
        ring->write_word = visit->audit.header.words[ring->index];
        if (!is_confirmed(ring, visit)) {
            continue;
        }
        if (visit->has_audit) {
            ring_check_own_words(server, block, ring, &visit->audit);
        }
        if (words->size != 0) {
            ring_consume(server, block, ring, words);
            block->schedule.crowded |= 3 * words->size >= ring->status.area.capacity;
        }
    }
}

static void show_rings(struct dprint_server *server, struct block *block, struct visit *visit) {
    block_sample_clock(&server->access, block);
    FOR_EACH_RING(ring, block) {
        struct ring_words *words = &visit->words[ring->index];
        if (words->size == 0 || !is_confirmed(ring, visit)) {
            continue;
        }
        if (ring->state == RING_STATE_FOUND) {
            const struct ring_status *status = &visit->audit.rings[ring->index];
            bool is_latest = area_position(&status->area, status->write_word).offset == words->end;
            ring_announce(server, block, ring, words, is_latest && status->integrity == RING_SOUND ? status : NULL);
        }
        ring_show_words(server, block, ring, words);
        words->size = 0;
    }
}

/* The words of the audit that showed a signature may be older than it, so all are read again. */
static void adopt_rings(struct dprint_server *server, struct block *block, uint32_t new_rings) {
    struct audit audit;
    if (new_rings == 0 || !block_audit(&server->access, block, &audit)) {
        return;
    }
    FOR_EACH_RING(ring, block) {
        if ((new_rings >> ring->index & 1) != 0) {
            ring_adopt(server, block, ring, &audit);
        }
    }
}

static void review_rings(struct dprint_server *server, struct block *block, const struct visit *visit) {
    block->audit_due = false;
    block->audited = server->access.now;
    uint32_t new_rings = 0;
    FOR_EACH_RING(ring, block) {
        if (ring_review(server, block, ring, &visit->audit, &visit->words[ring->index])) {
            new_rings |= 1u << ring->index;
        }
    }
    adopt_rings(server, block, new_rings);
    block_keep_plan(server, block, &visit->audit);
    block_show_launches(server, block);
}

/* Returns whether a write word has changed. */
static bool visit_once(struct dprint_server *server, struct block *block) {
    struct visit visit;
    visit.needs_audit = audit_is_due(&server->access, block);
    visit.has_words = false;
    if (!block_needs_visit(server, block)) {
        return false;
    }
    if (!read_header(server, block, &visit) || !read_new_words(server, block, &visit)) {
        return false;
    }
    bool has_news = visit.has_words;
    FOR_EACH_RING(ring, block) {
        has_news |= ring_is_selected(ring) && visit.audit.header.words[ring->index] != ring->write_word;
    }
    if (visit.has_words && !read_header(server, block, &visit)) {
        return false;
    }
    if (visit.needs_audit && !visit.has_audit && !read_header(server, block, &visit)) {
        return false;
    }
    if (!visit.has_words && !visit.has_audit) {
        return false;
    }
    /* The RISCs get their room back before any time goes into formatting. */
    release_rings(server, block, &visit);
    if (visit.has_words) {
        show_rings(server, block, &visit);
    }
    if (visit.has_audit) {
        review_rings(server, block, &visit);
        /* What follows a change of a write word, such as a signature, must be seen soon. */
        block->audit_due |= has_news && !visit.has_words;
    }
    return has_news;
}

static bool has_ring_to_read(const struct block *block) {
    FOR_EACH_RING(ring, block) {
        if (ring->state == RING_STATE_FOUND &&
            area_position(&ring->status.area, ring->write_word).offset != ring->consumed.offset) {
            return true;
        }
    }
    return false;
}

bool block_visit(struct dprint_server *server, struct block *block) {
    bool has_news = visit_once(server, block);
    /* A ring that has just been found may already be full. */
    if (block->audit_due && has_ring_to_read(block)) {
        has_news |= visit_once(server, block);
    }
    return has_news;
}
