/* Joins the beginning of each span and each launch with its end, into one record. */
#pragma once

#include "decoder/events/record.h"
#include "util/vector.h"

#define MAX_SPAN_DEPTH 64u

/* What one source has begun. The records are copies. */
struct open_scopes {
    struct record *launch;
    VECTOR(struct record *) spans; /* outermost first */
    uint64_t spans_too_deep;       /* open beyond those */
    uint64_t latest_cycle;
};

/* Set the callback and its context, and zero the rest. */
struct pairing {
    bool (*emit)(void *context, const struct record *joined, struct dprint_error *error);
    void *context;
    VECTOR(struct open_scopes) sources;
};

static inline bool is_scope_edge(enum dprint_record_type type) {
    return type == DPRINT_RECORD_SPAN_BEGIN || type == DPRINT_RECORD_SPAN_END || type == DPRINT_RECORD_LAUNCH_BEGIN ||
           type == DPRINT_RECORD_LAUNCH_END;
}

/* Takes each record that has a source, and emits what it completes. */
bool pairing_take(struct pairing *pairing, const struct record *record, struct dprint_error *error);

/* The same for a print, which completes nothing and only shows that its RISC was still running. */
static inline void pairing_take_print(struct pairing *pairing, const struct dprint_record *print) {
    if (print->source->index < pairing->sources.count) {
        pairing->sources.items[print->source->index].latest_cycle = print->cycle;
    }
}

/* Emits all that is still open, as not ended. */
bool pairing_finish(struct pairing *pairing, struct dprint_error *error);

void pairing_free(struct pairing *pairing);
