/* Taps on the emulator. The suite `wheel_hooks` has the hooks that lead to them under tt-metal. */
#include "tests/support/shell.h"

#define PUSH \
    "#include <dprint/kernel/tap.hpp>\n" CODE( \
        static dprint_::tap_counts counts; \
        DPRINT_ALWAYS_ void push(uint32_t cb, uint32_t pages, const dprint_::push_site &site = DPRINT_CALLERS_SITE_) { \
            dprint_::tap_pages(dprint_::register_push_site(site, dprint_::count_to<4>{}), cb, pages, \
                               cb_interface[cb].tiles_received, counts); \
            cb_push_back(cb, pages); \
        })

static struct result run_tapped(const char *flags, const char *body) {
    put_kernel("k.cpp", PUSH, body);
    return run_file("k.cpp", flags);
}

Test(taps, each_page_appears_once_with_its_number_and_the_line_of_its_push) {
    const char *body = "*(volatile uint8_t *)(get_write_ptr(3) + 16) = 7; push(3, 2);\n"
                       "cb_interface[3].tiles_received = 65535; push(3, 1);\n"
                       "push(3, 2);";
    struct result result = run_tapped("--cb 3:UInt8:4:1x16@0x80000 --location", body);
    expect_has(result.out, "k.cpp:10: CB 3 tile #0: UInt8 1x16 at 0x80000\nk.cpp:10: 0 0");
    expect_has(result.out, "k.cpp:10: CB 3 tile #1: UInt8 1x16 at 0x80010\nk.cpp:10: 7 0");
    expect_has(result.out, "k.cpp:12: CB 3 tile #65536: UInt8 1x16 at 0x80030\n");
    expect_has(result.out, "address 0x80040: its 16 bytes are not all inside the buffer");
    cr_expect_eq(count_of(result.out, " tile #"), 4);
    expect_failure(result, 1, "pushed at k.cpp:12: CB 3 tile #65537 starts at 0x80040");

    result = run_file("k.cpp", "--cb 3:UInt8:4:1x16 --format json");
    expect_has(result.out, "\"cb\":3,\"number\":65536,");
    expect_failure(result, 1, "the program pushed a page that is not inside CB 3");
}
