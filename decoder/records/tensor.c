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

/* A record's names outlive its event. An empty one is null. */
static bool keep_name(struct decoder *decoder, const char **name, const char *text) {
    return *text == 0 || (*name = names_keep_text(&decoder->names, text, strlen(text))) != NULL;
}

static bool set_op(struct decoder *decoder, struct dprint_record *view, const struct dprint_recorded_tensor *tensor) {
    SCOPED(bytes) call = {0};
    bytes_printf(&call, *tensor->line != 0 ? "%s at %s" : "%s", tensor->call, tensor->line);
    view->op = tensor->op_count != 0 ? tensor->first_op + tensor->op_count - 1 : 0;
    return keep_name(decoder, &view->op_name, tensor_last_op_name(tensor)) &&
           keep_name(decoder, &view->op_call, bytes_string(&call)) &&
           keep_name(decoder, &view->op_label, tensor->label);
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
    if (!set_op(decoder, &record->view, &tensor)) {
        decoder->queued = 0;
        return fail_memory(error);
    }
    tensor_append_line(decoder_begin_message(decoder, NULL), &record->view, &tensor);
    record->message = bytes_string(&decoder->message);
    return true;
}

bool decoder_take_unread_ops(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    if (event->process > UINT32_MAX || event->size == 0 || event->size % UNREAD_RANGE_BYTES != 0) {
        return fail_malformed(event, error);
    }
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_NOTICE, 0);
    record->view.process = (uint32_t)event->process;
    record->facts = event->data;
    record->facts_size = event->size;
    unread_append_text(decoder_begin_message(decoder, NULL), &record->view);
    record->message = bytes_string(&decoder->message);
    return true;
}
