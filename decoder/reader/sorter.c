#include "decoder/reader/sorter.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

struct entry {
    uint64_t cycle, arrival;
    struct record *record;
};

/* A chip's records, as a binary heap. Notices without a source have a lane of their own. */
struct lane {
    uint64_t key;
    struct bytes heap;
    uint64_t latest_taken;
};

struct sorter {
    struct bytes lanes;
    struct bytes source_cycles; /* uint64_t by source: the place of its latest record */
    size_t memory_limit, memory;
    uint64_t arrivals, late;
    int64_t newest_ns;
    struct record *taken;
    struct record warning;
    char warning_text[160];
};

struct sorter *sorter_create(size_t memory_bytes) {
    struct sorter *sorter = calloc(1, sizeof *sorter);
    if (sorter != NULL) {
        sorter->memory_limit = memory_bytes;
    }
    return sorter;
}

void sorter_destroy(struct sorter *sorter) {
    if (sorter == NULL) {
        return;
    }
    ARRAY_FOR(struct lane, lane, &sorter->lanes) {
        ARRAY_FOR(struct entry, entry, &lane->heap) {
            free(entry->record);
        }
        bytes_free(&lane->heap);
    }
    bytes_free(&sorter->lanes);
    bytes_free(&sorter->source_cycles);
    free(sorter->taken);
    free(sorter);
}

static bool precedes(struct entry a, struct entry b) {
    return a.cycle != b.cycle ? a.cycle < b.cycle : a.arrival < b.arrival;
}

static struct lane *lane_of(struct sorter *sorter, const struct dprint_source *source) {
    uint64_t key = source == NULL ? UINT64_MAX : (uint64_t)source->rank << 32 | source->core.chip;
    ARRAY_FOR(struct lane, lane, &sorter->lanes) {
        if (lane->key == key) {
            return lane;
        }
    }
    struct lane *lane = ARRAY_PUSH(&sorter->lanes, struct lane);
    if (lane != NULL) {
        lane->key = key;
    }
    return lane;
}

bool sorter_add(struct sorter *sorter, const struct record *record) {
    const struct dprint_source *source = record->view.source;
    struct entry entry = {0, sorter->arrivals++, NULL};
    struct lane *lane = lane_of(sorter, source);
    if (lane == NULL) {
        return false;
    }
    if (source != NULL) {
        /* A RISC's own order stands, even where a reset has turned its clock back. */
        uint64_t *latest = ARRAY_AT(&sorter->source_cycles, uint64_t, source->index);
        if (latest == NULL) {
            return false;
        }
        entry.cycle = *latest = record->view.cycle > *latest ? record->view.cycle : *latest;
        sorter->late += record->site != NULL && entry.cycle < lane->latest_taken;
    }
    size_t at = ARRAY_COUNT(&lane->heap, struct entry);
    if ((entry.record = record_copy(record)) == NULL || ARRAY_PUSH(&lane->heap, struct entry) == NULL) {
        free(entry.record);
        return false;
    }
    struct entry *heap = ARRAY_ITEMS(&lane->heap, struct entry);
    for (; at > 0 && precedes(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = entry;
    sorter->memory += record_copy_size(record) + sizeof entry;
    sorter->newest_ns = record->clock.time_ns > sorter->newest_ns ? record->clock.time_ns : sorter->newest_ns;
    return true;
}

static struct entry pop(struct lane *lane) {
    struct entry *heap = ARRAY_ITEMS(&lane->heap, struct entry);
    struct entry first = heap[0];
    lane->heap.size -= sizeof first;
    size_t count = ARRAY_COUNT(&lane->heap, struct entry);
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(heap[child + 1], heap[child]);
        if (!precedes(heap[child], heap[count])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

static const struct record *take_warning(struct sorter *sorter) {
    snprintf(sorter->warning_text, sizeof sorter->warning_text,
             "%" PRIu64 " record%s reached the server too long after %s time to be sorted into place", sorter->late,
             plural(sorter->late), sorter->late == 1 ? "its" : "their");
    sorter->warning = (struct record){.view = {.type = DPRINT_RECORD_NOTICE, .severity = DPRINT_WARNING},
                                      .message = sorter->warning_text};
    sorter->late = 0;
    return &sorter->warning;
}

const struct record *sorter_take(struct sorter *sorter, bool input_ended) {
    free(sorter->taken);
    sorter->taken = NULL;
    struct lane *earliest = NULL;
    int64_t earliest_ns = 0;
    ARRAY_FOR(struct lane, lane, &sorter->lanes) {
        int64_t time_ns =
            lane->heap.size == 0 ? 0 : dprint_record_time_ns(&ARRAY_ITEMS(&lane->heap, struct entry)->record->view);
        if (lane->heap.size != 0 && (earliest == NULL || time_ns < earliest_ns)) {
            earliest = lane;
            earliest_ns = time_ns;
        }
    }
    if (earliest == NULL) {
        return input_ended && sorter->late != 0 ? take_warning(sorter) : NULL;
    }
    if (!input_ended && sorter->memory <= sorter->memory_limit && earliest_ns >= sorter->newest_ns - SORTER_WINDOW_NS) {
        return NULL;
    }
    struct entry entry = pop(earliest);
    earliest->latest_taken = entry.cycle > earliest->latest_taken ? entry.cycle : earliest->latest_taken;
    sorter->memory -= record_copy_size(entry.record) + sizeof entry;
    return sorter->taken = entry.record;
}
