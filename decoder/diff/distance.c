#include "decoder/diff/distance.h"

#include <inttypes.h>
#include <math.h>

#include "decoder/tensor/text.h"

#define PIECE_ELEMENTS 4096u

struct piece {
    double actual[PIECE_ELEMENTS], expected[PIECE_ELEMENTS], rounded[PIECE_ELEMENTS];
    bool mismatches[PIECE_ELEMENTS];
    uint64_t first;
    size_t count;
};

/* Whole rows, or a part of one: a block float shares an exponent within a row. */
static size_t piece_size(const struct dprint_recorded_tensor *tensor, uint64_t first) {
    const uint64_t width = tensor->dimensions == 0 ? 1 : tensor->shape[tensor->dimensions - 1];
    const uint64_t most = width <= PIECE_ELEMENTS ? PIECE_ELEMENTS - PIECE_ELEMENTS % width
                                                  : min_u64(PIECE_ELEMENTS, width - first % width);
    return min_u64(most, tensor->element_count - first);
}

static void enclose(struct distance *distance, const uint32_t *position, uint32_t dimensions, bool is_first) {
    for (uint32_t i = 0; i < dimensions; i++) {
        distance->lowest[i] = is_first ? position[i] : min_u32(distance->lowest[i], position[i]);
        distance->highest[i] = (uint32_t)max_u64(distance->highest[i], position[i]);
    }
}

static void enclose_mismatches(struct distance *distance, const struct dprint_recorded_tensor *tensor,
                               const struct piece *piece) {
    uint32_t position[DPRINT_MAX_DIMENSIONS];
    uint64_t rest = piece->first;
    for (uint32_t i = tensor->dimensions; i-- > 0; rest /= tensor->shape[i]) {
        position[i] = (uint32_t)(rest % tensor->shape[i]);
    }
    bool is_first = distance->difference.mismatches == 0;
    for (size_t index = 0; index < piece->count; index++) {
        if (piece->mismatches[index]) {
            enclose(distance, position, tensor->dimensions, is_first);
            is_first = false;
        }
        for (uint32_t i = tensor->dimensions; i-- > 0 && ++position[i] == tensor->shape[i];) {
            position[i] = 0;
        }
    }
}

static void note_worst(struct distance *distance, const struct piece *piece, const struct difference *part,
                       uint32_t chip) {
    size_t index = part->largest_column;
    if (part->unlike_specials != 0) {
        for (index = 0; !piece->mismatches[index] || isfinite(piece->actual[index] - piece->expected[index]);) {
            index++;
        }
    }
    const double error = part->unlike_specials != 0 ? INFINITY : part->largest_error;
    if (error > distance->worst.error) {
        distance->worst =
            (struct worst_element){error, piece->actual[index], piece->expected[index], piece->first + index, chip};
    }
}

bool distance_add(struct distance *distance, const struct dprint_record *record, expectation *expect,
                  const void *context, const struct tolerance *tolerance) {
    struct dprint_recorded_tensor tensor;
    SCOPED_MEMORY struct piece *piece = malloc(sizeof *piece);
    if (piece == NULL || !dprint_record_tensor(record, &tensor)) {
        return false;
    }
    for (piece->first = 0; piece->first < tensor.element_count; piece->first += piece->count) {
        piece->count = piece_size(&tensor, piece->first);
        dprint_tensor_elements(record, piece->first, piece->actual, piece->count);
        expect(context, piece->first, piece->count, piece->expected, piece->rounded);
        const struct compared_values values = {.shape = {1, (uint32_t)piece->count},
                                               .actual = piece->actual,
                                               .expected = piece->expected,
                                               .expected_rounded = piece->rounded};
        const struct difference part = compare_row(&values, tolerance, piece->mismatches);
        if (part.mismatches != 0) {
            enclose_mismatches(distance, &tensor, piece);
        }
        note_worst(distance, piece, &part, tensor.chip);
        difference_add(&distance->difference, &part);
    }
    return true;
}

void distance_merge(struct distance *total, const struct distance *part) {
    if (part->difference.mismatches != 0) {
        enclose(total, part->lowest, DPRINT_MAX_DIMENSIONS, total->difference.mismatches == 0);
        enclose(total, part->highest, DPRINT_MAX_DIMENSIONS, false);
    }
    total->worst = part->worst.error > total->worst.error ? part->worst : total->worst;
    difference_add(&total->difference, &part->difference);
}

static void append_mismatches(struct bytes *out, const struct distance *distance, uint32_t dimensions) {
    const struct difference *difference = &distance->difference;
    bytes_printf(out, "  %" PRIu64 " of %" PRIu64 " elements differ%s, in [", difference->mismatches,
                 difference->elements, difference->mismatches == 1 ? "s" : "");
    for (uint32_t i = 0; i < dimensions; i++) {
        bytes_printf(out, "%s%u", i == 0 ? "" : ", ", distance->lowest[i]);
        if (distance->highest[i] != distance->lowest[i]) {
            bytes_printf(out, ":%u", distance->highest[i] + 1);
        }
    }
    bytes_append_char(out, ']');
    if (difference->unlike_specials != 0) {
        bytes_printf(out, "; %" PRIu64 " with a NaN or an infinity on one side", difference->unlike_specials);
    }
    bytes_append_char(out, '\n');
}

void distance_append_text(struct bytes *out, const struct distance *distance,
                          const struct dprint_recorded_tensor *tensor, const struct mismatch_names *names) {
    const struct worst_element *worst = &distance->worst;
    if (distance->difference.mismatches == 0 || tensor->element_count == 0) {
        return;
    }
    append_mismatches(out, distance, tensor->dimensions);
    bytes_append_string(out, "  The worst is at ");
    tensor_append_position(out, tensor, worst->index % tensor->element_count);
    if (tensor->shard_count > 1) {
        bytes_printf(out, " on chip %u", worst->chip);
    }
    const char *const sides[] = {names->value, names->expected};
    const double values[] = {worst->actual, worst->expected};
    const size_t first = names->expected_first ? 1 : 0;
    const int digits = tensor->numpy_type[0] == 'f' ? 8 : 10;
    bytes_printf(out, ": %s %.*g, %s %.*g\n", sides[first], digits, values[first], sides[1 - first], digits,
                 values[1 - first]);
}

void distance_describe(const struct distance *distance, struct dprint_compared_tensor *compared) {
    compared->figures = difference_figures(&distance->difference);
    compared->worst_element = distance->worst.index;
    compared->worst_chip = distance->worst.chip;
}
