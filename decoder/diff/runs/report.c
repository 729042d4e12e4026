#include "decoder/diff/runs/report.h"

#include <inttypes.h>

#define SHOWN_DIVERGENCES 5u

/* The earliest is the likeliest cause of the rest. */
static int earliest_divergence_first(const void *a, const void *b) {
    const struct risc_pair *left = *(struct risc_pair *const *)a;
    const struct risc_pair *right = *(struct risc_pair *const *)b;
    if (left->prints.time_ns != right->prints.time_ns) {
        return left->prints.time_ns < right->prints.time_ns ? -1 : 1;
    }
    return source_compare_places(left->source, right->source);
}

struct print_counts {
    size_t diverged, failed;
    uint64_t agreed;
};

static struct print_counts report_divergences(struct dprint_diff *diff, const struct runs *runs) {
    struct print_counts counts = {0};
    SCOPED_MEMORY VECTOR(struct risc_pair *) diverged = {0};
    MAP_FOR(struct risc_pair, pair, &runs->pairs) {
        counts.agreed += pair->prints.agreed;
        counts.failed += pair->endings.last[SIDE_A] != NULL ? 1 : 0;
        if (pair->prints.divergence != NULL && !VECTOR_PUSH(&diverged, pair)) {
            diff->text.failed = true;
        }
    }
    if (diverged.count != 0) {
        qsort(diverged.items, diverged.count, VECTOR_ITEM_SIZE(&diverged), earliest_divergence_first);
    }
    VECTOR_FOR(pair, &diverged) {
        const struct print_stream *prints = &(*pair)->prints;
        diff_add_finding(diff, (struct dprint_finding){.type = DPRINT_FINDING_PRINT, .tile = prints->agreed},
                         prints->divergence);
        if (counts.diverged++ < SHOWN_DIVERGENCES) {
            bytes_append(&diff->text, prints->report.data, prints->report.size);
        }
    }
    return counts;
}

static void append_run_endings(struct bytes *out, const struct endings *endings) {
    const bool in_a = endings->last[SIDE_A] != NULL;
    const bool in_b = endings->last[SIDE_B] != NULL;
    if (!in_a && !in_b) {
        return;
    }
    bytes_append_string(out, in_a && in_b ? "Both runs hung or failed:\n" : "Only one run hung or failed:\n");
    endings_append(out, endings);
    if (in_a && in_b && !endings_agree(endings)) {
        bytes_append_string(out, "They did not do so in the same way.\n");
    }
}

/* Returns whether they agree, or there are none. */
static bool report_tensors(struct dprint_diff *diff, const struct calls *calls, const struct tolerance *tolerance) {
    const bool a_has_some = calls->lists[SIDE_A].record_count != 0;
    if (a_has_some != (calls->lists[SIDE_B].record_count != 0)) {
        bytes_printf(&diff->text, "Only run %c has tensors, so none were compared.\n", a_has_some ? 'A' : 'B');
    }
    return !calls_has_both_runs(calls) || calls_report(diff, calls, tolerance);
}

/* An op that is set aside has done no harm if the pages after it agree, or if its tensors can speak for it. */
static bool report_pages(struct dprint_diff *diff, const struct runs *runs) {
    const struct tapped_ops *ops = &runs->survey->tapped_ops;
    const bool has_tensors = diff->tensors.count != 0;
    bytes_append(&diff->text, ops->report.data, ops->report.size);
    if (!taps_report(diff, &runs->taps)) {
        return false;
    }
    if (ops->ends_aside && !has_tensors) {
        bytes_append_string(&diff->text, "A last op was not compared, so it is not known whether the runs agree. "
                                         "`exec --tensors` compares results however they are split.\n");
        return false;
    }
    return true;
}

static void append_agreement(struct dprint_diff *diff, const struct runs *runs, struct print_counts counts) {
    struct bytes *out = &diff->text;
    const size_t riscs = map_count(&runs->pairs);
    const bool has_tensors = diff->tensors.count != 0;
    const bool has_pages = map_count(&runs->taps.buffers) != 0;
    if (counts.failed != 0) {
        bytes_printf(out, "In both runs, %zu RISC%s with the same warning or failure.\n", counts.failed,
                     counts.failed == 1 ? " ends" : "s end");
    }
    if (counts.agreed != 0 || (!has_tensors && !has_pages)) {
        bytes_printf(out, "The captures agree: %" PRIu64 " print%s of %zu RISC%s.\n", counts.agreed,
                     plural(counts.agreed), riscs, plural(riscs));
    } else if (has_tensors) {
        bytes_append_string(out, "The captures agree.\n");
    }
    if (has_pages && !has_tensors) {
        bytes_append_string(out, "The pushed pages agree. " TAPS_CAVEAT "\n");
    }
}

bool runs_report(struct dprint_diff *diff, const struct runs *runs, const struct tolerance *tolerance) {
    struct bytes *out = &diff->text;
    const size_t riscs = map_count(&runs->pairs);
    const bool tensors_agree = report_tensors(diff, &runs->survey->calls, tolerance);
    const bool pages_agree = report_pages(diff, runs);
    const struct print_counts counts = report_divergences(diff, runs);
    append_run_endings(out, &runs->endings);
    diff->agrees = tensors_agree && pages_agree && endings_agree(&runs->endings) && counts.diverged == 0;
    if (counts.diverged != 0) {
        bytes_printf(out, "The captures differ on %zu of %zu RISC%s%s.\n", counts.diverged, riscs, plural(riscs),
                     counts.diverged > SHOWN_DIVERGENCES ? "; the earliest are shown" : "");
    } else if (diff->agrees) {
        append_agreement(diff, runs, counts);
    }
    return !diff->agrees || riscs != 0 || diff->tensors.count != 0 || runs->endings.last[SIDE_A] != NULL;
}
