/* The last look at a ring: does it end where its write word says? */
#include "decoder/wire/framing.h"
#include "host/server/state.h"

/* Moves past the next record if it is of this kind. */
static bool take_kind(struct batch *rest, uint32_t version, enum record_kind kind) {
    struct batch after = *rest;
    const uint32_t *record = batch_take_record(&after, version);
    if (record == NULL || record_kind_of(*record) != kind) {
        return false;
    }
    *rest = after;
    return true;
}

/* A RISC publishes one record, or one whole long print. Returns the bytes of that if a terminator follows, or zero. */
static uint32_t unpublished_bytes(uint32_t version, const struct ring_words *words) {
    struct batch rest = {words->words, words->words + words->size / 4};
    if (take_kind(&rest, version, RECORD_HEAD)) {
        bool has_fragments = false;
        while (take_kind(&rest, version, RECORD_FRAGMENT)) {
            has_fragments = true;
        }
        if (has_fragments && !take_kind(&rest, version, RECORD_END)) {
            return 0;
        }
    } else {
        batch_take_record(&rest, version);
    }
    return rest.at != rest.end && *rest.at == DPRINT_TERMINATOR ? 4 * (uint32_t)(rest.at - words->words) : 0;
}

static bool has_terminator(const struct block *block, const struct ring *ring) {
    return ring_is_found(ring) && ring->status.area.capacity != 0 && block->format->is_guarded &&
           block->layout.when_full != DPRINT_OVERWRITE;
}

void block_plan_end_checks(const void *server, const struct block *block, struct read_plan *plan) {
    (void)server;
    FOR_EACH_RING(ring, block) {
        if (has_terminator(block, ring)) {
            plan_read(plan, ring->status.area.address + ring->consumed.offset, 4);
        }
    }
}

/* From the host's position once around the ring. The last word is the terminator of a print that fills it. */
static bool read_whole_ring(struct dprint_server *server, const struct block *block, const struct ring *ring,
                            struct ring_words *words) {
    const struct ring_area *area = &ring->status.area;
    words->end = (ring->consumed.offset + area->capacity - 4) % area->capacity;
    if (!ring_read_words(&server->access, block, area, ring->consumed.offset, words) ||
        !block_read(&server->access, block, area->address + words->end, words->words + words->size / 4, 4)) {
        return false;
    }
    words->size += 4;
    return true;
}

void ring_check_end(struct dprint_server *server, struct block *block, struct ring *ring) {
    const struct ring_area *area = &ring->status.area;
    uint32_t first_word = 0;
    if (!has_terminator(block, ring) ||
        !block_read(&server->access, block, area->address + ring->consumed.offset, &first_word, sizeof first_word) ||
        first_word == DPRINT_TERMINATOR) {
        return;
    }
    struct ring_words words = {.words = server->batch_words};
    uint32_t write_word = 0;
    if (!read_whole_ring(server, block, ring, &words) ||
        !ring_read_write_word(&server->access, block, ring, &write_word) || !ring_continues_at(ring, write_word) ||
        area_position(area, write_word).offset != ring->consumed.offset) {
        return;
    }
    /* A RISC may have been stopped after a record's last store, and before its write word moved. */
    const bool has_ended = ring->status.launch != 0 && ring->status.state == DPRINT_RISC_IDLE;
    words.size = has_ended ? 0 : unpublished_bytes(block->layout.version, &words);
    if (words.size == 0) {
        ring_report_damage(server, block, ring, NULL, DPRINT_DATA_FAILED,
                           "its ring goes on after its write position. Something has written over the print block; "
                           "prints may be missing");
        return;
    }
    block_sample_clock(&server->access, block);
    if (ring->state == RING_STATE_FOUND) {
        ring_announce(server, block, ring, &words, NULL);
    }
    ring_show_words(server, block, ring, &words);
}
