#include "host/exec/build/cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "host/exec/build/patches.h"
#include "util/clock.h"
#include "util/file.h"
#include "util/scanner.h"

#define CACHE_VARIABLE "TT_METAL_CACHE"
#define CACHE_NAME "tt-dprint-cache"
#define DAY_SECONDS ((time_t)24 * 60 * 60)
#define UNUSED_DAYS 14 /* after which an overlay's folder is removed */

/* Beside tt-metal's own cache. */
static bool find_parent(const char *const *environment, struct bytes *parent, struct dprint_error *error) {
    const char *named = environment_get(environment, CACHE_VARIABLE);
    const char *home = environment_get(environment, "HOME");
    if (named != NULL) {
        path_of(parent, "%s/" CACHE_NAME, named);
    } else if (home != NULL && file_exists("%s", home)) {
        path_of(parent, "%s/.cache/" CACHE_NAME, home);
    } else {
        path_of(parent, P_tmpdir "/" CACHE_NAME "-%u", getuid());
    }
    if (!file_make_directory(bytes_string(parent), error)) {
        return false;
    }
    char *absolute = realpath(bytes_string(parent), NULL);
    if (absolute == NULL) {
        return fail_system(error, "cannot find %s", bytes_string(parent));
    }
    path_of(parent, "%s", absolute);
    free(absolute);
    return true;
}

static bool fill(const char *draft, const char *final, const struct overlay *overlay, struct dprint_error *error) {
    struct bytes path = {0};
    struct bytes flags = {0};
    struct bytes instance = {0};
    uint64_t number = 0;
    overlay_append_flags(overlay, path_of(&path, "%s/root", final), &flags);
    bool ok = getrandom(&number, sizeof number, 0) == sizeof number || fail_system(error, "cannot get random bytes");
    bytes_printf(&instance, "%016" PRIx64 "\n", number);
    ok = ok && file_save(path_of(&path, "%s/instance", draft), &instance, error) &&
         overlay_write(overlay, path_of(&path, "%s/root", draft), error) &&
         file_save(path_of(&path, "%s/flags", draft), &flags, error) &&
         file_make_directory(path_of(&path, "%s/by-id", draft), error);
    bytes_free(&path);
    bytes_free(&flags);
    bytes_free(&instance);
    return ok;
}

/* The folder appears whole or not at all. If another run is faster, its folder is as good. */
static bool create(const char *folder, const struct overlay *overlay, struct dprint_error *error) {
    struct bytes draft = {0};
    path_of(&draft, "%s.XXXXXX", folder);
    if (draft.failed || mkdtemp(draft.data) == NULL) {
        bytes_free(&draft);
        return fail_system(error, "cannot create the folder %s", folder);
    }
    bool ok = fill(draft.data, folder, overlay, error);
    if (ok && rename(draft.data, folder) != 0 && !file_exists("%s/instance", folder)) {
        ok = fail_system(error, "cannot create the folder %s", folder);
    }
    file_remove_tree(draft.data);
    bytes_free(&draft);
    return ok;
}

/* It is renamed first, so a run that is killed meanwhile leaves no half of a cache under a valid name. */
static void remove_if_unused(const char *folder) {
    struct bytes path = {0};
    struct stat status;
    FILE *lock = fopen(path_of(&path, "%s/instance", folder), "r+e");
    bool is_draft = strchr(basename(folder), '.') != NULL;
    bool is_old = stat(lock != NULL ? bytes_string(&path) : folder, &status) == 0 &&
                  time(NULL) - status.st_mtime > (is_draft ? 1 : UNUSED_DAYS) * DAY_SECONDS;
    if (is_old && (lock == NULL || flock(fileno(lock), LOCK_EX | LOCK_NB) == 0) &&
        rename(folder, path_of(&path, "%s.old", folder)) == 0) {
        file_remove_tree(bytes_string(&path));
    }
    if (lock != NULL) {
        fclose(lock);
    }
    bytes_free(&path);
}

