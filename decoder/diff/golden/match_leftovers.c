/* Tiles that are like no golden one get the places that are left, by their order, and are marked as guessed. */
#include "decoder/diff/golden/matching.h"

/* Most kernels go through a tensor in the order of its pages. */
static size_t place_by_order(const struct matching *matching, size_t index) {
    const struct printed_tile *tile = &matching->printed[index];
    const struct dprint_source *source = tile->record->view.source;
    if (index != 0 && tile[-1].record->view.source == source && tile[-1].place != NO_TILE &&
        place_is_free(matching, tile[-1].place + 1)) {
        return tile[-1].place + 1;
    }
    if (index + 1 < matching->count && tile[1].record->view.source == source && tile[1].place != NO_TILE &&
        place_is_free(matching, tile[1].place - 1)) {
        return tile[1].place - 1;
    }
    return place_is_free(matching, index) ? index : NO_TILE;
}

static bool is_left_over(const struct printed_tile *tile) {
    return tile->place == NO_TILE && !tile->elements.place.has_page;
}

/* With one tile and one place left, that is no guess. */
void match_leftovers(struct matching *matching) {
    const size_t place_count = matching->comparer->golden->tile_count;
    size_t free_places = 0;
    size_t leftovers = 0;
    for (size_t place = 0; place < place_count; place++) {
        free_places += place_is_free(matching, place) ? 1 : 0;
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (!is_left_over(&matching->printed[i])) {
            continue;
        }
        leftovers++;
        matching->printed[i].guessed = true;
        size_t place = place_by_order(matching, i);
        if (place != NO_TILE) {
            matching_assign(matching, i, place);
        }
    }
    size_t place = 0;
    for (size_t i = 0; i < matching->count; i++) {
        while (place < place_count && !place_is_free(matching, place)) {
            place++;
        }
        if (is_left_over(&matching->printed[i]) && place < place_count) {
            matching_assign(matching, i, place);
        }
        if (free_places == 1 && leftovers == 1) {
            matching->printed[i].guessed = false;
        }
    }
}
