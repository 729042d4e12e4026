/* A print reads no address that would fault the RISC. */
#include "tests/support/shell.h"

#define RANGES "the valid range: L1 [0x0, 0x16e000) or local RAM [0xffb00000, 0xffb01000)"

Test(wild_pointers, a_string_shows_as_its_address) {
    const char *body = CODE({
        DPRINT("{} {:>9} {}\n", (char *)0x7fff0001, "fine", (const char *)0x16e000);
        *(volatile uint32_t *)0x16dffc = 0x41414141;
        DPRINT("{}\n", (char *)0x16dffd);
        *(volatile uint32_t *)0x16dffc = 0x00424100;
        DPRINT("{}\n", (char *)0x16dffd);
    });
    const char *text = "0x7fff0001      fine 0x16e000\n0x16dffd\nAB\n";
    const struct result results[] = {run_c("", body), run_cpp("", body)};
    for (size_t i = 0; i < COUNT_OF(results); i++) {
        expect_result(results[i], 0, text, ":10: the string at 0x7fff0001 is outside " RANGES);
        expect_has(results[i].err, "the string at 0x16dffd does not end inside");
    }
}

Test(wild_pointers, an_array_says_which_words_it_could_not_read) {
    expect_output(run_cpp("", CODE({
                              uint32_t words[] = {1, 2};
                              DPRINT << U32_ARRAY((uint32_t *)0x40000000, 2) << ENDL();
                              DPRINT << U32_ARRAY((uint32_t *)0x100000, 0x40000001) << ENDL();
                              DPRINT("{}\n", dp_typed_array_t<2>(DPRINT_UInt32, (uint32_t *)0xffb00ffc));
                              DPRINT << U32_ARRAY((uint32_t *)0x40000001, 0) << U32_ARRAY(words, 2) << ENDL();
                          })),
                  "Tried printing an array at 0x40000000: its 2 words are not all inside " RANGES "\n"
                  "Tried printing an array at 0x100000: its 1073741825 words are not all inside " RANGES "\n"
                  "Tried printing an array at 0xffb00ffc: its 2 words are not all inside " RANGES "\n"
                  "0x1 0x2 \n");
}
