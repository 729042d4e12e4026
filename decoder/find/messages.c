#include "decoder/find/messages.h"

#include "decoder/output/timeline.h"
#include "util/error.h"

static bool are_of_one_process(const struct find_message *a, const struct find_message *b) {
    return a->key.rank == b->key.rank && a->key.process == b->key.process;
}

static bool are_of_one_op(const struct find_message *a, const struct find_message *b) {
    return are_of_one_process(a, b) && a->key.op == b->key.op;
}

/* The index after the messages from `first` on that belong together. */
static size_t end_of(const struct find_message *messages, size_t first, size_t count,
                     bool (*belong_together)(const struct find_message *, const struct find_message *)) {
    size_t end = first + 1;
    while (end < count && belong_together(&messages[first], &messages[end])) {
        end++;
    }
    return end;
}

static int in_report_order(const void *a, const void *b) {
    const struct find_message *left = a;
    const struct find_message *right = b;
    if (are_of_one_process(left, right) && left->start_ns != right->start_ns) {
        return left->start_ns < right->start_ns ? -1 : 1;
    }
    return op_key_compare(left->key, right->key);
}

static int by_chip_then_cycle(const void *a, const void *b) {
    const struct find_message *left = a;
    const struct find_message *right = b;
    if (left->key.chip != right->key.chip) {
        return compare_numbers(left->key.chip, right->key.chip);
    }
    int order = compare_numbers(left->values.earliest->cycle, right->values.earliest->cycle);
    return order != 0 ? order : compare_numbers(left->key.op, right->key.op);
}

/* An op's launch was over when the next op on its chip first held a value. */
static void keep_to_first_launches(struct find_message *messages, size_t count) {
    qsort(messages, count, sizeof *messages, by_chip_then_cycle);
    for (size_t i = 0; i + 1 < count; i++) {
        if (messages[i].key.chip == messages[i + 1].key.chip) {
            messages[i].values = op_finds_values_until(messages[i].op, messages[i + 1].values.earliest->cycle);
        }
    }
}

/* An op's chips stay together, at the time of the earliest. */
static void sort_by_time(struct find_message *messages, size_t count) {
    SCOPED(timeline) timeline = {0};
    for (size_t i = 0; i < count; i++) {
        timeline_ns(&timeline, messages[i].values.earliest); /* each chip's first message places its clock */
    }
    qsort(messages, count, sizeof *messages, in_report_order);
    for (size_t first = 0, end = 0; first < count; first = end) {
        end = end_of(messages, first, count, are_of_one_op);
        int64_t start_ns = INT64_MAX;
        for (size_t i = first; i < end; i++) {
            const int64_t time_ns = timeline_ns(&timeline, messages[i].values.earliest);
            start_ns = time_ns < start_ns ? time_ns : start_ns;
        }
        for (size_t i = first; i < end; i++) {
            messages[i].start_ns = start_ns;
        }
    }
    qsort(messages, count, sizeof *messages, in_report_order);
}

/*
 * A replayed trace repeats its op ids, and a value that one round has made may be an input of the next. Then only the
 * first launch in which an op held a value counts, and the ops go by time.
 */
static void order_process(struct find_message *messages, size_t count) {
    bool has_repeats = false;
    for (size_t i = 0; i < count; i++) {
        has_repeats |= messages[i].op->is_repeated;
    }
    if (has_repeats) {
        keep_to_first_launches(messages, count);
        sort_by_time(messages, count);
    }
    for (size_t i = 0; i < count && are_of_one_op(&messages[0], &messages[i]); i++) {
        messages[i].is_first = true;
    }
}

static bool say_the_same(const struct find_message *a, const struct find_message *b) {
    return a->values.given == b->values.given && a->values.made == b->values.made &&
           a->op->is_partial == b->op->is_partial;
}

/* An op on a large mesh would otherwise give the same message for every chip. */
static void join_chips(find_messages *messages) {
    size_t kept = 0;
    size_t op_start = 0; /* among the kept ones */
    VECTOR_FOR(message, messages) {
        if (kept != 0 && !are_of_one_op(&messages->items[op_start], message)) {
            op_start = kept;
        }
        size_t same = op_start;
        while (same < kept && !say_the_same(&messages->items[same], message)) {
            same++;
        }
        if (same < kept) {
            messages->items[same].other_chips++;
        } else {
            messages->items[kept++] = *message;
        }
    }
    messages->count = kept;
}

void find_messages_make(find_messages *messages, const struct map *ops) {
    messages->count = 0;
    MAP_FOR(const struct op_finds, op, ops) {
        const struct op_values values = op_finds_values_until(op, UINT64_MAX);
        if (values.earliest != NULL) {
            VECTOR_PUSH(messages, (struct find_message){.op = op, .key = op_key_of(values.earliest), .values = values});
        }
    }
    if (messages->count == 0) {
        return;
    }
    qsort(messages->items, messages->count, sizeof(struct find_message), in_report_order);
    for (size_t first = 0, end = 0; first < messages->count; first = end) {
        end = end_of(messages->items, first, messages->count, are_of_one_process);
        order_process(messages->items + first, end - first);
    }
    join_chips(messages);
}
