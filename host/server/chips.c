/* The start of serving a chip. */
#include "host/server/chips.h"

#include "host/server/state.h"
#include "util/clock.h"

#define LONGEST_LOADING_NS (120 * NS_PER_SECOND) /* with a cold build, in case that we miss its end */

/* For the verdicts that are drawn from a capture. */
static void note_unseen_chips(struct dprint_server *server) {
    SCOPED(bytes) numbers = {0};
    for (uint32_t index = 0; index < server->device->chips.count; index++) {
        if (dprint_device_chip(server->device, index)->fault[0] != 0) {
            bytes_printf(&numbers, "%s%u", numbers.size != 0 ? ", " : "", index);
        }
    }
    server_note_fact(server, "unseen", bytes_string(&numbers));
}

void server_announce_chip(struct dprint_server *server, uint32_t index) {
    const struct dprint_chip *chip = dprint_device_chip(server->device, index);
    const struct dprint_selection *selection = server->sink.options.selection;
    const char *arch = device_arch(server->device, index)->name;
    const uint64_t hz = (uint64_t)chip->clock_mhz * 1000000;
    sink_put(&server->sink,
             (struct event){.type = EVENT_CHIP, .chip = index, .hz = hz, .data = arch, .size = strlen(arch) + 1});
    if (chip->left_out && !chip->is_remote) {
        server->access.chips[index].unused = true;
        return;
    }
    server->access.chips[index].lost = !chip_is_usable(chip);
    if (chip->fault[0] != 0) {
        note_unseen_chips(server);
    }
    if (chip->left_out && (selection == NULL || number_list_has(&selection->chips, index))) {
        sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_WARNING, "chip %u is not seen: %s", index, chip->fault);
    } else if (!chip->left_out && chip->fault[0] != 0) {
        sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_RUN_FAILED, "chip %u cannot be used: %s", index, chip->fault);
    }
}

void server_set_loading(struct dprint_server *server, uint32_t chip, bool is_loading) {
    server->access.chips[chip].loading_ns = is_loading ? device_now_ns(server->device) + LONGEST_LOADING_NS : 0;
}

void server_warn_all(struct dprint_server *server, const struct bytes *warnings) {
    for (struct cursor left = cursor_over(warnings->data, warnings->size); cursor_left(&left) != 0;) {
        sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_WARNING, "%s", cursor_take_field(&left));
    }
}

void server_check_selection(struct dprint_server *server) {
    SCOPED(bytes) warnings = {0};
    struct dprint_error error;
    if (!selection_check(server->sink.options.selection, server->device, &warnings, &error)) {
        sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_RUN_FAILED, "%s", error.message);
    }
    server_warn_all(server, &warnings);
}

/* The others stay, so that a RISC is the same source in each process. */
static void remove_blocks_without_core(struct dprint_server *server, uint32_t chip) {
    size_t kept = 0;
    VECTOR_FOR(slot, &server->blocks) {
        struct block *block = *slot;
        block->schedule = (struct schedule){0};
        if (block->core.chip != chip || (device_has_core(server->device, block->core) &&
                                         device_arch(server->device, chip)->id == block->layout.arch)) {
            server->blocks.items[kept++] = block;
        } else {
            block_destroy(block);
        }
    }
    server->blocks.count = kept;
    server->hot.blocks.count = 0;
}

void server_begin_chip(struct dprint_server *server, uint32_t chip) {
    struct served_chip *served = &server->access.chips[chip];
    struct dprint_error error;
    *served = (struct served_chip){.unused = true, .selection = served->selection};
    server_announce_chip(server, chip);
    remove_blocks_without_core(server, chip);
    if (!server_add_missing_blocks(server, &error)) {
        access_note_failure(&server->access, chip, &error);
    }
    server_select(server, chip, served->selection);
}
