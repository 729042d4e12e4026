#include "decoder/diff/collect.h"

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

static bool take_record(struct collection *collection, const struct record *record, struct dprint_error *error) {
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

bool collection_read(struct collection *collection, const struct diff_input *input, struct dprint_error *error) {
    for (;;) {
        const struct record *record = NULL;
        if (!diff_input_next(input, &record, error)) {
            return false;
        }
        if (record == NULL) {
            break;
        }
        if (!take_record(collection, record, error)) {
            return false;
        }
    }
    if (collection->tiles.count == 0) {
        return dprint_fail(
            error, DPRINT_ERROR_DATA, "%s has no whole tile to compare%s. DPRINT_TILE or a tap gives them", input->name,
            input->filter != NULL && !dprint_filter_is_empty(input->filter) ? " that the filter keeps" : "");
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

struct origin {
    const struct printed_tile *first;
    size_t count;
};

static bool have_same_origin(const struct printed_tile *a, const struct printed_tile *b) {
    return a->record->view.op == b->record->view.op && a->elements.place.in_buffer == b->elements.place.in_buffer &&
           a->elements.place.buffer == b->elements.place.buffer;
}

static int by_op_then_buffer(const void *a, const void *b) {
    const struct printed_tile *left = ((const struct origin *)a)->first;
    const struct printed_tile *right = ((const struct origin *)b)->first;
    if (left->record->view.op != right->record->view.op) {
        return compare_numbers(left->record->view.op, right->record->view.op);
    }
    return compare_numbers(left->elements.place.buffer, right->elements.place.buffer);
}

static void append_origin(struct bytes *out, const struct origin *origin) {
    const struct printed_tile *tile = origin->first;
    bytes_printf(out, "    %zu ", origin->count);
    if (tile->elements.place.in_buffer) {
        bytes_printf(out, "in CB %u", tile->elements.place.buffer);
    } else {
        bytes_append_string(out, "in no buffer");
    }
    if (tile->record->view.op != 0) {
        bytes_append_string(out, " of ");
        record_append_op_name(out, tile->record);
    }
    bytes_append_char(out, '\n');
}

void collection_append_origins(struct bytes *out, const struct collection *collection) {
    struct origin origins[LISTED_ORIGINS] = {0};
    size_t count = 0;
    size_t unlisted = 0;
    VECTOR_FOR(tile, &collection->tiles) {
        size_t index = 0;
        while (index < count && !have_same_origin(origins[index].first, tile)) {
            index++;
        }
        if (index == LISTED_ORIGINS) {
            unlisted++;
            continue;
        }
        if (index == count) {
            origins[count++].first = tile;
        }
        origins[index].count++;
    }
    if (count < 2) {
        return;
    }
    qsort(origins, count, sizeof *origins, by_op_then_buffer);
    bytes_append_string(out, "They are of several ops or buffers. A filter can choose one:\n");
    for (size_t index = 0; index < count; index++) {
        append_origin(out, &origins[index]);
    }
    if (unlisted != 0) {
        bytes_printf(out, "    %zu elsewhere\n", unlisted);
    }
}
