/* What a hang report knows of a kernel from its ELF file: its source, its waits, and what it can supply to others. */
#pragma once

#include <dprint/wire/waits.h>

#include "decoder/elf/debug_info.h"
#include "decoder/elf/kernel_file.h"
#include "util/vector.h"

#define MAX_HANG_IDS 64u /* of circular buffers, and of semaphores */

/* Circular buffers or semaphores that a kernel's code names. */
struct id_set {
    uint64_t constant; /* a bit for each id */
    bool varies;       /* it also names one that is known only at run time */
};

static inline bool id_set_has(struct id_set set, uint32_t id) {
    return id < MAX_HANG_IDS && (set.constant >> id & 1) != 0;
}

enum marks {
    MARKS_ON,
    MARKS_OFF,
    MARKS_TOO_LARGE, /* off, because the kernel would not have fitted */
};

struct hang_kernel {
    const char *name;   /* for people: the file name of its source, if that is known */
    const char *source; /* the file that defines its main function; or empty */
    enum marks marks;
    bool is_service; /* a dispatch or fabric kernel, which waits by design */

    bool lists_uses; /* if not, the next five say nothing */
    struct id_set pushes, pops, semaphores;
    bool signals, signals_locally;

    bool under_metal; /* then `map` is set */
    struct dprint_metal_map map;
    VECTOR(struct dprint_wait_site) sites;
    uint32_t entry;
    struct debug_info debug;
};

/* `file` and `fallback_name` must outlive the kernel. A file that lacks a part gives a kernel that knows less. */
void hang_kernel_init(struct hang_kernel *kernel, const struct kernel_file *file, const char *fallback_name);
void hang_kernel_free(struct hang_kernel *kernel);

/* The mark at this address, or null. `queued` chooses between a DPRINT_WAIT_QUEUED and the kinds that block. */
const struct dprint_wait_site *hang_kernel_site(const struct hang_kernel *kernel, uint32_t address, bool queued);
