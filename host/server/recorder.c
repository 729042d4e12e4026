/* Reads what a ring holds, once, without writing to the chip. */
#include "host/server/state.h"

#define MAX_ATTEMPTS 100u

struct snapshot {
    uint32_t size;
    bool is_latest; /* no record has followed */
};

/* Bytes from the read position on stay as they are for as long as it does. */
static bool take_snapshot(struct dprint_server *server, struct block *block, struct ring *ring,
                          struct snapshot *snapshot, bool *steady) {
    struct dprint_ring_status before;
    uint32_t write = 0;
    uint32_t write_after = 0;
    if (!ring_read_status(server, block, ring, &before) || before.signature != block->signature ||
        !ring_read_position(server, block, ring, &write)) {
        return false;
    }
    uint32_t oldest = block->layout.when_full == DPRINT_OVERWRITE ? before.read
                      : before.read == DPRINT_MUTED               ? write
                                                                  : ring_unread_position(block, before.read, write);
    if (!position_is_sound(block, write) || !position_is_sound(block, oldest)) {
        struct header header;
        if (block_read_header(server, block, &header)) {
            block_report_damage(server, block, ring, &header, DPRINT_DATA_FAILED,
                                "its positions are no words of its ring. Something has written over the print block");
        }
        return false;
    }
    if (!ring_read_span(server, block, ring, oldest, write, server->spans, &snapshot->size) ||
        !ring_read_status(server, block, ring, &ring->status) ||
        !ring_read_position(server, block, ring, &write_after)) {
        return false;
    }
    snapshot->is_latest = write_after == write;
    *steady = ring->status.signature == block->signature && ring->status.read == before.read &&
              DPRINT_GENERATION(write_after) == DPRINT_GENERATION(write);
    return true;
}

static void show_snapshot(struct dprint_server *server, const struct block *block, struct ring *ring,
                          const struct snapshot *snapshot) {
    const struct dprint_ring_status *status = &ring->status;
    bool overwrites = block->layout.when_full == DPRINT_OVERWRITE;
    /* The read word has the count's low half, and moves first. */
    uint32_t overwritten = overwrites ? status->dropped + (uint16_t)((status->read >> 16) - status->dropped) : 0;
    uint32_t source = ring_source(server, block, ring);
    ring->reported = overwrites || status->reported > status->dropped ? 0 : status->reported;
    block_sample_clock(server, block);
    ring_announce(server, block, ring, server->spans, snapshot->size, snapshot->is_latest);
    if (overwritten != 0) {
        sink_put(&server->sink, (struct event){.type = EVENT_OVERWRITTEN, .subject = source, .a = overwritten});
    }
    if (snapshot->size != 0) {
        ring_show_span(server, block, ring, server->spans, snapshot->size);
    }
    if (!overwrites && snapshot->is_latest) {
        sink_put(&server->sink, (struct event){.type = EVENT_DROPPED, .subject = source, .a = status->dropped});
    }
    if (!overwrites && status->read == DPRINT_MUTED) {
        sink_notice(&server->sink, source + 1, DPRINT_WARNING, "a server has muted it, so its ring holds nothing");
    }
    ring_show_stall(server, block, ring);
}

void ring_read_recorder(struct dprint_server *server, struct block *block, struct ring *ring) {
    struct snapshot snapshot = {0};
    bool steady = false;
    for (uint32_t attempt = 0; !steady && attempt < MAX_ATTEMPTS; attempt++) {
        if (!take_snapshot(server, block, ring, &snapshot, &steady)) {
            return;
        }
    }
    ring->live = true;
    if (steady) {
        show_snapshot(server, block, ring, &snapshot);
    } else {
        sink_notice(&server->sink, ring_source(server, block, ring) + 1, DPRINT_WARNING,
                    "its ring changes faster than it can be read, so none of it is shown. Try again once the kernel "
                    "has stopped");
    }
}
