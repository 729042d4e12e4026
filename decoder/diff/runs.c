/* One run against another: pairs their RISCs, and reports on their prints, their taps and how they ended. */
#include <inttypes.h>
#include <search.h>

#include "decoder/arch/arch.h"
#include "decoder/diff/prints.h"
#include "decoder/diff/taps.h"
#include "util/utf8.h"

#define SHOWN_DIVERGENCES 5u
#define QUOTED_TROUBLE_BYTES 400u

/* One RISC, in both runs. */
struct pair {
    const struct dprint_source *source; /* of either */
    struct print_stream prints;
    struct tap_streams taps;
    struct record *troubles[2]; /* its last warning or failure, such as that its kernel has not returned */
};

struct comparison {
    void *tree; /* of the pairs, for tsearch() */
    VECTOR(struct pair *) pairs, by_source[2];
    struct backlog_totals totals;
    struct print_judge judge;
    struct taps taps;
    struct record *troubles[2]; /* the last hang or failure of the whole run */
    bool ended[2];
};

/* Without the rank, so that one rank's capture can be compared with another's. */
static int by_place(const void *a, const void *b) {
    return source_compare_places(((const struct pair *)a)->source, ((const struct pair *)b)->source);
}

static struct pair *find_pair(struct comparison *comparison, const struct dprint_source *source) {
    struct pair **known = tfind(&(struct pair){.source = source}, &comparison->tree, by_place);
    if (known != NULL) {
        return *known;
    }
    struct pair *pair = calloc(1, sizeof *pair);
    if (pair == NULL || !VECTOR_PUSH(&comparison->pairs, pair)) {
        free(pair);
        return NULL;
    }
    pair->source = source;
    return tsearch(pair, &comparison->tree, by_place) != NULL ? pair : NULL;
}

/* Null if memory ran out. */
static struct pair *pair_of(struct comparison *comparison, enum side side, const struct dprint_source *source) {
    struct pair **slot = VECTOR_SLOT(&comparison->by_source[side], source->index);
    if (slot == NULL) {
        return NULL;
    }
    if (*slot == NULL) {
        *slot = find_pair(comparison, source);
    }
    return *slot;
}

static bool keep_trouble(struct record **trouble, const struct record *record, struct dprint_error *error) {
    free(*trouble);
    *trouble = record_copy(record);
    return *trouble != NULL || fail_memory(error);
}

static bool take_record(struct comparison *comparison, enum side side, const struct record *record,
                        struct dprint_error *error) {
    const struct dprint_record *view = &record->view;
    if (view->source == NULL) {
        bool is_trouble = view->type == DPRINT_RECORD_HANG ||
                          (view->type == DPRINT_RECORD_NOTICE && view->severity >= DPRINT_RUN_FAILED);
        if (is_trouble) {
            return keep_trouble(&comparison->troubles[side], record, error);
        }
        return true;
    }
    const bool is_trouble = view->type == DPRINT_RECORD_NOTICE && view->severity >= DPRINT_WARNING;
    const bool is_gap = view->type == DPRINT_RECORD_LOST || view->type == DPRINT_RECORD_UNDECODED;
    const bool is_print = record->site != NULL && view->type != DPRINT_RECORD_SPAN_END;
    if (!is_trouble && !is_gap && !is_print) {
        return true;
    }
    struct pair *pair = pair_of(comparison, side, view->source);
    if (pair == NULL) {
        return fail_memory(error);
    }
    if (is_trouble) {
        return keep_trouble(&pair->troubles[side], record, error);
    }
    if (record_is_tap(record)) {
        return taps_take(&comparison->taps, &pair->taps, side, record, error);
    }
    if (is_gap) {
        pair->taps.has_gap[side] = true;
    }
    return print_stream_take(&pair->prints, &comparison->judge, side, record, comparison->ended[other_side(side)],
                             error);
}

/* The side that is behind, so that little has to wait. */
static enum side side_to_read(const struct comparison *comparison) {
    if (comparison->ended[SIDE_A] || comparison->ended[SIDE_B]) {
        return comparison->ended[SIDE_A] ? SIDE_B : SIDE_A;
    }
    return comparison->totals.bytes[SIDE_B] < comparison->totals.bytes[SIDE_A] ? SIDE_B : SIDE_A;
}

