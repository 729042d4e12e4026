/* Taps and finds on the emulator, where a kernel calls them as tt-metal's patched headers do. */
#include "tests/support/shell.h"

#define PUSH \
    "#include <dprint/kernel/tap.hpp>\n" CODE(DPRINT_ALWAYS_ void push( \
        uint32_t cb, uint32_t pages, bool shown, const dprint_::push_site &site = DPRINT_CALLERS_SITE_) { \
        dprint_::tap_pages(dprint_::register_push_site(site, dprint_::count_to<4>{}), cb, pages, \
                           cb_interface[cb].tiles_received, shown); \
        cb_push_back(cb, pages); \
    })

static struct result run_tapped(const char *flags, const char *body) {
    put_kernel("k.cpp", PUSH, body);
    return run_file("k.cpp", flags);
}

Test(taps, each_page_appears_once_with_its_number_and_the_line_of_its_push) {
    const char *body = "*(volatile uint8_t *)(get_write_ptr(3) + 16) = 7; push(3, 2, true);\n"
                       "cb_interface[3].tiles_received = 65535; push(3, 1, false);\n"
                       "push(3, 2, true);";
    struct result result = run_tapped("--cb 3:UInt8:4:1x16@0x80000 --location", body);
    expect_has(result.out, "k.cpp:10: CB 3 tile #0: UInt8 1x16 at 0x80000\nk.cpp:10: 0 0");
    expect_has(result.out, "k.cpp:10: CB 3 tile #1: UInt8 1x16 at 0x80010\nk.cpp:10: 7 0");
    expect_has(result.out, "k.cpp:12: CB 3 tile #65536: UInt8 1x16 at 0x80030\n");
    expect_has(result.out, "address 0x80040: its 16 bytes are not all inside the buffer");
    cr_expect_eq(count_of(result.out, " tile #"), 3);
    expect_has(run_file("k.cpp", "--cb 3:UInt8:4:1x16 --format json").out, "\"cb\":3,\"number\":65536,");
}

/* clang-format off */
Test(taps, a_find_takes_each_format_as_the_decoder_does) {
    static const struct {
        const char *format, *type;
        unsigned offset, largest, infinity, nan;
    } formats[] = {
        {"Float32",   "uint32_t", 0,  0xFF7FFFFF, 0xFF800000, 0x7F800001},
        {"Float16_b", "uint16_t", 0,  0x7F7F,     0x7F80,     0xFF81},
        {"Float16",   "uint16_t", 0,  0x7BFF,     0xFC00,     0x7E00},
        {"Lf8",       "uint8_t",  0,  0x7B,       0x7C,       0x7D},
        {"Bfp8_b",    "uint8_t",  64, 0x3F,       0x40,       0xC1},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const char *body = text_of(
            "const uint32_t values[] = {%u, %u, %u, %u};"
            "for (uint32_t value : values) {"
            "    memset((void *)get_write_ptr(0), 255, %u);"
            "    ((volatile %s *)(get_write_ptr(0) + %u))[1022] = value;"
            "    push(0, 1, false);"
            "}",
            formats[i].largest, formats[i].infinity, formats[i].nan, formats[i].nan, formats[i].offset, formats[i].type,
            formats[i].offset);
        struct result result = run_tapped(text_of("--cb 0:%s:4 --riscs TR2 -D DPRINT_FINDS_=3", formats[i].format), body);
        expect_failure(result, 1, "made NaN and infinity; its inputs were clean");
        expect_has(result.err, "CB 0 tile #1 has 1 inf at [31, 30]\n");
        result = run_file("k.cpp", text_of("--cb 0:%s:4 -D DPRINT_FINDS_=1", formats[i].format));
        expect_failure(result, 1, "was given NaN in its inputs");
        expect_has(result.err, "CB 0 tile #2 has 1 NaN at [31, 30]\n");
    }
}
/* clang-format on */

Test(taps, a_clean_run_prints_nothing_and_integers_are_never_found) {
    expect_result(run_tapped("--cb 0:Int32:1 --cb 1:Float16_b:1 -D DPRINT_FINDS_=3",
                             "memset((void *)get_write_ptr(0), 255, 4096); push(0, 1, false); push(1, 1, false);"),
                  0, "", "");
}

