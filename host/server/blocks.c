/* Makes a block for each core that a layout applies to, clears it if it is ours, and looks at what it holds. */
#include <stdlib.h>

#include "decoder/wire/context.h"
#include "host/server/chips.h"
#include "host/server/state.h"

#define MAX_NAMED_CORES 4u

/* As if nothing had been seen of them. Each keeps its source. */
static void reset_rings(const struct dprint_server *server, struct block *block) {
    const struct dprint_selection *own = server->access.chips[block->core.chip].selection;
    uint32_t selected =
        selection_riscs(own != NULL ? own : server->sink.options.selection, server->device, block->core);
    FOR_EACH_RING(ring, block) {
        *ring = (struct ring){
            .index = ring->index,
            .risc = ring->risc,
            .source = ring->source,
            .state = (selected >> ring->risc & 1) != 0 ? RING_STATE_UNSEEN : RING_STATE_IGNORED,
        };
    }
    block->audit_due = true;
    free(block->rest.report);
    block->rest = (struct rest){0};
}

static bool add_block(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_core core,
                      bool reserved, struct dprint_error *error) {
    struct block *block = calloc(1, sizeof *block + layout_ring_count(layout) * sizeof(struct ring));
    if (block == NULL || !VECTOR_PUSH(&server->blocks, block)) {
        free(block);
        return fail_memory(error);
    }
    block->core = core;
    block->layout = *layout;
    block->format = wire_format_of(layout->version);
    block->reserved = reserved;
    FOR_EACH_RISC(risc, layout->risc_mask) {
        block->rings[block->ring_count] = (struct ring){.index = block->ring_count, .risc = risc, .source = NO_SOURCE};
        block->ring_count++;
    }
    reset_rings(server, block);
    server->survey_due = true;
    return true;
}

static bool has_block(const struct dprint_server *server, const struct dprint_layout *layout, struct dprint_core core) {
    VECTOR_FOR(block, &server->blocks) {
        if (core_equals((*block)->core, core) && (*block)->layout.address == layout->address) {
            return true;
        }
    }
    return false;
}

static bool add_blocks(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_error *error) {
    core_vector cores = {0};
    device_list_cores(server->device, layout->core_type, &cores);
    bool ok = !cores.failed || fail_memory(error);
    VECTOR_FOR(core, &cores) {
        enum presence presence =
            server->hooks.presence == NULL ? BLOCK_POSSIBLE : server->hooks.presence(server->hooks.context, *core);
        if (ok && presence != BLOCK_ABSENT && dprint_device_chip(server->device, core->chip)->arch == layout->arch &&
            !has_block(server, layout, *core)) {
            ok = add_block(server, layout, *core, presence == BLOCK_RESERVED, error);
        }
    }
    VECTOR_FREE(&cores);
    return ok;
}

bool server_add_missing_blocks(struct dprint_server *server, struct dprint_error *error) {
    VECTOR_FOR(layout, &server->layouts) {
        if (!add_blocks(server, layout, error)) {
            return false;
        }
    }
    return true;
}

static bool device_has_arch(const struct dprint_device *device, uint32_t arch) {
    VECTOR_FOR(chip, &device->chips) {
        if (chip->arch == arch) {
            return true;
        }
    }
    return false;
}

static bool add_layout(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_error *error) {
    if (!device_has_arch(server->device, layout->arch)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it was built for %s, and the device is a %s",
                           arch_get(layout->arch)->name, device_arch(server->device, 0)->name);
    }
    if (layout->version != DPRINT_WIRE_VERSION && !server->sink.options.read_only) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "it was built with the headers of an earlier tt-dprint (wire format %u). Build it again",
                           layout->version);
    }
    VECTOR_FOR(known, &server->layouts) {
        if (layouts_agree(known, layout)) {
            return true;
        }
        if (layouts_overlap(known, layout)) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "its print block (wire format %u, %u bytes at 0x%x, RISC mask 0x%x) overlaps an earlier "
                               "file's (format %u, %u bytes at 0x%x, mask 0x%x) and is not the same. Build both with "
                               "the same headers and DPRINT_* flags",
                               layout->version, layout->bytes, layout->address, layout->risc_mask, known->version,
                               known->bytes, known->address, known->risc_mask);
        }
    }
    return (VECTOR_PUSH(&server->layouts, *layout) || fail_memory(error)) && add_blocks(server, layout, error);
}

