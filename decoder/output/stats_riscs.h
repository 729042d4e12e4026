/* The statistics of each RISC: its prints, what it lost, and how long it waited for room. */
#pragma once

#include "decoder/output/output.h"

struct risc_counts {
    const struct dprint_source *source; /* null if it has neither printed nor lost anything, nor waited */
    uint64_t prints, lost, waited_cycles;
};

/* It starts zeroed. */
struct stats_riscs {
    VECTOR(struct risc_counts) counts; /* by source, until they are sorted */
};

/* Takes any record. False if memory ran out. */
static inline bool stats_riscs_count(struct stats_riscs *riscs, const struct dprint_record *record) {
    const bool is_counted =
        record->site != NULL || record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_STALL;
    if (!is_counted || record->source == NULL) {
        return true;
    }
    struct risc_counts *counts = VECTOR_SLOT(&riscs->counts, record->source->index);
    if (counts == NULL) {
        return false;
    }
    counts->source = record->source;
    if (record->site != NULL) {
        counts->prints++;
    } else if (record->type == DPRINT_RECORD_LOST) {
        counts->lost += record->count;
    } else {
        counts->waited_cycles += record->count;
    }
    return true;
}

/* Call it after the last record, and before any text is made. */
void stats_riscs_sort(struct stats_riscs *riscs);

/* One line. */
void stats_riscs_append_totals(const struct stats_riscs *riscs, struct bytes *out);

/* Draws the cores of one chip and type, from the RISC with this index on. Returns the index after them. */
size_t stats_riscs_append_grid(const struct stats_riscs *riscs, size_t start, bool show_rank, struct bytes *out);

/* A table after an empty line, or nothing if no RISC has lost a print or waited. */
void stats_riscs_append_drops_and_waits(const struct stats_riscs *riscs, bool show_rank, struct bytes *out);

static inline void stats_riscs_free(struct stats_riscs *riscs) {
    VECTOR_FREE(&riscs->counts);
}
