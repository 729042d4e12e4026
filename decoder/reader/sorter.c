#include "decoder/reader/sorter.h"

#include <inttypes.h>
#include <stdio.h>

#include "util/vector.h"

struct entry {
    uint64_t cycle, arrival;
    struct record *record; /* a copy */
};

/* The records of one chip, as a binary heap. Those without a source have a lane of their own. */
struct lane {
    uint64_t key;
    VECTOR(struct entry) heap;
    uint64_t latest_taken; /* a cycle */
};

struct source_state {
    uint64_t cycle; /* the place of its latest record that has a time of its own */
    bool has_cycle;
    uint64_t launch_cycle; /* the same for its launches, which are not in order with its prints */
    /*
     * A gap or a notice has the time of the print before it. Where there is none, it has the time at which the server
     * read the ring, which may be later than every print there. So it waits here for the time of the next print.
     */
    VECTOR(struct entry) untimed;
};

struct sorter {
    VECTOR(struct lane) lanes;
    VECTOR(struct source_state) sources;
    size_t memory_limit, memory;
    size_t untimed_count;
    uint64_t arrivals, late;
    int64_t newest_ns; /* the latest time at which the server read a record */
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
    VECTOR_FOR(lane, &sorter->lanes) {
        VECTOR_FOR(entry, &lane->heap) {
            free(entry->record);
        }
        VECTOR_FREE(&lane->heap);
    }
    VECTOR_FOR(source, &sorter->sources) {
        VECTOR_FOR(entry, &source->untimed) {
            free(entry->record);
        }
        VECTOR_FREE(&source->untimed);
    }
    VECTOR_FREE(&sorter->lanes);
    VECTOR_FREE(&sorter->sources);
    free(sorter->taken);
    free(sorter);
}

static bool precedes(struct entry a, struct entry b) {
    return a.cycle != b.cycle ? a.cycle < b.cycle : a.arrival < b.arrival;
}

static size_t entry_size(struct entry entry) {
    return record_copy_size(entry.record) + sizeof entry;
}

static struct lane *lane_of(struct sorter *sorter, const struct dprint_source *source) {
    uint64_t key = source == NULL ? UINT64_MAX : (uint64_t)source->rank << 32 | source->core.chip;
    VECTOR_FOR(lane, &sorter->lanes) {
        if (lane->key == key) {
            return lane;
        }
    }
    if (!VECTOR_PUSH(&sorter->lanes, (struct lane){.key = key})) {
        return NULL;
    }
    return &sorter->lanes.items[sorter->lanes.count - 1];
}

/* Takes the entry's record over, and frees it if memory ran out. */
static bool push(struct sorter *sorter, struct entry entry) {
    struct lane *lane = lane_of(sorter, entry.record->view.source);
    if (lane == NULL || !VECTOR_PUSH(&lane->heap, entry)) {
        free(entry.record);
        return false;
    }
    if (entry.record->site != NULL && entry.cycle < lane->latest_taken) {
        sorter->late++;
    }
    struct entry *heap = lane->heap.items;
    size_t at = lane->heap.count - 1;
    for (; at > 0 && precedes(entry, heap[(at - 1) / 2]); at = (at - 1) / 2) {
        heap[at] = heap[(at - 1) / 2];
    }
    heap[at] = entry;
    return true;
}

static struct entry pop(struct lane *lane) {
    struct entry *heap = lane->heap.items;
    struct entry first = heap[0];
    size_t count = --lane->heap.count;
    size_t at = 0;
    for (size_t child = 1; child < count; at = child, child = 2 * child + 1) {
        if (child + 1 < count && precedes(heap[child + 1], heap[child])) {
            child++;
        }
        if (!precedes(heap[child], heap[count])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return first;
}

/* Sorts in the source's untimed records, at this cycle. */
static bool place_untimed(struct sorter *sorter, struct source_state *source, uint64_t cycle) {
    bool ok = true;
    VECTOR_FOR(entry, &source->untimed) {
        entry->record->view.cycle = entry->cycle = cycle;
        ok = push(sorter, *entry) && ok;
    }
    sorter->untimed_count -= source->untimed.count;
    source->untimed.count = 0;
    return ok;
}

bool sorter_stop_waiting(struct sorter *sorter) {
    bool ok = true;
    for (size_t i = 0; i < sorter->sources.count && sorter->untimed_count != 0; i++) {
        struct source_state *source = &sorter->sources.items[i];
        if (source->untimed.count != 0) {
            ok = place_untimed(sorter, source, source->untimed.items[0].record->view.cycle) && ok;
        }
    }
    return ok;
}

static bool add_of_source(struct sorter *sorter, struct entry entry) {
    const struct dprint_record *view = &entry.record->view;
    struct source_state *source = VECTOR_SLOT(&sorter->sources, view->source->index);
    if (source == NULL) {
        free(entry.record);
        return false;
    }
    if (record_is_of_launch(view)) {
        if (view->cycle > source->launch_cycle) {
            source->launch_cycle = view->cycle;
        }
        entry.cycle = source->launch_cycle;
        return push(sorter, entry);
    }
    if (view->site != NULL) {
        /* A RISC's own order stands, even where a reset has turned its clock back. */
        if (view->cycle > source->cycle) {
            source->cycle = view->cycle;
        }
        source->has_cycle = true;
    }
    if (source->has_cycle) {
        bool placed = place_untimed(sorter, source, source->cycle);
        entry.cycle = source->cycle;
        return push(sorter, entry) && placed;
    }
    if (!VECTOR_PUSH(&source->untimed, entry)) {
        free(entry.record);
        return false;
    }
    sorter->untimed_count++;
    return true;
}

bool sorter_add(struct sorter *sorter, const struct record *record) {
    struct entry entry = {.arrival = sorter->arrivals++, .record = record_copy(record)};
    if (entry.record == NULL) {
        return false;
    }
    sorter->memory += entry_size(entry);
    if (record->clock.time_ns > sorter->newest_ns) {
        sorter->newest_ns = record->clock.time_ns;
    }
    bool added = record->view.source == NULL ? push(sorter, entry) : add_of_source(sorter, entry);
    return added && (sorter->memory <= sorter->memory_limit || sorter_stop_waiting(sorter));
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

static struct lane *earliest_lane(struct sorter *sorter) {
    struct lane *earliest = NULL;
    int64_t earliest_ns = 0;
    VECTOR_FOR(lane, &sorter->lanes) {
        if (lane->heap.count == 0) {
            continue;
        }
        int64_t time_ns = dprint_record_time_ns(&lane->heap.items[0].record->view);
        if (earliest == NULL || time_ns < earliest_ns) {
            earliest = lane;
            earliest_ns = time_ns;
        }
    }
    return earliest;
}

const struct record *sorter_take(struct sorter *sorter, bool input_ended) {
    free(sorter->taken);
    sorter->taken = NULL;
    struct lane *lane = earliest_lane(sorter);
    if (lane == NULL) {
        return input_ended && sorter->late != 0 ? take_warning(sorter) : NULL;
    }
    /* The window runs from the read and not from the print, because a ring may be read long after it was written. */
    bool in_window =
        (uint64_t)sorter->newest_ns - (uint64_t)lane->heap.items[0].record->clock.time_ns <= SORTER_WINDOW_NS;
    if (in_window && !input_ended && sorter->memory <= sorter->memory_limit) {
        return NULL;
    }
    struct entry entry = pop(lane);
    if (entry.cycle > lane->latest_taken) {
        lane->latest_taken = entry.cycle;
    }
    sorter->memory -= entry_size(entry);
    sorter->taken = entry.record;
    return sorter->taken;
}
