/* What the steps of match_tiles() share. Each step places some of the tiles that the steps before it have left. */
#pragma once

#include "decoder/diff/golden/match.h"

struct matching {
    const struct comparer *comparer;
    struct printed_tile *printed;
    size_t count;
    struct golden_tile *places;
    uint64_t random;
};

struct hashed_place {
    uint64_t hash; /* of the golden tile's content */
    size_t place;
};

/* Golden tiles with equal content. */
struct equal_tiles {
    const struct hashed_place *places;
    size_t count;
    size_t first_free; /* no place before this one is free */
};

/* The golden tiles that have one shape without their padding. Only these can be told apart by the same elements. */
struct tiles_of_shape {
    struct tile_shape shape;
    VECTOR(struct hashed_place) places; /* by hash */
    VECTOR(struct equal_tiles) sets;    /* by hash */
};

static inline bool place_is_free(const struct matching *matching, size_t place) {
    return place < matching->comparer->golden->tile_count && matching->places[place].printed == NO_TILE;
}

/* One that repeats another by content may still turn out to fit a free place. */
static inline bool tile_needs_place(const struct printed_tile *tile) {
    return !tile->elements.place.has_page && (tile->place == NO_TILE || tile->repeated);
}

/* `index` counts the printed tiles, and `place` the golden ones. */
void matching_assign(struct matching *matching, size_t index, size_t place);
bool matching_passes_at(const struct matching *matching, size_t index, size_t place);

/* A tile's values, until the comparer's next use. Golden ones are rounded to the printed format. */
const double *matching_load_printed(const struct matching *matching, size_t index);
const double *matching_load_golden(const struct matching *matching, size_t place);

/* NO_TILE if all are taken. */
size_t equal_tiles_free_place(const struct matching *matching, struct equal_tiles *equal);

/* The steps, each in a file of its name. Those that return a value return false if memory ran out. */

/* Needs only `tiles->shape`, and fills in the rest. */
bool match_equal(struct matching *matching, struct tiles_of_shape *tiles);

/* With `lax`, a smaller lead over the next best place is enough. */
bool match_similar(struct matching *matching, struct tiles_of_shape *tiles, bool lax);

bool match_by_swaps(struct matching *matching);
