#include "decoder/hang/record.h"

#include "decoder/hang/analysis.h"
#include "decoder/hang/facts.h"
#include "decoder/hang/report.h"

void hang_contents_free(struct hang_contents *contents) {
    bytes_free(&contents->facts);
    bytes_free(&contents->text);
}

bool hang_record_fill(struct record *record, struct hang_contents *contents, const struct snapshot *snapshot,
                      bool with_ranks) {
    hang_contents_free(contents);
    facts_encode(&contents->facts, snapshot);
    report_append_text(&contents->text, snapshot, with_ranks);
    record->facts = contents->facts.data;
    record->facts_size = contents->facts.size;
    record->message = bytes_string(&contents->text);
    return !contents->facts.failed && !contents->text.failed;
}

bool hang_record_snapshot(const struct record *record, struct snapshot *snapshot) {
    struct dprint_error ignored;
    return record->facts != NULL && facts_decode(snapshot, record->facts, record->facts_size, SIZE_MAX, &ignored);
}

/* What a capture of version 2 has stored. If that is malformed, it counts as empty. */
static json_t *stored_json(const struct record *record) {
    json_auto_t *stored = record->details == NULL ? NULL : json_loads(record->details, 0, NULL);
    return json_is_object(stored) ? json_incref(stored) : json_object();
}

enum hang_reason hang_record_reason(const struct record *record) {
    SCOPED(snapshot) snapshot = {0};
    if (hang_record_snapshot(record, &snapshot)) {
        return find_leading_rank(&snapshot, true)->reason;
    }
    json_auto_t *stored = stored_json(record);
    const char *name = json_string_value(json_object_get(stored, "reason"));
    return name == NULL ? HANG_OTHER : hang_reason_named(name);
}

json_t *hang_record_json(const struct record *record) {
    SCOPED(snapshot) snapshot = {0};
    if (record->facts == NULL) {
        return stored_json(record);
    }
    return hang_record_snapshot(record, &snapshot) ? report_json(&snapshot) : NULL;
}
