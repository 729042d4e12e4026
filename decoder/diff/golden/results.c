#include "decoder/diff/golden/results.h"

#include <math.h>

#include "decoder/diff/table.h"
#include "decoder/tensor/storage.h"
#include "decoder/tensor/text.h"

#define LISTED_SHAPES 3u

/* ---- Shapes. ---- */

/* Each is the product of the sizes up to a dimension. */
struct cuts {
    size_t count;
    uint64_t products[MAX_NPY_DIMENSIONS + 1];
};

static void cuts_add(struct cuts *cuts, uint64_t size) {
    cuts->products[cuts->count] = size * (cuts->count == 0 ? 1 : cuts->products[cuts->count - 1]);
    cuts->count++;
}

static bool cuts_include(const struct cuts *cuts, const struct cuts *others) {
    size_t next = 0;
    for (size_t i = 0; i < others->count; i++) {
        while (next < cuts->count && cuts->products[next] < others->products[i]) {
            next++;
        }
        if (next == cuts->count || cuts->products[next] != others->products[i]) {
            return false;
        }
    }
    return true;
}

/* One shape may merge dimensions of the other, as a convolution's [1, 1, N*H*W, C] does. A transposed one is no fit. */
static bool shapes_fit(const struct npy *golden, const struct dprint_recorded_tensor *tensor, uint32_t joined_along) {
    struct cuts ours = {1, {1}};
    struct cuts theirs = {1, {1}};
    for (uint32_t i = 0; i < tensor->dimensions; i++) {
        cuts_add(&ours, tensor->shape[i]);
    }
    for (uint32_t i = 0; i < golden->dimensions; i++) {
        if (i + 1 == joined_along && golden->shape[i] % tensor->shard_count != 0) {
            return false;
        }
        cuts_add(&theirs, golden->shape[i] / (i + 1 == joined_along ? tensor->shard_count : 1));
    }
    /* With dimensions merged, it would not be known along which the chips' parts lie. */
    const bool ours_include = cuts_include(&ours, &theirs);
    const bool theirs_include = cuts_include(&theirs, &ours);
    return theirs.products[theirs.count - 1] == tensor->element_count &&
           (joined_along == 0 ? ours_include || theirs_include : ours_include && theirs_include);
}

static bool find_fit(const struct npy *golden, const struct dprint_recorded_tensor *tensor, uint32_t *joined_along) {
    const uint32_t last = tensor->shard < tensor->shard_count && tensor->shard_count > 1 ? golden->dimensions : 0;
    for (*joined_along = 0; *joined_along <= last; ++*joined_along) {
        if (shapes_fit(golden, tensor, *joined_along)) {
            return true;
        }
    }
    return false;
}

/* ---- Comparing. ---- */

/* The part of the array that one chip should hold: runs of elements, at a stride. */
struct golden_part {
    struct npy array;
    const struct data_format *format;
    uint64_t width;
    uint64_t offset, run, stride;
};

static void round_row(const struct data_format *format, const double *values, size_t count, double *rounded) {
    for (size_t done = 0; done < count; done += DPRINT_FACE_SIDE) {
        double face_row[DPRINT_FACE_SIDE] = {0};
        const size_t size = min_u64(count - done, DPRINT_FACE_SIDE) * sizeof *values;
        memcpy(face_row, values + done, size);
        values_round(&(struct elements){.format = format, .rows = 1, .columns = DPRINT_FACE_SIDE}, face_row);
        memcpy(rounded + done, face_row, size);
    }
}

static void expect_golden(const void *context, uint64_t first, size_t count, double *values, double *rounded) {
    const struct golden_part *part = context;
    for (size_t done = 0, size = 0; done < count; done += size) {
        const uint64_t index = first + done;
        size = min_u64(count - done, part->run - index % part->run);
        npy_read(&part->array, part->offset + index / part->run * part->stride + index % part->run, size,
                 values + done);
    }
    for (size_t done = 0; done < count; done += part->width) {
        round_row(part->format, values + done, min_u64(count - done, part->width), rounded + done);
    }
}

