/* --npy: each tile, slice, series of pages and array as a NumPy file. */
#pragma once

#include <dprint/record.h>

#include "host/show/rank.h"
#include "util/bytes.h"
#include "util/map.h"

/* Set the first three, and zero the rest. */
struct tile_files {
    const char *folder;
    bool by_rank;     /* each name starts with the rank */
    struct rank rank; /* of this process, whose fellow ranks write into the same folder */

    struct map counts; /* of files, by source and process */
    struct bytes path, contents;
    bool cleared; /* of an earlier run's files */
    uint64_t written, removed;
};

/* Before the first file it removes those of an earlier run, which would pass for this one's. */
bool tile_files_add(struct tile_files *files, const struct dprint_record *record, struct dprint_error *error);

/* Removes them also if there was no tile, and says what was done. */
bool tile_files_finish(struct tile_files *files, struct dprint_error *error);

void tile_files_free(struct tile_files *files);
