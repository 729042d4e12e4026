/* Gives each printed tile the golden one that is most like it, where that is clearly so. */
#include "decoder/diff/golden/matching.h"
#include "decoder/diff/golden/nearest.h"

/* A tile that is half wrong has a margin of about 0.5 over an unrelated one. */
#define STRICT_MARGIN 0.7F
#define LAX_MARGIN 0.3F
#define FEWEST_VOTERS 16u
#define LEAST_GAIN 50u /* a search goes on while a round places one in this many */
#define MAX_IDLE_ROUNDS 2u

struct search {
    struct tiles_of_shape *tiles;
    bool lax;
    VECTOR(struct sketched) candidates, queries; /* the ids count the sets of equal tiles, and printed tiles */
};

static void search_free(struct search *search) {
    VECTOR_FREE(&search->candidates);
    VECTOR_FREE(&search->queries);
}

static int nearest_first(const void *a, const void *b) {
    const struct sketched *left = a;
    const struct sketched *right = b;
    if (left->distance != right->distance) {
        return left->distance < right->distance ? -1 : 1;
    }
    return compare_numbers(left->id, right->id);
}

static bool have_same_data(const struct printed_tile *a, const struct printed_tile *b) {
    return a->data_size == b->data_size && memcmp(a->elements.data, b->elements.data, a->data_size) == 0;
}

static void decide(struct matching *matching, const struct search *search, const struct sketched *query) {
    const struct printed_tile *tile = &matching->printed[query->id];
    struct equal_tiles *equal = &search->tiles->sets.items[query->nearest];
    const bool is_convincing = !tile->repeated && query->margin >= (search->lax ? LAX_MARGIN : STRICT_MARGIN);
    const size_t place = equal_tiles_free_place(matching, equal);
    if (place != NO_TILE) {
        /* With a handful of elements, the nearest golden tile wins every vote, however far off it is. */
        const struct tile_shape shape = search->tiles->shape;
        const bool vote_counts =
            (uint64_t)shape.rows * shape.columns >= FEWEST_VOTERS || !matching->comparer->tolerance->by_elements;
        if ((is_convincing && vote_counts) ||
            ((is_convincing || search->lax) && matching_passes_at(matching, query->id, place))) {
            matching_assign(matching, query->id, place);
        }
        return;
    }
    const size_t last = equal->places[equal->count - 1].place;
    if (is_convincing && have_same_data(tile, &matching->printed[matching->places[last].printed])) {
        matching_assign(matching, query->id, last);
    }
}

static void drop_settled(struct matching *matching, struct search *search) {
    size_t kept = 0;
    VECTOR_FOR(candidate, &search->candidates) {
        if (equal_tiles_free_place(matching, &search->tiles->sets.items[candidate->id]) != NO_TILE) {
            search->candidates.items[kept++] = *candidate;
        }
    }
    search->candidates.count = kept;
    kept = 0;
    VECTOR_FOR(query, &search->queries) {
        if (tile_needs_place(&matching->printed[query->id])) {
            search->queries.items[kept++] = *query;
        }
    }
    search->queries.count = kept;
}

/* Each round costs in step with what is left, and that must keep shrinking. So the whole search is linear too. */
static void search_in_rounds(struct matching *matching, struct search *search) {
    for (uint32_t idle = 0; idle < MAX_IDLE_ROUNDS && search->queries.count != 0 && search->candidates.count != 0;) {
        const size_t before = search->queries.count;
        const size_t possible = min_u64(before, search->candidates.count);
        nearest_find((struct sketched_list){search->candidates.items, search->candidates.count},
                     (struct sketched_list){search->queries.items, before}, &matching->random);
        qsort(search->queries.items, before, sizeof(struct sketched), nearest_first);
        VECTOR_FOR(query, &search->queries) {
            decide(matching, search, query);
        }
        drop_settled(matching, search);
        if ((before - search->queries.count) * LEAST_GAIN < possible) {
            idle++;
        }
    }
}

static bool sketch_and_search(struct matching *matching, struct search *search) {
    const struct tiles_of_shape *tiles = search->tiles;
    const uint32_t width = matching->comparer->golden->tile.columns;
    SCOPED_MEMORY struct sketch *sketches = calloc(search->candidates.count + search->queries.count, sizeof *sketches);
    if (sketches == NULL) {
        return false;
    }
    struct sketch *next = sketches;
    VECTOR_FOR(candidate, &search->candidates) {
        sketch_make(next, matching_load_golden(matching, tiles->sets.items[candidate->id].places->place), width,
                    tiles->shape);
        candidate->sketch = next++;
    }
    VECTOR_FOR(query, &search->queries) {
        sketch_make(next, matching_load_printed(matching, query->id), width, tiles->shape);
        query->sketch = next++;
    }
    search_in_rounds(matching, search);
    return true;
}

bool match_similar(struct matching *matching, struct tiles_of_shape *tiles, bool lax) {
    SCOPED(search) search = {.tiles = tiles, .lax = lax};
    for (size_t set = 0; set < tiles->sets.count; set++) {
        VECTOR_PUSH(&search.candidates, (struct sketched){.id = set});
    }
    for (size_t index = 0; index < matching->count; index++) {
        VECTOR_PUSH(&search.queries, (struct sketched){.id = index});
    }
    drop_settled(matching, &search);
    if (search.candidates.failed || search.queries.failed) {
        return false;
    }
    return search.candidates.count == 0 || search.queries.count == 0 || sketch_and_search(matching, &search);
}