static struct golden_part part_for(struct results *results, const struct dprint_recorded_tensor *tensor,
                                   uint32_t joined_along) {
    struct golden_part part = {.array = *results->golden,
                               .format = data_format_get(tensor_type_named(tensor->dtype)->format),
                               .width = tensor->dimensions == 0 ? 1 : tensor->shape[tensor->dimensions - 1],
                               .stride = 1};
    if (!data_format_is_integer(part.format) && !results->has_looked_at_bits) {
        results->has_looked_at_bits = true;
        results->is_bfloat16_view = npy_adopt_bfloat16_view(&part.array, part.format);
    }
    if (!data_format_is_integer(part.format) && results->is_bfloat16_view) {
        part.array.kind = 'V';
    }
    for (uint32_t i = joined_along == 0 ? 0 : joined_along - 1; i < part.array.dimensions; i++) {
        part.stride *= part.array.shape[i];
    }
    part.run = part.stride / (joined_along == 0 ? 1 : tensor->shard_count);
    part.offset = joined_along == 0 ? 0 : tensor->shard * part.run;
    return part;
}

/* The result that this record is a chip of, which is added if it is new. Null if memory ran out. */
static struct fitting_result *find_result(struct results *results, const struct record *record,
                                          const struct dprint_recorded_tensor *tensor) {
    struct fitting_result *last = VECTOR_LAST(&results->fitting);
    if (last != NULL && last->number == tensor->number && last->first->view.process == record->view.process) {
        return last;
    }
    struct record facts = *record;
    facts.word_count = 0;
    struct fitting_result result = {
        .number = tensor->number, .call_number = tensor->call_number, .first = record_copy(&facts)};
    if (result.first == NULL || !VECTOR_PUSH(&results->fitting, result)) {
        free(result.first);
        return NULL;
    }
    return &results->fitting.items[results->fitting.count - 1];
}

static void note_other_shape(struct results *results, const struct record *record,
                             const struct dprint_recorded_tensor *tensor) {
    struct bytes *out = &results->others;
    const bool is_another_chip = results->other_shapes != 0 && results->latest_other == tensor->number;
    results->latest_other = tensor->number;
    if (is_another_chip || ++results->other_shapes > LISTED_SHAPES) {
        return;
    }
    bytes_append_string(out, out->size == 0 ? "" : ", ");
    tensor_append_shape(out, tensor);
    if (record->view.op != 0) {
        bytes_printf(out, " of op %u", record->view.op);
    }
    if (tensor->shard_count > 1) {
        bytes_printf(out, " on each of %u chips", tensor->shard_count);
    }
}

bool results_take(struct results *results, const struct record *record, struct dprint_error *error) {
    struct dprint_recorded_tensor tensor;
    uint32_t joined_along = 0;
    if (!dprint_record_tensor(&record->view, &tensor) ||
        (tensor.role != DPRINT_TENSOR_RESULT && tensor.role != DPRINT_TENSOR_LATE_RESULT)) {
        return true;
    }
    if (!find_fit(results->golden, &tensor, &joined_along)) {
        note_other_shape(results, record, &tensor);
        return true;
    }
    if (!tensor.has_elements) {
        results->without_values++;
        return true;
    }
    struct fitting_result *result = find_result(results, record, &tensor);
    const struct golden_part part = part_for(results, &tensor, joined_along);
    struct distance own = {0};
    if (result == NULL || !distance_add(&own, &record->view, expect_golden, &part, results->tolerance)) {
        return fail_memory(error);
    }
    distance_merge(&result->distance, &own);
    result->joined_along = joined_along;
    result->chips++;
    if (!difference_passes(&own.difference, results->tolerance)) {
        bytes_printf(&result->failing_chips, "%schip %u", result->failing_chips.size == 0 ? "" : ", ", tensor.chip);
    }
    return true;
}

bool results_explain(const struct results *results, const char *capture, struct dprint_error *error) {
    if (results->without_values != 0) {
        dprint_fail(error, DPRINT_ERROR_DATA, "%s has that result without its elements. --tensors values records them",
                    capture);
    } else if (results->other_shapes != 0) {
        SCOPED(bytes) shape = {0};
        for (uint32_t i = 0; i < results->golden->dimensions; i++) {
            bytes_printf(&shape, "%s%zu", i == 0 ? "" : ", ", results->golden->shape[i]);
        }
        dprint_fail(error, DPRINT_ERROR_USAGE, "no result has the array's shape [%s]. %s has %.*s%s",
                    bytes_string(&shape), capture, (int)results->others.size, results->others.data,
                    results->other_shapes > LISTED_SHAPES ? " and more" : "");
    }
    return results->without_values != 0 || results->other_shapes != 0;
}

void results_free(struct results *results) {
    VECTOR_FOR(result, &results->fitting) {
        free(result->first);
        bytes_free(&result->failing_chips);
    }
    VECTOR_FREE(&results->fitting);
    bytes_free(&results->others);
}
