#include "decoder/diff/runs/tapped_ops.h"

#include "decoder/diff/align.h"
#include "decoder/output/output.h"
#include "util/hash.h"

#define LISTED_OPS 4u

/* The hashes are sums, since cores are read in any order. */
struct tapped_op {
    uint32_t key[2]; /* process and id */
    struct bytes text;
    uint64_t name, call, streams, first_pages;
    bool is_set_aside;
};

bool tapped_ops_take(struct tapped_ops *ops, enum side side, const struct record *tap, const struct elements *page,
                     struct dprint_error *error) {
    const struct dprint_record *view = &tap->view;
    if (view->op_name == NULL) {
        return true;
    }
    const struct dprint_core core = view->source->core;
    const uint32_t stream[] = {view->process, view->op, core.chip,          core.type,
                               core.x,        core.y,   view->source->risc, page->place.buffer};
    struct tapped_op *op = map_slot(&ops->ops[side], stream, sizeof op->key, sizeof *op);
    bool *is_known = MAP_SLOT(&ops->streams[side], &stream, bool);
    if (op == NULL || is_known == NULL) {
        return fail_memory(error);
    }
    if (op->text.size == 0) {
        memcpy(op->key, stream, sizeof op->key);
        record_append_op(&op->text, view);
        op->name = hash_bytes(HASH_START, view->op_name, strlen(view->op_name));
        op->call = view->op_call != NULL ? hash_bytes(HASH_START, view->op_call, strlen(view->op_call)) : 0;
    }
    struct argument argument;
    if (!*is_known && record_find_argument(tap, 0, &argument)) {
        const uint64_t place = hash_bytes(HASH_START, stream + COUNT_OF(op->key), sizeof stream - sizeof op->key);
        op->streams += place;
        op->first_pages += hash_bytes(place, argument.data, argument.data_size);
    }
    *is_known = true;
    return true;
}

static struct tapped_op *op_of_step(const struct tapped_ops *ops, enum side side, const struct aligned_step *step) {
    return ops->ops[side].values.items[step->id];
}

static int by_process_and_id(const void *a, const void *b, void *map) {
    const struct tapped_op *left = ((const struct map *)map)->values.items[((const struct aligned_step *)a)->id];
    const struct tapped_op *right = ((const struct map *)map)->values.items[((const struct aligned_step *)b)->id];
    const int order = compare_numbers(left->key[0], right->key[0]);
    return order != 0 ? order : compare_numbers(left->key[1], right->key[1]);
}

static void list_steps(struct map *ops, step_series *steps) {
    MAP_FOR(const struct tapped_op, op, ops) {
        VECTOR_PUSH(steps,
                    ((struct aligned_step){op->name, op->first_pages, op->streams, op->call, .id = steps->count}));
    }
    if (steps->count != 0) {
        qsort_r(steps->items, steps->count, sizeof *steps->items, by_process_and_id, ops);
    }
}

static void set_aside(struct tapped_ops *ops, enum side side, const step_series series[2]) {
    bool is_aside = false;
    VECTOR_FOR(step, &series[side]) {
        struct tapped_op *op = op_of_step(ops, side, step);
        const bool has_partner = step->partner != NO_PARTNER;
        is_aside = op->is_set_aside =
            !has_partner || series[other_side(side)].items[step->partner].given != step->given;
        if (!is_aside || (has_partner && side == SIDE_B) || ++ops->set_aside > LISTED_OPS) {
            continue;
        }
        if (has_partner) {
            bytes_printf(&ops->report, "Not compared, since run B has it on other cores or buffers: %s\n",
                         bytes_string(&op->text));
        } else {
            bytes_printf(&ops->report, "Not compared, since only run %c has it: %s\n", "AB"[side],
                         bytes_string(&op->text));
        }
    }
    ops->ends_aside |= is_aside;
}

bool tapped_ops_line_up(struct tapped_ops *ops, struct dprint_error *error) {
    SCOPED_MEMORY step_series a = {0};
    SCOPED_MEMORY step_series b = {0};
    list_steps(&ops->ops[SIDE_A], &a);
    list_steps(&ops->ops[SIDE_B], &b);
    /* A run whose ops have no names is compared in its order alone. */
    if (a.count == 0 || b.count == 0) {
        return true;
    }
    if (!align_steps(&a, &b)) {
        return fail_memory(error);
    }
    set_aside(ops, SIDE_A, (const step_series[]){a, b});
    set_aside(ops, SIDE_B, (const step_series[]){a, b});
    if (ops->set_aside > LISTED_OPS) {
        bytes_printf(&ops->report, "Nor %zu more.\n", ops->set_aside - LISTED_OPS);
    }
    return true;
}

bool tapped_ops_is_set_aside(const struct tapped_ops *ops, enum side side, const struct record *tap) {
    const uint32_t key[] = {tap->view.process, tap->view.op};
    const struct tapped_op *op = ops->set_aside != 0 ? MAP_FIND(&ops->ops[side], &key) : NULL;
    return op != NULL && op->is_set_aside;
}

void tapped_ops_free(struct tapped_ops *ops) {
    for (enum side side = SIDE_A; side <= SIDE_B; side++) {
        MAP_FOR(struct tapped_op, op, &ops->ops[side]) {
            bytes_free(&op->text);
        }
        map_free(&ops->ops[side]);
        map_free(&ops->streams[side]);
    }
    bytes_free(&ops->report);
}
