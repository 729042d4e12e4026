/* One record, or a part of it, as text or as a file. */
#include <stdio.h>

#include "decoder/arch/arch.h"
#include "decoder/events/op_key.h"
#include "decoder/output/output.h"
#include "decoder/tile/npy.h"

void record_render(struct bytes *text, const struct record *record, const struct style *style) {
    text->size = 0;
    render_record(text, record, style);
    bytes_string(text);
}

void record_append_op(struct bytes *out, const struct dprint_record *record) {
    op_append(out, record->process, record->op,
              (struct op_texts){.name = record->op_name, .call = record->op_call, .label = record->op_label});
}

static size_t hand_over(struct bytes *bytes, void *buffer, size_t capacity) {
    size_t size = bytes->failed ? SIZE_MAX : bytes->size;
    if (bytes->size != 0 && capacity != 0) {
        memcpy(buffer, bytes->data, min_u64(bytes->size, capacity));
    }
    bytes_free(bytes);
    return size;
}

size_t hand_over_text(struct bytes *text, char *buffer, size_t capacity) {
    if (capacity == 0) {
        return hand_over(text, buffer, 0);
    }
    buffer[min_u64(text->size, capacity - 1)] = 0;
    return hand_over(text, buffer, capacity - 1);
}

size_t dprint_record_op_text(const struct dprint_record *record, char *text, size_t capacity) {
    struct bytes op = {0};
    record_append_op(&op, record);
    return hand_over_text(&op, text, capacity);
}

size_t dprint_source_name(const struct dprint_source *source, char *text, size_t capacity) {
    return (size_t)snprintf(text, capacity, "%s", risc_name(source->core, source->risc_name).text);
}

size_t dprint_record_npy(const struct dprint_record *record, size_t index, void *file, size_t capacity) {
    struct argument argument;
    struct elements elements;
    struct bytes contents = {0};
    if (record_find_argument(record_of(record), index, &argument) && elements_open(&elements, &argument) &&
        elements.format != NULL) {
        npy_append_file(&contents, &elements);
    }
    return hand_over(&contents, file, capacity);
}
