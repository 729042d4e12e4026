/* A site's types and format, and then its argument words. */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor input = cursor_over(data, size);
    struct feed feed = {0};
    uint32_t words[64] = {0};
    feed_open(&feed, take_options(&input));
    const char *types = cursor_take_field(&input);
    const char *format = cursor_take_field(&input);
    uint32_t id = feed_site(&feed, *format == 0 ? DPRINT_SITE_STREAM : DPRINT_SITE_PRINT, types, format);
    const struct site *site = dictionary_find(decoder_dictionary(feed.decoder), id);
    size_t count = 0;
    while (count < COUNT_OF(words) && cursor_left(&input) >= 4) {
        words[count++] = cursor_take_u32(&input);
    }
    feed_print(&feed, id, words, site != NULL && !site->has_data ? min_u64(site->fixed_words, COUNT_OF(words)) : count);
    feed_event(&feed, (struct event){.type = EVENT_QUIET});
    check_is_text(&feed);
    feed_close(&feed);
    return 0;
}
