#include "decoder/diff/compare.h"

#include <math.h>

bool tolerance_from_options(struct tolerance *tolerance, const struct dprint_diff_options *given,
                            struct dprint_error *error) {
    struct dprint_diff_options options;
    if (!options_copy(&options, sizeof options, given, error)) {
        return false;
    }
    *tolerance = (struct tolerance){.absolute = options.atol,
                                    .relative = options.rtol,
                                    .by_elements = !options.has_pcc || options.also_elements,
                                    .by_correlation = options.has_pcc,
                                    .correlation = options.pcc};
    bool is_valid = options.atol >= 0 && options.rtol >= 0 && options.pcc >= 0 && options.pcc <= 1; /* and no NaN */
    if (!is_valid) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "atol and rtol must not be negative, and pcc lies from 0 to 1");
    }
    return true;
}

static bool is_within(const struct tolerance *tolerance, double value, double expected) {
    if (!isfinite(expected)) {
        return values_agree(value, expected);
    }
    return fabs(value - expected) <= tolerance->absolute + tolerance->relative * fabs(expected);
}

/* Sums of the distances from the first pair of values, which is near enough to the means. */
struct sums {
    double count, origins[2], totals[2], squares[2], product;
};

static void sums_add(struct sums *sums, double a, double b) {
    if (sums->count == 0) {
        sums->origins[0] = a;
        sums->origins[1] = b;
    }
    a -= sums->origins[0];
    b -= sums->origins[1];
    sums->count++;
    sums->totals[0] += a;
    sums->totals[1] += b;
    sums->squares[0] += a * a;
    sums->squares[1] += b * b;
    sums->product += a * b;
}

static struct correlation correlation_of(const struct sums *sums) {
    struct correlation correlation = {.count = sums->count};
    if (sums->count == 0) {
        return correlation;
    }
    for (size_t side = 0; side < 2; side++) {
        correlation.means[side] = sums->origins[side] + sums->totals[side] / sums->count;
        correlation.squares[side] = sums->squares[side] - sums->totals[side] * sums->totals[side] / sums->count;
    }
    correlation.product = sums->product - sums->totals[0] * sums->totals[1] / sums->count;
    return correlation;
}

struct tally {
    struct difference difference;
    struct sums sums;
};

/* Returns whether the element is a mismatch. */
static inline bool tally_add(struct tally *tally, const struct compared_values *values, size_t index, uint32_t row,
                             uint32_t column, const struct tolerance *tolerance) {
    struct difference *difference = &tally->difference;
    const double actual = values->actual[index];
    const double expected = values->expected[index];
    const bool is_mismatch =
        !is_within(tolerance, actual, values->expected_rounded[index]) && !is_within(tolerance, actual, expected);
    difference->mismatches += is_mismatch ? 1 : 0;
    if (!isfinite(actual) || !isfinite(expected)) {
        difference->unlike_specials += is_mismatch ? 1 : 0;
        return is_mismatch;
    }
    sums_add(&tally->sums, actual, expected);
    if (fabs(actual - expected) > difference->largest_error) {
        difference->largest_error = fabs(actual - expected);
        difference->largest_row = row;
        difference->largest_column = column;
    }
    return is_mismatch;
}

static struct difference tally_end(struct tally *tally, struct tile_shape shape) {
    tally->difference.elements = (uint64_t)shape.rows * shape.columns;
    tally->difference.correlation = correlation_of(&tally->sums);
    return tally->difference;
}

struct difference compare_values(const struct compared_values *values, const struct tolerance *tolerance,
                                 struct mismatches *found) {
    struct tally tally = {0};
    *found = (struct mismatches){0};
    for (uint32_t row = 0; row < values->shape.rows; row++) {
        for (uint32_t column = 0; column < values->shape.columns; column++) {
            const size_t index = (size_t)row * values->elements->columns + column;
            if (tally_add(&tally, values, index, row, column, tolerance)) {
                mismatches_add(found, values->elements,
                               (struct mismatch){row, column, values->actual[index], values->expected_rounded[index]});
            }
        }
    }
    return tally_end(&tally, values->shape);
}

struct difference compare_row(const struct compared_values *values, const struct tolerance *tolerance,
                              bool *mismatches) {
    struct tally tally = {0};
    for (uint32_t column = 0; column < values->shape.columns; column++) {
        mismatches[column] = tally_add(&tally, values, column, 0, column, tolerance);
    }
    return tally_end(&tally, values->shape);
}

/* The pairwise update of Chan, Golub and LeVeque. */
static void correlation_add(struct correlation *total, const struct correlation *part) {
    if (part->count == 0) {
        return;
    }
    const double share = part->count / (total->count + part->count);
    const double weight = total->count * share;
    const double steps[2] = {part->means[0] - total->means[0], part->means[1] - total->means[1]};
    for (size_t side = 0; side < 2; side++) {
        total->means[side] += steps[side] * share;
        total->squares[side] += part->squares[side] + weight * steps[side] * steps[side];
    }
    total->product += part->product + weight * steps[0] * steps[1];
    total->count += part->count;
}

void difference_add(struct difference *total, const struct difference *part) {
    total->elements += part->elements;
    total->mismatches += part->mismatches;
    total->unlike_specials += part->unlike_specials;
    if (part->largest_error > total->largest_error) {
        total->largest_error = part->largest_error;
        total->largest_row = part->largest_row;
        total->largest_column = part->largest_column;
    }
    correlation_add(&total->correlation, &part->correlation);
}

double difference_correlation(const struct difference *difference) {
    const struct correlation *sums = &difference->correlation;
    if (sums->squares[0] > 0 && sums->squares[1] > 0) {
        double correlation = sums->product / sqrt(sums->squares[0]) / sqrt(sums->squares[1]);
        return correlation > 1 ? 1 : correlation;
    }
    return NAN;
}

bool difference_passes(const struct difference *difference, const struct tolerance *tolerance) {
    double correlation = difference_correlation(difference);
    bool is_equal = difference->mismatches == 0 && difference->largest_error == 0; /* its PCC may round to below 1 */
    if (tolerance->by_correlation && correlation < tolerance->correlation && !is_equal) {
        return false;
    }
    /* A correlation sees neither a constant tile nor a NaN. */
    bool elements_decide = tolerance->by_elements || isnan(correlation) || difference->unlike_specials != 0;
    return !elements_decide || difference->mismatches == 0;
}

struct dprint_diff_figures difference_figures(const struct difference *difference) {
    return (struct dprint_diff_figures){.pcc = difference_correlation(difference),
                                        .largest_error = difference->largest_error,
                                        .elements = difference->elements,
                                        .mismatches = difference->mismatches,
                                        .not_finite = difference->unlike_specials};
}
