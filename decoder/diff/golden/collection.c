#include "decoder/diff/golden/collection.h"

#include "decoder/diff/result.h"
#include "decoder/events/op_key.h"

#define LISTED_ORIGINS 24u

static bool is_comparable(const struct elements *elements) {
    return elements_are_whole_tile(elements) ||
           (elements->place.tapped && elements->rows != 0 && elements->columns != 0);
}

static bool keep_tile(struct collection *collection, const struct record *record, size_t index,
                      struct dprint_error *error) {
    struct printed_tile tile = {.record = record_copy(record), .order = collection->tiles.count};
    struct argument argument;
    if (tile.record == NULL || !VECTOR_RESERVE(&collection->tiles, collection->tiles.count + 1)) {
        free(tile.record);
        return fail_memory(error);
    }
    record_find_argument(tile.record, index, &argument);
    elements_open(&tile.elements, &argument);
    tile.data_size = argument.data_size;
    VECTOR_PUSH(&collection->tiles, tile);
    collection->memory += record_copy_size(record);
    if (collection->memory > MAX_DIFF_BYTES) {
        return dprint_fail(error, DPRINT_ERROR_DATA,
                           "the capture has more than the limit of %u MiB of tiles. Choose some by op, buffer or core",
                           MAX_DIFF_BYTES >> 20);
    }
    return true;
}

bool collection_take(struct collection *collection, const struct record *record, struct dprint_error *error) {
    if (record->view.type == DPRINT_RECORD_LOST) {
        collection->unseen += record->view.count;
    } else if (record->view.type == DPRINT_RECORD_UNDECODED) {
        collection->unseen++;
    }
    struct argument argument;
    for (size_t index = 0; record_find_argument(record, index, &argument); index++) {
        struct elements elements;
        if (!elements_open(&elements, &argument)) {
            continue;
        }
        if (elements.format == NULL && record->view.type == DPRINT_RECORD_TILE) {
            collection->unseen++;
        } else if (is_comparable(&elements) && !keep_tile(collection, record, index, error)) {
            return false;
        }
    }
    return true;
}

static int by_source_then_order(const void *a, const void *b) {
    const struct printed_tile *left = a;
    const struct printed_tile *right = b;
    int order = source_compare_places(left->record->view.source, right->record->view.source);
    return order != 0 ? order : compare_numbers(left->order, right->order);
}

static bool check_shapes(const struct collection *collection, struct dprint_error *error) {
    const struct elements *first = &collection->tiles.items[0].elements;
    VECTOR_FOR(tile, &collection->tiles) {
        if (tile->elements.rows != first->rows || tile->elements.columns != first->columns) {
            return dprint_fail(
                error, DPRINT_ERROR_USAGE,
                "the capture has tiles of several shapes, %ux%u and %ux%u. Choose some by op, buffer or source",
                first->rows, first->columns, tile->elements.rows, tile->elements.columns);
        }
    }
    return true;
}

bool collection_finish(struct collection *collection, const struct diff_input *input, struct dprint_error *error) {
    if (collection->tiles.count == 0) {
        return dprint_fail(error, DPRINT_ERROR_DATA,
                           "%s has no whole tile to compare%s. DPRINT_TILE or a tap gives them, and `exec --tensors "
                           "values` whole results",
                           input->name, diff_input_is_filtered(input) ? " that the filter keeps" : "");
    }
    qsort(collection->tiles.items, collection->tiles.count, sizeof(struct printed_tile), by_source_then_order);
    return check_shapes(collection, error);
}

void collection_free(struct collection *collection) {
    VECTOR_FOR(tile, &collection->tiles) {
        free(tile->record);
    }
    VECTOR_FREE(&collection->tiles);
}

/* One buffer of one op. A tensor may lie on several chips, so they count together. */
struct origin_key {
    struct op_key op;
    uint32_t in_buffer, buffer;
};

struct origin {
    struct origin_key key;
    const struct record *latest;
    size_t tiles, chips;
};

static bool count_origin(struct map *origins, const struct printed_tile *tile) {
    const struct dprint_record *view = &tile->record->view;
    const struct origin_key key = {op_key_on_all_chips(op_key_of(view)), tile->elements.place.in_buffer,
                                   tile->elements.place.buffer};
    struct origin *origin = MAP_SLOT(origins, &key, struct origin);
    if (origin == NULL) {
        return false;
    }
    /* The tiles are sorted by chip. */
    if (origin->latest == NULL || origin->latest->view.source->core.chip != view->source->core.chip) {
        origin->chips++;
    }
    origin->key = key;
    origin->latest = tile->record;
    origin->tiles++;
    return true;
}

static int by_op_then_buffer(const void *a, const void *b) {
    const struct origin_key *left = &((const struct origin *)a)->key;
    const struct origin_key *right = &((const struct origin *)b)->key;
    int order = op_key_compare(left->op, right->op);
    return order != 0 ? order : compare_numbers(left->buffer, right->buffer);
}

static void append_origin(struct bytes *out, const struct origin *origin) {
    bytes_printf(out, "    %zu ", origin->tiles);
    if (origin->key.in_buffer) {
        bytes_printf(out, "in CB %u", origin->key.buffer);
    } else {
        bytes_append_string(out, "in no buffer");
    }
    if (origin->key.op.op != 0) {
        bytes_append_string(out, " of ");
        record_append_op_name(out, origin->latest);
    } else if (origin->key.op.process > 1) {
        bytes_printf(out, " of process %u", origin->key.op.process);
    }
    if (origin->chips > 1) {
        bytes_printf(out, ", on %zu chips", origin->chips);
    }
    bytes_append_char(out, '\n');
}

void collection_append_origins(struct bytes *out, const struct collection *collection) {
    SCOPED(map) origins = {0};
    SCOPED_MEMORY VECTOR(struct origin) sorted = {0};
    VECTOR_FOR(tile, &collection->tiles) {
        out->failed |= !count_origin(&origins, tile);
    }
    MAP_FOR(const struct origin, origin, &origins) {
        out->failed |= !VECTOR_PUSH(&sorted, *origin);
    }
    if (sorted.count == 0 || (sorted.count == 1 && sorted.items[0].chips == 1)) {
        return;
    }
    qsort(sorted.items, sorted.count, sizeof(struct origin), by_op_then_buffer);
    bytes_printf(out, "They are of several %s. A filter can choose one:\n",
                 sorted.count == 1 ? "chips" : "ops or buffers");
    size_t unlisted = 0;
    for (size_t i = 0; i < sorted.count; i++) {
        if (i < LISTED_ORIGINS) {
            append_origin(out, &sorted.items[i]);
        } else {
            unlisted += sorted.items[i].tiles;
        }
    }
    if (unlisted != 0) {
        bytes_printf(out, "    %zu elsewhere\n", unlisted);
    }
}
