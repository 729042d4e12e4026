#include "decoder/diff/golden/match.h"

#include "decoder/diff/golden/matching.h"

#define MAX_SHAPES 4u /* of the inside, two edges and the corner */

static int largest_first(const void *a, const void *b) {
    struct tile_shape left = ((const struct tiles_of_shape *)a)->shape;
    struct tile_shape right = ((const struct tiles_of_shape *)b)->shape;
    return compare_numbers((uint64_t)right.rows * right.columns, (uint64_t)left.rows * left.columns);
}

/* The largest come first, because a tile can equal a small one by chance. */
static size_t list_shapes(const struct golden *golden, struct tiles_of_shape shapes[MAX_SHAPES]) {
    const size_t last = golden->down * golden->across - 1;
    const size_t corners[MAX_SHAPES] = {0, golden->across - 1, last - (golden->across - 1), last};
    size_t count = 0;
    for (size_t corner = 0; corner < MAX_SHAPES; corner++) {
        struct tile_shape shape = golden_shape(golden, corners[corner]);
        size_t known = 0;
        while (known < count && !shapes_equal(shapes[known].shape, shape)) {
            known++;
        }
        if (known == count) {
            shapes[count++] = (struct tiles_of_shape){.shape = shape};
        }
    }
    qsort(shapes, count, sizeof *shapes, largest_first);
    return count;
}

static bool match_by_content(struct matching *matching) {
    struct tiles_of_shape shapes[MAX_SHAPES];
    const size_t count = list_shapes(matching->comparer->golden, shapes);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = match_equal(matching, &shapes[i]) && match_similar(matching, &shapes[i], false);
    }
    for (size_t i = 0; i < count; i++) {
        ok = ok && match_similar(matching, &shapes[i], true);
        VECTOR_FREE(&shapes[i].places);
        VECTOR_FREE(&shapes[i].sets);
    }
    return ok;
}

/* A tile that is like no golden one gets a place only if it is the one tile left, and that the one place. */
static void match_last_tile(struct matching *matching) {
    size_t tiles = 0;
    size_t places = 0;
    size_t tile = 0;
    size_t place = 0;
    for (size_t i = 0; i < matching->count; i++) {
        if (matching->printed[i].place == NO_TILE && !matching->printed[i].elements.place.has_page) {
            tiles++;
            tile = i;
        }
    }
    for (size_t i = 0; i < matching->comparer->golden->tile_count; i++) {
        if (place_is_free(matching, i)) {
            places++;
            place = i;
        }
    }
    if (tiles == 1 && places == 1) {
        matching_assign(matching, tile, place);
    }
}

bool match_tiles(const struct comparer *comparer, struct printed_tile *printed, size_t count,
                 struct golden_tile *places) {
    struct matching matching = {.comparer = comparer, .printed = printed, .count = count, .places = places};
    for (size_t place = 0; place < comparer->golden->tile_count; place++) {
        places[place] = (struct golden_tile){.printed = NO_TILE};
    }
    bool all_have_pages = true;
    for (size_t i = 0; i < count; i++) {
        const struct elements_place *given = &printed[i].elements.place;
        printed[i].place = NO_TILE;
        if (!given->has_page) {
            all_have_pages = false;
        } else if (given->page < comparer->golden->tile_count) {
            matching_assign(&matching, i, given->page);
        }
    }
    if (all_have_pages) {
        return true;
    }
    if (!match_by_content(&matching)) {
        return false;
    }
    if (comparer->tolerance->by_elements && !match_by_swaps(&matching)) {
        return false;
    }
    match_last_tile(&matching);
    return true;
}
