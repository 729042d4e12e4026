#include "decoder/diff/match.h"

#include "decoder/diff/nearest.h"

/* A tile that is half wrong has a margin of about 0.5 over an unrelated one. */
#define STRICT_MARGIN 0.7F
#define LAX_MARGIN 0.3F
#define FEWEST_VOTERS 16u
#define LEAST_GAIN 50u /* a search goes on while a round places one in this many */
#define MAX_IDLE_ROUNDS 2u
#define SWAP_LOOKS (1u << 20)
#define SWAP_COMPARISONS (1u << 14)
#define MAX_EXTENTS 4u /* the inside, two edges and the corner */

struct member {
    uint64_t hash;
    size_t place;
};

/* Golden tiles with equal content. */
struct group {
    const struct member *members;
    size_t count;
    size_t taken; /* the members before this one are */
};

/* The golden tiles with one extent. Only these can be told apart by the same elements. */
struct family {
    struct extent extent;
    VECTOR(struct member) members; /* by hash */
    VECTOR(struct group) groups;
};

struct matching {
    const struct workbench *bench;
    struct printed_tile *printed;
    size_t count;
    struct golden_tile *places;
    uint64_t random;
};

static bool is_free(const struct matching *matching, size_t place) {
    return place < matching->bench->golden->tile_count && matching->places[place].printed == NO_TILE;
}

/* One that repeats another by content may still turn out to fit a free place. */
static bool is_searching(const struct printed_tile *tile) {
    return !tile->elements.place.has_page && (tile->place == NO_TILE || tile->repeated);
}

static void assign(struct matching *matching, size_t index, size_t place) {
    struct printed_tile *tile = &matching->printed[index];
    tile->place = place;
    tile->repeated = !is_free(matching, place);
    if (!tile->repeated) {
        matching->places[place].printed = index;
    }
}

static size_t free_member(const struct matching *matching, struct group *group) {
    while (group->taken < group->count && !is_free(matching, group->members[group->taken].place)) {
        group->taken++;
    }
    return group->taken < group->count ? group->members[group->taken].place : NO_TILE;
}

/* ---- Equal content. ---- */

static const double *load_rounded(const struct matching *matching, size_t place) {
    const struct workbench *bench = matching->bench;
    memset(bench->expected_rounded, 0, workbench_tile_bytes(bench));
    golden_load(bench->golden, place, bench->expected_rounded);
    values_round(&matching->printed[0].elements, bench->expected_rounded);
    return bench->expected_rounded;
}

static const double *load_printed(const struct matching *matching, size_t index) {
    values_load(&matching->printed[index].elements, matching->bench->actual);
    return matching->bench->actual;
}

static int by_hash_then_place(const void *a, const void *b) {
    const struct member *left = a;
    const struct member *right = b;
    return left->hash != right->hash ? compare_numbers(left->hash, right->hash)
                                     : compare_numbers(left->place, right->place);
}

static int hash_against_group(const void *hash, const void *group) {
    return compare_numbers(*(const uint64_t *)hash, ((const struct group *)group)->members->hash);
}

static bool gather_family(struct matching *matching, struct family *family) {
    const struct golden *golden = matching->bench->golden;
    for (size_t place = 0; place < golden->tile_count; place++) {
        if (extent_equals(golden_extent(golden, place), family->extent)) {
            uint64_t hash = values_hash(load_rounded(matching, place), golden->tile.columns, family->extent);
            VECTOR_PUSH(&family->members, (struct member){.hash = hash, .place = place});
        }
    }
    if (family->members.failed || !VECTOR_RESERVE(&family->groups, family->members.count)) {
        return false;
    }
    qsort(family->members.items, family->members.count, sizeof(struct member), by_hash_then_place);
    VECTOR_FOR(member, &family->members) {
        if (member == family->members.items || member->hash != member[-1].hash) {
            VECTOR_PUSH(&family->groups, (struct group){.members = member});
        }
        family->groups.items[family->groups.count - 1].count++;
    }
    VECTOR_FOR(group, &family->groups) {
        for (size_t i = 0; i < group->count; i++) {
            matching->places[group->members[i].place].equals = group->count - 1;
        }
    }
    return true;
}

