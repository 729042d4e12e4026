/*
 * Where golden tiles lie closer together than the noise, a tile may have taken another's only place. This moves it to a
 * free place at which it passes too.
 */
#include "decoder/diff/golden/matching.h"

#define SWAP_LOOKS (1u << 20)
#define SWAP_COMPARISONS (1u << 14)

struct swaps {
    VECTOR(size_t) free_places;
    size_t looks_left, comparisons_left; /* without a budget, this search would be quadratic */
};

static void swaps_free(struct swaps *swaps) {
    VECTOR_FREE(&swaps->free_places);
}

/* Every step of a loop takes one. */
static bool take_look(struct swaps *swaps) {
    if (swaps->looks_left == 0 || swaps->comparisons_left == 0) {
        return false;
    }
    swaps->looks_left--;
    return true;
}

static bool fits(const struct matching *matching, struct swaps *swaps, size_t index, size_t place) {
    if (!comparer_may_pass(matching->comparer, &matching->printed[index].elements, place)) {
        return false;
    }
    swaps->comparisons_left--;
    return matching_passes_at(matching, index, place);
}

/* Moves a tile to a free place at which it passes, if there is one. */
static bool move_aside(struct matching *matching, struct swaps *swaps, size_t index) {
    const size_t former = matching->printed[index].place;
    for (size_t i = 0; i < swaps->free_places.count && take_look(swaps); i++) {
        const size_t place = swaps->free_places.items[i];
        if (fits(matching, swaps, index, place)) {
            swaps->free_places.items[i] = swaps->free_places.items[--swaps->free_places.count];
            matching_assign(matching, index, place);
            matching->places[former].printed = NO_TILE;
            return true;
        }
    }
    return false;
}

static void swap_in(struct matching *matching, struct swaps *swaps, size_t index) {
    for (size_t other = 0; other < matching->count && take_look(swaps); other++) {
        const struct printed_tile *holder = &matching->printed[other];
        const size_t place = holder->place;
        if (!tile_needs_place(holder) && !holder->elements.place.has_page && fits(matching, swaps, index, place) &&
            move_aside(matching, swaps, other)) {
            matching_assign(matching, index, place);
            return;
        }
    }
}

bool match_by_swaps(struct matching *matching) {
    SCOPED(swaps) swaps = {.looks_left = SWAP_LOOKS, .comparisons_left = SWAP_COMPARISONS};
    for (size_t place = 0; place < matching->comparer->golden->tile_count; place++) {
        if (place_is_free(matching, place)) {
            VECTOR_PUSH(&swaps.free_places, place);
        }
    }
    for (size_t i = 0; i < matching->count && swaps.free_places.count != 0; i++) {
        if (tile_needs_place(&matching->printed[i])) {
            swap_in(matching, &swaps, i);
        }
    }
    return !swaps.free_places.failed;
}
