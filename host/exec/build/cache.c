#include "host/exec/build/cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host/exec/build/cache_files.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/scanner.h"

#define CACHE_VARIABLE "TT_METAL_CACHE"
#define CACHE_NAME "tt-dprint-cache"
#define DAY_SECONDS ((time_t)24 * 60 * 60)
#define UNUSED_DAYS 14 /* after which an overlay's folder is removed */

static bool is_own_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid == geteuid();
}

/*
 * Users share no overlay, since it holds programs that are run. The first user in a place gets the plain name. The
 * owner of the other name is not checked, as a network's file system may give all files to one user.
 */
static bool make_parent_in(const char *place, struct bytes *parent, struct dprint_error *error) {
    if (!file_make_directory(path_of(parent, "%s/" CACHE_NAME, place), error)) {
        return false;
    }
    if (!is_own_folder(parent->data) &&
        !file_make_directory(path_of(parent, "%s/" CACHE_NAME "-%u", place, geteuid()), error)) {
        return false;
    }
    return access(parent->data, W_OK) == 0 || fail_system(error, "cannot write in %s", parent->data);
}

static bool is_forbidden(const struct dprint_error *error) {
    return error->system_error == EACCES || error->system_error == EROFS || error->system_error == EPERM;
}

/* Beside tt-metal's own cache. That may be full of kernels and closed to us, and then we take its next choice. */
static bool make_parent(const char *const *environment, struct bytes *parent, struct dprint_error *error) {
    SCOPED(bytes) in_home = {0};
    const char *home = environment_get(environment, "HOME");
    const char *places[] = {environment_get(environment, CACHE_VARIABLE),
                            home != NULL && file_exists("%s", home) ? path_of(&in_home, "%s/.cache", home) : NULL};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (places[i] == NULL) {
            continue;
        }
        if (make_parent_in(places[i], parent, error)) {
            return true;
        }
        if (!is_forbidden(error)) {
            return false;
        }
    }
    return file_make_directory(path_of(parent, P_tmpdir "/" CACHE_NAME "-%u", geteuid()), error) &&
           (is_own_folder(parent->data) ||
            dprint_fail(error, DPRINT_ERROR_USAGE, "%s belongs to another user", parent->data));
}

static bool fill(const char *draft, const char *final, const struct overlay *overlay, uint64_t number,
                 struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    SCOPED(bytes) flags = {0};
    SCOPED(bytes) instance = {0};
    overlay_append_flags(overlay, path_of(&path, "%s/" CACHE_ROOT, final), &flags);
    bytes_printf(&instance, "%016" PRIx64 "\n", number);
    return file_make_directory(path_of(&path, "%s/" CACHE_KERNELS, draft), error) &&
           file_save(path_of(&path, "%s/" CACHE_INSTANCE, draft), &instance, error) &&
           overlay_write(overlay, path_of(&path, "%s/" CACHE_ROOT, draft), error) &&
           file_save(path_of(&path, "%s/" CACHE_FLAGS, draft), &flags, error);
}

/* The folder appears whole or not at all. If another run is faster, its folder is as good. */
static bool create(const char *folder, const struct overlay *overlay, struct dprint_error *error) {
    SCOPED(bytes) draft = {0};
    uint64_t number = 0;
    if (getrandom(&number, sizeof number, 0) != sizeof number) {
        return fail_system(error, "cannot get random bytes");
    }
    bool ok = fill(path_of(&draft, "%s.%" PRIx64, folder, number), folder, overlay, number, error);
    if (ok && rename(bytes_string(&draft), folder) != 0 && !file_exists("%s/" CACHE_INSTANCE, folder)) {
        ok = fail_system(error, "cannot create the folder %s", folder);
    }
    file_remove_tree(bytes_string(&draft));
    return ok;
}

/* It is renamed first, so a run that is killed meanwhile leaves no half of a cache under a valid name. */
static void remove_folder(const char *folder) {
    SCOPED(bytes) path = {0};
    if (rename(folder, path_of(&path, "%s.old%d", folder, getpid())) == 0) {
        file_remove_tree(bytes_string(&path));
    }
}

static void remove_if_unused(const char *folder) {
    SCOPED(bytes) path = {0};
    SCOPED_FD int lock = open(path_of(&path, "%s/" CACHE_INSTANCE, folder), O_RDWR | O_CLOEXEC);
    struct stat status;
    bool is_draft = strchr(basename(folder), '.') != NULL;
    bool is_old = stat(lock >= 0 ? bytes_string(&path) : folder, &status) == 0 &&
                  time(NULL) - status.st_mtime > (is_draft ? 1 : UNUSED_DAYS) * DAY_SECONDS;
    if (is_old && (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0)) {
        remove_folder(folder);
    }
}

static bool is_whole(const char *folder, const struct overlay *overlay) {
    SCOPED(bytes) root = {0};
    return file_exists("%s/" CACHE_INSTANCE, folder) && file_exists("%s/" CACHE_FLAGS, folder) &&
           file_exists("%s/" CACHE_KERNELS, folder) && overlay_is_at(overlay, path_of(&root, "%s/" CACHE_ROOT, folder));
}

