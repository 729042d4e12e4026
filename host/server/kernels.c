/* What a server learns from a kernel's ELF file: its sites, and where its print blocks lie. */
#include <stdlib.h>

#include "decoder/arch/lists.h"
#include "host/server/state.h"

static bool add_block(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_core core,
                      bool reserved, struct dprint_error *error) {
    uint32_t rings = (uint32_t)__builtin_popcount(layout->risc_mask);
    uint32_t selected = selection_riscs(server->sink.options.selection, server->device, core);
    struct block *block = bytes_reserve(&server->blocks, sizeof(struct block *)) == NULL
                              ? NULL
                              : calloc(1, sizeof *block + rings * sizeof(struct ring));
    if (block == NULL) {
        return fail_memory(error);
    }
    *block = (struct block){
        .core = core,
        .layout = *layout,
        .capacity = DPRINT_RING_BYTES(layout->bytes, rings),
        .signature = DPRINT_SIGNATURE(layout->bytes, layout->risc_mask, layout->when_full),
        .reserved = reserved,
        .audit_due = true,
    };
    FOR_EACH_RISC(risc, layout->risc_mask) {
        block->rings[block->ring_count] =
            (struct ring){.index = block->ring_count, .risc = risc, .selected = (selected >> risc & 1) != 0};
        block->ring_count++;
    }
    bytes_append(&server->blocks, &block, sizeof(struct block *));
    return true;
}

static bool add_blocks(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_error *error) {
    core_vector cores = {0};
    device_list_cores(server->device, layout->core_type, &cores);
    bytes_append(&server->layouts, layout, sizeof *layout);
    bool ok = (!cores.failed && !server->layouts.failed) || fail_memory(error);
    VECTOR_FOR(core, &cores) {
        enum presence presence =
            server->hooks.presence == NULL ? BLOCK_POSSIBLE : server->hooks.presence(server->hooks.context, *core);
        if (ok && presence != BLOCK_ABSENT && dprint_device_chip(server->device, core->chip)->arch == layout->arch) {
            ok = add_block(server, layout, *core, presence == BLOCK_RESERVED, error);
        }
    }
    VECTOR_FREE(&cores);
    return ok;
}

static bool add_layout(struct dprint_server *server, const struct dprint_layout *layout, struct dprint_error *error) {
    bool fits = false;
    VECTOR_FOR(chip, &server->device->chips) {
        fits |= chip->arch == layout->arch;
    }
    if (!fits) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "it was built for %s, and the device is a %s",
                           arch_get(layout->arch)->name, device_arch(server->device, 0)->name);
    }
    ARRAY_FOR(const struct dprint_layout, known, &server->layouts) {
        if (layouts_agree(known, layout)) {
            return true;
        }
        if (known->arch == layout->arch && known->core_type == layout->core_type &&
            known->address < layout->address + layout->bytes && layout->address < known->address + known->bytes) {
            return dprint_fail(
                error, DPRINT_ERROR_USAGE,
                "its print block (%u bytes at 0x%x, RISC mask 0x%x) overlaps an earlier file's (%u bytes at 0x%x, RISC "
                "mask 0x%x) and is not the same. Build both with the same DPRINT_* flags",
                layout->bytes, layout->address, layout->risc_mask, known->bytes, known->address, known->risc_mask);
        }
    }
    return add_blocks(server, layout, error);
}

void server_clear_new_blocks(struct dprint_server *server) {
    static const struct header zeros;
    for (size_t index = server->surveyed; index < server_block_count(server); index++) {
        const struct block *block = server_block(server, index);
        if (block->reserved) {
            block_write(server, block, 0, zeros.words, block->ring_count * DPRINT_RING_HEADER_BYTES);
        }
    }
}

static bool learn(void *context, const struct event *event, struct dprint_error *error) {
    struct sink *sink = context;
    (void)error;
    if (!dictionary_has(decoder_dictionary(sink->decoder), event)) {
        sink_put(sink, *event);
    }
    return true;
}

bool server_add_kernel(struct dprint_server *server, const struct kernel_file *file, struct dprint_error *error) {
    const struct site_section *section = &file->section;
    if (!section->has_layout) {
        return dprint_fail(
            error, DPRINT_ERROR_USAGE,
            "it has no " DPRINT_SECTION
            " section: it was built without <dprint/kernel.h>, or with printing off, or has been stripped");
    }
    return (section->layout.risc_mask == 0 || add_layout(server, &section->layout, error)) &&
           kernel_file_events(file, learn, &server->sink, error);
}

bool dprint_server_add_elf(struct dprint_server *server, const char *path, struct dprint_error *error) {
    struct kernel_file file = {0};
    bool ok = kernel_file_open(&file, path, error) &&
              (server_add_kernel(server, &file, error) || fail_within(error, "%s", path));
    kernel_file_close(&file);
    return ok;
}
