/* Takes the events of tensors. */
#include "decoder/records/decoder_state.h"
#include "decoder/tensor/facts.h"
#include "decoder/tensor/text.h"

bool decoder_take_tensor_bytes(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct bytes *bytes = &decoder->tensor_bytes;
    if (event->offset == 0) {
        bytes->size = 0;
    }
    if (event->offset != bytes->size || event->size > MAX_TENSOR_BYTES - bytes->size) {
        return fail_malformed(event, error);
    }
    bytes_append(bytes, event->data, event->size);
    return !bytes->failed || fail_memory(error);
}

/* They stay where they are until the next event, and the next tensor's start anew. */
static void give_bytes(struct decoder *decoder, struct record *record) {
    struct bytes *bytes = &decoder->tensor_bytes;
    bytes_append(bytes, "\0\0\0", sizeof *record->words - 1);
    record->words = (const uint32_t *)bytes->data;
    record->word_count = bytes->size / sizeof *record->words;
    bytes->size = 0;
}

bool decoder_take_tensor(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct dprint_recorded_tensor tensor;
    struct storage storage;
    if (!tensor_decode(&tensor, &storage, event->data, event->size, error)) {
        return false;
    }
    if (event->process > UINT32_MAX || (tensor.has_elements && decoder->tensor_bytes.size != storage.byte_count)) {
        return fail_malformed(event, error);
    }
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_TENSOR, 0);
    record->view.process = (uint32_t)event->process;
    record->chip = tensor.chip;
    record->facts = event->data;
    record->facts_size = event->size;
    if (tensor.has_elements) {
        give_bytes(decoder, record);
    }
    record->view.op = tensor_last_op(&tensor);
    SCOPED(bytes) call = {0};
    if (!decoder_keep_op_texts(decoder, tensor_op_texts(&tensor, &call), &record->view)) {
        decoder->queued = 0;
        return fail_memory(error);
    }
    tensor_append_line(decoder_begin_message(decoder, NULL), &record->view, &tensor);
    record->message = bytes_string(&decoder->message);
    return true;
}

bool decoder_take_unread_ops(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->process > UINT32_MAX || event->severity > DPRINT_WARNING || event->size == 0 ||
        event->size % UNREAD_RANGE_BYTES != 0) {
        return fail_malformed(event, error);
    }
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_NOTICE, 0);
    record->view.severity = (enum dprint_severity)event->severity;
    record->view.process = (uint32_t)event->process;
    record->facts = event->data;
    record->facts_size = event->size;
    unread_append_text(decoder_begin_message(decoder, NULL), &record->view);
    record->message = bytes_string(&decoder->message);
    return true;
}
