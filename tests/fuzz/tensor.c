/* The events of tensors, on their way to text, to elements and to the finder. */
#include <dprint/find.h>

#include "decoder/tensor/facts.h"
#include "decoder/tensor/measure.h"
#include "tests/fuzz/fuzz.h"

#define MOST_BYTES 65536u

/* Few inputs would have just as many bytes as their description calls for, so the bytes are made to fit. */
static void feed_bytes(struct feed *feed, const struct storage *storage, const uint8_t *seed, size_t size) {
    SCOPED_MEMORY uint8_t *bytes = malloc(storage->byte_count + 1);
    for (size_t i = 0; i < storage->byte_count; i++) {
        bytes[i] = size != 0 ? seed[i % size] : 0;
    }
    const struct stored_tensor tensor = {*storage, bytes};
    tensor_measure(&tensor, (struct interlude){0});
    tensor_find_new_elements(&(struct dprint_recorded_tensor){.call = ""}, &tensor, &tensor, 1, (struct interlude){0});
    feed_event(feed, (struct event){.type = EVENT_TENSOR_BYTES, .data = bytes, .size = storage->byte_count});
}

static void feed_tensor(struct feed *feed, struct dprint_finder *finder, const uint8_t *data, size_t size) {
    struct dprint_recorded_tensor tensor;
    struct storage storage;
    struct dprint_error error;
    double values[100];
    if (tensor_decode(&tensor, &storage, data, size, &error) && storage.byte_count <= MOST_BYTES) {
        feed_bytes(feed, &storage, data, size);
    }
    if (decoder_feed(feed->decoder, &(struct event){.type = EVENT_TENSOR, .data = data, .size = size}, &error)) {
        const struct dprint_record *record = &decoder_next(feed->decoder)->view;
        dprint_finder_take(finder, record);
        dprint_printer_put(feed->printer, record, &error);
        dprint_tensor_elements(record, tensor.element_count / 2, values, COUNT_OF(values));
        dprint_tensor_items(record, 0, values, COUNT_OF(values));
    }
}

/* After the byte of options, each event is its size as a varint, and its data. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor input = cursor_over(data, size);
    struct feed feed = {0};
    struct dprint_error error;
    struct dprint_finder *finder = dprint_finder_create(&error);
    feed_open(&feed, take_options(&input));
    while (data != NULL && cursor_left(&input) != 0) {
        const size_t wanted = cursor_take_varint(&input);
        const size_t length = min_u64(wanted, cursor_left(&input));
        const uint8_t *event = cursor_take(&input, length);
        feed_tensor(&feed, finder, event, length);
        feed_event(&feed, (struct event){.type = EVENT_UNREAD_OPS, .data = event, .size = length});
    }
    dprint_finder_summary(finder);
    check_is_text(&feed);
    dprint_finder_destroy(finder);
    feed_close(&feed);
    return 0;
}
