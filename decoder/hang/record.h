/* The record of a hang. It carries its facts as bytes, so a copy of it has them too. */
#pragma once

#include "decoder/events/record.h"
#include "decoder/hang/snapshot.h"
#include "util/json.h"

/* What the record of a hang points at. It starts zeroed. */
struct hang_contents {
    struct bytes facts, text;
};

void hang_contents_free(struct hang_contents *contents);

/* Gives the record the snapshot's facts and report, in place of what `contents` held. False if memory ran out. */
bool hang_record_fill(struct record *record, struct hang_contents *contents, const struct snapshot *snapshot,
                      bool with_ranks);

/* Adds the record's facts to the snapshot. False if memory ran out, or if its capture is of version 2 and has none. */
bool hang_record_snapshot(const struct record *record, struct snapshot *snapshot);

/* Of several ranks, it is the leading one's. */
enum hang_reason hang_record_reason(const struct record *record);

/* Whether two runs ended in the same way. Their times, and the ids of their ops, may differ. */
static inline bool hangs_are_alike(const struct record *a, const struct record *b) {
    return hang_record_reason(a) == hang_record_reason(b);
}

/* The members that JSON shows beside the text. Null if memory ran out. */
json_t *hang_record_json(const struct record *record);
