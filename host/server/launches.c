/* Reads each RISC's log of launches. The log is short, so a RISC may overwrite entries before a visit. */
#include "decoder/wire/context.h"
#include "host/server/state.h"

/* How many of the ring's launches can be shown now. */
static uint32_t launches_to_show(const struct dprint_server *server, const struct ring *ring) {
    if (!ring_is_found(ring) || ring->status.launch == 0) {
        return 0;
    }
    return ring->status.state == DPRINT_RISC_IDLE || server->finishing ? ring->status.launch : ring->status.launch - 1;
}

static void show_launch(struct dprint_server *server, const struct block *block, struct ring *ring, uint32_t launch,
                        const struct dprint_log_entry *entry) {
    struct event event = {.type = EVENT_LAUNCH,
                          .source = ring_source(server, block, ring),
                          .count = launch - ring->shown_launches - 1,
                          .launch = launch};
    server_prepare_names(server, block->core.chip, entry->op, entry->kernel);
    struct bytes *data = sink_begin_data(&server->sink);
    bytes_append_varint(data, entry->op);
    bytes_append_varint(data, entry->kernel);
    bytes_append_varint(data, entry->begin);
    if (launch != ring->status.launch || ring->status.state == DPRINT_RISC_IDLE) {
        bytes_append_varint(data, entry->end);
    }
    sink_put_with_data(&server->sink, event);
    ring->shown_launches = launch;
}

void block_show_launches(struct dprint_server *server, struct block *block) {
    if (!server->records_launches || !layout_has_context(&block->layout)) {
        return;
    }
    bool has_news = false;
    FOR_EACH_RING(ring, block) {
        has_news |= launches_to_show(server, ring) > ring->shown_launches;
    }
    uint32_t front[MAX_FRONT_BYTES / 4];
    struct audit after;
    if (!has_news || !block_read_front(&server->access, block, front) || !block_audit(&server->access, block, &after)) {
        return;
    }
    block_sample_clock(&server->access, block);
    FOR_EACH_RING(ring, block) {
        const struct ring_status *status = &after.rings[ring->index];
        const uint32_t last = launches_to_show(server, ring);
        if (last <= ring->shown_launches || !ring_is_intact(ring, status)) {
            continue;
        }
        uint32_t first = last - min_u32(last - ring->shown_launches, block->layout.log_depth) + 1;
        for (uint32_t launch = first; launch <= last; launch++) {
            if (context_log_keeps(&block->layout, launch, status->launch)) {
                show_launch(server, block, ring, launch, context_log_entry(&block->layout, front, ring->index, launch));
            }
        }
    }
}
