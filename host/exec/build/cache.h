/*
 * The kernel cache, which outlives a run. Each overlay has a folder of its own in it, named by a hash of the
 * overlay and the cache's path:
 *
 *     root/       the overlay, which tt-metal takes for its install
 *     flags       what the compiler wrapper adds to each compilation
 *     instance    a random number, which the wrapper puts into tt-metal's own cache key
 *     built/      tt-metal's cache
 *     firmware/   links to the firmware's ELF files, which tell where the print blocks are
 *     by-id/      a link to each kernel's ELF file, named by the kernel's id
 *
 * Nothing of a single run is in it, so several runs can share it. Each holds a shared lock on `instance`.
 */
#pragma once

#include <stdio.h>

#include "host/exec/build/overlay.h"

struct cache {
    struct bytes folder; /* absolute */
    FILE *lock;
};

/*
 * Finds the overlay's folder, or adds the patched headers to the overlay and makes the folder. `cache` starts zeroed,
 * and is the caller's to close, also on failure.
 */
bool cache_open(struct cache *cache, struct overlay *overlay, const char *const *environment,
                struct dprint_error *error);

/*
 * For a reader of ELF files, which takes no lock. `path` is an overlay's folder, or the whole cache, of which the
 * folder that was used last is taken. Returns false, and leaves `cache` alone, if it is neither.
 */
bool cache_find(struct cache *cache, const char *path);

/* Adds the variables that send tt-metal to the overlay and to this cache. */
void cache_add_variables(const struct cache *cache, const struct tree *tree, struct words *environment);

/* Replaces `path` with that of the kernel's ELF file. */
const char *cache_kernel_path(const struct cache *cache, uint32_t id, struct bytes *path);

void cache_close(struct cache *cache);
