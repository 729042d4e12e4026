/* Reads what a ring holds, once, without writing to the chip. */
#include "decoder/wire/framing.h"
#include "host/server/state.h"

#define MAX_ATTEMPTS 100u

enum attempt { ATTEMPT_FAILED, ATTEMPT_OVERTAKEN, ATTEMPT_GOOD };

struct ring_copy {
    struct audit audit; /* read after the words */
    struct ring_words words;
    bool is_latest; /* nothing has been sent or dropped since */
};

/* Words from the oldest record on stay as they are for as long as the read word does. */
static enum attempt take_copy(struct dprint_server *server, struct block *block, struct ring *ring,
                              struct ring_copy *copy) {
    struct audit audit;
    uint32_t write_word = 0;
    if (!block_audit(&server->access, block, &audit)) {
        return ATTEMPT_FAILED;
    }
    const struct ring_status *before = &audit.rings[ring->index];
    if (!ring_can_be_followed(before)) {
        ring_check_status(server, block, ring, &audit);
        return ATTEMPT_FAILED;
    }
    if (!ring_read_write_word(&server->access, block, ring, &write_word)) {
        return ATTEMPT_FAILED;
    }
    const struct position write = area_position(&before->area, write_word);
    if (write.generation != DPRINT_GENERATION(before->write_word)) {
        return ATTEMPT_OVERTAKEN;
    }
    if (!area_has(&before->area, write.offset) || !before->oldest_is_sound) {
        ring_report_damage(server, block, ring, &audit.header, DPRINT_DATA_FAILED,
                           "its positions are no words of its ring. Something has written over the print block");
        return ATTEMPT_FAILED;
    }
    copy->words = (struct ring_words){.words = server->batch_words, .end = write.offset};
    bool has_words = !before->muted || block->layout.when_full == DPRINT_OVERWRITE;
    if (!ring_read_words(&server->access, block, &before->area, has_words ? before->oldest : write.offset,
                         &copy->words) ||
        !block_audit(&server->access, block, &copy->audit)) {
        return ATTEMPT_FAILED;
    }
    const struct ring_status *after = &copy->audit.rings[ring->index];
    if (!ring_read_write_word(&server->access, block, ring, &ring->write_word)) {
        return ATTEMPT_FAILED;
    }
    copy->is_latest = ring->write_word == write_word && after->sent == before->sent;
    bool is_steady = ring_is_signed(after) && after->read_word == before->read_word &&
                     DPRINT_GENERATION(ring->write_word) == write.generation;
    return is_steady ? ATTEMPT_GOOD : ATTEMPT_OVERTAKEN;
}

/* A stray store into the ring can mislead the RISC as it counts what it overwrites. Its count of prints shows that. */
static bool counts_add_up(const struct block *block, const struct ring_status *status, const struct ring_copy *copy) {
    if (!block->format->is_guarded || !copy->is_latest) {
        return true;
    }
    struct batch batch = {copy->words.words, copy->words.words + copy->words.size / 4};
    uint32_t prints = status->dropped;
    for (const uint32_t *record = NULL; (record = batch_take_record(&batch, block->layout.version)) != NULL;) {
        if (!dprint_is_control(*record)) {
            prints++;
        }
    }
    /* The RISC counts a print just after it has sent it. */
    bool may_be_printing = status->state != DPRINT_RISC_IDLE || status->launch == 0;
    return prints == status->sent || (may_be_printing && prints == status->sent + 1);
}

static void show_overwritten(struct dprint_server *server, struct block *block, struct ring *ring,
                             const struct ring_copy *copy) {
    if (!counts_add_up(block, &ring->status, copy)) {
        ring_report_damage(server, block, ring, &copy->audit.header, DPRINT_DATA_FAILED,
                           "its counts of prints do not add up. Something has written over the print block; prints "
                           "may be missing, and cannot be counted");
    } else if (ring->status.dropped != 0) {
        ring_show(server, block, ring, EVENT_OVERWRITTEN, ring->status.dropped);
    }
}

static void show_copy(struct dprint_server *server, struct block *block, struct ring *ring,
                      const struct ring_copy *copy) {
    const struct ring_status *status = &copy->audit.rings[ring->index];
    const bool overwrites = block->layout.when_full == DPRINT_OVERWRITE;
    const bool is_trusted = ring_check_status(server, block, ring, &copy->audit);
    ring->status = is_trusted ? *status : (struct ring_status){.area = status->area};
    ring->consumed = (struct position){DPRINT_GENERATION(status->write_word), copy->words.end};
    ring->shown_drops = status->reported;
    block_sample_clock(&server->access, block);
    ring_announce(server, block, ring, &copy->words, is_trusted && copy->is_latest ? status : NULL);
    if (overwrites && is_trusted) {
        show_overwritten(server, block, ring, copy);
    }
    if (copy->words.size != 0) {
        ring_show_words(server, block, ring, &copy->words);
    }
    if (!overwrites && is_trusted && copy->is_latest) {
        ring_show(server, block, ring, EVENT_DROPPED, status->dropped);
    }
    if (status->muted) {
        ring_warn(server, block, ring, "a server has muted it, so its ring holds nothing");
    } else if (!status->reported_is_sound) {
        ring_report_damage(server, block, ring, &copy->audit.header, DPRINT_DATA_FAILED,
                           "something has written over its ring's status; prints may be missing");
    }
    ring_show_stall(server, block, ring);
}

void ring_read_once(struct dprint_server *server, struct block *block, struct ring *ring) {
    struct ring_copy copy = {0};
    for (uint32_t attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        switch (take_copy(server, block, ring, &copy)) {
        case ATTEMPT_GOOD:
            show_copy(server, block, ring, &copy);
            return;
        case ATTEMPT_FAILED:
            return;
        case ATTEMPT_OVERTAKEN:
            break;
        }
    }
    const struct ring_status *status = &copy.audit.rings[ring->index];
    ring->state = RING_STATE_FOUND;
    ring->status = (struct ring_status){.launch = status->launch, .state = status->state};
    ring_warn(server, block, ring,
              "its ring changes faster than it can be read, so none of it is shown. Try again once the kernel has "
              "stopped");
}
