/* The .dprint section of an ELF file, and the sites in it. */
#include "decoder/elf/section.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct site_section section = {0};
    struct dictionary dictionary = {0};
    struct dprint_error error;
    bool ok = site_section_parse(&section, data, size, &error);
    for (struct cursor sites = cursor_over(section.sites.data, section.sites.size); ok && cursor_left(&sites) != 0;) {
        struct event event = {.type = EVENT_SITE, .size = cursor_take_u32(&sites)};
        event.data = cursor_take(&sites, event.size);
        if (sites.failed) {
            abort();
        }
        dictionary_learn(&dictionary, &event, &error);
    }
    dictionary_free(&dictionary);
    bytes_free(&section.sites);
    return 0;
}
