#include "host/exec/wrapper/kernel.h"

#include <dprint/wire/section.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>

#include "decoder/elf/kernel_file.h"
#include "host/exec/build/cache_files.h"
#include "host/exec/wrapper/compile.h"
#include "host/exec/wrapper/wait_marks.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/subprocess.h"

#define MAX_FILE_BYTES (256u << 20)
#define FIRMWARE_OPTION "-Wl,--just-symbols="

/* Ids lie above L1 and below the RISC's own memory, so neither the linker nor the loader takes one for an address. */
#define FIRST_ID 0x10000000u
#define ID_COUNT 0xE0000000u

/* Objects and firmware hold paths and random names, so their sources and their loaded bytes stand for them. */
static uint64_t hash_link_argument(uint64_t hash, const char *word) {
    SCOPED(recipe) recipe = {0};
    SCOPED(bytes) contents = {0};
    struct image firmware;
    struct dprint_error ignored; /* the linker reports it */
    if (starts_with(word, "-O")) {
        return hash_bytes(hash, word, strlen(word));
    }
    if (starts_with(word, FIRMWARE_OPTION) && image_read(&firmware, word + strlen(FIRMWARE_OPTION))) {
        return hash_bytes(hash, &firmware.contents, sizeof firmware.contents);
    }
    if (ends_with(word, ".o") && recipe_load(&recipe, word)) {
        return hash_bytes(hash, &recipe.hash, sizeof recipe.hash);
    }
    if (ends_with(word, ".o") || starts_with(word, "-T")) {
        file_load(starts_with(word, "-T") ? word + strlen("-T") : word, MAX_FILE_BYTES, &contents, &ignored);
    }
    return hash_bytes(hash, contents.data, contents.size);
}

const char *kernel_firmware_path(const struct call *link) {
    WORDS_FOR(word, &link->command) {
        if (starts_with(word, FIRMWARE_OPTION)) {
            return word + strlen(FIRMWARE_OPTION);
        }
    }
    return "";
}

static void remove_smaller_builds(void) {
    SCOPED_BY(globfree) glob_t found = {0};
    glob(SMALLER_PREFIX "*", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        unlink(found.gl_pathv[i]);
    }
}

bool kernel_save_link(const struct call *link, struct dprint_error *error) {
    SCOPED(recipe) earlier = {0};
    uint64_t hash = HASH_START;
    WORDS_FOR(word, &link->command) {
        hash = hash_link_argument(hash, word);
    }
    /* Another process may have just built the same kernel, and be using them. */
    if (recipe_load(&earlier, KERNEL_PRODUCT) && earlier.hash != hash) {
        remove_smaller_builds();
    }
    return recipe_save(link, KERNEL_PRODUCT, hash, error);
}

static uint64_t hash_without(const struct recipe *link, uint32_t without) {
    return hash_bytes(link->hash, &without, sizeof without);
}

/* A cache of 100,000 kernels is likely to have two that want the same id. The later one takes the next. */
static uint32_t choose_id(const char *cache, uint64_t hash) {
    SCOPED(bytes) path = {0};
    for (uint64_t number = hash >> 32;; number++) {
        const uint32_t id = FIRST_ID + (uint32_t)(number % ID_COUNT);
        struct image owner;
        if (!image_read(&owner, cache_files_kernel(cache, id, &path)) || owner.hash == (uint32_t)hash) {
            return id;
        }
    }
}

static int run_linker(const struct recipe *link, const struct words *start, uint32_t without, const char *output,
                      struct bytes *messages) {
    SCOPED(words) command = {0};
    const uint64_t hash = hash_without(link, without);
    words_add_all(&command, start);
    words_add(&command, "-Wl,--defsym=" DPRINT_KERNEL_ID_SYMBOL "=0x%08x", choose_id(link->cache.data, hash));
    words_add(&command, "-Wl,--defsym=" IMAGE_HASH_SYMBOL "=0x%08x", (uint32_t)hash);
    words_add(&command, "-Wl,--defsym=" KERNEL_WITHOUT_SYMBOL "=%u", without);
    words_add(&command, "-flto-partition=one"); /* only the first would get the macros of the wait marks */
    words_add(&command, "-o%s", output);
    const int status = subprocess_run(words_list(&command), messages);
    struct dprint_error error;
    if (status == 0 && !wait_marks_move(output, &error)) {
        bytes_printf(messages, "tt-dprint: error: %s\n", error.message);
        return EXIT_FAILURE;
    }
    return status;
}

