/* Ring words against a dictionary with every type. */
#include "tests/fuzz/fuzz.h"

#define SITE_MARKER 0xAAu /* in a word's top byte: the next byte chooses a site, since no fuzzer finds a hash */
#define BREAK_MARKER 0xABu

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const struct {
        enum dprint_site_kind kind;
        const char *types, *format;
    } sites[] = {
        {DPRINT_SITE_PRINT, "Ii", "{} {}\n"},
        {DPRINT_SITE_PRINT, "fdwxy", "{} {:e} {} {} {}"},
        {DPRINT_SITE_PRINT, "sc?", "{:>9} {} {}\n"},
        {DPRINT_SITE_TILE, "t", "{}"},
        {DPRINT_SITE_PRINT, "t", "{:6.2f}"},
        {DPRINT_SITE_PRINT, "g", "{}"},
        {DPRINT_SITE_TILE, "T", "{}"},
        {DPRINT_SITE_PRINT, "a", "{:x}\n"},
        {DPRINT_SITE_BUFFER, "k", "{}"},
        {DPRINT_SITE_PRINT, "z", "{}\n"},
        {DPRINT_SITE_STREAM, "mmqfn", ""},
        {DPRINT_SITE_STREAM, "mtas", ""},
        {DPRINT_SITE_RAISE, "I", ""},
        {DPRINT_SITE_WAIT, "I", ""},
        {DPRINT_SITE_SPAN_BEGIN, "s", "{}"},
        {DPRINT_SITE_SPAN_END, "", ""},
        {DPRINT_SITE_ASSERT, "EIPerm;", "{:#}"},
    };
    struct cursor input = cursor_over(data, size);
    struct feed feed = {0};
    VECTOR(uint32_t) batch = {0};
    uint32_t ids[COUNT_OF(sites)];
    feed_open(&feed, take_options(&input));
    const uint8_t wire_version = (uint8_t)(1 + size % DPRINT_WIRE_VERSION);
    feed_event(&feed, (struct event){.type = EVENT_RING, .data = &wire_version, .size = 1});
    for (size_t i = 0; i < COUNT_OF(sites); i++) {
        ids[i] = feed_site(&feed, sites[i].kind, sites[i].types, sites[i].format);
    }
    while (!input.failed) {
        uint32_t word = cursor_take_u32(&input);
        word = word >> 24 == SITE_MARKER ? ids[(word >> 16) % COUNT_OF(ids)] | (word & DPRINT_LENGTH_MASK) : word;
        if (!input.failed && word >> 24 != BREAK_MARKER) {
            VECTOR_PUSH(&batch, word);
        } else if (batch.count != 0 && word % 2 == 0) {
            feed_batch(&feed, batch.items, batch.count);
            batch.count = 0;
        } else if (batch.count != 0) {
            feed_print(&feed, ids[(word >> 16) % COUNT_OF(ids)], batch.items, batch.count);
            batch.count = 0;
        }
    }
    feed_event(&feed, (struct event){.type = EVENT_UNFINISHED, .data = "", .size = 0});
    check_is_text(&feed);
    feed_close(&feed);
    VECTOR_FREE(&batch);
    return 0;
}
