#include "decoder/diff/golden/nearest.h"

#include <math.h>

#include "util/random.h"

#define SMALLEST_PART 16u      /* candidates */
#define PAIR_BUDGET (1u << 20) /* a call may compare this many pairs, or else each query with one smallest part */
#define MAX_DEPTH 64u
#define SPLIT_SAMPLES 16u
#define DECOYS 3u

/* A mask of infinities tells tiles apart too. */
static double finite_stand_in(double value) {
    if (isfinite(value)) {
        return value;
    }
    return isnan(value) ? 0.5 : copysign(1, value);
}

void sketch_make(struct sketch *sketch, const double *values, uint32_t width, struct tile_shape shape) {
    const size_t per_feature = ((size_t)shape.rows * shape.columns + SKETCH_FEATURES - 1) / SKETCH_FEATURES;
    size_t feature = 0;
    size_t in_feature = 0;
    uint32_t weight = 0;
    double sum = 0;
    *sketch = (struct sketch){0};
    for (uint32_t row = 0; row < shape.rows; row++) {
        for (uint32_t column = 0; column < shape.columns; column++) {
            weight = weight * 1664525u + 1013904223u; /* any fixed, irregular series will do */
            sum += finite_stand_in(values[(size_t)row * width + column]) * ((int32_t)weight * 0x1p-31);
            if (++in_feature == per_feature) {
                sketch->features[feature++] = (float)sum;
                in_feature = 0;
                sum = 0;
            }
        }
    }
    if (in_feature != 0) {
        sketch->features[feature] = (float)sum;
    }
}

/* Features vote for the nearer one. Unlike a sum of distances, that minds neither the scale nor one huge error. */
static float margin_over(const struct sketch *query, const struct sketch *own, const struct sketch *rival) {
    int wins = 0;
    int losses = 0;
    for (uint32_t i = 0; i < SKETCH_FEATURES; i++) {
        float own_distance = fabsf(query->features[i] - own->features[i]);
        float rival_distance = fabsf(query->features[i] - rival->features[i]);
        wins += own_distance < rival_distance;
        losses += own_distance > rival_distance;
    }
    return wins + losses == 0 ? 0 : (float)(wins - losses) / (float)(wins + losses);
}

/* The Canberra distance, to which no feature adds more than 1. */
static float distance_between(const struct sketch *a, const struct sketch *b) {
    float sum = 0;
    for (uint32_t i = 0; i < SKETCH_FEATURES; i++) {
        float share = fabsf(a->features[i] - b->features[i]) / (fabsf(a->features[i]) + fabsf(b->features[i]));
        sum += isnan(share) ? 0 : share;
    }
    return sum;
}

/* A candidate with few rivals would win by default. So it must also beat its own features in a wrong order. */
static float margin_over_decoys(const struct sketch *query, const struct sketch *own) {
    float least = 1;
    for (uint32_t shift = 1; shift <= DECOYS; shift++) {
        struct sketch decoy;
        for (uint32_t i = 0; i < SKETCH_FEATURES; i++) {
            decoy.features[i] = own->features[(i + shift) % SKETCH_FEATURES];
        }
        least = fminf(least, margin_over(query, own, &decoy));
    }
    return least;
}

static void choose_nearest(struct sketched_list candidates, struct sketched *query) {
    const struct sketched *best = &candidates.items[0];
    for (size_t i = 1; i < candidates.count; i++) {
        if (margin_over(query->sketch, candidates.items[i].sketch, best->sketch) > 0) {
            best = &candidates.items[i];
        }
    }
    query->nearest = best->id;
    query->distance = distance_between(query->sketch, best->sketch);
    query->margin = candidates.count <= DECOYS ? margin_over_decoys(query->sketch, best->sketch) : 1;
    for (size_t i = 0; i < candidates.count; i++) {
        if (&candidates.items[i] != best) {
            query->margin = fminf(query->margin, margin_over(query->sketch, best->sketch, candidates.items[i].sketch));
        }
    }
}

struct split {
    uint32_t feature;
    float threshold;
};

/* Looks among a sample of the candidates for the gap that is nearest to the median. False if all are equal. */
static bool choose_threshold(struct sketched_list candidates, struct split *split, uint64_t *random) {
    float sample[SPLIT_SAMPLES];
    for (uint32_t count = 0; count < SPLIT_SAMPLES; count++) {
        float value = candidates.items[random_next(random) % candidates.count].sketch->features[split->feature];
        uint32_t place = count;
        for (; place != 0 && sample[place - 1] > value; place--) {
            sample[place] = sample[place - 1];
        }
        sample[place] = value;
    }
    for (uint32_t step = 1; step < SPLIT_SAMPLES; step++) {
        uint32_t upper = step % 2 == 0 ? SPLIT_SAMPLES / 2 + step / 2 : SPLIT_SAMPLES / 2 - step / 2;
        if (sample[upper - 1] < sample[upper]) {
            split->threshold = sample[upper - 1] / 2 + sample[upper] / 2;
            return true;
        }
    }
    return false;
}

static bool choose_split(struct sketched_list candidates, struct split *split, uint64_t *random) {
    uint32_t first = random_below(random, SKETCH_FEATURES);
    for (uint32_t i = 0; i < SKETCH_FEATURES; i++) {
        split->feature = (first + i) % SKETCH_FEATURES;
        if (choose_threshold(candidates, split, random)) {
            return true;
        }
    }
    return false;
}

/* Returns the items below the threshold, and leaves the others in the list. */
static struct sketched_list take_lower(struct sketched_list *list, struct split split) {
    struct sketched_list lower = {.items = list->items};
    for (size_t i = 0; i < list->count; i++) {
        struct sketched item = list->items[i];
        if (item.sketch->features[split.feature] < split.threshold) {
            list->items[i] = list->items[lower.count];
            list->items[lower.count++] = item;
        }
    }
    list->items += lower.count;
    list->count -= lower.count;
    return lower;
}

struct part {
    struct sketched_list candidates, queries;
    uint32_t depth;
};

void nearest_find(struct sketched_list candidates, struct sketched_list queries, uint64_t *random) {
    const size_t affordable = PAIR_BUDGET / (queries.count + 1);
    const size_t part_size = affordable > SMALLEST_PART ? affordable : SMALLEST_PART;
    struct part stack[MAX_DEPTH + 1] = {{.candidates = candidates, .queries = queries}};
    for (size_t waiting = 1; waiting != 0;) {
        struct part part = stack[--waiting];
        struct split split;
        if (part.queries.count == 0) {
            continue;
        }
        if (part.candidates.count <= part_size || part.depth == MAX_DEPTH ||
            !choose_split(part.candidates, &split, random)) {
            part.candidates.count = min_u64(part.candidates.count, part_size);
            for (size_t i = 0; i < part.queries.count; i++) {
                choose_nearest(part.candidates, &part.queries.items[i]);
            }
            continue;
        }
        part.depth++;
        struct part lower = {.candidates = take_lower(&part.candidates, split), .depth = part.depth};
        if (lower.candidates.count == 0 || part.candidates.count == 0) {
            /* The threshold was rounded onto a value. Another split may do. */
            part.candidates = lower.candidates.count != 0 ? lower.candidates : part.candidates;
        } else {
            lower.queries = take_lower(&part.queries, split);
            stack[waiting++] = lower;
        }
        stack[waiting++] = part;
    }
}
