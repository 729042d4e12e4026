/* What a hang report knows of a kernel from its ELF file: its source, its waits, and what it can supply to others. */
#pragma once

#include "decoder/elf/debug_info.h"
#include "decoder/elf/kernel_file.h"
#include "decoder/hang/snapshot.h"

struct hang_kernel {
    struct kernel_facts facts; /* what a snapshot keeps of it */
    bool is_service;           /* a dispatch or fabric kernel, which waits by design */

    struct dprint_metal_map map; /* if `facts.under_metal` */
    VECTOR(struct dprint_wait_site) sites;
    VECTOR(struct dprint_wait_site) use_entries; /* until their lines have been sought */
    struct map texts;
    uint32_t entry;
    struct debug_info debug;
};

/* In a snapshot that has been read from a chip, a RISC's facts are those of such a kernel. It takes null. */
static inline struct hang_kernel *hang_kernel_of(struct kernel_facts *facts) {
    _Static_assert(offsetof(struct hang_kernel, facts) == 0, "a kernel and its facts have one address");
    return (struct hang_kernel *)facts;
}

/* It takes null. */
static inline struct kernel_facts *hang_kernel_facts(struct hang_kernel *kernel) {
    return kernel == NULL ? NULL : &kernel->facts;
}

/* `file` and `fallback_name` must outlive the kernel. A file that lacks a part gives a kernel that knows less. */
void hang_kernel_init(struct hang_kernel *kernel, const struct kernel_file *file, const char *fallback_name);
void hang_kernel_free(struct hang_kernel *kernel);

/* A copy that lives as long as the kernel. Null if memory ran out. */
const char *hang_kernel_keep_text(struct hang_kernel *kernel, const char *text);

/* The mark that stores this address, or null. `queued` chooses DPRINT_WAIT_QUEUED, or the kinds that block. */
const struct dprint_wait_site *hang_kernel_site(const struct hang_kernel *kernel, uint32_t address, bool queued);