/* Among equal golden tiles, a printed one prefers the place that has its own index. */
static bool match_equal(struct matching *matching, struct family *family) {
    struct group **groups = calloc(matching->count, sizeof(struct group *));
    if (groups == NULL) {
        return false;
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (!is_searching(&matching->printed[i])) {
            continue;
        }
        uint64_t hash = values_hash(load_printed(matching, i), matching->bench->golden->tile.columns, family->extent);
        groups[i] =
            bsearch(&hash, family->groups.items, family->groups.count, sizeof(struct group), hash_against_group);
        const struct member own = {.hash = hash, .place = i};
        if (groups[i] != NULL && is_free(matching, i) &&
            bsearch(&own, groups[i]->members, groups[i]->count, sizeof own, by_hash_then_place) != NULL) {
            assign(matching, i, i);
            groups[i] = NULL;
        }
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (groups[i] == NULL) {
            continue;
        }
        size_t place = free_member(matching, groups[i]);
        if (place != NO_TILE) {
            assign(matching, i, place);
        } else if (matching->printed[i].place == NO_TILE) {
            assign(matching, i, groups[i]->members->place);
        }
    }
    free(groups);
    return true;
}

/* ---- Similar content. ---- */

struct search {
    struct family *family;
    bool lax;
    VECTOR(struct sketched) candidates, queries; /* the ids count groups, and printed tiles */
};

static int nearest_first(const void *a, const void *b) {
    const struct sketched *left = a;
    const struct sketched *right = b;
    if (left->distance != right->distance) {
        return left->distance < right->distance ? -1 : 1;
    }
    return compare_numbers(left->id, right->id);
}

static bool passes_at(const struct matching *matching, size_t index, size_t place) {
    struct mismatches found;
    struct difference difference =
        workbench_compare(matching->bench, &matching->printed[index].elements, place, &found);
    return difference_passes(&difference, matching->bench->tolerance);
}

static bool have_same_data(const struct printed_tile *a, const struct printed_tile *b) {
    return a->data_size == b->data_size && memcmp(a->elements.data, b->elements.data, a->data_size) == 0;
}

static void decide(struct matching *matching, const struct search *search, const struct sketched *query) {
    const struct printed_tile *tile = &matching->printed[query->id];
    struct group *group = &search->family->groups.items[query->nearest];
    const bool is_convincing = !tile->repeated && query->margin >= (search->lax ? LAX_MARGIN : STRICT_MARGIN);
    const size_t place = free_member(matching, group);
    if (place != NO_TILE) {
        /* With a handful of elements, the nearest golden tile wins every vote, however far off it is. */
        const struct extent extent = search->family->extent;
        const bool vote_counts =
            (uint64_t)extent.rows * extent.columns >= FEWEST_VOTERS || !matching->bench->tolerance->by_elements;
        if ((is_convincing && vote_counts) ||
            ((is_convincing || search->lax) && passes_at(matching, query->id, place))) {
            assign(matching, query->id, place);
        }
        return;
    }
    const size_t last = group->members[group->count - 1].place;
    if (is_convincing && have_same_data(tile, &matching->printed[matching->places[last].printed])) {
        assign(matching, query->id, last);
    }
}

static void drop_settled(struct matching *matching, struct search *search) {
    size_t kept = 0;
    VECTOR_FOR(candidate, &search->candidates) {
        if (free_member(matching, &search->family->groups.items[candidate->id]) != NO_TILE) {
            search->candidates.items[kept++] = *candidate;
        }
    }
    search->candidates.count = kept;
    kept = 0;
    VECTOR_FOR(query, &search->queries) {
        if (is_searching(&matching->printed[query->id])) {
            search->queries.items[kept++] = *query;
        }
    }
    search->queries.count = kept;
}

