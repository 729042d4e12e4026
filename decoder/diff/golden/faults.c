#include "decoder/diff/golden/faults.h"

static void add_fault(struct comparison *comparison, struct fault fault) {
    comparison->fault_counts[fault.type]++;
    VECTOR_PUSH(&comparison->faults, fault);
}

static void compare_tile(struct comparison *comparison, const struct printed_tile *tiles,
                         const struct printed_tile *tile) {
    if (tile->place == NO_TILE) {
        add_fault(comparison, (struct fault){.type = DPRINT_FINDING_EXTRA, .place = NO_TILE, .tile = tile});
        return;
    }
    const struct golden_tile *place = &comparison->places[tile->place];
    struct fault fault = {
        .place = tile->place, .tile = tile, .equals = tile->elements.place.has_page ? 0 : place->equals};
    struct mismatches found;
    struct difference difference = comparer_compare(&comparison->comparer, &tile->elements, tile->place, &found);
    if (difference.largest_error > comparison->total.largest_error) {
        comparison->largest_place = tile->place;
    }
    difference_add(&comparison->total, &difference);
    comparison->compared++;
    comparison->without_page += tile->elements.place.has_page ? 0 : 1;
    if (tile->repeated) {
        fault.type = DPRINT_FINDING_REPEATED;
        fault.other = &tiles[place->printed];
        add_fault(comparison, fault);
    }
    if (found.count != 0) {
        fault.type = DPRINT_FINDING_WRONG;
        fault.mismatches = found.count;
        fault.worst = found.worst;
        fault.worst_error = found.worst_error;
        add_fault(comparison, fault);
    }
}

/* These tiles should make up the tensor once. */
static bool compare_copy(struct comparison *comparison, struct printed_tile *tiles, size_t count) {
    if (!match_tiles(&comparison->comparer, tiles, count, comparison->places)) {
        return false;
    }
    size_t unplaced = 0;
    size_t free_places = 0;
    for (size_t i = 0; i < count; i++) {
        compare_tile(comparison, tiles, &tiles[i]);
        unplaced += tiles[i].place == NO_TILE && !tiles[i].elements.place.has_page ? 1 : 0;
    }
    for (size_t place = 0; place < comparison->golden.tile_count; place++) {
        free_places += comparison->places[place].printed == NO_TILE ? 1 : 0;
    }
    /* Any of those may belong to any of these, so it is not known which are missing. */
    if (unplaced != 0 && free_places != 0) {
        comparison->unplaced += unplaced;
        comparison->free_places += free_places;
        return !comparison->faults.failed;
    }
    for (size_t place = 0; place < comparison->golden.tile_count; place++) {
        const struct golden_tile *tile = &comparison->places[place];
        if (tile->printed == NO_TILE) {
            const struct printed_tile *before =
                place != 0 && tile[-1].printed != NO_TILE ? &tiles[tile[-1].printed] : NULL;
            add_fault(comparison,
                      (struct fault){
                          .type = DPRINT_FINDING_MISSING, .place = place, .other = before, .equals = tile->equals});
        }
    }
    return !comparison->faults.failed;
}

/* If every RISC printed as many tiles as the tensor has, each printed a copy of it. */
static size_t tiles_per_copy(const struct collection *collection, size_t tensor_tiles) {
    const struct printed_tile *tiles = collection->tiles.items;
    const size_t count = collection->tiles.count;
    for (size_t i = 1; i < count; i++) {
        bool starts_source = tiles[i].record->view.source != tiles[i - 1].record->view.source;
        if (starts_source != (i % tensor_tiles == 0)) {
            return count;
        }
    }
    return count % tensor_tiles == 0 ? tensor_tiles : count;
}

bool comparison_find_faults(struct comparison *comparison, struct collection *collection, const struct npy *array,
                            const struct tolerance *tolerance) {
    const struct elements *sample = &collection->tiles.items[0].elements;
    const struct tile_shape tile = {.rows = sample->rows, .columns = sample->columns};
    comparison->golden = golden_of(array, tile, collection->tiles.count);
    comparison->copy_size = tiles_per_copy(collection, comparison->golden.tile_count);
    comparison->places = calloc(comparison->golden.tile_count, sizeof *comparison->places);
    if (comparison->places == NULL || !comparer_open(&comparison->comparer, &comparison->golden, tolerance, sample)) {
        return false;
    }
    for (size_t first = 0; first < collection->tiles.count; first += comparison->copy_size) {
        if (!compare_copy(comparison, collection->tiles.items + first, comparison->copy_size)) {
            return false;
        }
    }
    return true;
}

void comparison_free(struct comparison *comparison) {
    comparer_free(&comparison->comparer);
    VECTOR_FREE(&comparison->faults);
    free(comparison->places);
}