static bool read_both(struct comparison *comparison, const struct diff_input inputs[2], struct dprint_error *error) {
    while (!comparison->ended[SIDE_A] || !comparison->ended[SIDE_B]) {
        const enum side side = side_to_read(comparison);
        const struct record *record = NULL;
        if (!diff_input_next(&inputs[side], &record, error)) {
            return false;
        }
        if (record == NULL) {
            comparison->ended[side] = true;
        } else if (!take_record(comparison, side, record, error)) {
            return false;
        }
    }
    return true;
}

/* ---- How the runs ended. ---- */

static void append_troubles(struct bytes *out, struct record *const troubles[2]) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        const char *text = troubles[side] != NULL ? troubles[side]->message : "(no warning or failure)";
        size_t size = strcspn(text, "\n");
        bytes_printf(out, "  %c: ", "AB"[side]);
        size_t mark = out->size;
        bytes_printf(out, "%.*s%s\n", (int)min_u64(size, QUOTED_TROUBLE_BYTES), text,
                     size > QUOTED_TROUBLE_BYTES ? "..." : "");
        utf8_escape_controls(out, mark);
    }
}

static bool troubles_agree(struct record *const troubles[2]) {
    if (troubles[SIDE_A] == NULL || troubles[SIDE_B] == NULL) {
        return troubles[SIDE_A] == troubles[SIDE_B];
    }
    return strcmp(troubles[SIDE_A]->message, troubles[SIDE_B]->message) == 0;
}

/* A RISC that hangs after its last print has printed the same as one that returns. */
static bool finish_pair(struct comparison *comparison, struct pair *pair, struct dprint_error *error) {
    if (!taps_finish_streams(&comparison->taps, &pair->taps, error) ||
        !print_stream_finish(&pair->prints, &comparison->judge, error)) {
        return false;
    }
    if (troubles_agree(pair->troubles)) {
        return true;
    }
    struct bytes *out = &pair->prints.report;
    if (pair->prints.divergence == NULL) {
        const enum side side = pair->troubles[SIDE_A] != NULL ? SIDE_A : SIDE_B;
        if (!print_stream_diverge_at(&pair->prints, pair->troubles[side], side)) {
            return fail_memory(error);
        }
        bytes_printf(out, "%s ends differently, after %" PRIu64 " equal print%s:\n",
                     risc_name(pair->source->core, pair->source->risc_name).text, pair->prints.agreed,
                     plural(pair->prints.agreed));
    } else {
        bytes_append_string(out, "  It also ends differently:\n");
    }
    append_troubles(out, pair->troubles);
    return true;
}

/* Two reports of the same hang differ in their times. The words before the first colon say what happened. */
static bool are_of_one_kind(const char *a, const char *b) {
    return strncmp(a, b, strcspn(a, ":\n") + 1) == 0;
}

/* Returns whether the runs have the same kind of trouble, or none. */
static bool report_run_troubles(const struct comparison *comparison, struct bytes *out) {
    const bool in_a = comparison->troubles[SIDE_A] != NULL;
    const bool in_b = comparison->troubles[SIDE_B] != NULL;
    if (in_a || in_b) {
        bytes_append_string(out, in_a && in_b ? "Both runs hung or failed:\n" : "Only one run hung or failed:\n");
        append_troubles(out, comparison->troubles);
    }
    if (in_a && in_b) {
        return are_of_one_kind(comparison->troubles[SIDE_A]->message, comparison->troubles[SIDE_B]->message);
    }
    return in_a == in_b;
}

/* ---- The report. ---- */

/* The earliest is the likeliest cause of the rest. */
static int earliest_divergence_first(const void *a, const void *b) {
    const struct pair *left = *(struct pair *const *)a;
    const struct pair *right = *(struct pair *const *)b;
    if ((left->prints.divergence != NULL) != (right->prints.divergence != NULL)) {
        return left->prints.divergence != NULL ? -1 : 1;
    }
    if (left->prints.time_ns != right->prints.time_ns) {
        return left->prints.time_ns < right->prints.time_ns ? -1 : 1;
    }
    return by_place(left, right);
}

