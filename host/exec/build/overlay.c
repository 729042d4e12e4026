#include "host/exec/build/overlay.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/exec/build/cache_files.h"
#include "host/exec/build/mirror.h"
#include "util/file.h"
#include "util/hash.h"

#define MAX_RESOURCE_BYTES (4u << 20)

static const char *const header_folders[] = {"include", "print", "overlay"};

static void add_entry(struct overlay *overlay, const char *path, const struct bytes *contents,
                      enum overlay_entry_kind kind) {
    struct overlay_entry entry = {.path = strdup(path), .kind = kind};
    bytes_append(&entry.contents, contents->data, contents->size);
    bytes_string(&entry.contents);
    if (entry.path == NULL || contents->failed || entry.contents.failed || !VECTOR_PUSH(&overlay->entries, entry)) {
        overlay->entries.failed = true;
        free(entry.path);
        bytes_free(&entry.contents);
    }
}

void overlay_add_file(struct overlay *overlay, const char *path, const struct bytes *contents) {
    add_entry(overlay, path, contents, OVERLAY_FILE);
}

static bool add_copy(struct overlay *overlay, const char *path, const char *original, struct dprint_error *error) {
    SCOPED(bytes) contents = {0};
    if (!file_load(original, MAX_RESOURCE_BYTES, &contents, error)) {
        return false;
    }
    overlay_add_file(overlay, path, &contents);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b) {
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* They are copies, so an upgrade of tt-dprint cannot change a cache that is in use. */
static bool add_header_folder(struct overlay *overlay, const char *resources, const char *name,
                              struct dprint_error *error) {
    SCOPED(bytes) folder = {0};
    SCOPED(bytes) path = {0};
    FTS *files = fts_open((char *[]){(char *)path_of(&folder, "%s/%s", resources, name), NULL}, FTS_LOGICAL, by_name);
    bool ok = files != NULL || fail_system(error, "cannot read %s", bytes_string(&folder));
    for (const FTSENT *file = NULL; ok && (file = fts_read(files)) != NULL;) {
        if (file->fts_info == FTS_F) {
            path_of(&path, OVERLAY_HEADERS "%s", file->fts_path + strlen(resources));
            ok = add_copy(overlay, bytes_string(&path), file->fts_path, error);
        }
    }
    if (files != NULL) {
        fts_close(files);
    }
    return ok;
}

/* The wrapper is a link and no copy, because in a wheel it finds its libraries from its own place. */
static bool add_compiler(struct overlay *overlay, const char *library, struct dprint_error *error) {
    const struct tree *tree = overlay->tree;
    SCOPED(bytes) path = {0};
    SCOPED(bytes) target = {0};
    path_of(&target, "%s", tree->compiler_root);
    add_entry(overlay, METAL_COMPILER_ROOT, &target, OVERLAY_LINK);
    path_of(&target, "%s/compiler/bin/%s", tree->compiler_root, tree->kind->compiler);
    add_entry(overlay, OVERLAY_COMPILER_FOLDER "/" OVERLAY_REAL_COMPILER, &target, OVERLAY_LINK);
    path_of(&target, "%s/" WRAPPER_NAME, library);
    add_entry(overlay, path_of(&path, OVERLAY_COMPILER_FOLDER "/%s", tree->kind->compiler), &target, OVERLAY_LINK);
    return access(target.data, X_OK) == 0 ||
           fail_system(error, "the install is incomplete: cannot run %s", target.data);
}

bool overlay_add_ours(struct overlay *overlay, const struct resources *resources, struct dprint_error *error) {
    const struct tree *tree = overlay->tree;
    SCOPED(bytes) path = {0};
    SCOPED(bytes) source = {0};
    bool ok = add_compiler(overlay, resources->library, error);
    for (size_t i = 0; ok && i < COUNT_OF(header_folders); i++) {
        ok = add_header_folder(overlay, resources->kernel, header_folders[i], error);
    }
    for (const char *const *header = tree->kind->replaced; ok && *header != NULL; header++) {
        ok = add_copy(overlay, path_of(&path, METAL_HEADERS "/%s", *header),
                      path_of(&source, "%s/overlay/%s", resources->kernel, *header), error);
    }
    words_add(&overlay->flags, "-DDPRINT_METAL_TREE_=%u", tree->kind->number);
    /* Or a header's real path would lead its neighbours' includes back to tt-metal's print header. */
    words_add(&overlay->flags, "-fno-canonical-system-headers");
    return ok;
}

/* The size keeps one part from running into the next. */
static uint64_t hash_part(uint64_t hash, const char *data, size_t size) {
    return hash_bytes(hash_bytes(hash, data, size), &size, sizeof size);
}

uint64_t overlay_hash(const struct overlay *overlay) {
    const char *version = DPRINT_VERSION " " WRAPPER_REVISION;
    uint64_t hash = hash_part(HASH_START, version, strlen(version));
    SCOPED(bytes) flags = {0};
    overlay_append_flags(overlay, "", &flags);
    hash = hash_part(hash, flags.data, flags.size);
    /* The server learns the block's place from the cached firmware, before tt-metal would build that again. */
    SCOPED(bytes) layout = {0};
    tree_append_layout(overlay->tree, &layout);
    hash = hash_part(hash, layout.data, layout.size);
    VECTOR_FOR(entry, &overlay->entries) {
        hash = hash_part(hash, entry->path, strlen(entry->path));
        hash = hash_part(hash, entry->contents.data, entry->contents.size);
    }
    return hash;
}

static bool write_entry(const struct overlay_entry *entry, const char *path, struct dprint_error *error) {
    if (entry->kind == OVERLAY_LINK) {
        return mirror_link(entry->contents.data, path, error);
    }
    unlink(path);
    return file_save(path, &entry->contents, error);
}

bool overlay_write(const struct overlay *overlay, const char *root, struct dprint_error *error) {
    if (overlay->entries.failed) {
        return fail_memory(error);
    }
    SCOPED(bytes) path = {0};
    bool ok = mirror_folder(overlay->tree->root, root, error);
    VECTOR_FOR(entry, &overlay->entries) {
        ok = ok && mirror_open_path(root, entry->path, error) &&
             write_entry(entry, path_of(&path, "%s/%s", root, entry->path), error);
    }
    return ok;
}

static bool entry_is_at(const struct overlay_entry *entry, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0) {
        return false;
    }
    /* A later entry may have turned a link to a folder into a folder of links. */
    return entry->kind == OVERLAY_LINK ? !S_ISREG(status.st_mode) : S_ISREG(status.st_mode);
}

