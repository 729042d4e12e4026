/*
 * Chooses what kernels give up when tt-metal refuses them as too large. Each size is that of a real build.
 *
 * It starts from builds with nothing of ours, which are plain tt-metal's, and puts back what still fits: first the
 * prints, then the taps, then the wait marks, and last the checks.
 */
#pragma once

#include "host/exec/wrapper/kernel.h"

/* One RISC's kernel. It starts zeroed. */
struct fit_part {
    struct bytes folder; /* absolute */
    struct recipe link;
    bool has_checks;  /* in its fullest build */
    uint32_t least;   /* what it must do without in any case, in order to fit its RISC */
    uint32_t without; /* the choice */
    uint32_t bytes;   /* with that choice */
};
typedef VECTOR(struct fit_part) fit_part_vector;

enum fit_outcome {
    FIT_FOUND,
    FIT_NONE,    /* they are too large with nothing of ours, which is what they are left with */
    FIT_UNKNOWN, /* one of them cannot be built again */
};

/* Returns false if the folder has no recipe. `part` is the caller's to free, also on failure. */
bool fit_part_open(struct fit_part *part, const char *folder);

/* Replaces `path` with that of the chosen build. */
const char *fit_part_path(const struct fit_part *part, struct bytes *path);

void fit_part_free(struct fit_part *part);

/* What they take of the buffer of a core. Kernels for the same RISC run on different cores, so the largest counts. */
uint64_t fit_total_bytes(const fit_part_vector *parts);

/* Each kernel must fit its RISC, and their total must be at most `room`. It changes the current folder. */
enum fit_outcome fit_choose(fit_part_vector *parts, uint64_t room);
