/* What was lost and who waited, for the lines that end a run. */
#pragma once

#include <dprint/record.h>

#include "util/bytes.h"

struct tally {
    struct bytes sources; /* struct source_tally, by source */
};

/* Takes a gap or a stall. */
void tally_add(struct tally *tally, const struct dprint_record *record);

/* Says nothing if nothing was lost and nobody waited. Call it once, while the sources live. */
void tally_say(struct tally *tally, bool show_rank);

static inline void tally_free(struct tally *tally) {
    bytes_free(&tally->sources);
}
