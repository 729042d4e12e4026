#include "host/show/tile_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "host/show/destination.h"
#include "host/tool/say.h"
#include "util/file.h"

#define RANK_PREFIX "rank-"
#define PROCESS_PREFIX "process-"

/* Exactly the names that save() makes. */
#define NAME_PATTERN \
    "?(" RANK_PREFIX "+([0-9])_)?(" PROCESS_PREFIX "+([0-9])_)" \
    "device-+([0-9])_+([a-z])-core-+([0-9])-+([0-9])_+([-A-Za-z0-9])_" \
    "[0-9][0-9][0-9][0-9][0-9]+([0-9])?(_cb+([0-9])).npy"

/* Another rank of this run may have written its files already. */
static bool is_of_fellow_rank(const struct tile_files *files, const char *name) {
    if (files->rank.count <= 1 || strncmp(name, RANK_PREFIX, strlen(RANK_PREFIX)) != 0) {
        return false;
    }
    unsigned long rank = strtoul(name + strlen(RANK_PREFIX), NULL, 10);
    return rank != files->rank.index && rank < files->rank.count;
}

static bool remove_if_earlier(struct tile_files *files, DIR *folder, const char *name, struct dprint_error *error) {
    if (fnmatch(NAME_PATTERN, name, FNM_EXTMATCH) != 0 || is_of_fellow_rank(files, name)) {
        return true;
    }
    if (unlinkat(dirfd(folder), name, 0) != 0) {
        return errno == ENOENT || fail_system(error, "cannot remove %s/%s of an earlier run", files->folder, name);
    }
    files->removed++;
    return true;
}

static bool clear_once(struct tile_files *files, struct dprint_error *error) {
    if (files->cleared) {
        return true;
    }
    files->cleared = true;
    DIR *folder = opendir(files->folder);
    if (folder == NULL) {
        return fail_system(error, "cannot read %s", files->folder);
    }
    bool ok = true;
    for (const struct dirent *entry = readdir(folder); ok && entry != NULL; entry = readdir(folder)) {
        ok = remove_if_earlier(files, folder, entry->d_name, error);
    }
    closedir(folder);
    return ok;
}

static bool make_contents(struct bytes *contents, const struct dprint_record *record, size_t index) {
    size_t size = dprint_record_npy(record, index, contents->data, contents->capacity);
    contents->size = 0;
    if (size == SIZE_MAX) {
        return false;
    }
    if (size > contents->capacity &&
        (bytes_reserve(contents, size) == NULL || dprint_record_npy(record, index, contents->data, size) != size)) {
        return false;
    }
    contents->size = size;
    return true;
}

static bool save(struct tile_files *files, const struct dprint_record *record, size_t index,
                 const struct dprint_value *value, struct dprint_error *error) {
    const uint32_t process = record->process > 1 ? record->process : 1; /* one that is not known passes for the first */
    const uint32_t key[] = {record->source->index, process};
    uint32_t *count = MAP_SLOT(&files->counts, &key, uint32_t);
    struct bytes *path = &files->path;
    if (count == NULL || !make_contents(&files->contents, record, index)) {
        return fail_memory(error);
    }
    path->size = 0;
    bytes_printf(path, "%s/", files->folder);
    if (files->by_rank) {
        bytes_printf(path, RANK_PREFIX "%u_", record->source->rank);
    }
    if (process > 1) {
        bytes_printf(path, PROCESS_PREFIX "%u_", process);
    }
    append_risc_file_name(path, record->source);
    bytes_printf(path, "_%06u", (*count)++);
    if (value->as.elements.in_buffer) {
        bytes_printf(path, "_cb%u", value->as.elements.buffer);
    }
    bytes_append_string(path, ".npy");
    files->written++;
    return file_save(bytes_string(path), &files->contents, error);
}

bool tile_files_add(struct tile_files *files, const struct dprint_record *record, struct dprint_error *error) {
    struct dprint_value value;
    for (size_t i = 0; dprint_record_argument(record, i, &value); i++) {
        if (value.type != DPRINT_VALUE_ELEMENTS || value.as.elements.format == NULL) {
            continue;
        }
        if (!clear_once(files, error) || !save(files, record, i, &value, error)) {
            return false;
        }
    }
    return true;
}

bool tile_files_finish(struct tile_files *files, struct dprint_error *error) {
    if (!clear_once(files, error)) {
        return false;
    }
    char removed[64] = "";
    if (files->removed != 0) {
        snprintf(removed, sizeof removed, ", in place of %" PRIu64 " of an earlier run", files->removed);
    }
    say(DPRINT_NOTE, "wrote %" PRIu64 " NumPy file%s to %s%s", files->written, plural(files->written), files->folder,
        removed);
    return true;
}

void tile_files_free(struct tile_files *files) {
    map_free(&files->counts);
    bytes_free(&files->path);
    bytes_free(&files->contents);
}
