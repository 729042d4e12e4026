#include "tests/support/sequence.h"

static bool rest_is_right(const struct dprint_record *record, uint64_t number) {
    static const char string[] = "a string that takes fragments";
    struct dprint_value value;
    if (!dprint_record_argument(record, 1, &value)) {
        return true;
    }
    return value.type == DPRINT_VALUE_STRING
               ? value.as.string.size == strlen(string) && memcmp(value.as.string.bytes, string, strlen(string)) == 0
               : value.as.natural == (uint32_t)~number;
}

void sequence_take(struct rig *rig, const struct dprint_record *record) {
    struct sequence *sequence = rig->context;
    struct dprint_value number;
    if (record->source == NULL) {
        return;
    }
    struct counted_risc *risc = VECTOR_SLOT(&sequence->riscs, record->source->index);
    if (risc == NULL) {
        abort();
    }
    risc->core = record->source->core;
    if (record->type == DPRINT_RECORD_LOST) {
        risc->next += record->count;
        risc->lost += record->count;
    } else if (record->type == DPRINT_RECORD_UNDECODED) {
        sequence->faults++;
    } else if (record->type == DPRINT_RECORD_PRINT && dprint_record_argument(record, 0, &number)) {
        if (number.as.natural != risc->next || !rest_is_right(record, risc->next) || record->cycle < risc->cycle) {
            sequence->faults++;
        }
        sequence->shown++;
        risc->next = number.as.natural + 1;
        risc->cycle = record->cycle;
    }
}

size_t sequence_count_complete(const struct sequence *sequence, uint32_t chip, uint64_t count) {
    size_t complete = 0;
    VECTOR_FOR(risc, &sequence->riscs) {
        complete += risc->core.chip == chip && risc->next == count;
    }
    return complete;
}

void sequence_clear(struct sequence *sequence) {
    VECTOR_FREE(&sequence->riscs);
    *sequence = (struct sequence){0};
}
