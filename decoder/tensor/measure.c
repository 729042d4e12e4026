#include "decoder/tensor/measure.h"

#include <float.h>
#include <math.h>

#define PIECE_ELEMENTS 4096u
#define ELEMENTS_PER_INTERLUDE (64 * (uint64_t)PIECE_ELEMENTS)

/* docs/capture-format.md specifies it, since captures of different releases are compared by it. */
#define CHECKSUM_START UINT64_C(0xCBF29CE484222325)
static uint64_t checksum_add(uint64_t sum, uint64_t word) {
    const uint64_t product = (sum ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return product << 32 | product >> 32;
}

/* Returns how many elements it has read: zero at the end. */
static size_t read_piece(const struct stored_tensor *tensor, uint64_t first, uint32_t words[PIECE_ELEMENTS],
                         struct interlude interlude) {
    const size_t count = min_u64(PIECE_ELEMENTS, tensor->storage.element_count - first);
    if (first != 0 && first % ELEMENTS_PER_INTERLUDE == 0 && interlude.call != NULL) {
        interlude.call(interlude.context);
    }
    tensor_read_words(tensor, first, count, words);
    return count;
}

static void count_found(struct dprint_elements_found *found, uint64_t index) {
    if (found->count++ == 0) {
        found->first = index;
    }
}

static void count_not_finite(struct measures *measures, uint64_t index, double value) {
    enum { IS_NAN = 1, IS_POSITIVE = 2, IS_NEGATIVE = 3 } kind = IS_NAN;
    if (isinf(value)) {
        kind = value < 0 ? IS_NEGATIVE : IS_POSITIVE;
    }
    count_found(kind == IS_NAN ? &measures->figures.nan : &measures->figures.infinity, index);
    measures->figures.negative_infinities += kind == IS_NEGATIVE ? 1 : 0;
    measures->pattern = checksum_add(measures->pattern, index << 2 | kind) | 1;
}

/* Sums of the distances from one of the values, so that a large mean does not swallow the deviation. */
struct sums {
    double origin, distances, squares;
    double min, max;
    uint64_t count;
};

static void add_finite(struct sums *sums, double value) {
    if (sums->count++ == 0) {
        sums->origin = sums->min = sums->max = value;
    }
    const double distance = value - sums->origin;
    sums->distances += distance;
    sums->squares += distance * distance;
    sums->min = value < sums->min ? value : sums->min;
    sums->max = value > sums->max ? value : sums->max;
}

struct measures tensor_measure(const struct stored_tensor *tensor, struct interlude interlude) {
    struct measures measures = {.figures = {.min = NAN, .max = NAN, .mean = NAN, .deviation = NAN}};
    struct sums sums = {0};
    uint64_t checksum = CHECKSUM_START;
    uint32_t words[PIECE_ELEMENTS];
    size_t count = 0;
    for (uint64_t first = 0; (count = read_piece(tensor, first, words, interlude)) != 0; first += count) {
        for (size_t i = 0; i < count; i++) {
            const double value = tensor_word_value(tensor->storage.type, words[i]);
            checksum = checksum_add(checksum, words[i]);
            if (isfinite(value)) {
                add_finite(&sums, value);
            } else {
                count_not_finite(&measures, first + i, value);
            }
        }
    }
    measures.figures.checksum = checksum;
    if (sums.count != 0) {
        const double distance = sums.distances / (double)sums.count;
        measures.figures.min = sums.min;
        measures.figures.max = sums.max;
        measures.figures.mean = sums.origin + distance;
        measures.figures.deviation = sqrt(fmax(0, sums.squares / (double)sums.count - distance * distance));
    }
    return measures;
}

bool shape_broadcasts_to(const struct shape *operand, const struct shape *result) {
    for (uint32_t i = 0; i < DPRINT_MAX_DIMENSIONS; i++) {
        if (shape_size_from_end(operand, i) != 1 && shape_size_from_end(operand, i) != shape_size_from_end(result, i)) {
            return false;
        }
    }
    return true;
}

/* The operand's element that goes into the result's with this index. */
static double operand_at(const struct stored_tensor *operand, const struct shape *result, uint64_t index) {
    uint64_t own_index = 0;
    uint64_t stride = 1;
    for (uint32_t i = 0; index != 0; i++) {
        const uint32_t own_size = shape_size_from_end(&operand->storage.shape, i);
        own_index += own_size == 1 ? 0 : index % own_size * stride;
        index /= shape_size_from_end(result, i);
        stride *= own_size;
    }
    uint32_t word = 0;
    tensor_read_words(operand, own_index, 1, &word);
    return tensor_word_value(operand->storage.type, word);
}

/* Scripts fill masks with a type's least number too. That overflows in a narrower type, or in a sum of two masks. */
static bool accounts_for_infinity(double operand) {
    const double least_bfloat16 = -0x1.FEp127;
    return !isfinite(operand) || operand == -FLT_MAX || operand == least_bfloat16;
}

bool call_makes_nan_of_infinities(const char *call, bool have_one_sign) {
    static const struct {
        const char *name;
        bool of_one_sign, of_two_signs;
    } calls[] = {{"add", false, true},
                 {"subtract", true, false},
                 {"rsub", true, false},
                 {"div", true, true},
                 {"divide", true, true}};
    const char *dot = strrchr(call, '.');
    const char *name = dot != NULL ? dot + 1 : call;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        const size_t length = strlen(calls[i].name);
        if (strncmp(name, calls[i].name, length) == 0 && (name[length] == 0 || strcmp(name + length, "_") == 0)) {
            return have_one_sign ? calls[i].of_one_sign : calls[i].of_two_signs;
        }
    }
    return false;
}

static void count_if_new(struct dprint_recorded_tensor *facts, const struct shape *shape,
                         const struct stored_tensor *operands, uint64_t index, bool is_nan) {
    struct dprint_new_elements *elements = is_nan ? &facts->new_nan : &facts->new_infinity;
    double given[DPRINT_MAX_OPERANDS] = {0};
    bool is_explained = false;
    for (uint32_t i = 0; i < facts->operand_count; i++) {
        given[i] = operand_at(&operands[i], shape, index);
        is_explained |= is_nan ? isnan(given[i]) : accounts_for_infinity(given[i]);
    }
    if (is_explained && !(facts->operand_count == 2 && isinf(given[0]) && isinf(given[1]) &&
                          call_makes_nan_of_infinities(facts->call, given[0] == given[1]))) {
        return;
    }
    if (elements->found.count == 0) {
        memcpy(elements->operands, given, sizeof given);
    }
    count_found(&elements->found, index);
}

void tensor_find_new_elements(struct dprint_recorded_tensor *facts, const struct stored_tensor *result,
                              const struct stored_tensor *operands, uint32_t operand_count,
                              struct interlude interlude) {
    uint32_t words[PIECE_ELEMENTS];
    size_t count = 0;
    facts->operand_count = operand_count;
    facts->new_nan = facts->new_infinity = (struct dprint_new_elements){0};
    for (uint64_t first = 0; (count = read_piece(result, first, words, interlude)) != 0; first += count) {
        for (size_t i = 0; i < count; i++) {
            const double value = tensor_word_value(result->storage.type, words[i]);
            if (!isfinite(value)) {
                count_if_new(facts, &result->storage.shape, operands, first + i, isnan(value));
            }
        }
    }
}
