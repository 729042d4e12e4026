#include "host/exec/build/cache_files.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>

#include "util/file.h"
#include "util/hash.h"

const char *cache_files_kernel(const char *cache, uint32_t id, struct bytes *path) {
    return path_of(path, "%s/" CACHE_KERNELS "/%08x.elf", cache, id);
}

/* tt-metal's profilers take the L1 that the rings otherwise have, so their firmware is kept apart. */
const char *cache_files_firmware(const char *cache, const char *const *environment, struct bytes *path) {
    uint64_t sum = 0; /* which does not depend on the order */
    for (const char *const *entry = environment; *entry != NULL; entry++) {
        if (fnmatch("TT_METAL_@(DEVICE_PROFILER|STREAMING_PROFILER|NOC_DEBUG_DUMP)*", *entry, FNM_EXTMATCH) == 0) {
            sum += hash_bytes(HASH_START, *entry, strlen(*entry));
        }
    }
    return path_of(path, "%s/firmware/%" PRIx64, cache, sum);
}

/* Copies the last name in the first `length` bytes of a path, and returns the length of what comes before it. */
static size_t take_last_name(const char *path, size_t length, char name[NAME_MAX + 1]) {
    while (length != 0 && path[length - 1] == '/') {
        length--;
    }
    size_t start = length;
    while (start != 0 && path[start - 1] != '/') {
        start--;
    }
    snprintf(name, NAME_MAX + 1, "%.*s", (int)(length - start), path + start);
    return start;
}

bool kernel_place_parse(struct kernel_place *place, const char *folder) {
    char parent[NAME_MAX + 1];
    size_t length = take_last_name(folder, strlen(folder), place->risc);
    length = take_last_name(folder, length, place->hash);
    length = take_last_name(folder, length, place->name);
    take_last_name(folder, length, parent);
    return strcmp(parent, "kernels") == 0;
}