int kernel_link(const struct recipe *link, const char *output, struct bytes *messages) {
    return run_linker(link, &link->command, 0, output, messages);
}

const char *kernel_path_without(const struct recipe *link, uint32_t without, struct bytes *path) {
    return path_of(path, SMALLER_PREFIX "%016" PRIx64 ".elf", hash_without(link, without));
}

static bool compile_with(struct recipe *recipe, const struct words *flags, const char *object) {
    SCOPED(bytes) ignored = {0};
    words_add_all(&recipe->command, flags);
    return compile_object(&recipe->command, object, &ignored) == 0;
}

bool kernel_compile_again(const struct words *link, const struct words *flags, const char *folder,
                          struct words *new_link) {
    SCOPED(bytes) path = {0};
    bool has_compiled = false;
    WORDS_FOR(word, link) {
        SCOPED(recipe) recipe = {0};
        if (!ends_with(word, ".o") || !recipe_load(&recipe, word)) {
            words_add(new_link, "%s", word);
        } else if (compile_with(&recipe, flags, path_of(&path, "%s/%s", folder, basename(word)))) {
            words_add(new_link, "%s", bytes_string(&path));
            has_compiled = true;
        } else {
            return false;
        }
    }
    return has_compiled;
}

static bool build_in(const char *folder, const struct recipe *link, uint32_t without, const char *output) {
    SCOPED(words) flags = {0};
    SCOPED(words) command = {0};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) ignored = {0};
    words_add(&flags, "-DDPRINT_WITHOUT_=%u", without);
    if ((without & DPRINT_WITHOUT_PRINTS) != 0) {
        words_add(&flags, "-UDEBUG_PRINT_ENABLED");
    }
    return kernel_compile_again(&link->command, &flags, folder, &command) &&
           run_linker(link, &command, without, path_of(&path, "%s/elf", folder), &ignored) == 0 &&
           rename(bytes_string(&path), output) == 0;
}

bool kernel_build_without(const struct recipe *link, uint32_t without) {
    SCOPED(bytes) path = {0};
    char folder[] = DRAFT_FOLDER;
    if (file_exists("%s", kernel_path_without(link, without, &path))) {
        return true;
    }
    if (mkdtemp(folder) == NULL) {
        return false;
    }
    bool ok = build_in(folder, link, without, bytes_string(&path));
    file_remove_tree(folder);
    return ok;
}

bool kernel_publish(const char *cache, const char *path, struct dprint_error *error) {
    SCOPED(bytes) second_path = {0};
    struct image image;
    if (!image_read(&image, path)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the linker has not written %s", path);
    }
    return file_make_directory(path_of(&second_path, "%s/" CACHE_KERNELS, cache), error) &&
           file_keep_as(path, cache_files_kernel(cache, image.id, &second_path), error);
}

bool file_keep_as(const char *path, const char *second_path, struct dprint_error *error) {
    SCOPED(bytes) draft = {0};
    SCOPED(bytes) contents = {0};
    path_of(&draft, "%s.%d", second_path, getpid());
    unlink(bytes_string(&draft));
    /* A script may have moved tt-metal's cache to another file system. */
    bool ok = link(path, draft.data) == 0 ||
              (file_load(path, MAX_FILE_BYTES, &contents, error) && file_save(draft.data, &contents, error));
    ok = ok && (rename(draft.data, second_path) == 0 || fail_system(error, "cannot write %s", second_path));
    unlink(draft.data); /* rename() leaves it if both were names of one file */
    return ok;
}
