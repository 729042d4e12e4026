#include "host/exec/wrapper/compile.h"

#include "host/exec/build/cache_files.h"
#include "host/exec/build/dialect.h"
#include "host/exec/wrapper/flags.h"
#include "host/exec/wrapper/recipe.h"
#include "util/file.h"
#include "util/hash.h"

#define MAX_SOURCE_BYTES (256u << 20)

int compile_object(const struct words *command, const char *object, struct bytes *messages) {
    /* Our headers first give exactly the names that this tt-metal's own give. */
    static const char *const other_dialects[] = {"DPRINT_MIXED", NULL};
    SCOPED(compilation) compilation = {.other_dialects = other_dialects};
    struct dprint_error error;
    words_add_all(&compilation.command, command);
    words_add(&compilation.command, "-o%s", object);
    bool ok = compilation_start(&compilation, &error);
    while (ok && compilation_is_running(&compilation)) {
        ok = compilation_continue(&compilation, &error);
    }
    path_of(messages, "%s", ok ? bytes_string(&compilation.messages) : error.message);
    return ok ? compilation.status : EXIT_FAILURE;
}

/* Leaves out the cache's own path, so that a kernel has one id wherever it is built. */
static uint64_t hash_text(uint64_t hash, const char *text, const char *cache) {
    for (const char *found = NULL; (found = strstr(text, cache)) != NULL; text = found + strlen(cache)) {
        hash = hash_bytes(hash, text, (size_t)(found - text));
    }
    return hash_bytes(hash, text, strlen(text) + 1);
}

static uint64_t hash_file(uint64_t hash, const char *path, const char *cache) {
    SCOPED(bytes) text = {0};
    struct dprint_error ignored;
    file_load(path, MAX_SOURCE_BYTES, &text, &ignored);
    return hash_text(hash, bytes_string(&text), cache);
}

static uint64_t hash_options(const struct call *call) {
    uint64_t hash = HASH_START;
    WORDS_FOR(word, &call->command) {
        if (word[0] == '@') {
            hash = hash_file(hash, word + 1, call->cache.data);
        } else if (word[0] == '-') {
            hash = hash_text(hash, word, call->cache.data);
        }
    }
    return hash;
}

/* Takes the next word of a make rule, as it is written and as the path that it means. Returns false at the end. */
static bool take_dependency(const char **rule, struct bytes *written, struct bytes *path) {
    const char *at = *rule;
    while (*at == ' ' || *at == '\n' || starts_with(at, "\\\n")) {
        at++;
    }
    const char *start = at;
    path->size = 0;
    for (; *at != 0 && *at != ' ' && *at != '\n'; at++) {
        if (starts_with(at, "\\ ") || starts_with(at, "\\#") || starts_with(at, "$$")) {
            at++;
        }
        bytes_append_char(path, *at);
    }
    path_of(written, "%.*s", (int)(at - start), start);
    *rule = at;
    return at != start;
}

/*
 * Adds the files that the compiler has read to `hash`. tt-metal checks each of them at every start, so those that
 * cannot change within one cache, our headers and the compiler's, are taken off its list. `added` is put on it,
 * unless that is null.
 */
static bool sort_out_dependencies(const struct call *call, const char *list, const char *added, uint64_t *hash,
                                  struct dprint_error *error) {
    SCOPED(bytes) rule = {0};
    SCOPED(bytes) shorter = {0};
    SCOPED(bytes) written = {0};
    SCOPED(bytes) path = {0};
    SCOPED(bytes) ours = {0};
    if (!file_load(list, MAX_SOURCE_BYTES, &rule, error)) {
        return false;
    }
    path_of(&ours, "%s/" CACHE_ROOT "/" OVERLAY_HEADERS "/", call->cache.data);
    for (const char *rest = bytes_string(&rule); take_dependency(&rest, &written, &path);) {
        const char *file = bytes_string(&path);
        if (strstr(file, "/compiler/bin/../lib/gcc/") != NULL) {
            continue;
        }
        if (!ends_with(file, ":") && !ends_with(file, ".gch")) {
            *hash = hash_file(*hash, file, call->cache.data);
        }
        if (!starts_with(file, bytes_string(&ours))) {
            bytes_printf(&shorter, "%s%s", shorter.size == 0 ? "" : " \\\n ", bytes_string(&written));
        }
    }
    bytes_printf(&shorter, "%s%s\n", added != NULL ? " \\\n " : "", added != NULL ? added : "");
    return file_save(list, &shorter, error);
}

/* Where the compiler lists the dependencies if it is told no other place. */
static const char *usual_list(const char *object, struct bytes *path) {
    return path_of(path, "%.*s.d", (int)(strlen(object) - (ends_with(object, ".o") ? strlen(".o") : 0)), object);
}

/* Returns false unless this is a kernel, whose firmware has left flags for it. */
static bool find_firmware_flags(struct bytes *path) {
    SCOPED_MEMORY char *folder = getcwd(NULL, 0);
    struct kernel_place place;
    return folder != NULL && kernel_place_parse(&place, folder) &&
           file_exists("%s", path_of(path, "../../../../firmware/%s/" FIRMWARE_FLAGS, place.risc));
}

int compile_for_tt_metal(struct call *call, struct bytes *messages) {
    SCOPED(words) command = {0};
    SCOPED(bytes) own_list = {0};
    SCOPED(bytes) firmware_flags = {0};
    struct dprint_error error;
    const char *list = call->dependencies != NULL ? call->dependencies : usual_list(call->output, &own_list);
    flags_add(call);
    const bool has_firmware_flags = find_firmware_flags(&firmware_flags);
    if (has_firmware_flags) {
        words_add(&call->command, "@%s", firmware_flags.data);
    }
    words_add_all(&command, &call->command);
    /* tt-metal's -MMD would leave out every header that one of ours includes, and an edit of it would go unnoticed. */
    words_add(&command, "-MD");
    words_add(&command, "-MF%s", list);
    int status = compile_object(&command, call->output, messages);
    if (status != 0) {
        return status;
    }
    uint64_t hash = hash_options(call);
    if (!sort_out_dependencies(call, list, has_firmware_flags ? firmware_flags.data : NULL, &hash, &error) ||
        !recipe_save(call, call->output, hash, &error)) {
        bytes_printf(messages, "tt-dprint: error: %s\n", error.message);
        return EXIT_FAILURE;
    }
    return 0;
}
