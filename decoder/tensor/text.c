#include "decoder/tensor/text.h"

#include <inttypes.h>

#include "decoder/events/op_key.h"
#include "util/utf8.h"

#define MAX_RANGES_SHOWN 8u

static void append_list(struct bytes *out, const uint32_t *numbers, uint32_t count) {
    bytes_append_char(out, '[');
    for (uint32_t i = 0; i < count; i++) {
        bytes_printf(out, "%s%u", i == 0 ? "" : ", ", numbers[i]);
    }
    bytes_append_char(out, ']');
}

void tensor_append_shape(struct bytes *out, const struct dprint_recorded_tensor *tensor) {
    append_list(out, tensor->shape, tensor->dimensions);
}

void tensor_find_position(const struct dprint_recorded_tensor *tensor, uint64_t index,
                          uint32_t position[DPRINT_MAX_DIMENSIONS]) {
    for (uint32_t i = tensor->dimensions; i-- > 0;) {
        position[i] = (uint32_t)(index % tensor->shape[i]);
        index /= tensor->shape[i];
    }
}

void tensor_append_position(struct bytes *out, const struct dprint_recorded_tensor *tensor, uint64_t index) {
    uint32_t position[DPRINT_MAX_DIMENSIONS];
    tensor_find_position(tensor, index, position);
    append_list(out, position, tensor->dimensions);
}

void tensor_append_call(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor) {
    if (record->op != 0) {
        op_append(out, record->process, record->op,
                  (struct op_texts){.name = record->op_name, .call = record->op_call, .label = record->op_label});
        return;
    }
    utf8_append_printable(out, record->op_call != NULL ? record->op_call : tensor->call);
    if (record->process > 1) {
        bytes_printf(out, " in process %u", record->process);
    }
    if (record->op_label != NULL) {
        bytes_append_string(out, " (");
        utf8_append_printable(out, record->op_label);
        bytes_append_char(out, ')');
    }
}

static void append_role(struct bytes *out, const struct dprint_recorded_tensor *tensor) {
    static const char *const names[] = {
        [DPRINT_TENSOR_RESULT] = "result",
        [DPRINT_TENSOR_LATE_RESULT] = "late result",
        [DPRINT_TENSOR_INPUT] = "input",
        [DPRINT_TENSOR_OVERWRITTEN] = "overwritten input",
        [DPRINT_TENSOR_UNINITIALIZED] = "uninitialized input",
    };
    if (tensor->role != DPRINT_TENSOR_RESULT || tensor->index != 0) {
        bytes_printf(out, ", %s %u", names[tensor->role], tensor->index);
    }
}

void tensor_append_line(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor) {
    const struct dprint_tensor_figures *figures = &tensor->figures;
    tensor_append_call(out, record, tensor);
    append_role(out, tensor);
    bytes_append_string(out, ": ");
    tensor_append_shape(out, tensor);
    bytes_printf(out, " %s %s ", tensor->dtype, tensor->layout);
    utf8_append_printable(out, tensor->memory);
    bytes_append_string(out, ": ");
    if (figures->nan.count + figures->infinity.count < tensor->element_count) {
        const int digits = tensor->numpy_type[0] == 'f' ? 6 : 10;
        bytes_printf(out, "min %.*g, max %.*g, mean %g, ", digits, figures->min, digits, figures->max, figures->mean);
    }
    bytes_printf(out, "%" PRIu64 " NaN, %" PRIu64 " inf", figures->nan.count, figures->infinity.count);
    if (figures->negative_infinities != 0) {
        bytes_printf(out, " (%" PRIu64 " negative)", figures->negative_infinities);
    }
    bytes_printf(out, ", checksum %016" PRIx64, figures->checksum);
}

void unread_append_text(struct bytes *out, const struct dprint_record *record) {
    static const char *const reasons[] = {
        [DPRINT_UNREAD_NO_CALL] = "no ttnn call of Python's was seen to launch them",
        [DPRINT_UNREAD_TRACE] = "they went into a trace",
        [DPRINT_UNREAD_SUB_DEVICES] = "the chip was split into sub-devices, where a read can wait for ever",
        [DPRINT_UNREAD_MAY_WAIT] = "an op may have been waiting for work that the script had yet to start",
        [DPRINT_UNREAD_GRAPH] = "ttnn was capturing a graph",
        [DPRINT_UNREAD_FAILED] = "their call failed, or reading them did",
    };
    struct dprint_unread_ops ops = {0};
    SCOPED(bytes) list = {0};
    uint64_t total = 0;
    uint64_t shown = 0;
    for (size_t i = 0; dprint_record_unread_ops(record, i, &ops); i++) {
        total += ops.op_count;
        if (i < MAX_RANGES_SHOWN) {
            shown = total;
            bytes_printf(&list, ops.op_count > 1 ? "%s%u-%u" : "%s%u", i == 0 ? "" : ", ", ops.first_op,
                         ops.first_op + ops.op_count - 1);
        }
    }
    bytes_printf(out, "the results of op%s %s", plural(total), bytes_string(&list));
    if (shown != total) {
        bytes_printf(out, " and %" PRIu64 " more", total - shown);
    }
    if (record->process > 1) {
        bytes_printf(out, " of process %u", record->process);
    }
    bytes_printf(out, " were not read: %s", reasons[ops.reason]);
}
