/* The public call that compares one run with another. */
#include "decoder/diff/runs/report.h"

static bool compare(struct dprint_diff *diff, const struct dprint_diff_input *given_a,
                    const struct dprint_diff_input *given_b, const struct dprint_diff_options *options,
                    struct dprint_error *error) {
    struct tolerance tolerance;
    SCOPED(diff_input) a = {0};
    SCOPED(diff_input) b = {0};
    SCOPED(runs) runs = {0};
    if (!tolerance_from_options(&tolerance, options, error) || !diff_input_open(&a, given_a, error) ||
        !diff_input_open(&b, given_b, error)) {
        return false;
    }
    if (a.filter != NULL && a.filter == b.filter) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "each run needs a filter of its own");
    }
    if (!runs_compare(&runs, (const struct diff_input *const[]){&a, &b}, &tolerance, error)) {
        return false;
    }
    if (map_count(&runs.pairs) == 0 && diff_input_is_filtered(&a)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "neither %s nor %s has a print that the filter keeps", a.name,
                           b.name);
    }
    runs_report(diff, &runs);
    return true;
}

struct dprint_diff *dprint_diff_runs(const struct dprint_diff_input *a, const struct dprint_diff_input *b,
                                     const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_diff *diff = diff_create(error);
    return diff_finish(diff, diff != NULL && compare(diff, a, b, options, error), error);
}
