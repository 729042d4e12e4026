#include "decoder/diff/workbench.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLES 8u
#define SAMPLE_STRIDE 331u /* a prime, so the samples spread over any tile */
#define MAX_OTHER_PLACES 256u

bool workbench_open(struct workbench *bench, const struct golden *golden, const struct tolerance *tolerance,
                    const struct elements *shape) {
    *bench = (struct workbench){.golden = golden,
                                .tolerance = tolerance,
                                .actual = values_allocate(shape),
                                .expected = values_allocate(shape),
                                .expected_rounded = values_allocate(shape)};
    return bench->actual != NULL && bench->expected != NULL && bench->expected_rounded != NULL;
}

void workbench_free(struct workbench *bench) {
    free(bench->actual);
    free(bench->expected);
    free(bench->expected_rounded);
}

size_t workbench_tile_bytes(const struct workbench *bench) {
    return (size_t)bench->golden->tile.rows * bench->golden->tile.columns * sizeof(double);
}

struct difference workbench_compare(const struct workbench *bench, const struct elements *printed, size_t place,
                                    struct mismatches *found) {
    values_load(printed, bench->actual);
    /* In a block float, the printed padding has a say in how the other values were rounded. */
    memcpy(bench->expected, bench->actual, workbench_tile_bytes(bench));
    golden_load(bench->golden, place, bench->expected);
    memcpy(bench->expected_rounded, bench->expected, workbench_tile_bytes(bench));
    values_round(printed, bench->expected_rounded);
    struct compared_values values = {.elements = printed,
                                     .extent = golden_extent(bench->golden, place),
                                     .actual = bench->actual,
                                     .expected = bench->expected,
                                     .expected_rounded = bench->expected_rounded};
    return compare_values(&values, bench->tolerance, found);
}

/* Whether at most `allowed` of the sampled elements are too far off for any rounding to explain. */
static bool samples_are_close(const struct workbench *bench, const struct elements *printed, size_t place,
                              uint64_t allowed) {
    const struct extent extent = golden_extent(bench->golden, place);
    const uint64_t count = (uint64_t)extent.rows * extent.columns;
    uint64_t misses = 0;
    for (uint64_t sample = 0; sample < min_u64(SAMPLES, count) && misses <= allowed; sample++) {
        const uint64_t index = sample * SAMPLE_STRIDE % count;
        const uint32_t row = (uint32_t)(index / extent.columns);
        const uint32_t column = (uint32_t)(index % extent.columns);
        const double actual = elements_at(printed, row, column).value;
        const double expected = npy_at(bench->golden->array, golden_element(bench->golden, place, row, column));
        /* Rounding moves a value to zero, or by no more than half of what it becomes. */
        const double slack = actual == 0 ? INFINITY : fabs(actual) / 2;
        if (fabs(actual - expected) >
            bench->tolerance->absolute + bench->tolerance->relative * fabs(expected) + slack) {
            misses++;
        }
    }
    return misses <= allowed;
}

bool workbench_may_pass(const struct workbench *bench, const struct elements *printed, size_t place) {
    return samples_are_close(bench, printed, place, 0);
}

/* Similar tiles tend to be neighbours, so it starts next to the place, and works outwards. */
bool workbench_fits_elsewhere(const struct workbench *bench, const struct elements *printed, size_t place,
                              uint64_t mismatches) {
    const size_t count = bench->golden->tile_count;
    const struct extent extent = golden_extent(bench->golden, place);
    uint32_t compared = 0;
    for (size_t step = 1; step < count && compared < MAX_OTHER_PLACES; step++) {
        const size_t other = step % 2 == 1 ? (place + (step + 1) / 2) % count : (place + count - step / 2) % count;
        if (!extent_equals(golden_extent(bench->golden, other), extent) ||
            !samples_are_close(bench, printed, other, min_u64(mismatches, SAMPLES / 2))) {
            continue;
        }
        struct mismatches found;
        compared++;
        if (workbench_compare(bench, printed, other, &found).mismatches <= mismatches) {
            return true;
        }
    }
    return false;
}
