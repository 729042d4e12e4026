#include "decoder/diff/golden/matching.h"

void matching_assign(struct matching *matching, size_t index, size_t place) {
    struct printed_tile *tile = &matching->printed[index];
    tile->place = place;
    tile->repeated = !place_is_free(matching, place);
    if (!tile->repeated) {
        matching->places[place].printed = index;
    }
}

bool matching_passes_at(const struct matching *matching, size_t index, size_t place) {
    struct mismatches found;
    struct difference difference =
        comparer_compare(matching->comparer, &matching->printed[index].elements, place, &found);
    return difference_passes(&difference, matching->comparer->tolerance);
}

const double *matching_load_printed(const struct matching *matching, size_t index) {
    values_load(&matching->printed[index].elements, matching->comparer->actual);
    return matching->comparer->actual;
}

const double *matching_load_golden(const struct matching *matching, size_t place) {
    const struct comparer *comparer = matching->comparer;
    memset(comparer->expected_rounded, 0, comparer_tile_bytes(comparer));
    golden_load(comparer->golden, place, comparer->expected_rounded);
    values_round(&matching->printed[0].elements, comparer->expected_rounded);
    return comparer->expected_rounded;
}

size_t equal_tiles_free_place(const struct matching *matching, struct equal_tiles *equal) {
    while (equal->first_free < equal->count && !place_is_free(matching, equal->places[equal->first_free].place)) {
        equal->first_free++;
    }
    return equal->first_free < equal->count ? equal->places[equal->first_free].place : NO_TILE;
}
