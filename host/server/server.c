#include <stdlib.h>

#include "decoder/wire/context.h"
#include "host/server/chips.h"
#include "host/server/state.h"
#include "util/clock.h"

#define ALL_CHIPS ((struct chip_range){.count = MAX_CHIPS})

static bool claim_chips(struct dprint_device *device, struct dprint_error *error) {
    if (device->served) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the device already has a print server");
    }
    for (uint32_t chip = 0; device->ops.claim != NULL && chip < dprint_device_chip_count(device); chip++) {
        if (!device->ops.claim(device->context, chip, error)) {
            return false;
        }
    }
    return true;
}

/* Under `exec`, the chips come later. */
static bool has_chips(const struct dprint_device *device) {
    return !dprint_device_chip(device, 0)->left_out;
}

struct dprint_server *dprint_server_create(struct dprint_device *device, const struct dprint_server_options *options,
                                           struct dprint_error *error) {
    struct dprint_server_options chosen;
    SCOPED(bytes) warnings = {0};
    struct dprint_server *server = NULL;
    if (!options_copy(&chosen, sizeof chosen, options, error) ||
        (has_chips(device) && !selection_check(chosen.selection, device, &warnings, error)) ||
        (!chosen.read_only && !claim_chips(device, error))) {
        goto failed;
    }
    server = calloc(1, sizeof *server);
    if (server == NULL || (server->access.chips = calloc(MAX_CHIPS, sizeof *server->access.chips)) == NULL) {
        fail_memory(error);
        goto failed;
    }
    if (!sink_open(&server->sink, &chosen, error)) {
        goto failed;
    }
    server->device = server->access.device = device;
    server->access.sink = &server->sink;
    server->kernels = (struct kernels){.hooks = &server->hooks, .sink = &server->sink};
    server->reports_unfinished = true;
    device->served |= !chosen.read_only;
    access_read_clocks(&server->access);
    server->access.start_ns = server->access.now.device_ns;
    for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
        server_announce_chip(server, chip);
    }
    server_warn_all(server, &warnings);
    return server;

failed:
    dprint_server_destroy(server);
    return NULL;
}

void dprint_server_destroy(struct dprint_server *server) {
    if (server == NULL) {
        return;
    }
    if (server->device != NULL && !server->sink.options.read_only) {
        server->device->served = false;
    }
    VECTOR_FOR(block, &server->blocks) {
        block_destroy(*block);
    }
    sink_close(&server->sink);
    kernels_free(&server->kernels);
    VECTOR_FREE(&server->layouts);
    VECTOR_FREE(&server->blocks);
    VECTOR_FREE(&server->hot.blocks);
    free(server->access.chips);
    free(server);
}

bool server_chip_is_lost(const struct dprint_server *server, uint32_t chip) {
    return server->access.chips[chip].lost;
}

void server_access_failed(struct dprint_server *server, uint32_t index, const struct dprint_error *error) {
    access_note_failure(&server->access, index, error);
}

void server_set_hooks(struct dprint_server *server, const struct server_hooks *hooks) {
    server->hooks = *hooks;
}

void server_notice(struct dprint_server *server, enum dprint_severity severity, const char *message) {
    sink_notice(&server->sink, ABOUT_NOBODY, severity, "%s", message);
}

void dprint_server_allow_bundles(struct dprint_server *server) {
    decoder_allow_bundles(server->sink.decoder);
}

void dprint_server_record_launches(struct dprint_server *server) {
    server->records_launches = true;
    if (server->device->keep_in_step != NULL) {
        server->device->keep_in_step(server->device->context);
    }
}

void server_set_filter(struct dprint_server *server, const struct launch_filter *filter) {
    settings_set_filter(&server->settings, filter);
}

void server_set_tap(struct dprint_server *server, uint64_t tap) {
    server->settings.tap[0] = (uint32_t)tap;
    server->settings.tap[1] = (uint32_t)(tap >> 32);
}

void server_leave_unfinished_to_caller(struct dprint_server *server) {
    server->reports_unfinished = false;
}

bool dprint_server_add_elf(struct dprint_server *server, const char *path, struct dprint_error *error) {
    struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error) &&
              (server_add_kernel(server, &file, error) || fail_within(error, "%s", path));
    kernel_file_close(&file);
    /* Look before the caller launches the kernel, or its first prints would pass for those of an earlier run. */
    if (ok && server->hooks.presence == NULL) {
        server_survey(server);
    }
    return ok;
}

/* Shows all that the ring still has to show. A live block must have been drained. */
static void empty_ring(struct dprint_server *server, struct block *block, struct ring *ring) {
    if (!block_is_recorder(server, block)) {
        if (ring_is_found(ring)) {
            ring_settle(server, block, ring);
        }
    } else if (ring->state == RING_STATE_UNSEEN) {
        ring_read_once(server, block, ring);
    }
}

static void empty_block(struct dprint_server *server, struct block *block) {
    if (!block_is_recorder(server, block)) {
        block_drain(server, block);
    } else if (server->finishing) {
        block_await_chip(&server->access, block);
    }
    FOR_EACH_RING(ring, block) {
        empty_ring(server, block, ring);
    }
}

