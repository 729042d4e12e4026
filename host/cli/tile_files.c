#include "host/cli/tile_files.h"

#include "decoder/values/npy.h"
#include "host/cli/destination.h"
#include "util/file.h"

static bool save(struct tile_files *files, const struct dprint_source *source, const struct elements *elements,
                 struct dprint_error *error) {
    uint32_t *count = ARRAY_AT(&files->counts, uint32_t, source->index);
    struct bytes *path = &files->path;
    if (count == NULL) {
        return fail_memory(error);
    }
    path->size = files->contents.size = 0;
    bytes_printf(path, files->by_rank ? "%s/rank-%u_" : "%s/", files->folder, source->rank);
    append_risc_file_name(path, source);
    bytes_printf(path, "_%06u", (*count)++);
    if (elements->type == DPRINT_TYPE_TILE && (elements->tile.flags & DPRINT_TILE_IN_BUFFER) != 0) {
        bytes_printf(path, "_cb%u", elements->tile.buffer);
    }
    bytes_append_string(path, ".npy");
    npy_append_file(&files->contents, elements);
    files->total++;
    return file_save(bytes_string(path), &files->contents, error);
}

bool tile_files_add(struct tile_files *files, const struct record *record, struct dprint_error *error) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    if (record->site == NULL || !record->site->has_data) {
        return true;
    }
    record_unpack(record, arguments);
    for (uint32_t i = 0; i < record->site->parameter_count; i++) {
        struct elements elements;
        if (elements_open(&elements, &arguments[i]) && elements.format != NULL &&
            !save(files, record->view.source, &elements, error)) {
            return false;
        }
    }
    return true;
}

void tile_files_free(struct tile_files *files) {
    bytes_free(&files->counts);
    bytes_free(&files->path);
    bytes_free(&files->contents);
}
