/* The fast paths of text output give the bytes of the general one. */
#include <math.h>
#include <stdio.h>

#include "decoder/format/value.h"
#include "decoder/render/line.h"
#include "tests/support/shell.h"
#include "util/random.h"

static void check_text(const char *start, const char *end, const char *expected) {
    if ((size_t)(end - start) != strlen(expected) || memcmp(start, expected, strlen(expected)) != 0) {
        cr_assert_fail("%.*s is not %s", (int)(end - start), start, expected);
    }
}

static void check_word(uint32_t word) {
    char text[DECIMAL_ROOM];
    char expected[DECIMAL_ROOM];
    snprintf(expected, sizeof expected, "%u", word);
    check_text(text, decimal_write_u32(text, word), expected);
    snprintf(expected, sizeof expected, "%d", (int32_t)word);
    check_text(text, decimal_write_i32(text, (int32_t)word), expected);
}

Test(line, words_of_every_length) {
    uint64_t random = 1;
    for (uint64_t power = 1; power <= UINT32_MAX; power *= 10) {
        check_word((uint32_t)power);
        check_word((uint32_t)power - 1);
    }
    check_word(0x80000000);
    for (int i = 0; i < 100000; i++) {
        check_word((uint32_t)random_next(&random) >> i % 32);
    }
}

static void check_float(struct bytes *general, float value, int places) {
    char text[DECIMAL_ROOM];
    char expected[DECIMAL_ROOM];
    general->size = 0;
    format_float(general, value, &(struct dprint_spec)DPRINT_EMPTY_SPEC);
    check_text(text, decimal_write_shortest(text, value), bytes_string(general));
    snprintf(expected, sizeof expected, "%.*f", places, value);
    check_text(text, decimal_write_fixed(text, value, places), expected);
}

Test(line, floats_at_ties_at_the_limits_of_plain_notation_and_anywhere) {
    static const float notable[] = {0, 1e-4f, 1e7f, 2147483.5f, 0.9995f, INFINITY, NAN};
    struct bytes general = {0};
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        int places = 1 + i % DECIMAL_MAX_PLACES;
        float near = notable[(size_t)i % COUNT_OF(notable)];
        check_float(&general, i % 2 == 0 ? -near : nextafterf(near, i % 4 == 1 ? 0 : INFINITY), places);
        check_float(&general, (float)random_below(&random, 100000) / (float)(2 << places), places);
        check_float(&general, float_from_bits((uint32_t)random_next(&random)), places);
    }
    bytes_free(&general);
}

Test(line, floats_with_few_digits_and_around_each_power_of_two) {
    struct bytes general = {0};
    for (uint32_t exponent = 110; exponent < 160; exponent++) {
        for (uint32_t offset = 0; offset < 200; offset++) {
            check_float(&general, float_from_bits((exponent << 23) - 100 + offset), 8);
        }
    }
    for (int digits = 1; digits < 3000; digits++) {
        for (int power = -7; power <= 4; power++) {
            check_float(&general, (float)(digits * pow(10, power)), 1 + digits % DECIMAL_MAX_PLACES);
        }
    }
    bytes_free(&general);
}

/* A pattern that every line matches turns the fast paths off. */
Test(line, series_of_plain_lines_among_other_prints) {
    put_kernel("k.cpp", "", CODE({
                   DPRINT_SPAN("all");
                   for (int i = 0; i < 3000; i++) {
                       DPRINT("{} and a literal of more than sixteen bytes {}\n", i * 7919, -i);
                       if (i % 3 == 0) {
                           DPRINT("{} {:.2f}\n", 0.37f * float(i), 0.01f * float(i));
                       }
                       if (i % 50 == 7) {
                           DPRINT("open ");
                       }
                       if (i % 70 == 9) {
                           DPRINT("{:x} {}\n", i, "text");
                       }
                       if (i == 2000) {
                           DPRINT << WAIT(DPRINT_RISC);
                       }
                       if (i == 2900) {
                           DPRINT << RAISE(1 - DPRINT_RISC);
                       }
                   }
                   DPRINT("last {}\n", 1);
                   cb_wait_front(0, 1);
               }));
    struct result fast = sh("tt-dprint run --riscs BR,NC --cb 0:Float32:1 --capture c.dplog k.cpp");
    cr_expect_gt(count_of(fast.out, "\n"), 8000);
    expect_has(fast.err, "last 1");
    expect_has(fast.err, "0:0-0:NC: WAIT(1) at k.cpp:10 got no RAISE(1)");
    expect_result(sh("tt-dprint decode --grep '' c.dplog"), 0, fast.out, fast.err);
}

Test(line, long_groups_with_any_number_of_fields_and_any_length_of_text) {
    put_kernel("k.c", "#define TIMES(...) for (int i = 0; i < 20; i++) { DPRINT(__VA_ARGS__); }", CODE({
                   TIMES("none\n");
                   TIMES("{}\n", i * 77777u);
                   TIMES("a {1} b {0}\n", -i, 1e30f * (float)i);
                   TIMES("{}{} {:.3f}.\n", i, ~0u, -0.37f * (float)i);
                   TIMES("{} {} {} {}\n", i, -i, i * i, 7);
                   TIMES("{} {} {} {} {}\n", i, -i, i * i, 7, 8);
                   TIMES("{} thirty-two bytes to the next one{}\n", i, i);
                   TIMES("{} thirty-three bytes to a next one {}\n", i, i);
                   TIMES("the end and the start {} fit\n", i);
               }));
    struct result fast = sh("tt-dprint run --capture c.dplog k.c");
    cr_expect_eq(count_of(fast.out, "\n"), 180);
    expect_output(sh("tt-dprint decode --grep '' c.dplog"), fast.out);
    const char *bare = "TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC=0 tt-dprint decode";
    expect_output(sh("%s c.dplog", bare), sh_ok("%s --grep '' c.dplog", bare));
}
