/* The public calls that compare a capture's tiles with a golden tensor. */
#include "decoder/diff/golden/report.h"

static bool compare(struct dprint_diff *diff, const struct dprint_diff_input *run, struct npy golden,
                    const struct dprint_diff_options *options, struct dprint_error *error) {
    struct tolerance tolerance;
    SCOPED(diff_input) input = {0};
    SCOPED(collection) collection = {0};
    SCOPED(comparison) comparison = {0};
    if (!tolerance_from_options(&tolerance, options, error) || !diff_input_open(&input, run, error)) {
        return false;
    }
    if (golden.count == 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "the golden tensor is empty");
    }
    if (!collection_read(&collection, &input, error)) {
        return false;
    }
    if (npy_adopt_bfloat16_view(&golden, collection.tiles.items[0].elements.format)) {
        bytes_append_string(&diff->text, "The golden tensor " NPY_BFLOAT16_VIEW_NOTE ".\n");
    }
    if (!comparison_find_faults(&comparison, &collection, &golden, &tolerance)) {
        return fail_memory(error);
    }
    golden_report(diff, &comparison, &collection);
    return true;
}

static struct dprint_diff *diff_array(const struct dprint_diff_input *run, const struct npy *golden,
                                      const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_diff *diff = diff_create(error);
    return diff_finish(diff, diff != NULL && compare(diff, run, *golden, options, error), error);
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
