#include "host/watch/kernel.h"

#include <gelf.h>

#include "util/error.h"

static struct cursor find_section(Elf *elf, const char *wanted) {
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) == NULL ? NULL : elf_strptr(elf, names, header.sh_name);
        const Elf_Data *data = name != NULL && strcmp(name, wanted) == 0 ? elf_rawdata(section, NULL) : NULL;
        if (data != NULL && data->d_buf != NULL) {
            return cursor_over(data->d_buf, data->d_size);
        }
    }
    return cursor_over(NULL, 0);
}

static void add_id(struct id_set *set, uint32_t id) {
    if (id < MAX_HANG_IDS) {
        set->constant |= 1ull << id;
    } else if (id == DPRINT_WAIT_VARIES) {
        set->varies = true;
    }
}

static void add_site(struct hang_kernel *kernel, struct dprint_wait_site site) {
    switch (site.kind) {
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
    case DPRINT_USE_LISTED:
        kernel->facts.lists_uses = true;
        break;
    default:
        VECTOR_PUSH(&kernel->sites, site);
    }
}

static void read_sites(struct hang_kernel *kernel, Elf *elf) {
    struct cursor sites = find_section(elf, DPRINT_WAITS_SECTION);
    struct dprint_wait_site site;
    while (cursor_left(&sites) >= sizeof site) {
        memcpy(&site, cursor_take(&sites, sizeof site), sizeof site);
        add_site(kernel, site);
    }
}

static void read_map(struct hang_kernel *kernel, Elf *elf) {
    struct cursor map = find_section(elf, DPRINT_METAL_SECTION);
    if (cursor_left(&map) < sizeof kernel->map) {
        return;
    }
    memcpy(&kernel->map, map.at, sizeof kernel->map);
    kernel->facts.under_metal = true;
    kernel->is_service = (kernel->map.flags & DPRINT_METAL_SERVICE) != 0;
    kernel->facts.is_marked = (kernel->map.flags & DPRINT_METAL_MARKED) != 0;
    kernel->facts.built_without = (kernel->map.flags & DPRINT_METAL_TOO_LARGE) != 0 ? WITHOUT_WAIT_MARKS : 0;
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
    *kernel =
        (struct hang_kernel){.facts.is_marked = true, .entry = (uint32_t)file->entry, .debug = {.elf = file->elf}};
    read_sites(kernel, file->elf);
    read_map(kernel, file->elf);
    kernel->facts.source = find_source(&kernel->debug);
    kernel->facts.name = basename(kernel->facts.source);
    if (kernel->facts.name[0] == 0 || is_generated(kernel->facts.name)) {
        kernel->facts.name = fallback_name;
    }
    if (strstr(kernel->facts.source, "/tt_metal/fabric/impl/") != NULL ||
        strstr(kernel->facts.source, "/tt_metal/impl/") != NULL) {
        kernel->is_service = true;
    }
}

void hang_kernel_free(struct hang_kernel *kernel) {
    debug_info_free(&kernel->debug);
    VECTOR_FREE(&kernel->sites);
}

const struct dprint_wait_site *hang_kernel_site(const struct hang_kernel *kernel, uint32_t address, bool queued) {
    VECTOR_FOR(site, &kernel->sites) {
        if (site->address == address && (site->kind == DPRINT_WAIT_QUEUED) == queued) {
            return site;
        }
    }
    return NULL;
}
