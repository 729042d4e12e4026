#include "host/watch/kernel.h"

#include <dprint/wire/section.h>

#include "decoder/elf/sections.h"
#include "util/error.h"

static void add_id(struct id_set *set, uint32_t id) {
    if (id < MAX_HANG_IDS) {
        set->constant |= 1ull << id;
    } else if (id == DPRINT_WAIT_VARIES) {
        set->varies = true;
    }
}

static void add_site(struct hang_kernel *kernel, struct dprint_wait_site site) {
    if (site.kind >= DPRINT_USE_PUSH && site.kind != DPRINT_USE_SEMAPHORE && site.address != 0) {
        VECTOR_PUSH(&kernel->use_entries, site);
    }
    switch (site.kind) {
    case DPRINT_WAIT_NONE:
        break;
    case DPRINT_USE_PUSH:
        add_id(&kernel->facts.pushes, site.key);
        break;
    case DPRINT_USE_POP:
        add_id(&kernel->facts.pops, site.key);
        break;
    case DPRINT_USE_SEMAPHORE:
        add_id(&kernel->facts.semaphores, site.key);
        break;
    case DPRINT_USE_SIGNAL:
        kernel->facts.signals = true;
        break;
    case DPRINT_USE_LOCAL_SIGNAL:
        kernel->facts.signals_locally = true;
        break;
    case DPRINT_USE_FABRIC_SIGNAL:
        kernel->facts.signals_by_fabric = true;
        break;
    case DPRINT_USE_MULTICAST:
        kernel->facts.multicasts = true;
        break;
    case DPRINT_USE_MUX_END:
        kernel->facts.ends_mux = true;
        break;
    case DPRINT_USE_LISTED:
        kernel->facts.lists_uses = true;
        break;
    default:
        if (site.distance != DPRINT_WAIT_UNPLACED) {
            VECTOR_PUSH(&kernel->sites, site);
        } else if (site.kind < DPRINT_WAIT_QUEUED) {
            kernel->facts.unmarked_waits |= 1u << site.kind;
        }
    }
}

static void read_sites(struct hang_kernel *kernel, Elf *elf) {
    struct cursor sites = elf_section_data(elf, DPRINT_WAITS_SECTION);
    struct dprint_wait_site site;
    while (cursor_left(&sites) >= sizeof site) {
        memcpy(&site, cursor_take(&sites, sizeof site), sizeof site);
        add_site(kernel, site);
    }
}

/* What a shorter map lacks is zero. */
static void read_map(struct hang_kernel *kernel, Elf *elf) {
    const struct cursor section = elf_section_data(elf, DPRINT_METAL_SECTION);
    struct dprint_metal_map *map = &kernel->map;
    if (cursor_left(&section) < sizeof map->flags) {
        return;
    }
    memcpy(map, section.at, min_u64(cursor_left(&section), sizeof *map));
    kernel->is_service = (map->flags & DPRINT_METAL_SERVICE) != 0;
    kernel->facts.under_metal = cursor_left(&section) >= offsetof(struct dprint_metal_map, saved_registers_address);
    kernel->facts.is_mux = (map->flags & DPRINT_METAL_MUX) != 0;
    kernel->facts.is_marked = (map->flags & DPRINT_METAL_MARKED) != 0;
    kernel->facts.built_without |= (map->flags & DPRINT_METAL_TOO_LARGE) != 0 ? DPRINT_WITHOUT_WAIT_MARKS : 0;
    kernel->facts.unmarked_waits |= map->unmarked_waits;
    kernel->facts.unlisted_uses = map->unlisted_uses;
}

/* Older trees give a compute kernel's main function another name on each RISC. */
static const char *find_source(struct debug_info *debug) {
    static const char *const names[] = {"kernel_main", "unpack_main", "math_main", "pack_main"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *file = debug_info_function_file(debug, names[i]);
        if (file != NULL) {
            return file;
        }
    }
    return "";
}

/* tt-metal writes a kernel that it is given as text into a file of its own. */
static bool is_generated(const char *file_name) {
    return strcmp(file_name, "kernel_includes.hpp") == 0 || strncmp(file_name, "chlkc_", strlen("chlkc_")) == 0;
}

void hang_kernel_init(struct hang_kernel *kernel, const struct kernel_file *file, const char *fallback_name) {
    *kernel = (struct hang_kernel){
        .facts = {.is_marked = true, .built_without = file->without},
        .entry = (uint32_t)file->entry,
        .debug = {.elf = file->elf},
    };
    read_sites(kernel, file->elf);
    read_map(kernel, file->elf);
    kernel->facts.source = find_source(&kernel->debug);
    kernel->facts.name = basename(kernel->facts.source);
    if (kernel->facts.name[0] == 0 || is_generated(kernel->facts.name)) {
        kernel->facts.name = fallback_name;
    }
}

void hang_kernel_free(struct hang_kernel *kernel) {
    debug_info_free(&kernel->debug);
    VECTOR_FREE(&kernel->sites);
    VECTOR_FREE(&kernel->use_entries);
    VECTOR_FREE(&kernel->facts.uses);
    map_free(&kernel->texts);
}

const char *hang_kernel_keep_text(struct hang_kernel *kernel, const char *text) {
    const void *slot = map_slot(&kernel->texts, text, strlen(text) + 1, 0);
    return slot == NULL ? NULL : map_key(slot);
}

const struct dprint_wait_site *hang_kernel_site(const struct hang_kernel *kernel, uint32_t address, bool queued) {
    VECTOR_FOR(site, &kernel->sites) {
        if ((int32_t)(address - site->address) == site->distance && (site->kind == DPRINT_WAIT_QUEUED) == queued) {
            return site;
        }
    }
    return NULL;
}
