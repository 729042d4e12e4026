#include "host/exec/wrapper/program.h"

#include <stdio.h>

#include "host/exec/wrapper/fit.h"
#include "util/file.h"

static void free_parts(fit_part_vector *parts) {
    VECTOR_FOR(part, parts) {
        fit_part_free(part);
    }
    VECTOR_FREE(parts);
}

/* `refused` may already be a smaller build. The fullest one is tt-metal's own file, which is named after the RISC. */
static bool open_part(struct fit_part *part, const char *refused) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) second_path = {0};
    struct dprint_error ignored;
    struct image current;
    struct image fullest;
    const char *name = strrchr(refused, '/');
    if (name == NULL || !fit_part_open(part, path_of(&path, "%.*s", (int)(name - refused), refused)) ||
        !image_read(&current, refused) ||
        !image_read(&fullest, path_of(&path, "%s.elf", basename(part->folder.data)))) {
        return false;
    }
    part->bytes = current.bytes;
    part->least = part->without = fullest.without;
    return file_keep_as(path.data, fit_part_path(part, &second_path), &ignored);
}

int program_shrink(char *const *paths, uint64_t excess_bytes) {
    SCOPED_BY(free_parts) fit_part_vector parts = {0};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) answer = {0};
    struct dprint_error ignored;
    for (; *paths != NULL; paths++) {
        if (!VECTOR_PUSH(&parts, (struct fit_part){0}) || !open_part(&parts.items[parts.count - 1], *paths)) {
            return EXIT_FAILURE;
        }
    }
    const uint64_t total = fit_total_bytes(&parts);
    if (fit_choose(&parts, total - min_u64(excess_bytes, total)) == FIT_UNKNOWN) {
        return EXIT_FAILURE;
    }
    VECTOR_FOR(part, &parts) {
        if (!kernel_publish(part->link.cache.data, fit_part_path(part, &path), &ignored)) {
            return EXIT_FAILURE;
        }
        bytes_printf(&answer, "%s\n", path.data);
    }
    fputs(bytes_string(&answer), stdout);
    return EXIT_SUCCESS;
}