/* As after a restore from an archive that has no links. Runs take turns, so that none removes another's new folder. */
static void remove_if_damaged(const char *parent, const char *folder, const struct overlay *overlay) {
    if (!file_exists("%s", folder) || is_whole(folder, overlay)) {
        return;
    }
    SCOPED_FD int turn = open(parent, O_RDONLY | O_CLOEXEC);
    flock(turn, LOCK_EX);
    if (file_exists("%s", folder) && !is_whole(folder, overlay)) {
        remove_folder(folder);
    }
}

/* Returns false if the folder is missing, as when it was pruned while we waited for the lock. */
static bool take_lock(struct cache *cache, time_t *last_used) {
    SCOPED(bytes) path = {0};
    struct stat status;
    cache->lock = fopen(path_of(&path, "%s/" CACHE_INSTANCE, cache->folder.data), "re");
    if (cache->lock != NULL) {
        flock(fileno(cache->lock), LOCK_SH);
        if (stat(bytes_string(&path), &status) == 0) {
            *last_used = status.st_mtime;
            futimens(fileno(cache->lock), NULL);
        } else {
            fclose(cache->lock);
            cache->lock = NULL;
        }
    }
    return cache->lock != NULL;
}

static bool enter(struct cache *cache, const char *place, struct overlay *overlay, struct dprint_error *error) {
    SCOPED_MEMORY char *parent = realpath(place, NULL);
    if (parent == NULL) {
        return fail_system(error, "cannot find %s", place);
    }
    /* Our flags and tt-metal's own records name files by their full paths, so a cache that has moved is another. */
    const uint64_t key = hash_bytes(overlay_hash(overlay), parent, strlen(parent));
    const char *folder = path_of(&cache->folder, "%s/%016" PRIx64, parent, key);
    remove_if_damaged(parent, folder, overlay);
    time_t last_used = 0;
    bool is_new = !take_lock(cache, &last_used);
    if (is_new && !create(folder, overlay, error)) {
        return false;
    }
    if (is_new && !take_lock(cache, &last_used)) {
        return fail_system(error, "cannot open %s/" CACHE_INSTANCE, folder);
    }
    if (is_new || last_used / DAY_SECONDS != time(NULL) / DAY_SECONDS) {
        file_visit_folder(parent, remove_if_unused);
    }
    return true;
}

bool cache_open(struct cache *cache, struct overlay *overlay, const char *const *environment,
                struct dprint_error *error) {
    SCOPED(bytes) path = {0};
    if (strcmp(overlay->tree->kind->root_variable, "TT_METAL_HOME") == 0) {
        /* That release writes its logs under its root, and the user looks for them in the real one. */
        mkdir(path_of(&path, "%s/generated", overlay->tree->root), 0777);
    }
    const bool ok = make_parent(environment, &path, error) && enter(cache, path.data, overlay, error);
    if (ok) {
        overlay_refresh(overlay->tree, path_of(&path, "%s/" CACHE_ROOT, cache->folder.data));
    } else {
        fail_within(error, "the kernel cache, which " CACHE_VARIABLE " can move");
        error->status = DPRINT_ERROR_USAGE;
    }
    return ok;
}

/* Zero if it is no overlay's folder, or one whose commands have not yet opened a chip. */
static uint64_t last_use_ns(const char *folder) {
    SCOPED(bytes) path = {0};
    struct stat status;
    bool found = file_exists("%s/" CACHE_KERNELS, folder) && file_exists("%s/firmware", folder) &&
                 stat(path_of(&path, "%s/" CACHE_INSTANCE, folder), &status) == 0;
    return found ? (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec : 0;
}

bool cache_find(struct cache *cache, const char *path) {
    DIR *entries = opendir(path);
    if (entries == NULL) {
        return false;
    }
    SCOPED(bytes) folder = {0};
    uint64_t latest_ns = 0;
    /* The entry "." stands for `path` itself. */
    for (const struct dirent *entry = NULL; (entry = readdir(entries)) != NULL;) {
        uint64_t used_ns = last_use_ns(path_of(&folder, "%s/%s", path, entry->d_name));
        if (used_ns > latest_ns && strcmp(entry->d_name, "..") != 0) {
            latest_ns = used_ns;
            path_of(&cache->folder, "%s", bytes_string(&folder));
        }
    }
    closedir(entries);
    return latest_ns != 0;
}

void cache_add_variables(const struct cache *cache, const struct tree *tree, struct words *environment) {
    words_add(environment, "%s=%s/" CACHE_ROOT, tree->kind->root_variable, cache->folder.data);
    words_add(environment, CACHE_VARIABLE "=%s/built/", cache->folder.data);
}

const char *cache_kernel_path(const struct cache *cache, uint32_t id, struct bytes *path) {
    return cache_files_kernel(cache->folder.data, id, path);
}

void cache_close(struct cache *cache) {
    if (cache->lock != NULL) {
        fclose(cache->lock);
    }
    bytes_free(&cache->folder);
}
