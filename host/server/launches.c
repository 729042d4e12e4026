/*
 * Reads each RISC's log of launches, and its note of the stack. The log is short, so a RISC may overwrite entries
 * before a visit.
 */
#include "decoder/wire/context.h"
#include "host/server/state.h"
#include "util/clock.h"

#define STACK_PERIOD_NS (200 * NS_PER_MS)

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
    server->has_new_launches = true;
}

static void show_log(struct dprint_server *server, struct block *block) {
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

/* An op's cores mostly overflow alike, so only the first is named. */
static bool is_known_overflow(const struct dprint_server *server, uint32_t ring, uint32_t kernel) {
    VECTOR_FOR(block, &server->blocks) {
        if ((*block)->stacks.overflowed_kernels[ring] == kernel) {
            return true;
        }
    }
    return false;
}

static void report_overflow(struct dprint_server *server, struct block *block, struct ring *ring, uint32_t op,
                            uint32_t kernel) {
    if (server->checks.on_overflow != NULL && server_kernel_name(server, kernel) != NULL) {
        ring_pass_overflow(server, block, ring, op, kernel);
        return;
    }
    const bool is_known = is_known_overflow(server, ring->index, kernel);
    block->stacks.overflowed_kernels[ring->index] = kernel;
    /* A stray store names no kernel. */
    const char *name = is_known ? NULL : server_kernel_name(server, kernel);
    if (name != NULL) {
        sink_notice(&server->sink, event_about(ring_source(server, block, ring)), DPRINT_RUN_FAILED,
                    "kernel %s has overflowed its stack in op %u, into the RISC's own variables. That can cause wrong "
                    "results or a hang",
                    name, op);
    }
}

/* A kernel whose first frame is too large may never end, so its note is read while it runs. */
static void check_running_stack(struct dprint_server *server, struct block *block, struct ring *ring) {
    const struct dprint_layout *layout = &block->layout;
    uint32_t front[MAX_FRONT_BYTES / 4];
    struct dprint_stack_note note;
    struct audit after;
    if (!block_read_front(&server->access, block, front) ||
        !block_read(&server->access, block, context_stack_note_address(layout, ring->index), &note, sizeof note) ||
        !block_audit(&server->access, block, &after)) {
        return;
    }
    const struct ring_status *status = &after.rings[ring->index];
    if (note.pointer < note.base && status->integrity == RING_SOUND && status->state == DPRINT_RISC_RUNNING &&
        status->launch == ring->status.launch) {
        const struct dprint_log_entry *entry = context_log_entry(layout, front, ring->index, status->launch);
        report_overflow(server, block, ring, entry->op, entry->kernel);
    }
}

/* Changes whenever a kernel starts or ends. */
static uint32_t progress_of(const struct block *block) {
    uint32_t progress = 0;
    FOR_EACH_RING(ring, block) {
        progress += 2 * ring->status.launch - (ring->status.state == DPRINT_RISC_RUNNING);
    }
    return progress;
}

static void check_stacks(struct dprint_server *server, struct block *block) {
    const struct dprint_layout *layout = &block->layout;
    const uint64_t now_ns = server->access.now.host_ns;
    const bool is_due = server->finishing || server->flushing || now_ns - block->stacks.checked_ns >= STACK_PERIOD_NS;
    struct dprint_stack_note notes[DPRINT_MAX_RISCS];
    if (!block->has_our_plan || context_stack_notes_bytes(layout) == 0 || !is_due ||
        progress_of(block) == block->stacks.progress ||
        !block_read(&server->access, block, context_stack_note_address(layout, 0), notes,
                    context_stack_notes_bytes(layout))) {
        return;
    }
    block->stacks.checked_ns = now_ns;
    block->stacks.progress = progress_of(block);
    FOR_EACH_RING(ring, block) {
        const struct dprint_stack_note *note = &notes[ring->index];
        if (note->kernel != 0) {
            report_overflow(server, block, ring, note->op, note->kernel);
        }
        if (note->pointer < note->base && ring->status.state == DPRINT_RISC_RUNNING) {
            check_running_stack(server, block, ring);
        }
    }
}

void block_show_launches(struct dprint_server *server, struct block *block) {
    show_log(server, block);
    check_stacks(server, block);
}