bool overlay_is_at(const struct overlay *overlay, const char *root) {
    SCOPED(bytes) path = {0};
    VECTOR_FOR(entry, &overlay->entries) {
        if (!entry_is_at(entry, path_of(&path, "%s/%s", root, entry->path))) {
            return false;
        }
    }
    return true;
}

void overlay_refresh(const struct tree *tree, const char *root) {
    SCOPED(bytes) real = {0};
    struct dprint_error ignored;
    FTS *files = fts_open((char *[]){(char *)root, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    if (files == NULL) {
        return;
    }
    for (const FTSENT *file = NULL; (file = fts_read(files)) != NULL;) {
        if (file->fts_info == FTS_D) {
            mirror_folder(path_of(&real, "%s%s", tree->root, file->fts_path + strlen(root)), file->fts_path, &ignored);
        }
    }
    fts_close(files);
}

void overlay_append_flags(const struct overlay *overlay, const char *root, struct bytes *text) {
    SCOPED(words) paths = {0};
    /* As system headers, ours cannot break a build with -Werror. They come last, and so add only missing names. */
    for (size_t i = 0; i < COUNT_OF(header_folders); i++) {
        words_add(&paths, "-isystem%s/" OVERLAY_HEADERS "/%s", root, header_folders[i]);
    }
    /* A print's location must name the file that the user edits. The later map wins. */
    words_add(&paths, "-ffile-prefix-map=%s=%s", root, overlay->tree->root);
    words_add(&paths, "-ffile-prefix-map=%s/" OVERLAY_HEADERS "=" OVERLAY_HEADERS, root);
    words_append_quoted(text, &paths);
    bytes_append_char(text, '\n');
    words_append_quoted(text, &overlay->flags);
    bytes_append_char(text, '\n');
    text->failed |= paths.text.failed || overlay->flags.text.failed;
}

void overlay_free(struct overlay *overlay) {
    VECTOR_FOR(entry, &overlay->entries) {
        free(entry->path);
        bytes_free(&entry->contents);
    }
    VECTOR_FREE(&overlay->entries);
    words_free(&overlay->flags);
}