/* A file with no other link is of a kernel that tt-metal has rebuilt since. The wrapper's copies are read-only. */
static void remove_if_replaced(const char *path) {
    struct stat status;
    if (stat(path, &status) == 0 && status.st_nlink == 1 && (status.st_mode & S_IWUSR) != 0 &&
        time(NULL) - status.st_ctime > UNUSED_DAYS * DAY_SECONDS) {
        unlink(path);
    }
}

static void prune(const char *parent, const char *folder) {
    struct bytes by_id = {0};
    file_visit_folder(parent, remove_if_unused);
    file_visit_folder(path_of(&by_id, "%s/by-id", folder), remove_if_replaced);
    bytes_free(&by_id);
}

/* Returns false if the folder is missing, as when it was pruned while we waited for the lock. */
static bool take_lock(struct cache *cache, time_t *last_used) {
    struct bytes path = {0};
    struct stat status;
    cache->lock = fopen(path_of(&path, "%s/instance", cache->folder.data), "re");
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
    bytes_free(&path);
    return cache->lock != NULL;
}

static bool enter(struct cache *cache, const char *parent, struct overlay *overlay, header_vector *headers,
                  struct dprint_error *error) {
    const char *folder = path_of(&cache->folder, "%s/%016" PRIx64, parent, overlay_hash(overlay));
    time_t last_used = 0;
    bool is_new = !take_lock(cache, &last_used);
    if (is_new && !(patches_apply(overlay, headers, error) && create(folder, overlay, error))) {
        return false;
    }
    if (is_new && !take_lock(cache, &last_used)) {
        return fail_system(error, "cannot open %s/instance", folder);
    }
    if (is_new || last_used / DAY_SECONDS != time(NULL) / DAY_SECONDS) {
        prune(parent, folder);
    }
    return true;
}

bool cache_open(struct cache *cache, struct overlay *overlay, const char *const *environment,
                struct dprint_error *error) {
    header_vector headers = {0};
    if (!patches_load(overlay, &headers, error)) {
        patches_free(&headers);
        return false;
    }
    struct bytes path = {0};
    if (strcmp(overlay->tree->kind->root_variable, "TT_METAL_HOME") == 0) {
        /* That release writes its logs under its root, and the user looks for them in the real one. */
        mkdir(path_of(&path, "%s/generated", overlay->tree->root), 0777);
    }
    bool ok = find_parent(environment, &path, error) && enter(cache, bytes_string(&path), overlay, &headers, error);
    patches_free(&headers);
    if (ok) {
        overlay_refresh(overlay->tree, path_of(&path, "%s/root", cache->folder.data));
    } else {
        fail_within(error, "the kernel cache, which " CACHE_VARIABLE " can move");
        error->status = DPRINT_ERROR_USAGE;
    }
    bytes_free(&path);
    return ok;
}

/* Zero if it is no overlay's folder. */
static uint64_t last_use_ns(const char *folder) {
    struct bytes path = {0};
    struct stat status;
    bool found = file_exists("%s/by-id", folder) && stat(path_of(&path, "%s/instance", folder), &status) == 0;
    bytes_free(&path);
    return found ? (uint64_t)status.st_mtim.tv_sec * NS_PER_SECOND + (uint64_t)status.st_mtim.tv_nsec : 0;
}

bool cache_find(struct cache *cache, const char *path) {
    DIR *entries = opendir(path);
    if (entries == NULL) {
        return false;
    }
    struct bytes folder = {0};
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
    bytes_free(&folder);
    return latest_ns != 0;
}

void cache_add_variables(const struct cache *cache, const struct tree *tree, struct words *environment) {
    words_add(environment, "%s=%s/root", tree->kind->root_variable, cache->folder.data);
    words_add(environment, CACHE_VARIABLE "=%s/built/", cache->folder.data);
}

const char *cache_kernel_path(const struct cache *cache, uint32_t id, struct bytes *path) {
    return path_of(path, "%s/by-id/%08x.elf", cache->folder.data, id);
}

void cache_close(struct cache *cache) {
    if (cache->lock != NULL) {
        fclose(cache->lock);
    }
    bytes_free(&cache->folder);
}
