#include "host/show/tally.h"

#include <inttypes.h>

#include "host/tool/say.h"
#include "util/error.h"

#define MAX_NAMED_RISCS 5u

/* The RISCs that have any of one measure. */
struct ranking {
    uint32_t count;
    uint64_t total;
    struct bytes list; /* names those with the most */
};

static void ranking_free(struct ranking *ranking) {
    bytes_free(&ranking->list);
}

void tally_add(struct tally *tally, const struct dprint_record *record) {
    struct source_tally *entry = VECTOR_SLOT(&tally->sources, record->source->index);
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

static void append_entry(struct bytes *out, const struct source_tally *entry, enum measure measure, bool show_rank) {
    double seconds = (double)entry->counts[measure] / (double)entry->source->clock_hz;
    char name[64];
    dprint_source_name(entry->source, name, sizeof name);
    if (show_rank) {
        bytes_printf(out, "%u/", entry->source->rank);
    }
    bytes_append_string(out, name);
    if (measure == LOST_PRINTS) {
        bytes_printf(out, " %" PRIu64, entry->counts[measure]);
    } else if (seconds < 1e-3) {
        bytes_printf(out, " %.1f us", seconds * 1e6);
    } else if (seconds < 1) {
        bytes_printf(out, " %.1f ms", seconds * 1e3);
    } else {
        bytes_printf(out, " %.2f s", seconds);
    }
}

static struct ranking rank_riscs(struct tally *tally, enum measure measure, bool show_rank) {
    struct ranking ranking = {0};
    qsort_r(tally->sources.items, tally->sources.count, sizeof(struct source_tally), largest_first, &measure);
    VECTOR_FOR(entry, &tally->sources) {
        if (entry->counts[measure] == 0) {
            break;
        }
        if (ranking.count < MAX_NAMED_RISCS) {
            bytes_append_string(&ranking.list, ranking.count == 0 ? "" : ", ");
            append_entry(&ranking.list, entry, measure, show_rank);
        }
        ranking.count++;
        ranking.total += entry->counts[measure];
    }
    if (ranking.count > MAX_NAMED_RISCS) {
        bytes_printf(&ranking.list, " and %u more, which --stats lists", ranking.count - MAX_NAMED_RISCS);
    }
    return ranking;
}

void tally_say(struct tally *tally, bool show_rank) {
    if (tally->sources.count == 0) {
        return;
    }
    SCOPED(ranking) lost = rank_riscs(tally, LOST_PRINTS, show_rank);
    if (lost.count != 0) {
        say(DPRINT_WARNING, "%" PRIu64 " print%s lost: %s", lost.total, plural(lost.total), bytes_string(&lost.list));
    }
    SCOPED(ranking) waited = rank_riscs(tally, WAITED_CYCLES, show_rank);
    if (waited.count != 0) {
        say(DPRINT_NOTE, "%u RISC%s waited for room to print: %s", waited.count, plural(waited.count),
            bytes_string(&waited.list));
    }
}
