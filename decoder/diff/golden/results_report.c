/* Says which of the results that fit the array are judged, and how far they lie from it. */
#include <inttypes.h>
#include <math.h>

#include "decoder/diff/golden/report.h"
#include "decoder/diff/golden/results.h"
#include "decoder/diff/table.h"
#include "decoder/tensor/text.h"

static void describe(struct dprint_diff *diff, struct fitting_result *result, const struct tolerance *tolerance) {
    struct dprint_recorded_tensor tensor;
    struct dprint_compared_tensor *compared = &result->compared;
    dprint_record_tensor(&result->first->view, &tensor);
    compared->actual = diff_describe_maker(diff, &result->first->view, &tensor);
    compared->dimensions = tensor.dimensions;
    memcpy(compared->shape, tensor.shape, sizeof compared->shape);
    distance_describe(&result->distance, compared);
    compared->is_equal = result->distance.worst.error == 0;
    compared->passes = difference_passes(&result->distance.difference, tolerance) &&
                       (result->joined_along != 0 || result->failing_chips.size == 0);
}

static bool is_of_same_call(const struct fitting_result *a, const struct fitting_result *b) {
    return a->call_number == b->call_number && a->first->view.process == b->first->view.process;
}

static bool is_closer(const struct dprint_compared_tensor *a, const struct dprint_compared_tensor *b) {
    if (a->passes != b->passes) {
        return a->passes;
    }
    const bool have_pccs = !isnan(a->figures.pcc) && !isnan(b->figures.pcc);
    return have_pccs ? a->figures.pcc > b->figures.pcc : a->figures.largest_error < b->figures.largest_error;
}

struct verdict {
    struct fitting_result *shown; /* the first that fails, or else the last */
    size_t calls, failing;
    bool had_choice; /* the call of that one has several results that fit */
};

/* The array can stand for only one result of a call, such as q, k or v. That is the closest. */
static struct verdict judge(struct results *results, bool is_chosen) {
    struct verdict verdict = {0};
    struct fitting_result *const end = results->fitting.items + results->fitting.count;
    for (struct fitting_result *first = results->fitting.items, *next = NULL; first < end; first = next) {
        struct fitting_result *closest = first;
        for (next = first + 1; next < end && is_of_same_call(first, next); next++) {
            closest = is_closer(&next->compared, &closest->compared) ? next : closest;
        }
        if (!is_chosen || verdict.failing == 0) {
            verdict.shown = closest;
            verdict.had_choice = next - first > 1;
        }
        verdict.calls++;
        verdict.failing += closest->compared.passes ? 0 : 1;
    }
    return verdict;
}

static void append_result(struct bytes *out, const struct fitting_result *result) {
    struct dprint_recorded_tensor tensor;
    dprint_record_tensor(&result->first->view, &tensor);
    bytes_append_string(out, "Result:        ");
    tensor_append_name(out, &result->first->view, &tensor);
    bytes_append_string(out, ": ");
    tensor_append_shape(out, &tensor);
    bytes_printf(out, " %s\n", tensor.dtype);
    if (tensor.shard_count > 1) {
        bytes_printf(out, "Chips:         %u of %u, ", result->chips, tensor.shard_count);
        bytes_printf(out, result->joined_along == 0 ? "each against the whole array" : "joined along dimension %u",
                     result->joined_along - 1);
        if (result->failing_chips.size != 0) {
            bytes_printf(out, "; not passing: %.*s", (int)result->failing_chips.size, result->failing_chips.data);
        }
        bytes_append_char(out, '\n');
    }
    distance_append_text(out, &result->distance, &tensor,
                         &(struct mismatch_names){.value = "result", .expected = "golden"});
}

static void append_choice(struct bytes *out, struct verdict verdict, bool is_chosen) {
    if (verdict.calls > 1 && is_chosen) {
        bytes_printf(
            out,
            "--op chooses %zu calls with a result of this shape, and %zu of them pass%s. An op's id chooses one.\n",
            verdict.calls, verdict.calls - verdict.failing, verdict.calls - verdict.failing == 1 ? "es" : "");
    } else if (verdict.calls > 1) {
        bytes_printf(out, "%zu calls have a result of this shape. The verdict is on the last; --op chooses another.\n",
                     verdict.calls);
    }
    if (verdict.had_choice) {
        bytes_append_string(out, "Of the call's results with this shape, this is the closest.\n");
    }
}

void results_report(struct dprint_diff *diff, struct results *results, bool is_chosen) {
    struct bytes *out = &diff->text;
    VECTOR_FOR(result, &results->fitting) {
        describe(diff, result, results->tolerance);
    }
    const struct verdict verdict = judge(results, is_chosen);
    if (verdict.shown == NULL) {
        return;
    }
    verdict.shown->compared.is_first = true;
    VECTOR_FOR(result, &results->fitting) {
        diff_add_tensor(diff, &result->compared);
    }
    if (results->is_bfloat16_view) {
        bytes_append_string(out, "The golden tensor " NPY_BFLOAT16_VIEW_NOTE ".\n");
    }
    if (results->fitting.count > 1) {
        diff_append_table(diff, true);
    }
    append_choice(out, verdict, is_chosen);
    if (results->without_values != 0) {
        bytes_append_string(
            out, "Other results of this shape were recorded without their elements, and are not compared.\n");
    }
    append_result(out, verdict.shown);
    const struct difference *difference = &verdict.shown->distance.difference;
    diff->figures = verdict.shown->compared.figures;
    diff->agrees = verdict.shown->compared.passes;
    bytes_printf(out, "Largest error: %g%s\n", difference->largest_error, golden_scope(difference));
    golden_append_correlation(out, difference);
    const bool is_by_pcc = diff->agrees && difference->mismatches != 0;
    bytes_printf(out, "Verdict:       %s\n", is_by_pcc ? "passes by PCC" : diff->agrees ? "matches" : "differs");
}
