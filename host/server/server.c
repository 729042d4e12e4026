#include <stdlib.h>

#include "host/server/state.h"
#include "util/clock.h"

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

static void read_clocks(struct dprint_server *server) {
    server->now.device_ns = device_now_ns(server->device);
    server->now.host_ns = monotonic_ns();
    server->now.poll++;
}

static void announce_device(struct dprint_server *server, const struct bytes *warnings) {
    for (uint32_t index = 0; index < dprint_device_chip_count(server->device); index++) {
        const char *arch = device_arch(server->device, index)->name;
        uint64_t hz = (uint64_t)dprint_device_chip(server->device, index)->clock_mhz * 1000000;
        sink_put(&server->sink, (struct event){EVENT_CHIP, index, hz, 0, arch, strlen(arch) + 1});
    }
    for (uint32_t index = 0; index < dprint_device_chip_count(server->device); index++) {
        const struct dprint_chip *chip = dprint_device_chip(server->device, index);
        const struct dprint_selection *selection = server->sink.options.selection;
        server->chips[index].lost = !chip_is_usable(chip);
        if (chip->left_out && (selection == NULL || number_list_has(&selection->chips, index))) {
            sink_notice(
                &server->sink, 0, DPRINT_WARNING,
                "chip %u is remote and is not served: its prints are dropped after one wait. --remote serves it",
                index);
        } else if (chip->fault[0] != 0) {
            sink_notice(&server->sink, 0, DPRINT_RUN_FAILED, "chip %u cannot be used: %s", index, chip->fault);
        }
    }
    for (struct cursor left = cursor_over(warnings->data, warnings->size); cursor_left(&left) != 0;) {
        server_notice(server, DPRINT_WARNING, cursor_take_field(&left));
    }
}

struct dprint_server *dprint_server_create(struct dprint_device *device, const struct dprint_server_options *options,
                                           struct dprint_error *error) {
    struct dprint_server_options chosen;
    struct bytes warnings = {0};
    struct dprint_server *server = NULL;
    if (!options_copy(&chosen, sizeof chosen, options, error) ||
        !selection_check(chosen.selection, device, &warnings, error) ||
        (!chosen.read_only && !claim_chips(device, error))) {
        goto failed;
    }
    server = calloc(1, sizeof *server);
    if (server == NULL || (server->chips = calloc(dprint_device_chip_count(device), sizeof *server->chips)) == NULL) {
        fail_memory(error);
        goto failed;
    }
    if (!sink_open(&server->sink, &chosen, error)) {
        goto failed;
    }
    server->device = device;
    device->served |= !chosen.read_only;
    read_clocks(server);
    server->start_ns = server->now.device_ns;
    announce_device(server, &warnings);
    bytes_free(&warnings);
    return server;

failed:
    bytes_free(&warnings);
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
    ARRAY_FOR(struct block *, block, &server->blocks) {
        free(*block);
    }
    sink_close(&server->sink);
    bytes_free(&server->layouts);
    bytes_free(&server->blocks);
    bytes_free(&server->hot);
    bytes_free(&server->asked_ids);
    free(server->chips);
    free(server);
}

void server_set_hooks(struct dprint_server *server, const struct server_hooks *hooks) {
    server->hooks = *hooks;
}

void server_notice(struct dprint_server *server, enum dprint_severity severity, const char *message) {
    sink_notice(&server->sink, 0, severity, "%s", message);
}

size_t server_block_count(const struct dprint_server *server) {
    return ARRAY_COUNT(&server->blocks, struct block *);
}

uint32_t server_ring_count(const struct dprint_server *server) {
    return server->source_count;
}

uint32_t server_unfinished_count(const struct dprint_server *server) {
    return server->unfinished_count;
}

/* Shows all that the ring still has to show. */
static void empty_ring(struct dprint_server *server, struct block *block, struct ring *ring) {
    if (block_is_recorder(server, block) && !ring->live) {
        ring_read_recorder(server, block, ring);
    } else if (!block_is_recorder(server, block) && ring->live) {
        ring_settle(server, block, ring);
    }
}

void server_explain(struct dprint_server *server, struct dprint_core core, uint32_t risc, enum dprint_severity severity,
                    const char *reason) {
    for (size_t index = 0; index < server->surveyed; index++) {
        struct block *block = server_block(server, index);
        if (!core_equals(block->core, core) || (block->layout.risc_mask >> risc & 1) == 0) {
            continue;
        }
        struct ring *ring = &block->rings[__builtin_popcount(block->layout.risc_mask & ((1u << risc) - 1))];
        if (ring->selected) {
            if (!block_is_recorder(server, block)) {
                block_drain(server, block);
            }
            empty_ring(server, block, ring);
            if (!ring->explained) {
                ring_show_stop(server, block, ring, severity, reason);
            }
            return;
        }
    }
    const char *name = arch_risc(device_arch(server->device, core.chip), core.type, risc).name;
    sink_notice(&server->sink, 0, severity, "%s: %s", risc_name(core, name).text, reason);
}

static void report_faults(struct dprint_server *server) {
    struct bytes message = {0};
    for (struct dprint_fault fault; device_next_fault(server->device, &fault);) {
        fault.cause[sizeof fault.cause - 1] = 0;
        if (fault.whole_device) {
            server_drain(server);
            server->device_stopped = true;
            sink_notice(&server->sink, 0, DPRINT_RUN_FAILED, "the simulator has stopped: %s", fault.cause);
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
    bytes_free(&message);
}

static bool check_sink(const struct dprint_server *server, struct dprint_error *error) {
    if (server->sink.failure.status != DPRINT_OK) {
        *error = server->sink.failure;
    }
    return server->sink.failure.status == DPRINT_OK;
}

static bool check_device(const struct dprint_server *server, struct dprint_error *error) {
    for (uint32_t chip = 0; !server->device_stopped && chip < dprint_device_chip_count(server->device); chip++) {
        if (!server->chips[chip].lost) {
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_DEVICE, "no chip is left to serve");
}

enum dprint_poll dprint_server_poll(struct dprint_server *server, struct dprint_error *error) {
    read_clocks(server);
    server_survey(server);
    bool busy = server_sweep(server);
    report_faults(server);
    sink_flush_if_due(&server->sink, server->now.host_ns);
    if (!check_sink(server, error) || !check_device(server, error)) {
        return DPRINT_POLL_FAILED;
    }
    return busy ? DPRINT_POLL_BUSY : DPRINT_POLL_IDLE;
}

void server_drain(struct dprint_server *server) {
    read_clocks(server);
    server_survey(server);
    for (size_t index = 0; index < server->surveyed; index++) {
        struct block *block = server_block(server, index);
        if (!block_is_recorder(server, block)) {
            block_drain(server, block);
        }
        for (struct ring *ring = block->rings; ring < block->rings + block->ring_count; ring++) {
            if (ring->selected) {
                empty_ring(server, block, ring);
            }
        }
    }
}

bool dprint_server_finish(struct dprint_server *server, struct dprint_error *error) {
    server_drain(server);
    report_faults(server);
    /* After all output, so that these are the last lines on the screen. */
    server->finishing = true;
    ARRAY_FOR(struct block *, block, &server->blocks) {
        block_unmute(server, *block);
        for (struct ring *ring = (*block)->rings; ring < (*block)->rings + (*block)->ring_count; ring++) {
            if (ring->live && !server->chips[(*block)->core.chip].lost) {
                ring_show_state(server, *block, ring);
            }
        }
    }
    sink_end(&server->sink);
    return check_sink(server, error);
}
