#include "decoder/reader/hangs.h"

#include "decoder/hang/analysis.h"

bool hangs_add(struct hangs *hangs, size_t capture, const struct record *record) {
    hangs_remove(hangs, capture);
    struct record **slot = VECTOR_SLOT(&hangs->latest, capture);
    if (slot == NULL || (*slot = record_copy(record)) == NULL) {
        return false;
    }
    hangs->has_news = true;
    return true;
}

void hangs_remove(struct hangs *hangs, size_t capture) {
    if (hangs_has(hangs, capture)) {
        free(hangs->latest.items[capture]);
        hangs->latest.items[capture] = NULL;
    }
}

static int by_rank(const void *a, const void *b) {
    return compare_numbers((*(const struct record *const *)a)->rank, (*(const struct record *const *)b)->rank);
}

/* The report has the op of its leading rank, the worst severity, and the latest time. */
static void set_members(struct record *report, const struct record *part, uint32_t leading_rank) {
    const enum dprint_severity severity =
        part->view.severity > report->view.severity ? part->view.severity : report->view.severity;
    const int64_t time_ns = part->clock.time_ns > report->clock.time_ns ? part->clock.time_ns : report->clock.time_ns;
    if (part->rank == leading_rank) {
        *report = *part;
    }
    report->view.severity = severity;
    report->clock.time_ns = time_ns;
}

const struct record *hangs_report(struct hangs *hangs) {
    SCOPED_MEMORY VECTOR(const struct record *) parts = {0};
    SCOPED(snapshot) snapshot = {0};
    hangs->has_news = false;
    VECTOR_FOR(record, &hangs->latest) {
        if (*record != NULL) {
            VECTOR_PUSH(&parts, *record);
        }
    }
    if (parts.failed || parts.count == 0) {
        return NULL;
    }
    qsort(parts.items, parts.count, sizeof(const struct record *), by_rank);
    VECTOR_FOR(part, &parts) {
        if (!hang_record_snapshot(*part, &snapshot)) {
            return NULL;
        }
    }
    VECTOR_FOR(rank, &hangs->other_ranks) {
        VECTOR_PUSH(&snapshot.ranks, (struct hang_rank){.rank = *rank, .reason = HANG_NONE});
    }
    hangs->report = *parts.items[0];
    VECTOR_FOR(part, &parts) {
        set_members(&hangs->report, *part, find_leading_rank(&snapshot, true)->rank);
    }
    return hang_record_fill(&hangs->report, &hangs->contents, &snapshot, true) ? &hangs->report : NULL;
}

void hangs_free(struct hangs *hangs) {
    VECTOR_FOR(record, &hangs->latest) {
        free(*record);
    }
    VECTOR_FREE(&hangs->latest);
    VECTOR_FREE(&hangs->other_ranks);
    hang_contents_free(&hangs->contents);
}
