#include "host/cli/tally.h"

#include <inttypes.h>
#include <stdlib.h>

#include "decoder/arch/arch.h"
#include "host/cli/say.h"
#include "util/error.h"

#define MAX_NAMED_RISCS 5u

enum measure { LOST_PRINTS, WAITED_CYCLES, MEASURE_COUNT };

struct source_tally {
    const struct dprint_source *source;
    uint64_t counts[MEASURE_COUNT];
};

void tally_add(struct tally *tally, const struct dprint_record *record) {
    struct source_tally *entry = ARRAY_AT(&tally->sources, struct source_tally, record->source->index);
    if (entry != NULL) {
        entry->source = record->source;
        entry->counts[record->type == DPRINT_RECORD_LOST ? LOST_PRINTS : WAITED_CYCLES] += record->count;
    }
}

static int largest_first(const void *a, const void *b, void *measure) {
    uint64_t left = ((const struct source_tally *)a)->counts[*(enum measure *)measure];
    uint64_t right = ((const struct source_tally *)b)->counts[*(enum measure *)measure];
    return (left < right) - (left > right);
}

static void append_count(struct bytes *out, const struct source_tally *entry, enum measure measure) {
    double seconds = (double)entry->counts[measure] / (double)entry->source->clock_hz;
    if (measure == LOST_PRINTS) {
        bytes_printf(out, "%" PRIu64, entry->counts[measure]);
    } else if (seconds < 1e-3) {
        bytes_printf(out, "%.1f us", seconds * 1e6);
    } else {
        bytes_printf(out, seconds < 1 ? "%.1f ms" : "%.2f s", seconds < 1 ? seconds * 1e3 : seconds);
    }
}

/* Names the RISCs with the most. Returns how many have any. */
static uint32_t list_riscs(struct tally *tally, enum measure measure, bool show_rank, struct bytes *list,
                           uint64_t *total) {
    uint32_t count = 0;
    qsort_r(tally->sources.data, ARRAY_COUNT(&tally->sources, struct source_tally), sizeof(struct source_tally),
            largest_first, &measure);
    list->size = 0;
    ARRAY_FOR(const struct source_tally, entry, &tally->sources) {
        *total += entry->counts[measure];
        if (entry->counts[measure] != 0 && ++count <= MAX_NAMED_RISCS) {
            bytes_append_string(list, count == 1 ? "" : ", ");
            if (show_rank) {
                bytes_printf(list, "%u/", entry->source->rank);
            }
            bytes_printf(list, "%s ", risc_name(entry->source->core, entry->source->risc_name).text);
            append_count(list, entry, measure);
        }
    }
    if (count > MAX_NAMED_RISCS) {
        bytes_printf(list, " and %u more, which --stats lists", count - MAX_NAMED_RISCS);
    }
    return count;
}

void tally_say(struct tally *tally, bool show_rank) {
    struct bytes list = {0};
    uint64_t total = 0;
    if (tally->sources.size == 0) {
        return;
    }
    if (list_riscs(tally, LOST_PRINTS, show_rank, &list, &total) != 0) {
        say(DPRINT_WARNING, "%" PRIu64 " print%s lost: %s", total, plural(total), bytes_string(&list));
    }
    uint32_t count = list_riscs(tally, WAITED_CYCLES, show_rank, &list, &total);
    if (count != 0) {
        say(DPRINT_NOTE, "%u RISC%s waited for room to print: %s", count, plural(count), bytes_string(&list));
    }
    bytes_free(&list);
}
