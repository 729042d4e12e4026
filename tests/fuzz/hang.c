/* The facts of a hang: whatever the decoder takes must give a report, alone and joined with another rank's. */
#include "decoder/hang/facts.h"
#include "decoder/reader/hangs.h"
#include "tests/fuzz/fuzz.h"

static void require(bool ok) {
    if (!ok) {
        abort();
    }
}

/* What has been stored once is stored the same way again. */
static void check_round_trip(const struct record *hang) {
    SCOPED(snapshot) snapshot = {0};
    SCOPED(bytes) again = {0};
    require(hang_record_snapshot(hang, &snapshot));
    facts_encode(&again, &snapshot);
    require(again.size == hang->facts_size && memcmp(again.data, hang->facts, again.size) == 0);
}

static void show(struct feed *feed, const struct record *hang) {
    struct dprint_error error;
    require(hang != NULL && hang->message[0] != 0 && dprint_printer_put(feed->printer, &hang->view, &error));
    check_round_trip(hang);
    check_is_text(feed);
}

/* The second rank has the first half of the facts, which is often sound too, and differs. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED_BY(feed_close) struct feed feed = {0};
    SCOPED(hangs) hangs = {0};
    struct dprint_error error;
    feed_open(&feed, (struct dprint_printer_options){.output = DPRINT_OUTPUT_JSON, .terminal = true});
    for (uint32_t rank = 0; rank < 3; rank++) {
        const struct event event = {.type = EVENT_SNAPSHOT, .data = data, .size = rank == 1 ? size / 2 : size};
        decoder_set_rank(feed.decoder, rank);
        if (decoder_feed(feed.decoder, &event, &error)) {
            const struct record *hang = decoder_next(feed.decoder);
            show(&feed, hang);
            require(hangs_add(&hangs, rank, hang));
        }
    }
    if (hangs.has_news) {
        show(&feed, hangs_report(&hangs));
    }
    return 0;
}