struct print_counts {
    size_t diverged, troubled;
    uint64_t agreed;
};

static struct print_counts report_divergences(struct comparison *comparison, struct dprint_diff *diff) {
    struct print_counts counts = {0};
    if (comparison->pairs.count != 0) {
        qsort(comparison->pairs.items, comparison->pairs.count, sizeof(struct pair *), earliest_divergence_first);
    }
    VECTOR_FOR(pair, &comparison->pairs) {
        const struct print_stream *prints = &(*pair)->prints;
        counts.agreed += prints->agreed;
        counts.troubled += (*pair)->troubles[SIDE_A] != NULL ? 1 : 0;
        if (prints->divergence == NULL) {
            continue;
        }
        diff_add_finding(diff, (struct dprint_finding){.type = DPRINT_FINDING_PRINT, .tile = prints->agreed},
                         prints->divergence);
        if (counts.diverged++ < SHOWN_DIVERGENCES) {
            bytes_append(&diff->text, prints->report.data, prints->report.size);
        }
    }
    return counts;
}

static void report(struct comparison *comparison, struct dprint_diff *diff) {
    struct bytes *out = &diff->text;
    const size_t riscs = comparison->pairs.count;
    const bool taps_agree = taps_report(&comparison->taps, diff);
    const struct print_counts counts = report_divergences(comparison, diff);
    const bool ends_agree = report_run_troubles(comparison, out);
    diff->agrees = taps_agree && ends_agree && counts.diverged == 0;
    if (counts.diverged != 0) {
        bytes_printf(out, "The captures differ on %zu of %zu RISC%s%s.\n", counts.diverged, riscs, plural(riscs),
                     counts.diverged > SHOWN_DIVERGENCES ? "; the earliest are shown" : "");
        return;
    }
    if (!diff->agrees) {
        return;
    }
    if (counts.troubled != 0) {
        bytes_printf(out, "In both runs, %zu RISC%s with the same warning or failure.\n", counts.troubled,
                     counts.troubled == 1 ? " ends" : "s end");
    }
    if (counts.agreed == 0 && comparison->taps.buffers.count != 0) {
        bytes_append_string(out, "The captures agree.\n");
        return;
    }
    bytes_printf(out, "The captures agree: %" PRIu64 " print%s of %zu RISC%s.\n", counts.agreed, plural(counts.agreed),
                 riscs, plural(riscs));
}

static void comparison_free(struct comparison *comparison) {
    tdestroy(comparison->tree, free_nothing);
    VECTOR_FOR(pair, &comparison->pairs) {
        print_stream_free(&(*pair)->prints, &comparison->totals);
        tap_streams_free(&(*pair)->taps, &comparison->totals);
        free((*pair)->troubles[SIDE_A]);
        free((*pair)->troubles[SIDE_B]);
        free(*pair);
    }
    VECTOR_FREE(&comparison->pairs);
    taps_free(&comparison->taps);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        VECTOR_FREE(&comparison->by_source[side]);
        bytes_free(&comparison->judge.texts[side]);
        free(comparison->troubles[side]);
    }
}

bool diff_runs(const struct diff_input inputs[2], const struct tolerance *tolerance, struct dprint_diff *diff,
               struct dprint_error *error) {
    struct comparison comparison = {0};
    comparison.judge = (struct print_judge){.tolerance = tolerance, .totals = &comparison.totals};
    comparison.taps = (struct taps){.tolerance = tolerance, .totals = &comparison.totals};
    bool ok = read_both(&comparison, inputs, error);
    for (size_t i = 0; ok && i < comparison.pairs.count; i++) {
        ok = finish_pair(&comparison, comparison.pairs.items[i], error);
    }
    if (ok && comparison.pairs.count == 0 && inputs[SIDE_A].filter != NULL &&
        !dprint_filter_is_empty(inputs[SIDE_A].filter)) {
        ok = dprint_fail(error, DPRINT_ERROR_DATA, "neither %s nor %s has a print that the filter keeps",
                         inputs[SIDE_A].name, inputs[SIDE_B].name);
    }
    if (ok) {
        report(&comparison, diff);
    }
    comparison_free(&comparison);
    return ok;
}
