/* What was lost and who waited, for the lines that end a run. */
#pragma once

#include <dprint/record.h>

#include "util/vector.h"

enum measure { LOST_PRINTS, WAITED_CYCLES, MEASURE_COUNT };

struct source_tally {
    const struct dprint_source *source;
    uint64_t counts[MEASURE_COUNT];
};

/* It starts zeroed. */
struct tally {
    VECTOR(struct source_tally) sources;
};

/* Takes a gap or a stall. */
void tally_add(struct tally *tally, const struct dprint_record *record);

/* Says nothing if nothing was lost and nobody waited. Call it once, while the sources live. */
void tally_say(struct tally *tally, bool show_rank);

static inline void tally_free(struct tally *tally) {
    VECTOR_FREE(&tally->sources);
}
