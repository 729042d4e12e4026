/* --npy: each tile, slice, run of pages and array as a NumPy file. */
#pragma once

#include "decoder/values/record.h"

struct tile_files {
    const char *folder;
    bool by_rank;
    struct bytes counts; /* by source: a uint32_t */
    struct bytes path, contents;
    uint64_t total;
};

bool tile_files_add(struct tile_files *files, const struct record *record, struct dprint_error *error);
void tile_files_free(struct tile_files *files);
