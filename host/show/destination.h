/* Where records go: standard output, TT_METAL_DPRINT_FILE, or a file for each RISC. */
#pragma once

#include "host/show/rank.h"
#include "util/scanner.h"
#include "util/vector.h"
#include <dprint/record.h>

struct destination {
    int fd;
    struct bytes path;       /* of the file that is open; empty for standard output */
    bool per_risc, prefixed; /* as the variables have it */
    bool by_rank, appends;
    const char *suffix;
    struct bytes folder;
    const struct dprint_source *source; /* whose file is open */
    VECTOR(bool) started;               /* by source: whether its file has been emptied */
    bool is_terminal, failed;
};

/* Whose variables say where the records go. */
struct destination_request {
    const char *const *environment;
    const char *current_folder; /* for relative paths, or null for ours */
    struct rank rank;
    bool by_rank;                /* each rank's files get a folder */
    bool appends;                /* files are not emptied first */
    const char *const *captures; /* files that are refused; null-terminated */
};

/* `destination` starts zeroed, and is the caller's to close, also on failure. */
bool destination_open(struct destination *destination, const struct destination_request *request,
                      struct dprint_error *error);

/* Checks the variables, and touches no file. */
bool destination_check(struct dprint_error *error);

/* Whether another process's variables ask for the files, and for the prefix, that ours do. */
bool destination_has_our_files(const char *const *environment);
bool destination_has_our_prefix(const char *const *environment);

bool destination_write(struct destination *destination, const struct dprint_source *source, const char *bytes,
                       size_t size, struct dprint_error *error);

void destination_close(struct destination *destination);

/* As in "device-0_worker-core-1-2_BRISC", tt-metal's name for a RISC's file. */
void append_risc_file_name(struct bytes *path, const struct dprint_source *source);
