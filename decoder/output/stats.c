/* Counts instead of text: the totals, the main table, a map of the cores, and each RISC's drops and waits. */
#include "decoder/output/stats_ops.h"
#include "decoder/output/stats_riscs.h"
#include "decoder/output/stats_rows.h"

struct stats_state {
    struct stats_rows rows;
    struct stats_riscs riscs;
    struct op_runs ops;
    bool has_prints;
};

static void begin(struct output *output) {
    struct stats_state *state = output->state;
    state->rows.by = output->options.stats_by;
}

/* Without a print there are no sites, so the ops stand in for them. */
static bool shows_ops(const struct stats_state *state) {
    return state->rows.by == DPRINT_BY_OP || (state->rows.by == DPRINT_BY_SITE && !state->has_prints);
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const struct dprint_record *view = &record->view;
    if ((view->source == NULL && view->type != DPRINT_RECORD_UNSEEN_OP) || !output_selects(output, record)) {
        return true;
    }
    state->has_prints |= view->site != NULL;
    const bool ok = shows_ops(state) ? stats_ops_count(&state->ops, record) : stats_rows_count(&state->rows, record);
    return (ok && stats_riscs_count(&state->riscs, view)) || fail_memory(error);
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const bool show_rank = output->options.show_rank;
    if (!op_runs_finish(&state->ops, output->options.keep != NULL)) {
        return fail_memory(error);
    }
    stats_riscs_sort(&state->riscs);
    stats_riscs_append_totals(&state->riscs, &output->lines);
    if (shows_ops(state)) {
        stats_ops_append(&state->ops, show_rank, &output->lines);
    } else {
        stats_rows_append(&state->rows, &output->lines);
    }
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
    op_runs_free(&state->ops);
    stats_riscs_free(&state->riscs);
}

const struct output_format stats_format = {
    .state_size = sizeof(struct stats_state),
    .begin = begin,
    .put = put,
    .finish = finish,
    .free = free_state,
};
