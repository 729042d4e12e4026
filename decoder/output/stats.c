/* Counts instead of text: the totals, the main table, a map of the cores, and each RISC's drops and waits. */
#include "decoder/output/stats_riscs.h"
#include "decoder/output/stats_rows.h"

struct stats_state {
    struct stats_rows rows;
    struct stats_riscs riscs;
};

static void begin(struct output *output) {
    struct stats_state *state = output->state;
    state->rows.by = output->options.stats_by;
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const struct dprint_record *view = &record->view;
    if (view->source == NULL || !output_selects(output, record)) {
        return true;
    }
    return (stats_riscs_count(&state->riscs, view) && stats_rows_count(&state->rows, record)) || fail_memory(error);
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const bool show_rank = output->options.show_rank;
    stats_riscs_sort(&state->riscs);
    stats_riscs_append_totals(&state->riscs, &output->lines);
    stats_rows_append(&state->rows, show_rank, &output->lines);
    for (size_t next = 0; state->rows.by == DPRINT_BY_SITE && next < state->riscs.counts.count;) {
        next = stats_riscs_append_grid(&state->riscs, next, show_rank, &output->lines);
        if (!output_flush(output, error)) {
            return false;
        }
    }
    stats_riscs_append_drops_and_waits(&state->riscs, show_rank, &output->lines);
    return true;
}

static void free_state(struct output *output) {
    struct stats_state *state = output->state;
    stats_rows_free(&state->rows);
    stats_riscs_free(&state->riscs);
}

const struct output_format stats_format = {
    .state_size = sizeof(struct stats_state),
    .begin = begin,
    .put = put,
    .finish = finish,
    .free = free_state,
};
