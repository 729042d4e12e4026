/* Answers questions about the RISCs, for the report of a hang. */
#include "decoder/wire/context.h"
#include "host/server/rest.h"

size_t server_block_count(const struct dprint_server *server) {
    return server->blocks.count;
}

uint32_t server_ring_count(const struct dprint_server *server) {
    return server->source_count;
}

uint32_t server_unfinished_count(const struct dprint_server *server) {
    return server->unfinished_count;
}

bool server_has_halt(const struct dprint_server *server) {
    return server->has_halt;
}

bool server_device_has_stopped(const struct dprint_server *server) {
    return server->device_stopped;
}

static void add_wait_slot(struct risc_report *report, const struct dprint_layout *layout, const uint32_t *front,
                          uint32_t ring) {
    const char *wait_slot = context_wait_slot(layout, front, ring);
    memcpy(report->wait_slot, wait_slot, sizeof report->wait_slot);
}

static void add_status(struct risc_report *report, const struct dprint_layout *layout, const uint32_t *front,
                       uint32_t ring, const struct ring_status *status) {
    report->state = status->state;
    report->launch = status->launch;
    report->progress = status->write_word + status->dropped + status->sent;
    if (layout_has_context(layout) && status->launch != 0) {
        const struct dprint_log_entry *entry = context_log_entry(layout, front, ring, status->launch);
        report->op = entry->op;
        report->kernel = entry->kernel;
        for (uint32_t launch = status->launch - 1; context_log_keeps(layout, launch, status->launch); launch--) {
            entry = context_log_entry(layout, front, ring, launch);
            report->earlier[report->earlier_count].op = entry->op;
            report->earlier[report->earlier_count++].kernel = entry->kernel;
        }
    }
}

/* A kernel with nothing of ours logs no launch. The firmware has its op, from when it has loaded the kernel. */
static void add_bare_launch(struct risc_report *report, const struct dprint_layout *layout, const uint32_t *front,
                            uint32_t ring, const struct ring_status *status) {
    const uint32_t op = context_log_entry(layout, front, ring, status->launch + 1)->op;
    if (op != 0) {
        const struct risc_report before = *report;
        *report = (struct risc_report){.state = DPRINT_RISC_RUNNING, .launch = status->launch + 1, .op = op};
        report->earlier[0].op = before.op;
        report->earlier[0].kernel = before.kernel;
        memcpy(&report->earlier[1], before.earlier, sizeof before.earlier - sizeof before.earlier[0]);
        report->earlier_count = before.launch == 0 ? 0 : before.earlier_count + 1;
    }
}

static bool says_idle(const struct dprint_layout *layout, const uint32_t *front) {
    const uint32_t *first_slot = layout_has_context(layout) ? context_wait_slot(layout, front, 0) : NULL;
    return first_slot != NULL && (*first_slot & DPRINT_CORE_IS_IDLE) != 0;
}

static void plan_front(const void *server, const struct block *block, struct read_plan *plan) {
    (void)server;
    if (block->stage != BLOCK_TO_CLEAR) {
        plan_read(plan, block->layout.address, layout_front_bytes(&block->layout));
    }
}

void server_begin_reading_blocks(struct dprint_server *server) {
    blocks_read_ahead(&server->access, &server->blocks, plan_front, server);
}

void server_end_reading_blocks(struct dprint_server *server) {
    blocks_forget_early_reads(&server->access, &server->blocks);
}

static bool read_report(struct dprint_server *server, const struct block *block, struct core_report *report) {
    union {
        struct header header;
        uint32_t front[MAX_FRONT_BYTES / 4];
    } copy;
    if (!block_read_front(&server->access, block, copy.front)) {
        return false;
    }
    const bool is_idle = says_idle(&block->layout, copy.front);
    report->shows_firmware = block->has_our_plan && is_idle;
    FOR_EACH_RING(ring, block) {
        struct ring_status status = block->format->status(&block->layout, &copy.header, ring->index);
        struct risc_report *risc = &report->reports[ring->risc];
        if (layout_has_context(&block->layout)) {
            add_wait_slot(risc, &block->layout, copy.front, ring->index);
        }
        if (ring_is_signed(&status)) {
            add_status(risc, &block->layout, copy.front, ring->index, &status);
        }
        if (status.integrity == RING_SOUND && status.is_loaded && risc->wait_slot[0] == DPRINT_SLOT_NOT_OURS) {
            add_bare_launch(risc, &block->layout, copy.front, ring->index, &status);
        }
        report->shows_firmware |= block->has_our_plan && ring_is_signed(&status);
        report->holds_garbage |= block->has_our_plan && status.is_foreign;
    }
    return true;
}

bool server_read_block(struct dprint_server *server, size_t index, struct core_report *report) {
    struct block *block = server->blocks.items[index];
    struct rest *rest = &block->rest;
    *report = (struct core_report){.core = block->core};
    if (block->stage == BLOCK_TO_CLEAR || !block_may_be_accessed(&server->access, block) ||
        block_is_loading(&server->access, block)) {
        return false;
    }
    if (block_is_vacant(server, block) || (rest->is_resting && !block_has_ring(block))) {
        report->shows_firmware = rest->is_resting;
        return true;
    }
    if (rest->report != NULL) {
        *report = *rest->report;
        return true;
    }
    if (!read_report(server, block, report)) {
        return false;
    }
    if (rest->is_resting && (rest->report = malloc(sizeof *report)) != NULL) {
        *rest->report = *report;
    }
    return true;
}

bool server_last_print(const struct dprint_server *server, struct dprint_core core, uint32_t risc, struct bytes *text) {
    struct block *block = NULL;
    const struct ring *ring = server_find_ring(server, core, risc, &block);
    return ring != NULL && ring->source != NO_SOURCE &&
           decoder_last_print(server->sink.decoder, ring->source, ring->status.launch, text);
}
