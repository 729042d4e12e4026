#include "host/exec/wrapper/fit.h"

#include <dprint/wire/section.h>

#include "host/exec/build/cache_files.h"
#include "util/file.h"

#define MAX_FLAGS_BYTES (16u << 20)

bool fit_part_open(struct fit_part *part, const char *folder) {
    path_of(&part->folder, "%s", folder);
    if (chdir(folder) != 0 || !recipe_load(&part->link, KERNEL_PRODUCT)) {
        return false;
    }
    SCOPED(bytes) path = {0};
    SCOPED(bytes) flags = {0};
    struct dprint_error ignored; /* the compiler has read it */
    file_load(path_of(&path, "%s/" CACHE_FLAGS, part->link.cache.data), MAX_FLAGS_BYTES, &flags, &ignored);
    part->has_checks = strstr(bytes_string(&flags), "-DDPRINT_CHECKS_") != NULL;
    return true;
}

static const char *path_without(const struct fit_part *part, uint32_t without, struct bytes *path) {
    SCOPED(bytes) name = {0};
    return path_of(path, "%s/%s", part->folder.data, kernel_path_without(&part->link, without, &name));
}

const char *fit_part_path(const struct fit_part *part, struct bytes *path) {
    return path_without(part, part->without, path);
}

void fit_part_free(struct fit_part *part) {
    bytes_free(&part->folder);
    recipe_free(&part->link);
}

static bool is_largest_for_its_risc(const fit_part_vector *parts, const struct fit_part *part) {
    VECTOR_FOR(other, parts) {
        const bool is_larger = other->bytes > part->bytes || (other->bytes == part->bytes && other < part);
        if (is_larger && strcmp(basename(other->folder.data), basename(part->folder.data)) == 0) {
            return false;
        }
    }
    return true;
}

uint64_t fit_total_bytes(const fit_part_vector *parts) {
    uint64_t total = 0;
    VECTOR_FOR(part, parts) {
        total += is_largest_for_its_risc(parts, part) ? part->bytes : 0;
    }
    return total;
}

/* What the kernel is without, once `feature` is put back. */
static uint32_t without_after(const struct fit_part *part, uint32_t feature) {
    const bool lacks_checks = part->has_checks && part->without == DPRINT_WITHOUT_ANYTHING;
    const uint32_t without = ((part->without | (lacks_checks ? DPRINT_WITHOUT_CHECKS : 0)) & ~feature) | part->least;
    return (without & DPRINT_WITHOUT_ANYTHING) == DPRINT_WITHOUT_ANYTHING ? DPRINT_WITHOUT_ANYTHING : without;
}

/* The command waits for this, so the kernels are built side by side. A build that fails leaves no file. */
static void build_all(const fit_part_vector *parts, uint32_t feature) {
    SCOPED_MEMORY VECTOR(pid_t) builders = {0};
    VECTOR_FOR(part, parts) {
        const pid_t builder = fork();
        if (builder == 0) {
            _exit(chdir(part->folder.data) == 0 && kernel_build_without(&part->link, without_after(part, feature))
                      ? EXIT_SUCCESS
                      : EXIT_FAILURE);
        }
        if (builder > 0) {
            VECTOR_PUSH(&builders, builder);
        }
    }
    VECTOR_FOR(builder, &builders) {
        process_wait(*builder);
    }
}

static bool read_build(const struct fit_part *part, uint32_t without, struct image *image) {
    SCOPED(bytes) path = {0};
    return image_read(image, path_without(part, without, &path));
}

/* A kernel that is no larger with all that it can have needs no further builds. */
static void take_build(struct fit_part *part, const struct image *image) {
    struct image fullest;
    part->without = image->without;
    part->bytes = image->bytes;
    if (read_build(part, part->least, &fullest) && fullest.fits_risc && fullest.bytes <= part->bytes) {
        part->without = part->least;
        part->bytes = fullest.bytes;
    }
}

/* Gives the feature back to the kernel that it costs least, so that most get it. Returns false if none can have it. */
static bool put_back_once(fit_part_vector *parts, uint32_t feature, uint64_t room) {
    struct fit_part *best = NULL;
    struct image best_image = {0};
    uint64_t best_total = UINT64_MAX;
    VECTOR_FOR(part, parts) {
        const uint32_t without = without_after(part, feature);
        const uint32_t bytes = part->bytes;
        struct image image;
        if (without == part->without || !read_build(part, without, &image) || !image.fits_risc) {
            continue;
        }
        part->bytes = image.bytes;
        const uint64_t total = fit_total_bytes(parts);
        part->bytes = bytes;
        if (total <= room && total < best_total) {
            best = part;
            best_image = image;
            best_total = total;
        }
    }
    if (best != NULL) {
        take_build(best, &best_image);
    }
    return best != NULL;
}

enum fit_outcome fit_choose(fit_part_vector *parts, uint64_t room) {
    static const uint32_t features[] = {DPRINT_WITHOUT_PRINTS, DPRINT_WITHOUT_TAPS, DPRINT_WITHOUT_WAIT_MARKS,
                                        DPRINT_WITHOUT_CHECKS};
    bool fit_riscs = true;
    VECTOR_FOR(part, parts) {
        part->without = DPRINT_WITHOUT_ANYTHING;
    }
    build_all(parts, 0);
    VECTOR_FOR(part, parts) {
        struct image image;
        if (!read_build(part, part->without, &image)) {
            return FIT_UNKNOWN;
        }
        fit_riscs &= image.fits_risc;
        take_build(part, &image);
    }
    if (!fit_riscs || fit_total_bytes(parts) > room) {
        return FIT_NONE;
    }
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        build_all(parts, features[i]);
        while (put_back_once(parts, features[i], room)) {
        }
    }
    return FIT_FOUND;
}
