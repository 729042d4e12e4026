#include "decoder/diff/golden/comparer.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLES 8u
#define SAMPLE_STRIDE 331u /* a prime, so the samples spread over any tile */
#define MAX_OTHER_PLACES 256u

bool comparer_open(struct comparer *comparer, const struct golden *golden, const struct tolerance *tolerance,
                   const struct elements *sample) {
    *comparer = (struct comparer){.golden = golden,
                                  .tolerance = tolerance,
                                  .actual = values_allocate(sample),
                                  .expected = values_allocate(sample),
                                  .expected_rounded = values_allocate(sample)};
    return comparer->actual != NULL && comparer->expected != NULL && comparer->expected_rounded != NULL;
}

void comparer_free(struct comparer *comparer) {
    free(comparer->actual);
    free(comparer->expected);
    free(comparer->expected_rounded);
}

size_t comparer_tile_bytes(const struct comparer *comparer) {
    return (size_t)comparer->golden->tile.rows * comparer->golden->tile.columns * sizeof(double);
}

struct difference comparer_compare(const struct comparer *comparer, const struct elements *printed, size_t place,
                                   struct mismatches *found) {
    values_load(printed, comparer->actual);
    /* In a block float, the printed padding has a say in how the other values were rounded. */
    memcpy(comparer->expected, comparer->actual, comparer_tile_bytes(comparer));
    golden_load(comparer->golden, place, comparer->expected);
    memcpy(comparer->expected_rounded, comparer->expected, comparer_tile_bytes(comparer));
    values_round(printed, comparer->expected_rounded);
    struct compared_values values = {.elements = printed,
                                     .shape = golden_shape(comparer->golden, place),
                                     .actual = comparer->actual,
                                     .expected = comparer->expected,
                                     .expected_rounded = comparer->expected_rounded};
    return compare_values(&values, comparer->tolerance, found);
}

/* Whether at most `allowed` of the sampled elements are too far off for any rounding to explain. */
static bool samples_are_close(const struct comparer *comparer, const struct elements *printed, size_t place,
                              uint64_t allowed) {
    const struct tile_shape shape = golden_shape(comparer->golden, place);
    const uint64_t count = (uint64_t)shape.rows * shape.columns;
    uint64_t misses = 0;
    for (uint64_t sample = 0; sample < min_u64(SAMPLES, count) && misses <= allowed; sample++) {
        const uint64_t index = sample * SAMPLE_STRIDE % count;
        const uint32_t row = (uint32_t)(index / shape.columns);
        const uint32_t column = (uint32_t)(index % shape.columns);
        const double actual = elements_at(printed, row, column).value;
        const double expected = npy_at(comparer->golden->array, golden_element(comparer->golden, place, row, column));
        /* Rounding moves a value to zero, or by no more than half of what it becomes. */
        const double slack = actual == 0 ? INFINITY : fabs(actual) / 2;
        if (fabs(actual - expected) >
            comparer->tolerance->absolute + comparer->tolerance->relative * fabs(expected) + slack) {
            misses++;
        }
    }
    return misses <= allowed;
}

bool comparer_may_pass(const struct comparer *comparer, const struct elements *printed, size_t place) {
    return samples_are_close(comparer, printed, place, 0);
}

/* Similar tiles tend to be neighbours, so it starts next to the place, and works outwards. */
bool comparer_fits_elsewhere(const struct comparer *comparer, const struct elements *printed, size_t place,
                             uint64_t mismatches) {
    const size_t count = comparer->golden->tile_count;
    const struct tile_shape shape = golden_shape(comparer->golden, place);
    uint32_t compared = 0;
    for (size_t step = 1; step < count && compared < MAX_OTHER_PLACES; step++) {
        const size_t other = step % 2 == 1 ? (place + (step + 1) / 2) % count : (place + count - step / 2) % count;
        if (!shapes_equal(golden_shape(comparer->golden, other), shape) ||
            !samples_are_close(comparer, printed, other, min_u64(mismatches, SAMPLES / 2))) {
            continue;
        }
        struct mismatches found;
        compared++;
        if (comparer_compare(comparer, printed, other, &found).mismatches <= mismatches) {
            return true;
        }
    }
    return false;
}
