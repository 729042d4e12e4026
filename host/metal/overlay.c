#include "host/metal/overlay.h"

#include <dirent.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/file.h"

#define COMPILER_FOLDER METAL_COMPILER_ROOT "/compiler/bin"
#define UNCLEARED "/.uncleared" /* kernel/overlay/compiler.sh waits while this is in the inbox */

__attribute__((format(printf, 2, 3))) static const char *path_of(struct bytes *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    path->size = 0;
    bytes_vprintf(path, format, arguments);
    va_end(arguments);
    return bytes_string(path);
}

static bool make_link(const char *target, const char *path, struct dprint_error *error) {
    unlink(path);
    return symlink(target, path) == 0 || fail_system(error, "cannot create the link %s", path);
}

/* Makes a folder with a link to each entry of another, which need not exist. */
static bool mirror(const char *real, const char *folder, struct dprint_error *error) {
    struct bytes target = {0};
    struct bytes link = {0};
    DIR *entries = opendir(real);
    bool ok = mkdir(folder, 0700) == 0 || fail_system(error, "cannot create the folder %s", folder);
    for (const struct dirent *entry = NULL; ok && entries != NULL && (entry = readdir(entries)) != NULL;) {
        ok = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
             make_link(path_of(&target, "%s/%s", real, entry->d_name), path_of(&link, "%s/%s", folder, entry->d_name),
                       error);
    }
    if (entries != NULL) {
        closedir(entries);
    }
    bytes_free(&target);
    bytes_free(&link);
    return ok;
}

/* Links `relative` to the target. Each folder on the way becomes our own first, so the install is never written. */
static bool replace(const struct overlay *overlay, const char *relative, const char *target,
                    struct dprint_error *error) {
    struct bytes path = {0};
    bool ok = true;
    for (const char *slash = strchr(relative, '/'); ok && slash != NULL; slash = strchr(slash + 1, '/')) {
        struct stat status;
        const char *folder = path_of(&path, "%s/%.*s", overlay->root.data, (int)(slash - relative), relative);
        if (lstat(folder, &status) != 0 || !S_ISDIR(status.st_mode)) {
            char *real = realpath(folder, NULL);
            unlink(folder);
            ok = mirror(real != NULL ? real : "", folder, error);
            free(real);
        }
    }
    ok = ok && make_link(target, path_of(&path, "%s/%s", overlay->root.data, relative), error);
    bytes_free(&path);
    return ok;
}

static bool replace_files(const struct overlay *overlay, struct dprint_error *error) {
    const struct tree *tree = overlay->tree;
    struct bytes relative = {0};
    struct bytes target = {0};
    bool ok = replace(overlay, METAL_COMPILER_ROOT, tree->compiler_root, error) &&
              replace(overlay, COMPILER_FOLDER "/real-compiler",
                      path_of(&target, "%s/compiler/bin/%s", tree->compiler_root, tree->kind->compiler), error) &&
              replace(overlay, path_of(&relative, COMPILER_FOLDER "/%s", tree->kind->compiler),
                      path_of(&target, "%s/overlay/compiler.sh", overlay->resources), error);
    for (const char *const *header = tree->kind->replaced; ok && *header != NULL; header++) {
        ok = replace(overlay, path_of(&relative, METAL_HEADERS "/%s", *header),
                     path_of(&target, "%s/overlay/%s", overlay->resources, *header), error);
    }
    bytes_free(&relative);
    bytes_free(&target);
    return ok;
}

static bool write_flags(const struct overlay *overlay, struct words *flags, struct dprint_error *error) {
    struct bytes text = {0};
    struct bytes path = {0};
    /* As system headers, ours cannot break a build with -Werror. They come last, and so add only missing names. */
    words_add(flags, "-isystem%s/include", overlay->resources);
    words_add(flags, "-isystem%s/print", overlay->resources);
    words_add(flags, "-isystem%s/overlay", overlay->resources);
    /* Or a header's real path would lead its neighbours' includes back to tt-metal's print header. */
    words_add(flags, "-fno-canonical-system-headers");
    words_add(flags, "-DDPRINT_METAL_TREE_=%u", overlay->tree->kind->number);
    /* A site's file, and so its id, must not change with the temporary folder. */
    words_add(flags, "-ffile-prefix-map=%s=%s", overlay->root.data, overlay->tree->root);
    words_append_quoted(&text, flags);
    bool ok = file_save(path_of(&path, "%s/" COMPILER_FOLDER "/flags", overlay->root.data), &text, error);
    bytes_free(&text);
    bytes_free(&path);
    return ok;
}

bool overlay_create(struct overlay *overlay, struct words *flags, struct dprint_error *error) {
    struct bytes path = {0};
    path_of(&overlay->root, "%s/root", overlay->scratch);
    path_of(&overlay->inbox, "%s/" COMPILER_FOLDER "/inbox", overlay->root.data);
    if (strcmp(overlay->tree->kind->root_variable, "TT_METAL_HOME") == 0) {
        /* That release keeps its logs under its root, and they must outlive the overlay. */
        mkdir(path_of(&path, "%s/generated", overlay->tree->root), 0777);
    }
    bool ok = mirror(overlay->tree->root, overlay->root.data, error) && replace_files(overlay, error) &&
              write_flags(overlay, flags, error) && file_make_directory(overlay->inbox.data, error) &&
              file_save(path_of(&path, "%s" UNCLEARED, overlay->inbox.data), &(struct bytes){0}, error);
    bytes_free(&path);
    return ok;
}

bool overlay_add_simulator(const struct overlay *overlay, const char *library, const char *proxy, struct bytes *path,
                           struct dprint_error *error) {
    struct bytes folder = {0};
    const char *slash = strrchr(library, '/');
    char *real = realpath(slash == NULL ? "." : path_of(&folder, "%.*s/", (int)(slash - library), library), NULL);
    bool ok = mirror(real != NULL ? real : "", path_of(&folder, "%s/simulator", overlay->scratch), error) &&
              make_link(proxy, path_of(path, "%s/%s", folder.data, slash == NULL ? library : slash + 1), error);
    free(real);
    bytes_free(&folder);
    return ok;
}

static void take_file(struct overlay *overlay, struct dprint_server *server, const char *path) {
    struct kernel_file file = {0};
    struct dprint_error error;
    overlay->files++;
    if (!kernel_file_open(&file, path, &error) ||
        (file.section.has_layout && !server_add_kernel(server, &file, &error))) {
        fail_within(&error, "a file that tt-metal has built cannot be served");
        server_notice(server, DPRINT_WARNING, error.message);
    } else if (!overlay->cleared && file.section.has_layout && file.section.layout.core_type == DPRINT_TENSIX) {
        struct bytes marker = {0};
        server_clear_new_blocks(server);
        overlay->cleared = true;
        unlink(path_of(&marker, "%s" UNCLEARED, overlay->inbox.data));
        bytes_free(&marker);
    }
    kernel_file_close(&file);
    unlink(path);
}

void overlay_collect(struct overlay *overlay, struct dprint_server *server) {
    struct bytes path = {0};
    DIR *entries = opendir(overlay->inbox.data);
    for (const struct dirent *entry = NULL; entries != NULL && (entry = readdir(entries)) != NULL;) {
        if (entry->d_name[0] != '.') {
            take_file(overlay, server, path_of(&path, "%s/%s", overlay->inbox.data, entry->d_name));
        }
    }
    if (entries != NULL) {
        closedir(entries);
    }
    bytes_free(&path);
}

void overlay_free(struct overlay *overlay) {
    bytes_free(&overlay->root);
    bytes_free(&overlay->inbox);
}
