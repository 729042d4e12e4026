/* Says in which op two tapped runs first differ, and which of that op's buffers still agreed. */
#include <inttypes.h>

#include "decoder/arch/arch.h"
#include "decoder/diff/runs/report.h"

#define LISTED_OPS 8u

/* Copies that share their records and texts with the map's buffers. Their `start_ns` is that of their launch. */
typedef VECTOR(struct op_buffer) sorted_buffers;

/* One launch of an op reaches over all chips. */
static int by_launch(const void *a, const void *b) {
    const struct op_buffer_key *left = &((const struct op_buffer *)a)->key;
    const struct op_buffer_key *right = &((const struct op_buffer *)b)->key;
    int order = op_key_compare(op_key_on_all_chips(left->op), op_key_on_all_chips(right->op));
    return order != 0 ? order : compare_numbers(left->repeat, right->repeat);
}

static int64_t first_difference_ns(const struct op_buffer *buffer) {
    return buffer->first != NULL ? dprint_record_time_ns(&buffer->first->view) : INT64_MAX;
}

/* Within an op, data flows from the inputs through the buffers that were filled first. */
static int in_order_of_flow(const void *a, const void *b) {
    const struct op_buffer *left = a;
    const struct op_buffer *right = b;
    if (left->key.op.process != right->key.op.process) {
        return compare_numbers(left->key.op.process, right->key.op.process);
    }
    if (left->start_ns != right->start_ns) {
        return left->start_ns < right->start_ns ? -1 : 1;
    }
    if (by_launch(left, right) != 0) {
        return by_launch(left, right);
    }
    if (left->is_input != right->is_input) {
        return left->is_input ? -1 : 1;
    }
    if (first_difference_ns(left) != first_difference_ns(right)) {
        return first_difference_ns(left) < first_difference_ns(right) ? -1 : 1;
    }
    int order = compare_numbers(left->key.op.chip, right->key.op.chip);
    return order != 0 ? order : compare_numbers(left->key.buffer, right->key.buffer);
}

/* A process's launches go by their ops' ids. Where those repeat, they go by time. */
static void sort_buffers(struct op_buffer *buffers, size_t count, bool by_time) {
    qsort(buffers, count, sizeof *buffers, by_launch);
    for (size_t first = 0, end = 0; first < count; first = end) {
        int64_t start_ns = INT64_MAX;
        for (; end < count && by_launch(&buffers[first], &buffers[end]) == 0; end++) {
            start_ns = buffers[end].start_ns < start_ns ? buffers[end].start_ns : start_ns;
        }
        for (size_t i = first; i < end; i++) {
            buffers[i].start_ns = by_time ? start_ns : 0;
        }
    }
    qsort(buffers, count, sizeof *buffers, in_order_of_flow);
}

static bool is_on_several_chips(const sorted_buffers *buffers, const struct op_buffer *launch) {
    VECTOR_FOR(buffer, buffers) {
        if (by_launch(buffer, launch) == 0 && buffer->key.op.chip != launch->key.op.chip) {
            return true;
        }
    }
    return false;
}

/* One line with the op's buffers of one sort, on its chip. Returns false, and adds nothing, if it has none. */
static bool append_buffers(struct bytes *out, const sorted_buffers *buffers, const struct op_buffer *launch,
                           bool inputs, bool differing) {
    bool any = false;
    VECTOR_FOR(buffer, buffers) {
        if (by_launch(buffer, launch) != 0 || buffer->key.op.chip != launch->key.op.chip ||
            buffer->is_input != inputs || (buffer->differing != 0) != differing) {
            continue;
        }
        if (!any) {
            const char *agree = inputs ? "still agree" : "agree";
            bytes_append_string(out, inputs ? "Its inputs" : "Its results");
            if (is_on_several_chips(buffers, launch)) {
                bytes_printf(out, " on chip %u", launch->key.op.chip);
            }
            bytes_printf(out, " that %s:", differing ? "differ" : agree);
        }
        bytes_printf(out, "%s CB %u (", any ? "," : "", buffer->key.buffer);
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

static void append_first_difference(struct bytes *out, const sorted_buffers *buffers, const struct op_buffer *buffer) {
    bytes_append_string(out, "The runs first differ in ");
    record_append_op_name(out, buffer->first);
    if (buffer->key.repeat != 0) {
        bytes_printf(out, ", in its launch %u", buffer->key.repeat + 1);
    }
    bytes_printf(out, ", in CB %u on core %s, at tile #%" PRIu64 ":\n", buffer->key.buffer,
                 core_name(buffer->first->view.source->core).text, buffer->finding.tile);
    bytes_append(out, buffer->details.data, buffer->details.size);
    bool some_agree = append_buffers(out, buffers, buffer, true, false);
    bool some_differ = append_buffers(out, buffers, buffer, true, true);
    if (!some_agree && !some_differ) {
        bytes_append_string(out, "None of its inputs was tapped, so the cause may lie before it.\n");
    }
    append_buffers(out, buffers, buffer, false, false);
    append_buffers(out, buffers, buffer, false, true);
}

static void append_later_op(struct bytes *list, struct op_key op) {
    bytes_printf(list, "%s%u", list->size == 0 ? "" : ", ", op.op);
    if (op.process > 1) {
        bytes_printf(list, " of process %u", op.process);
    }
}

struct tap_counts {
    uint64_t tiles, differing_tiles;
    size_t ops, differing_ops;
};

static struct tap_counts report_differences(struct dprint_diff *diff, const sorted_buffers *buffers) {
    struct tap_counts counts = {0};
    SCOPED(bytes) later_ops = {0};
    const struct op_buffer *last_differing = NULL;
    VECTOR_FOR(buffer, buffers) {
        counts.tiles += buffer->tiles;
        counts.differing_tiles += buffer->differing;
        counts.ops += buffer == buffers->items || by_launch(buffer - 1, buffer) != 0 ? 1 : 0;
        if (buffer->first == NULL) {
            continue;
        }
        diff_add_finding(diff, buffer->finding, buffer->first);
        if (last_differing == NULL) {
            append_first_difference(&diff->text, buffers, buffer);
            counts.differing_ops++;
        } else if (by_launch(last_differing, buffer) != 0 && ++counts.differing_ops <= LISTED_OPS) {
            append_later_op(&later_ops, buffer->key.op);
        }
        last_differing = buffer;
    }
    if (later_ops.size != 0) {
        bytes_printf(&diff->text, "Later ops that differ: %s%s\n", bytes_string(&later_ops),
                     counts.differing_ops > LISTED_OPS ? " and more" : "");
    }
    return counts;
}

bool taps_report(struct dprint_diff *diff, const struct taps *taps) {
    SCOPED_MEMORY sorted_buffers buffers = {0};
    MAP_FOR(const struct op_buffer, buffer, &taps->buffers) {
        diff->text.failed |= !VECTOR_PUSH(&buffers, *buffer);
    }
    if (buffers.count == 0) {
        return true;
    }
    sort_buffers(buffers.items, buffers.count, taps->has_repeats);
    const struct tap_counts counts = report_differences(diff, &buffers);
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