/* Each round costs in step with what is left, and that must keep shrinking. So the whole search is linear too. */
static void run_rounds(struct matching *matching, struct search *search) {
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
    const struct family *family = search->family;
    const uint32_t width = matching->bench->golden->tile.columns;
    struct sketch *sketches = calloc(search->candidates.count + search->queries.count, sizeof *sketches);
    if (sketches == NULL) {
        return false;
    }
    struct sketch *next = sketches;
    VECTOR_FOR(candidate, &search->candidates) {
        sketch_make(next, load_rounded(matching, family->groups.items[candidate->id].members->place), width,
                    family->extent);
        candidate->sketch = next++;
    }
    VECTOR_FOR(query, &search->queries) {
        sketch_make(next, load_printed(matching, query->id), width, family->extent);
        query->sketch = next++;
    }
    run_rounds(matching, search);
    free(sketches);
    return true;
}

static bool match_similar(struct matching *matching, struct family *family, bool lax) {
    struct search search = {.family = family, .lax = lax};
    for (size_t group = 0; group < family->groups.count; group++) {
        VECTOR_PUSH(&search.candidates, (struct sketched){.id = group});
    }
    for (size_t index = 0; index < matching->count; index++) {
        VECTOR_PUSH(&search.queries, (struct sketched){.id = index});
    }
    drop_settled(matching, &search);
    bool ok = !search.candidates.failed && !search.queries.failed;
    if (ok && search.candidates.count != 0 && search.queries.count != 0) {
        ok = sketch_and_search(matching, &search);
    }
    VECTOR_FREE(&search.candidates);
    VECTOR_FREE(&search.queries);
    return ok;
}

/* ---- Swaps. Where golden tiles lie closer together than the noise, a tile may have taken another's only place. ----
 */

struct swaps {
    VECTOR(size_t) free_places;
    size_t looks_left, comparisons_left; /* without a budget, this search would be quadratic */
};

/* Every step of a loop takes one. */
static bool take_look(struct swaps *swaps) {
    if (swaps->looks_left == 0 || swaps->comparisons_left == 0) {
        return false;
    }
    swaps->looks_left--;
    return true;
}

static bool fits(const struct matching *matching, struct swaps *swaps, size_t index, size_t place) {
    if (!workbench_may_pass(matching->bench, &matching->printed[index].elements, place)) {
        return false;
    }
    swaps->comparisons_left--;
    return passes_at(matching, index, place);
}

/* Moves a tile to a free place at which it passes, if there is one. */
static bool move_aside(struct matching *matching, struct swaps *swaps, size_t index) {
    const size_t former = matching->printed[index].place;
    for (size_t i = 0; i < swaps->free_places.count && take_look(swaps); i++) {
        const size_t place = swaps->free_places.items[i];
        if (fits(matching, swaps, index, place)) {
            swaps->free_places.items[i] = swaps->free_places.items[--swaps->free_places.count];
            assign(matching, index, place);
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
        if (!is_searching(holder) && !holder->elements.place.has_page && fits(matching, swaps, index, place) &&
            move_aside(matching, swaps, other)) {
            assign(matching, index, place);
            return;
        }
    }
}

static bool match_by_swaps(struct matching *matching) {
    struct swaps swaps = {.looks_left = SWAP_LOOKS, .comparisons_left = SWAP_COMPARISONS};
    for (size_t place = 0; place < matching->bench->golden->tile_count; place++) {
        if (is_free(matching, place)) {
            VECTOR_PUSH(&swaps.free_places, place);
        }
    }
    for (size_t i = 0; i < matching->count && swaps.free_places.count != 0; i++) {
        if (is_searching(&matching->printed[i])) {
            swap_in(matching, &swaps, i);
        }
    }
    bool ok = !swaps.free_places.failed;
    VECTOR_FREE(&swaps.free_places);
    return ok;
}

/* ---- All of it. ---- */

static int largest_extent_first(const void *a, const void *b) {
    struct extent left = ((const struct family *)a)->extent;
    struct extent right = ((const struct family *)b)->extent;
    return compare_numbers((uint64_t)right.rows * right.columns, (uint64_t)left.rows * left.columns);
}

/* The largest come first, because a tile can equal a small one by chance. */
static size_t list_families(const struct golden *golden, struct family families[MAX_EXTENTS]) {
    const size_t last = golden->down * golden->across - 1;
    const size_t corners[MAX_EXTENTS] = {0, golden->across - 1, last - (golden->across - 1), last};
    size_t count = 0;
    for (size_t corner = 0; corner < MAX_EXTENTS; corner++) {
        struct extent extent = golden_extent(golden, corners[corner]);
        size_t known = 0;
        while (known < count && !extent_equals(families[known].extent, extent)) {
            known++;
        }
        if (known == count) {
            families[count++] = (struct family){.extent = extent};
        }
    }
    qsort(families, count, sizeof *families, largest_extent_first);
    return count;
}

static bool match_by_content(struct matching *matching) {
    struct family families[MAX_EXTENTS];
    const size_t count = list_families(matching->bench->golden, families);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = gather_family(matching, &families[i]) && match_equal(matching, &families[i]) &&
             match_similar(matching, &families[i], false);
    }
    for (size_t i = 0; i < count; i++) {
        ok = ok && match_similar(matching, &families[i], true);
        VECTOR_FREE(&families[i].members);
        VECTOR_FREE(&families[i].groups);
    }
    return ok;
}

