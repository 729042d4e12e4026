/* Programs at the limit of the kernel config buffer, which plain tt-metal tells us. */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

#define SIZES TTNN_TESTS "/fit_sizes.py"
#define TOO_MUCH 60000u

TestSuite(ttnn_fit, .init = require_ttnn);

static unsigned largest_padding(void) {
    const char *refusal = strstr(sh_ok("\"$TTNN_PYTHON\" " SIZES " %u:0", TOO_MUCH), "refused: Program size (");
    cr_assert_not_null(refusal);
    return TOO_MUCH - (unsigned)strtoul(strstr(refusal, "TENSIX, ") + strlen("TENSIX, "), NULL, 10);
}

Test(ttnn_fit, each_program_that_plain_tt_metal_runs_runs_at_once) {
    const unsigned most = largest_padding();
    const char *steps = text_of(SIZES " %u:1 %u:200", most, most);
    for (int run = 0; run < 2; run++) {
        struct result result = run_ttnn("", "", steps);
        expect_output(result, NULL);
        cr_expect_eq(count_of(result.out, " ran\n"), 2, "%s", result.out);
        /* The first writer keeps its print, and the second cannot. */
        cr_expect_eq(count_of(result.out, "BR: written 1\n"), 1);
        cr_expect_eq(count_of(result.err, " runs on BR without prints"), 1);
        expect_has(result.err, " without wait marks, because with them it is too large for tt-metal.");
        if (run != 0) {
            expect_lacks(result.out, "too large"); /* tt-metal has not had to refuse them again */
        }
    }

    /* The same reader is whole in another program. */
    expect_output(run_ttnn("", "", SIZES " reader"), "reader ran\n");
}

Test(ttnn_fit, a_program_that_plain_tt_metal_refuses_is_not_blamed_on_us) {
    struct result result = run_ttnn("", "", text_of(SIZES " %u:0 reader", TOO_MUCH));
    expect_output(result, NULL);
    expect_has(result.out, text_of("%u:0 refused: Program size (", TOO_MUCH));
    expect_has(result.out, "reader ran\n");
    expect_lacks(result.err, "tt-dprint");
}
