/* The public calls that compare a capture's results or tiles with a golden tensor. */
#include "decoder/diff/golden/report.h"
#include "decoder/diff/golden/results.h"
#include "decoder/output/filter.h"

/* Until a result fits, it may be that the tiles are all there is. Too many of them matter only then. */
static bool read_capture(const struct diff_input *input, struct results *results, struct collection *collection,
                         struct dprint_error *tile_failure, struct dprint_error *error) {
    const bool takes_results = input->filter == NULL || !filter_looks_inside_ops(input->filter);
    const struct record *record = NULL;
    while (diff_input_next(input, &record, error)) {
        if (record == NULL) {
            return true;
        }
        if (record->view.type != DPRINT_RECORD_TENSOR) {
            if (results->fitting.count == 0 && tile_failure->status == DPRINT_OK) {
                collection_take(collection, record, tile_failure);
            }
        } else if (takes_results && (input->filter == NULL || dprint_filter_keeps(input->filter, &record->view)) &&
                   !results_take(results, record, error)) {
            return false;
        }
    }
    return false;
}

static bool compare_tiles(struct dprint_diff *diff, struct collection *collection, struct npy golden,
                          const struct tolerance *tolerance, struct dprint_error *error) {
    SCOPED(comparison) comparison = {0};
    if (npy_adopt_bfloat16_view(&golden, collection->tiles.items[0].elements.format)) {
        bytes_append_string(&diff->text, "The golden tensor " NPY_BFLOAT16_VIEW_NOTE ".\n");
    }
    if (!comparison_find_faults(&comparison, collection, &golden, tolerance)) {
        return fail_memory(error);
    }
    golden_report(diff, &comparison, collection);
    return true;
}

static bool compare(struct dprint_diff *diff, const struct dprint_diff_input *run, const struct npy *golden,
                    const struct dprint_diff_options *options, struct dprint_error *error) {
    struct tolerance tolerance;
    if (!tolerance_from_options(&tolerance, options, error)) {
        return false;
    }
    struct progress progress = progress_of(options);
    struct dprint_error tile_failure = {0};
    SCOPED(diff_input) input = {0};
    SCOPED(results) results = {.golden = golden, .tolerance = &tolerance};
    SCOPED(collection) collection = {0};
    if (!diff_input_open(&input, run, &progress, error)) {
        return false;
    }
    if (golden->count == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the golden tensor is empty");
    }
    if (!read_capture(&input, &results, &collection, &tile_failure, error)) {
        return false;
    }
    diff_input_append_unseen(&diff->text, &input);
    if (results.fitting.count != 0) {
        results_report(diff, &results, input.filter != NULL && filter_chooses_ops(input.filter));
        return true;
    }
    if (tile_failure.status != DPRINT_OK) {
        *error = tile_failure;
        return false;
    }
    const char *unmatched = input.filter != NULL ? dprint_filter_unmatched_op(input.filter, 0) : NULL;
    if (collection.tiles.count == 0 && unmatched != NULL) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "%s has no op that matches '%s'", input.name, unmatched);
    }
    if (collection.tiles.count == 0 && results_explain(&results, input.name, error)) {
        return false;
    }
    return collection_finish(&collection, &input, error) &&
           compare_tiles(diff, &collection, *golden, &tolerance, error);
}

static struct dprint_diff *diff_array(const struct dprint_diff_input *run, const struct npy *golden,
                                      const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_diff *diff = diff_create(error);
    return diff_finish(diff, diff != NULL && compare(diff, run, golden, options, error), error);
}

struct dprint_diff *dprint_diff_tensor(const struct dprint_diff_input *run, const struct dprint_tensor *golden,
                                       const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_tensor tensor;
    struct npy array;
    if (!options_copy(&tensor, sizeof tensor, golden, error)) {
        return NULL;
    }
    if (!npy_view(&array, tensor.data, tensor.dtype, tensor.shape, tensor.dimensions, error)) {
        fail_within(error, "the golden tensor");
        return NULL;
    }
    return diff_array(run, &array, options, error);
}

struct dprint_diff *dprint_diff_npy(const struct dprint_diff_input *run, const char *golden_path,
                                    const struct dprint_diff_options *options, struct dprint_error *error) {
    struct npy array;
    SCOPED(bytes) contents = {0};
    return npy_load(&array, golden_path, &contents, error) ? diff_array(run, &array, options, error) : NULL;
}
