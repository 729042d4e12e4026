/* The public call that compares one run with another. */
#include "decoder/diff/runs/report.h"

static bool compare_tensors(struct calls *calls, const struct diff_input *const inputs[2],
                            const struct tolerance *tolerance, struct dprint_error *error) {
    if (!calls_has_both_runs(calls)) {
        return true;
    }
    if (!calls_pair(calls, error) || !calls_measure(calls, inputs, tolerance, error)) {
        return false;
    }
    calls_judge(calls, tolerance);
    return true;
}

/* That they agree would say nothing. */
static bool refuse_empty_comparison(const struct survey *survey, const struct diff_input *const inputs[2],
                                    struct dprint_error *error) {
    const bool a_has_tensors = survey->calls.lists[SIDE_A].record_count != 0;
    const bool b_has_tensors = survey->calls.lists[SIDE_B].record_count != 0;
    struct dprint_filter *filter = inputs[SIDE_A]->filter;
    const char *unmatched = filter != NULL ? dprint_filter_unmatched_op(filter, 0) : NULL;
    if (unmatched != NULL) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "%s has no op that matches '%s'", inputs[SIDE_A]->name, unmatched);
    }
    if (a_has_tensors != b_has_tensors) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "%s has no tensors to compare. Record it with --tensors too",
                           inputs[a_has_tensors ? SIDE_B : SIDE_A]->name);
    }
    if (a_has_tensors) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the runs have no tensor in common%s",
                           diff_input_is_filtered(inputs[SIDE_A]) ? " that the filter keeps" : "");
    }
    return dprint_fail(error, DPRINT_ERROR_DATA, "neither %s nor %s has a print %s", inputs[SIDE_A]->name,
                       inputs[SIDE_B]->name,
                       diff_input_is_filtered(inputs[SIDE_A]) ? "that the filter keeps"
                                                              : "or a tensor. `exec --tensors stats` records those");
}

static bool compare_inputs(struct dprint_diff *diff, const struct diff_input *const inputs[2],
                           const struct tolerance *tolerance, struct dprint_error *error) {
    SCOPED(survey) survey = {0};
    SCOPED(diff_input) a_again = {0};
    SCOPED(diff_input) b_again = {0};
    SCOPED(runs) runs = {.survey = &survey};
    if (!runs_compare(&runs, inputs, tolerance, error) || !tapped_ops_line_up(&survey.tapped_ops, error)) {
        return false;
    }
    survey.is_complete = true;
    /* Pages of those ops have been compared with others', so all is compared anew without them. */
    if (survey.tapped_ops.set_aside != 0) {
        struct diff_input again[2] = {0};
        const bool is_open = diff_inputs_reopen(again, inputs, error);
        a_again = again[SIDE_A];
        b_again = again[SIDE_B];
        runs_free(&runs);
        runs = (struct runs){.survey = &survey};
        if (!is_open ||
            !runs_compare(&runs, (const struct diff_input *const[]){&a_again, &b_again}, tolerance, error)) {
            return false;
        }
    }
    if (!compare_tensors(&survey.calls, inputs, tolerance, error)) {
        return false;
    }
    diff_input_append_unseen(&diff->text, inputs[SIDE_A]);
    diff_input_append_unseen(&diff->text, inputs[SIDE_B]);
    return runs_report(diff, &runs, tolerance) || refuse_empty_comparison(&survey, inputs, error);
}

static bool compare(struct dprint_diff *diff, const struct dprint_diff_input *given_a,
                    const struct dprint_diff_input *given_b, const struct dprint_diff_options *options,
                    struct dprint_error *error) {
    struct tolerance tolerance;
    if (!tolerance_from_options(&tolerance, options, error)) {
        return false;
    }
    struct progress progress = progress_of(options);
    SCOPED(diff_input) a = {0};
    SCOPED(diff_input) b = {0};
    if (!diff_input_open(&a, given_a, &progress, error) || !diff_input_open(&b, given_b, &progress, error)) {
        return false;
    }
    if (a.filter != NULL && a.filter == b.filter) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "each run needs a filter of its own");
    }
    return compare_inputs(diff, (const struct diff_input *const[]){&a, &b}, &tolerance, error);
}

struct dprint_diff *dprint_diff_runs(const struct dprint_diff_input *a, const struct dprint_diff_input *b,
                                     const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_diff *diff = diff_create(error);
    return diff_finish(diff, diff != NULL && compare(diff, a, b, options, error), error);
}
