/* Says in which op two tapped runs first differ, and which of that op's buffers still agreed. */
#include <inttypes.h>

#include "decoder/arch/arch.h"
#include "decoder/diff/taps.h"

#define LISTED_OPS 8u

static int by_launch(const void *a, const void *b) {
    return compare_launches(*(struct op_buffer *const *)a, *(struct op_buffer *const *)b);
}

/* Within an op, data flows from the inputs through the buffers that were filled first. */
static int in_order_of_flow(const void *a, const void *b) {
    const struct op_buffer *left = *(struct op_buffer *const *)a;
    const struct op_buffer *right = *(struct op_buffer *const *)b;
    if (left->start_cycle != right->start_cycle) {
        return compare_numbers(left->start_cycle, right->start_cycle);
    }
    if (compare_launches(left, right) != 0) {
        return compare_launches(left, right);
    }
    if (left->is_input != right->is_input) {
        return left->is_input ? -1 : 1;
    }
    const int64_t left_ns = left->first != NULL ? dprint_record_time_ns(&left->first->view) : INT64_MAX;
    const int64_t right_ns = right->first != NULL ? dprint_record_time_ns(&right->first->view) : INT64_MAX;
    if (left_ns != right_ns) {
        return left_ns < right_ns ? -1 : 1;
    }
    return compare_numbers(left->buffer, right->buffer);
}

/* Launches go by their ops' ids. Where those repeat, they go by time. */
static void sort_buffers(struct taps *taps) {
    struct op_buffer **buffers = taps->buffers.items;
    const size_t count = taps->buffers.count;
    qsort(buffers, count, sizeof(struct op_buffer *), by_launch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t start_cycle = UINT64_MAX;
        for (; end < count && compare_launches(buffers[first], buffers[end]) == 0; end++) {
            start_cycle = min_u64(start_cycle, buffers[end]->start_cycle);
        }
        for (size_t i = first; i < end; i++) {
            buffers[i]->start_cycle = taps->has_repeats ? start_cycle : 0;
        }
    }
    qsort(buffers, count, sizeof(struct op_buffer *), in_order_of_flow);
}

/* One line with the op's buffers of one sort. Returns false, and adds nothing, if it has none. */
static bool append_buffers(struct bytes *out, const struct taps *taps, const struct op_buffer *launch, bool inputs,
                           bool differing, const char *title) {
    bool any = false;
    VECTOR_FOR(item, &taps->buffers) {
        const struct op_buffer *buffer = *item;
        if (compare_launches(buffer, launch) != 0 || buffer->is_input != inputs ||
            (buffer->differing != 0) != differing) {
            continue;
        }
        bytes_printf(out, "%sCB %u (", any ? ", " : title, buffer->buffer);
        if (differing) {
            bytes_printf(out, "%" PRIu64 " of ", buffer->differing);
        }
        bytes_printf(out, "%" PRIu64 " tile%s)", buffer->tiles, plural(buffer->tiles));
        any = true;
    }
    if (any) {
        bytes_append_char(out, '\n');
    }
    return any;
}

static void append_parting(struct bytes *out, const struct taps *taps, const struct op_buffer *buffer) {
    bytes_append_string(out, "The runs first differ in ");
    record_append_op_name(out, buffer->first);
    if (buffer->repeat != 0) {
        bytes_printf(out, ", in its launch %u", buffer->repeat + 1);
    }
    bytes_printf(out, ", in CB %u on core %s, at tile #%" PRIu64 ":\n", buffer->buffer,
                 core_name(buffer->first->view.source->core).text, buffer->finding.tile);
    bytes_append(out, buffer->details.data, buffer->details.size);
    bool some_agree = append_buffers(out, taps, buffer, true, false, "Its inputs that still agree: ");
    bool some_differ = append_buffers(out, taps, buffer, true, true, "Its inputs that differ: ");
    if (!some_agree && !some_differ) {
        bytes_append_string(out, "None of its inputs was tapped, so the cause may lie before it.\n");
    }
    append_buffers(out, taps, buffer, false, false, "Its results that agree: ");
    append_buffers(out, taps, buffer, false, true, "Its results that differ: ");
}

struct tap_counts {
    uint64_t tiles, differing_tiles;
    size_t ops, differing_ops;
};

static struct tap_counts add_findings(const struct taps *taps, struct dprint_diff *diff, struct bytes *later_ops) {
    struct tap_counts counts = {0};
    const struct op_buffer *last_differing = NULL;
    VECTOR_FOR(item, &taps->buffers) {
        const struct op_buffer *buffer = *item;
        counts.tiles += buffer->tiles;
        counts.differing_tiles += buffer->differing;
        counts.ops += item == taps->buffers.items || compare_launches(item[-1], buffer) != 0 ? 1 : 0;
        if (buffer->first == NULL) {
            continue;
        }
        diff_add_finding(diff, buffer->finding, buffer->first);
        if (last_differing == NULL) {
            append_parting(&diff->text, taps, buffer);
            counts.differing_ops++;
        } else if (compare_launches(last_differing, buffer) != 0 && ++counts.differing_ops <= LISTED_OPS) {
            bytes_printf(later_ops, "%s%u", later_ops->size == 0 ? "" : ", ", buffer->op);
        }
        last_differing = buffer;
    }
    return counts;
}

bool taps_report(struct taps *taps, struct dprint_diff *diff) {
    if (taps->buffers.count == 0) {
        return true;
    }
    struct bytes later_ops = {0};
    sort_buffers(taps);
    struct tap_counts counts = add_findings(taps, diff, &later_ops);
    if (later_ops.size != 0) {
        bytes_printf(&diff->text, "Later ops that differ: %s%s\n", bytes_string(&later_ops),
                     counts.differing_ops > LISTED_OPS ? " and more" : "");
    }
    bytes_free(&later_ops);
    if (counts.differing_tiles == 0) {
        bytes_printf(&diff->text, "No tapped tile differs: %" PRIu64 " compared, of %zu op%s.\n", counts.tiles,
                     counts.ops, plural(counts.ops));
        return true;
    }
    bytes_printf(&diff->text, "The taps differ in %" PRIu64 " of %" PRIu64 " tile%s, in %zu of %zu op%s.\n",
                 counts.differing_tiles, counts.tiles, plural(counts.tiles), counts.differing_ops, counts.ops,
                 plural(counts.ops));
    return false;
}