/* Most kernels go through a tensor in the order of its pages. */
static size_t place_by_order(const struct matching *matching, size_t index) {
    const struct printed_tile *tile = &matching->printed[index];
    const struct dprint_source *source = tile->record->view.source;
    if (index != 0 && tile[-1].record->view.source == source && tile[-1].place != NO_TILE &&
        is_free(matching, tile[-1].place + 1)) {
        return tile[-1].place + 1;
    }
    if (index + 1 < matching->count && tile[1].record->view.source == source && tile[1].place != NO_TILE &&
        is_free(matching, tile[1].place - 1)) {
        return tile[1].place - 1;
    }
    return is_free(matching, index) ? index : NO_TILE;
}

static bool is_left_over(const struct printed_tile *tile) {
    return tile->place == NO_TILE && !tile->elements.place.has_page;
}

/* With one tile and one place left, that is no guess. */
static void match_leftovers(struct matching *matching) {
    const size_t place_count = matching->bench->golden->tile_count;
    size_t free_places = 0;
    size_t leftovers = 0;
    for (size_t place = 0; place < place_count; place++) {
        free_places += is_free(matching, place) ? 1 : 0;
    }
    for (size_t i = 0; i < matching->count; i++) {
        if (!is_left_over(&matching->printed[i])) {
            continue;
        }
        leftovers++;
        matching->printed[i].guessed = true;
        size_t place = place_by_order(matching, i);
        if (place != NO_TILE) {
            assign(matching, i, place);
        }
    }
    size_t place = 0;
    for (size_t i = 0; i < matching->count; i++) {
        while (place < place_count && !is_free(matching, place)) {
            place++;
        }
        if (is_left_over(&matching->printed[i]) && place < place_count) {
            assign(matching, i, place);
        }
        if (free_places == 1 && leftovers == 1) {
            matching->printed[i].guessed = false;
        }
    }
}

bool match_tiles(const struct workbench *bench, struct printed_tile *printed, size_t count,
                 struct golden_tile *places) {
    struct matching matching = {.bench = bench, .printed = printed, .count = count, .places = places};
    for (size_t place = 0; place < bench->golden->tile_count; place++) {
        places[place] = (struct golden_tile){.printed = NO_TILE};
    }
    bool all_have_pages = true;
    for (size_t i = 0; i < count; i++) {
        const struct elements_place *given = &printed[i].elements.place;
        printed[i].place = NO_TILE;
        if (!given->has_page) {
            all_have_pages = false;
        } else if (given->page < bench->golden->tile_count) {
            assign(&matching, i, given->page);
        }
    }
    if (all_have_pages) {
        return true;
    }
    if (!match_by_content(&matching)) {
        return false;
    }
    if (bench->tolerance->by_elements && !match_by_swaps(&matching)) {
        return false;
    }
    match_leftovers(&matching);
    return true;
}
