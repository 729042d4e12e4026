/* Finds each printed tile among the golden ones by a hash of its content. */
#include "decoder/diff/golden/matching.h"

static int by_hash_then_place(const void *a, const void *b) {
    const struct hashed_place *left = a;
    const struct hashed_place *right = b;
    return left->hash != right->hash ? compare_numbers(left->hash, right->hash)
                                     : compare_numbers(left->place, right->place);
}

static int hash_against_set(const void *hash, const void *equal) {
    return compare_numbers(*(const uint64_t *)hash, ((const struct equal_tiles *)equal)->places->hash);
}

static bool sort_into_sets(struct matching *matching, struct tiles_of_shape *tiles) {
    const struct golden *golden = matching->comparer->golden;
    for (size_t place = 0; place < golden->tile_count; place++) {
        if (shapes_equal(golden_shape(golden, place), tiles->shape)) {
            uint64_t hash = values_hash(matching_load_golden(matching, place), golden->tile.columns, tiles->shape);
            VECTOR_PUSH(&tiles->places, (struct hashed_place){.hash = hash, .place = place});
        }
    }
    if (tiles->places.failed || !VECTOR_RESERVE(&tiles->sets, tiles->places.count)) {
        return false;
    }
    qsort(tiles->places.items, tiles->places.count, sizeof(struct hashed_place), by_hash_then_place);
    VECTOR_FOR(hashed, &tiles->places) {
        if (hashed == tiles->places.items || hashed->hash != hashed[-1].hash) {
            VECTOR_PUSH(&tiles->sets, (struct equal_tiles){.places = hashed});
        }
        tiles->sets.items[tiles->sets.count - 1].count++;
    }
    VECTOR_FOR(equal, &tiles->sets) {
        for (size_t i = 0; i < equal->count; i++) {
            matching->places[equal->places[i].place].equals = equal->count - 1;
        }
    }
    return true;
}

/* Among equal golden tiles, a printed one prefers the place that has its own index. */
static bool place_by_hash(struct matching *matching, struct tiles_of_shape *tiles) {
    SCOPED_MEMORY struct equal_tiles **found = calloc(matching->count, sizeof(struct equal_tiles *));
    if (found == NULL) {
        return false;
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (!tile_needs_place(&matching->printed[i])) {
            continue;
        }
        uint64_t hash =
            values_hash(matching_load_printed(matching, i), matching->comparer->golden->tile.columns, tiles->shape);
        found[i] = bsearch(&hash, tiles->sets.items, tiles->sets.count, sizeof(struct equal_tiles), hash_against_set);
        const struct hashed_place own = {.hash = hash, .place = i};
        if (found[i] != NULL && place_is_free(matching, i) &&
            bsearch(&own, found[i]->places, found[i]->count, sizeof own, by_hash_then_place) != NULL) {
            matching_assign(matching, i, i);
            found[i] = NULL;
        }
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (found[i] == NULL) {
            continue;
        }
        size_t place = equal_tiles_free_place(matching, found[i]);
        if (place != NO_TILE) {
            matching_assign(matching, i, place);
        } else if (matching->printed[i].place == NO_TILE) {
            matching_assign(matching, i, found[i]->places->place);
        }
    }
    return true;
}

bool match_equal(struct matching *matching, struct tiles_of_shape *tiles) {
    return sort_into_sets(matching, tiles) && place_by_hash(matching, tiles);
}
