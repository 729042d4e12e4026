#include "decoder/find/op_finds.h"

#include "util/error.h"

/* The records are copies, and null only if memory ran out. */
struct find {
    struct find_key key;
    struct dprint_record *first;    /* of the first core in row order */
    struct dprint_record *earliest; /* by the chip's clock */
};

/* Cores go in the order in which ops deal out their work, so that the timing does not decide which one is named. */
static bool comes_before(const struct dprint_record *a, const struct dprint_record *b) {
    const uint64_t keys[][2] = {
        {a->source->core.y, b->source->core.y},
        {a->source->core.x, b->source->core.x},
        {a->cycle, b->cycle},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (keys[i][0] != keys[i][1]) {
            return keys[i][0] < keys[i][1];
        }
    }
    return false;
}

static bool keep_copy(struct dprint_record **kept, const struct dprint_record *record) {
    struct dprint_record *copy = dprint_record_copy(record);
    if (copy == NULL) {
        return false;
    }
    dprint_record_free(*kept);
    *kept = copy;
    return true;
}

bool op_finds_add(struct op_finds *op, struct find_key key, const struct dprint_record *record) {
    struct find *find = MAP_SLOT(&op->finds, &key, struct find);
    if (find == NULL) {
        return false;
    }
    if (find->first == NULL) {
        find->key = key;
        return keep_copy(&find->earliest, record) && keep_copy(&find->first, record);
    }
    if (record->source->index != find->first->source->index) {
        op->has_several_cores = true;
    } else if (record->launch != find->first->launch) {
        op->is_repeated = true;
    }
    if (comes_before(record, find->first) && !keep_copy(&find->first, record)) {
        return false;
    }
    return record->cycle >= find->earliest->cycle || keep_copy(&find->earliest, record);
}

/* Whether the same kind of value was found in the same buffer at that point. */
static bool is_also_at(const struct op_finds *op, struct find_key key, enum scan_point point) {
    key.point = point;
    return MAP_FIND(&op->finds, &key) != NULL;
}

/* A page that is popped and was never pushed is an input too: a sharded tensor. */
static bool is_input(const struct op_finds *op, struct find_key key) {
    if (key.point == READER_PUSH || key.point == PACKER_PUSH) {
        return key.point == READER_PUSH;
    }
    return !is_also_at(op, key, PACKER_PUSH) && !is_also_at(op, key, READER_PUSH);
}

/* What only the compute kernel reads back is its scratch. */
static bool is_result(const struct op_finds *op, struct find_key key) {
    return key.point == PACKER_PUSH && (!is_also_at(op, key, COMPUTE_POP) || is_also_at(op, key, WRITER_POP));
}

/* The record to show, or null if the value was first seen after the end. */
static const struct dprint_record *record_until(const struct find *find, uint64_t end_cycle) {
    if (find->first == NULL || find->first->cycle <= end_cycle) {
        return find->first;
    }
    return find->earliest->cycle <= end_cycle ? find->earliest : NULL;
}

static const struct dprint_record *first_of(const struct dprint_record *first, const struct dprint_record *other) {
    return first == NULL || comes_before(other, first) ? other : first;
}

struct op_values op_finds_values_until(const struct op_finds *op, uint64_t end_cycle) {
    struct op_values values = {0};
    MAP_FOR(const struct find, find, &op->finds) {
        const struct dprint_record *record = record_until(find, end_cycle);
        if (record != NULL && is_input(op, find->key)) {
            values.given |= find->key.kind;
            values.first_given = first_of(values.first_given, record);
        }
    }
    MAP_FOR(const struct find, find, &op->finds) {
        const struct dprint_record *record = record_until(find, end_cycle);
        if (record == NULL || (!is_input(op, find->key) && !is_result(op, find->key))) {
            continue;
        }
        if ((values.given & find->key.kind) == 0) {
            values.made |= find->key.kind;
            values.first_made = first_of(values.first_made, record);
        }
        if (values.earliest == NULL || find->earliest->cycle < values.earliest->cycle) {
            values.earliest = find->earliest;
        }
    }
    return values;
}

void op_finds_free(struct op_finds *op) {
    MAP_FOR(struct find, find, &op->finds) {
        dprint_record_free(find->first);
        dprint_record_free(find->earliest);
    }
    map_free(&op->finds);
}
