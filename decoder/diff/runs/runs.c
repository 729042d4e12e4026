#include "decoder/diff/runs/runs.h"

#include <inttypes.h>

#include "decoder/arch/arch.h"

/* Without the rank, so that one rank's capture can be compared with another's. */
static struct risc_pair *find_pair(struct runs *runs, const struct dprint_source *source) {
    const uint32_t place[] = {source->core.chip, source->core.type, source->core.x, source->core.y, source->risc};
    struct risc_pair *pair = MAP_SLOT(&runs->pairs, &place, struct risc_pair);
    if (pair != NULL && pair->source == NULL) {
        pair->source = source;
    }
    return pair;
}

/* Null if memory ran out. */
static struct risc_pair *pair_of(struct runs *runs, enum side side, const struct dprint_source *source) {
    struct risc_pair **slot = VECTOR_SLOT(&runs->by_source[side], source->index);
    if (slot == NULL) {
        return NULL;
    }
    if (*slot == NULL) {
        *slot = find_pair(runs, source);
    }
    return *slot;
}

static bool take_record(struct runs *runs, enum side side, const struct record *record, struct dprint_error *error) {
    const struct dprint_record *view = &record->view;
    if (view->source == NULL) {
        bool is_failure = view->type == DPRINT_RECORD_HANG || view->type == DPRINT_RECORD_CHECK ||
                          (view->type == DPRINT_RECORD_NOTICE && view->severity >= DPRINT_RUN_FAILED);
        return !is_failure || endings_take(&runs->endings, side, record, error);
    }
    const bool is_warning = view->type == DPRINT_RECORD_NOTICE && view->severity >= DPRINT_WARNING;
    const bool is_gap = view->type == DPRINT_RECORD_LOST || view->type == DPRINT_RECORD_UNDECODED;
    const bool is_print = record->site != NULL && view->type != DPRINT_RECORD_SPAN_END;
    if (!is_warning && !is_gap && !is_print) {
        return true;
    }
    struct risc_pair *pair = pair_of(runs, side, view->source);
    if (pair == NULL) {
        return fail_memory(error);
    }
    if (is_warning) {
        return endings_take(&pair->endings, side, record, error);
    }
    struct elements page;
    if (record_open_tap(record, &page)) {
        struct survey *survey = runs->survey;
        if (!survey->is_complete && !tapped_ops_take(&survey->tapped_ops, side, record, &page, error)) {
            return false;
        }
        return tapped_ops_is_set_aside(&survey->tapped_ops, side, record) ||
               taps_take(&runs->taps, &pair->taps, side, record, error);
    }
    if (is_gap) {
        pair->taps.has_gap[side] = true;
    }
    return print_stream_take(&pair->prints, &runs->comparer, side, record, runs->ended[other_side(side)], error);
}

/* The side that is behind, so that little has to wait. */
static enum side side_to_read(const struct runs *runs) {
    if (runs->ended[SIDE_A] || runs->ended[SIDE_B]) {
        return runs->ended[SIDE_A] ? SIDE_B : SIDE_A;
    }
    return runs->totals.bytes[SIDE_B] < runs->totals.bytes[SIDE_A] ? SIDE_B : SIDE_A;
}

static bool read_both(struct runs *runs, const struct diff_input *const inputs[2], struct dprint_error *error) {
    while (!runs->ended[SIDE_A] || !runs->ended[SIDE_B]) {
        const enum side side = side_to_read(runs);
        const struct record *record = NULL;
        if (!diff_input_next(inputs[side], &record, error)) {
            return false;
        }
        if (record == NULL) {
            runs->ended[side] = true;
            continue;
        }
        const bool lists = record->view.source == NULL && !runs->survey->is_complete;
        if ((lists && !tensor_list_take(&runs->survey->calls.lists[side], inputs[side], record, error)) ||
            !take_record(runs, side, record, error)) {
            return false;
        }
    }
    return true;
}

/* A RISC that hangs after its last print has printed the same as one that returns. */
static bool finish_pair(struct runs *runs, struct risc_pair *pair, struct dprint_error *error) {
    if (!taps_finish_streams(&runs->taps, &pair->taps, error) ||
        !print_stream_finish(&pair->prints, &runs->comparer, error)) {
        return false;
    }
    if (endings_agree(&pair->endings)) {
        return true;
    }
    struct bytes *out = &pair->prints.report;
    if (pair->prints.divergence == NULL) {
        const enum side side = pair->endings.last[SIDE_A] != NULL ? SIDE_A : SIDE_B;
        if (!print_stream_diverge_at(&pair->prints, pair->endings.last[side], side)) {
            return fail_memory(error);
        }
        bytes_printf(out, "%s ends differently, after %" PRIu64 " equal print%s:\n",
                     risc_name(pair->source->core, pair->source->risc_name).text, pair->prints.agreed,
                     plural(pair->prints.agreed));
    } else {
        bytes_append_string(out, "  It also ends differently:\n");
    }
    endings_append(out, &pair->endings);
    return true;
}

bool runs_compare(struct runs *runs, const struct diff_input *const inputs[2], const struct tolerance *tolerance,
                  struct dprint_error *error) {
    runs->comparer = (struct print_comparer){.tolerance = tolerance, .totals = &runs->totals};
    runs->taps = (struct taps){.tolerance = tolerance, .totals = &runs->totals};
    if (!read_both(runs, inputs, error)) {
        return false;
    }
    MAP_FOR(struct risc_pair, pair, &runs->pairs) {
        if (!finish_pair(runs, pair, error)) {
            return false;
        }
    }
    return true;
}

void runs_free(struct runs *runs) {
    MAP_FOR(struct risc_pair, pair, &runs->pairs) {
        print_stream_free(&pair->prints, &runs->totals);
        tap_streams_free(&pair->taps, &runs->totals);
        endings_free(&pair->endings);
    }
    map_free(&runs->pairs);
    taps_free(&runs->taps);
    endings_free(&runs->endings);
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        VECTOR_FREE(&runs->by_source[side]);
        bytes_free(&runs->comparer.texts[side]);
    }
}