Test(taps, scratch_is_no_find_and_a_page_that_is_only_popped_is_an_input) {
    const char *body = CODE({
        if (DPRINT_RISC == DPRINT_TRISC2) {
            memset((void *)get_write_ptr(0), 255, 2);
            push(0, 1, false);
        } else if (DPRINT_RISC == DPRINT_TRISC0) {
            cb_wait_front(0, 1);
            memset((void *)get_read_ptr(1), 255, 2 * get_arg_val<uint32_t>(0));
            dprint_::scan_popped_pages(0, 1, 0);
            dprint_::scan_popped_pages(1, 1, 0);
        } else {
            cb_wait_front(0, 1);
            dprint_::scan_popped_pages(0, 1, 0);
        }
    });
    const char *flags = "--cb 0:Float16_b:1 --cb 1:Float16_b:1 -D DPRINT_FINDS_=1";
    expect_result(run_tapped(text_of("%s --riscs TR0,TR2 --args 0", flags), body), 0, "", "");
    expect_failure(run_file("k.cpp", text_of("%s --riscs BR,TR0,TR2 --args 0", flags)), 1, "made NaN");
    expect_failure(run_file("k.cpp", text_of("%s --riscs TR0,TR2 --args 1", flags)), 1, "was given NaN");
}

Test(taps, of_many_cores_one_is_named_and_a_capture_says_the_same) {
    struct result live = run_tapped("--on all --cb 0:Float16_b:1@0x80000 -D DPRINT_FINDS_=1 --capture c.dplog",
                                    "if (get_absolute_logical_y() > 1) { memset((void *)get_write_ptr(0), 255, 64); }"
                                    "push(0, 1, false);");
    expect_result(live, 1,
                  "CB 0 tile #0: Float16_b 32x32 at 0x80000: 32 NaN at [0, 0], [0, 1], [0, 2], [0, 3], [0, 4], [0, 5], "
                  "[0, 6], [0, 7] and 24 more, all in [0:2, 0:16]\n",
                  ":0-2:BR");
    expect_has(live.err, "padding may hold anything");
    expect_has(live.err, ". Other cores have such values too\n");
    expect_has(sh("tt-dprint info c.dplog").out, "Failure:   the program was given NaN");
    expect_result(sh("tt-dprint decode --prefix none c.dplog"), 0, live.out, live.err);
}

/* Three ops, run twice as a trace would be. Op 2 makes a NaN, and in the second round it is every op's input. */
static struct result find_in_two_rounds(const char *flags) {
    const char *body = CODE({
        const uint32_t cb = DPRINT_RISC == DPRINT_BRISC ? 0 : 2;
        const uint32_t start = dprint_clock_();
        for (uint32_t launch = 0; launch < 6; launch++) {
            while (dprint_clock_() - start < 100000 * (launch + 1)) {
            }
            dprint_kernel_end();
            DPRINT_OP_ID_() = launch % 3 + 1;
            dprint_kernel_begin();
            dprint_::tap_states[cb].found = 0;
            memset((void *)get_write_ptr(cb), launch > 1 || (launch == 1 && cb == 2) ? 255 : 0, 4);
            push(cb, 1, false);
        }
    });
    return run_tapped(
        text_of("--riscs BR,TR2 --cb 0:Float32:1:1x16 --cb 2:Float32:1:1x16 -D DPRINT_FINDS_=1 -D "
                "'DPRINT_OP_ID_()=(((volatile uint32_t *)0x80000)[DPRINT_RISC])' -D 'DPRINT_KERNEL_ID_()=0' %s",
                flags),
        body);
}

Test(taps, a_replayed_op_is_judged_by_its_first_launch_with_the_value) {
    struct result result = find_in_two_rounds("");
    expect_failure(result, 1, "tt-dprint: op 3 was given NaN");
    cr_expect_eq(strstr(result.err, "tt-dprint: error: op 2 made NaN; its inputs were clean"), result.err, "%s",
                 result.err);
    expect_has(result.err, "tt-dprint: op 1 was given NaN in its inputs. ");
}

Test(taps, an_op_whose_inputs_a_filter_hides_is_not_blamed) {
    struct result result = find_in_two_rounds("--buffer 2");
    expect_failure(result, 1, "op 3 held NaN; with these filters, it is not known");
    expect_lacks(result.err, "were clean");
}