void server_explain(struct dprint_server *server, struct dprint_core core, uint32_t risc, enum dprint_severity severity,
                    const char *reason) {
    struct block *block = NULL;
    struct ring *ring = server_find_ring(server, core, risc, &block);
    if (ring != NULL && ring_is_selected(ring)) {
        if (!block_is_recorder(server, block)) {
            block_drain(server, block);
        }
        empty_ring(server, block, ring);
        if (!ring->explained) {
            ring_show_stop(server, block, ring, severity, reason);
        }
    } else if (reason != NULL) {
        const char *name = arch_risc(device_arch(server->device, core.chip), core.type, risc).name;
        sink_notice(&server->sink, ABOUT_NOBODY, severity, "%s: %s", risc_name(core, name).text, reason);
    }
}

static void report_faults(struct dprint_server *server) {
    SCOPED(bytes) message = {0};
    for (struct dprint_fault fault; device_next_fault(server->device, &fault);) {
        fault.cause[sizeof fault.cause - 1] = 0;
        if (fault.whole_device) {
            server_drain(server);
            server->device_stopped = true;
            sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_RUN_FAILED, "the simulator has stopped: %s", fault.cause);
        } else if (device_has_core(server->device, fault.core) &&
                   fault.risc < arch_risc_count(device_arch(server->device, fault.core.chip), fault.core.type)) {
            message.size = 0;
            bytes_printf(&message, "fault: %s, at pc 0x%x", fault.cause, fault.pc);
            if (server->hooks.on_fault != NULL) {
                server->hooks.on_fault(server->hooks.context, &fault, &message);
            }
            server_explain(server, fault.core, fault.risc, DPRINT_RUN_FAILED, bytes_string(&message));
        }
    }
}

static bool check_sink(const struct dprint_server *server, struct dprint_error *error) {
    if (server->sink.failure.status != DPRINT_OK) {
        *error = server->sink.failure;
    }
    return server->sink.failure.status == DPRINT_OK;
}

static bool check_device(const struct dprint_server *server, struct dprint_error *error) {
    for (uint32_t chip = 0; !server->device_stopped && chip < dprint_device_chip_count(server->device); chip++) {
        if (!server->access.chips[chip].lost) {
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "no chip is left to serve");
}

enum dprint_poll dprint_server_poll(struct dprint_server *server, struct dprint_error *error) {
    access_read_clocks(&server->access);
    server_survey(server);
    bool busy = server_sweep(server);
    report_faults(server);
    server_settle_checks(server, false);
    sink_flush_if_due(&server->sink, server->access.now.host_ns);
    if (!check_sink(server, error) || !check_device(server, error)) {
        return DPRINT_POLL_FAILED;
    }
    return busy ? DPRINT_POLL_BUSY : DPRINT_POLL_IDLE;
}

static bool is_on(const struct block *block, struct chip_range chips) {
    return block->core.chip - chips.first < chips.count;
}

static void empty_blocks(struct dprint_server *server, struct chip_range chips, bool includes_recorders) {
    access_read_clocks(&server->access);
    server_survey(server);
    blocks_read_ahead(&server->access, &server->blocks, block_plan_drain, server);
    /* A hook may add blocks meanwhile. */
    for (size_t index = 0; index < server->blocks.count; index++) {
        struct block *block = server->blocks.items[index];
        if (block->stage == BLOCK_SERVED && is_on(block, chips) &&
            (includes_recorders || !block_is_recorder(server, block))) {
            empty_block(server, block);
        }
    }
    blocks_forget_early_reads(&server->access, &server->blocks);
}

void server_drain(struct dprint_server *server) {
    empty_blocks(server, ALL_CHIPS, true);
    server_settle_checks(server, true);
}

void server_flush(struct dprint_server *server) {
    server->flushing = server->checks.settle != NULL;
    empty_blocks(server, ALL_CHIPS, false);
    server->flushing = false;
    server_settle_checks(server, true);
    sink_flush(&server->sink);
}

static void finish_block(struct dprint_server *server, struct block *block) {
    FOR_EACH_RING(ring, block) {
        if (!server->sink.options.read_only) {
            ring_unmute(server, block, ring);
        }
        ring_check_end(server, block, ring);
    }
    block_show_launches(server, block);
}

static void finish_chips(struct dprint_server *server, struct chip_range chips) {
    server->finishing = true;
    empty_blocks(server, chips, true);
    report_faults(server);
    blocks_read_ahead(&server->access, &server->blocks, block_plan_end_checks, server);
    for (size_t index = 0; index < server->blocks.count; index++) {
        if (is_on(server->blocks.items[index], chips)) {
            finish_block(server, server->blocks.items[index]);
        }
    }
    blocks_forget_early_reads(&server->access, &server->blocks);
    server_settle_checks(server, true);
    /* After all output, so that these are the last lines on the screen. */
    VECTOR_FOR(block, &server->blocks) {
        FOR_EACH_RING(ring, *block) {
            if (is_on(*block, chips) && ring_is_found(ring) && !server->access.chips[(*block)->core.chip].lost) {
                ring_show_last_state(server, *block, ring);
            }
        }
    }
}

void server_end_chips(struct dprint_server *server, struct chip_range chips) {
    finish_chips(server, chips);
    server->finishing = false;
    for (uint32_t chip = chips.first; chip < chips.first + chips.count; chip++) {
        struct served_chip *served = &server->access.chips[chip];
        *served = (struct served_chip){.unused = true, .selection = served->selection};
        server_select(server, chip, served->selection); /* so nothing more is said of its rings */
    }
}

bool dprint_server_finish(struct dprint_server *server, struct dprint_error *error) {
    finish_chips(server, ALL_CHIPS);
    sink_end(&server->sink);
    return check_sink(server, error);
}
