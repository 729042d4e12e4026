#include "decoder/diff/table.h"

#include <math.h>

#include "decoder/tensor/text.h"
#include "util/utf8.h"

#define ROWS_AT_START 10u
#define ROWS_AROUND_FIRST 15u
#define ROWS_AT_END 5u

struct dprint_tensor_maker diff_describe_maker(struct dprint_diff *diff, const struct dprint_record *record,
                                               const struct dprint_recorded_tensor *tensor) {
    return (struct dprint_tensor_maker){.process = record->process,
                                        .op = record->op,
                                        .op_name = diff_keep_text(diff, record->op_name != NULL ? record->op_name : ""),
                                        .call = diff_keep_text(diff, tensor->call),
                                        .line = diff_keep_text(diff, tensor->line),
                                        .callers = diff_keep_text(diff, tensor->callers),
                                        .label = diff_keep_text(diff, tensor->label),
                                        .dtype = diff_keep_text(diff, tensor->dtype),
                                        .role = tensor->role,
                                        .index = tensor->index};
}

static void append_role(struct bytes *out, enum dprint_tensor_role role, uint32_t index) {
    const bool is_result = role == DPRINT_TENSOR_RESULT || role == DPRINT_TENSOR_LATE_RESULT;
    if (!is_result || index != 0) {
        bytes_printf(out, "%s %u of ", is_result ? "result" : "input", index);
    }
}

void tensor_append_name(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor) {
    append_role(out, tensor->role, tensor->index);
    tensor_append_call(out, record, tensor);
}

static void append_op(struct bytes *out, const struct dprint_tensor_maker *maker) {
    if (maker->op != 0) {
        bytes_printf(out, "%u", maker->op);
    } else {
        bytes_append_char(out, '-');
    }
}

static void append_figures(struct bytes *out, const struct dprint_diff_figures *figures) {
    if (isnan(figures->pcc)) {
        bytes_printf(out, " %9s", "-");
    } else {
        bytes_printf(out, " %9.6f", figures->pcc);
    }
    if (figures->not_finite != 0 || isnan(figures->largest_error)) {
        bytes_printf(out, " %14s", figures->not_finite != 0 ? "NaN or inf" : "-");
    } else {
        bytes_printf(out, " %14.4g", figures->largest_error);
    }
}

static void append_row(struct bytes *out, const struct dprint_compared_tensor *tensor) {
    const struct dprint_tensor_maker *maker = &tensor->actual;
    SCOPED(bytes) ops = {0};
    SCOPED(bytes) shape = {0};
    if (tensor->expected.call != NULL && tensor->expected.op != maker->op) {
        append_op(&ops, &tensor->expected);
        bytes_append_char(&ops, '/');
    }
    append_op(&ops, maker);
    struct dprint_recorded_tensor sizes = {.dimensions = tensor->dimensions};
    memcpy(sizes.shape, tensor->shape, sizeof sizes.shape);
    tensor_append_shape(&shape, &sizes);
    bytes_printf(out, "%c %9s", tensor->departs ? '*' : ' ', bytes_string(&ops));
    append_figures(out, &tensor->figures);
    bytes_printf(out, "  %-20s ", bytes_string(&shape));
    append_role(out, maker->role, maker->index);
    utf8_append_printable(out, maker->call);
    bytes_append_string(out, *maker->line != 0 ? " at " : "");
    utf8_append_printable(out, maker->line);
    if (maker->process > 1) {
        bytes_printf(out, " in process %u", maker->process);
    }
    if (*maker->label != 0) {
        bytes_append_string(out, " (");
        utf8_append_printable(out, maker->label);
        bytes_append_char(out, ')');
    }
    bytes_append_char(out, '\n');
}

void diff_append_table(struct dprint_diff *diff, bool shows_equal_tensors) {
    struct bytes *out = &diff->text;
    SCOPED_MEMORY VECTOR(const struct dprint_compared_tensor *) rows = {0};
    size_t first = 0;
    VECTOR_FOR(tensor, &diff->tensors) {
        first = tensor->is_first ? rows.count : first;
        if (shows_equal_tensors || !tensor->is_equal) {
            out->failed |= !VECTOR_PUSH(&rows, tensor);
        }
    }
    if (rows.count == 0) {
        return;
    }
    bytes_printf(out, "  %9s %9s %14s  %-20s call\n", "op", "PCC", "largest error", "shape");
    size_t left_out = 0;
    for (size_t i = 0; i < rows.count; i++) {
        const bool is_near_first = i + ROWS_AROUND_FIRST >= first && i <= first + (size_t)2 * ROWS_AROUND_FIRST;
        if (i >= ROWS_AT_START && i + ROWS_AT_END < rows.count && !is_near_first) {
            left_out++;
            continue;
        }
        if (left_out != 0) {
            bytes_printf(out, "  %9s %zu more, which --format json lists\n", "...", left_out);
        }
        left_out = 0;
        append_row(out, rows.items[i]);
    }
    bytes_append_char(out, '\n');
}
