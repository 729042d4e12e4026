/* The facts of a finding of --check: whatever the decoder takes must give a line of text, and JSON. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    struct dprint_error error;
    feed_open(&feed, (struct dprint_printer_options){.output = DPRINT_OUTPUT_JSON, .terminal = true});
    if (decoder_feed(feed.decoder, &(struct event){.type = EVENT_FINDING, .data = data, .size = size}, &error)) {
        const struct record *finding = decoder_next(feed.decoder);
        if (finding == NULL || finding->message[0] == 0 || !dprint_printer_put(feed.printer, &finding->view, &error)) {
            abort();
        }
        check_is_text(&feed);
    }
    return 0;
}