bool server_add_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error) {
    const struct site_section *section = &file->section;
    if (!section->has_layout) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "it has no " DPRINT_SECTION
            " section: it was built without <dprint/kernel.h>, or with printing off, or has been stripped");
    }
    if (section->layout.risc_mask != 0 && !add_layout(server, &section->layout, error)) {
        return false;
    }
    return kernels_learn(&server->kernels, file, error);
}

struct ring *server_find_ring(const struct dprint_server *server, struct dprint_core core, uint32_t risc,
                              struct block **block) {
    struct ring *chosen = NULL;
    VECTOR_FOR(candidate, &server->blocks) {
        if (!core_equals((*candidate)->core, core) || (*candidate)->stage != BLOCK_SERVED) {
            continue;
        }
        FOR_EACH_RING(ring, *candidate) {
            /* Of a core's two possible blocks, take the one that is in use. */
            if (ring->risc == risc && (chosen == NULL || ring_is_found(ring))) {
                chosen = ring;
                *block = *candidate;
            }
        }
    }
    return chosen;
}

static void make_front(const struct dprint_server *server, const struct block *block, uint32_t *front) {
    uint32_t selected = 0;
    FOR_EACH_RING(ring, block) {
        if (ring_is_selected(ring)) {
            selected |= 1u << ring->risc;
        }
    }
    struct dprint_settings settings = server->settings;
    const struct skipped_ops skipped = server->access.chips[block->core.chip].skipped;
    if (skipped.before != 0) {
        settings_skip_ops(&settings, skipped);
    }
    context_make_front(&block->layout, selected, &settings, front);
}

static bool has_signed_ring(const struct block *block, const struct audit *audit) {
    FOR_EACH_RING(ring, block) {
        if (ring_is_signed(&audit->rings[ring->index])) {
            return true;
        }
    }
    return false;
}

/* Only a signature shows that these bytes are a print block, and only for now. So they get no plan. */
static void clear_possible_block(struct dprint_server *server, struct block *block) {
    static const uint32_t zeros[MAX_FRONT_BYTES / 4];
    struct audit audit;
    if (!block_audit(&server->access, block, &audit)) {
        return;
    }
    if (!has_signed_ring(block, &audit) ||
        block_write(&server->access, block, block->layout.address, zeros, layout_front_bytes(&block->layout))) {
        block->stage = BLOCK_CLEARED;
    }
}

static void clear_block(struct dprint_server *server, struct block *block) {
    if (!block->reserved) {
        clear_possible_block(server, block);
        return;
    }
    uint32_t front[(MAX_FRONT_BYTES + DPRINT_MAX_RISCS * sizeof(struct dprint_stack_note)) / 4] = {0};
    const uint32_t bytes = layout_front_bytes(&block->layout) + context_stack_notes_bytes(&block->layout);
    make_front(server, block, front);
    if (block_write(&server->access, block, block->layout.address, front, bytes)) {
        block->stage = BLOCK_CLEARED;
        block->has_our_plan = layout_has_context(&block->layout);
    }
}

/* The caller holds the chip's user up meanwhile, so that one's last requests will soon have left the remote queue. */
static void clear_before_kernels(struct dprint_server *server, struct block *block) {
    clear_block(server, block);
    if (block->stage == BLOCK_TO_CLEAR && dprint_device_chip(server->device, block->core.chip)->is_remote) {
        block_await_chip(&server->access, block);
        clear_block(server, block);
    }
}

void server_clear_new_blocks(struct dprint_server *server) {
    VECTOR_FOR(block, &server->blocks) {
        if ((*block)->stage == BLOCK_NEW) {
            (*block)->stage = BLOCK_TO_CLEAR;
        }
        if ((*block)->stage == BLOCK_TO_CLEAR) {
            clear_before_kernels(server, *block);
        }
    }
}

void server_set_chip_used(struct dprint_server *server, uint32_t chip, bool used) {
    server->access.chips[chip].unused = !used;
    VECTOR_FOR(block, &server->blocks) {
        if ((*block)->core.chip == chip && (*block)->stage == BLOCK_TO_CLEAR) {
            clear_before_kernels(server, *block);
        }
    }
}

void server_select(struct dprint_server *server, uint32_t chip, const struct dprint_selection *selection) {
    server->access.chips[chip].selection = selection;
    VECTOR_FOR(block, &server->blocks) {
        if ((*block)->core.chip == chip) {
            reset_rings(server, *block);
            (*block)->stage = BLOCK_TO_CLEAR;
            clear_before_kernels(server, *block);
            server->survey_due = true;
        }
    }
}

static bool header_differs(const struct audit *audit, const uint32_t *front, struct byte_range range) {
    return memcmp(&audit->header.words[range.offset / 4], &front[range.offset / 4], range.size) != 0;
}

void block_keep_plan(struct dprint_server *server, struct block *block, const struct audit *audit) {
    if (!block->has_our_plan || server->access.chips[block->core.chip].skips_other_ops) {
        return;
    }
    uint32_t front[MAX_FRONT_BYTES / 4];
    make_front(server, block, front);
    struct byte_range range = context_host_part(&block->layout);
    if (!header_differs(audit, front, range)) {
        return;
    }
    /* A block that is empty has been reset with its chip. In any other, a ring must not move under its RISC. */
    FOR_EACH_RING(ring, block) {
        if (audit->rings[ring->index].integrity == RING_ABSENT) {
            continue;
        }
        range = context_settings(&block->layout);
        if (ring_is_selected(ring) && (header_differs(audit, front, range) || audit->rings[ring->index].left_out)) {
            ring_report_damage(server, block, ring, &audit->header, DPRINT_DATA_FAILED,
                               "something has written over the settings in its print block; prints may be missing");
        }
    }
    if (header_differs(audit, front, range)) {
        block_write(&server->access, block, block->layout.address + range.offset, &front[range.offset / 4], range.size);
    }
}

/* The cores of which one thing is true. */
struct named_cores {
    uint32_t count;
    struct bytes names;
};

struct survey {
    struct named_cores foreign, unread, left_out;
};

static void name_core(struct named_cores *cores, const struct block *block) {
    if (++cores->count <= MAX_NAMED_CORES) {
        bytes_printf(&cores->names, "%s%s", cores->count == 1 ? "" : ", ", core_name(block->core).text);
    }
}

static void report_cores(struct dprint_server *server, struct named_cores *cores, const char *what) {
    if (cores->count > MAX_NAMED_CORES) {
        bytes_printf(&cores->names, " and %u more", cores->count - MAX_NAMED_CORES);
    }
    if (cores->count != 0) {
        sink_notice(&server->sink, ABOUT_NOBODY, DPRINT_NOTE, "%s: %s", bytes_string(&cores->names), what);
    }
    bytes_free(&cores->names);
}

static void survey_block(struct dprint_server *server, struct block *block, struct survey *survey) {
    struct audit audit;
    if (!block_audit(&server->access, block, &audit)) {
        return;
    }
    bool is_foreign = false;
    bool has_unread = false;
    bool has_left_out = false;
    FOR_EACH_RING(ring, block) {
        const struct ring_status *status = &audit.rings[ring->index];
        ring->write_word = status->write_word;
        if (!ring_is_selected(ring)) {
            continue;
        }
        if (ring_is_signed(status)) {
            has_unread |= !status->muted && status->oldest != area_position(&status->area, status->write_word).offset;
            has_left_out |= status->left_out;
        }
        is_foreign |= status->is_foreign;
    }
    if (is_foreign) {
        block_keep_header(server, block, &audit.header);
        name_core(&survey->foreign, block);
    }
    if (has_unread && !block_is_recorder(server, block)) {
        name_core(&survey->unread, block);
    }
    if (has_left_out) {
        name_core(&survey->left_out, block);
    }
}

void server_survey(struct dprint_server *server) {
    if (!server->survey_due) {
        return;
    }
    struct survey survey = {0};
    server->survey_due = false;
    VECTOR_FOR(slot, &server->blocks) {
        struct block *block = *slot;
        if (block->stage == BLOCK_TO_CLEAR) {
            clear_block(server, block);
        }
        if (block->stage == BLOCK_TO_CLEAR ||
            (block->stage == BLOCK_NEW && server->access.chips[block->core.chip].unused)) {
            server->survey_due = true;
            continue;
        }
        if (block->stage == BLOCK_NEW) {
            survey_block(server, block, &survey);
        }
        block->stage = BLOCK_SERVED;
    }
    report_cores(server, &survey.foreign,
                 "the print block holds garbage, or the rings of a build with other flags. That is ignored");
    report_cores(server, &survey.unread,
                 "the print block already holds prints, perhaps of an earlier run. They come first");
    report_cores(server, &survey.left_out,
                 "the run that set the print block up did not select every RISC. Those others have no prints");
}
