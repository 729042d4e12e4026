/* Programs at the limit of the kernel config buffer, which plain tt-metal tells us. */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

#define SIZES TTNN_TESTS "/fit_sizes.py"
#define TOO_MUCH 60000u

TestSuite(ttnn_fit, .init = require_ttnn);

static unsigned largest_padding(void) {
    const char *refusal = strstr(sh_ok("\"$TTNN_PYTHON\" " SIZES " %u", TOO_MUCH), "refused: Program size (");
    cr_assert_not_null(refusal);
    return TOO_MUCH - (unsigned)strtoul(strstr(refusal, "TENSIX, ") + strlen("TENSIX, "), NULL, 10);
}

Test(ttnn_fit, each_program_that_plain_tt_metal_runs_runs_at_once) {
    const unsigned most = largest_padding();
    const char *steps = text_of(SIZES " %u %u", most - 1200, most);
    struct result first = run_ttnn("", "", steps);
    expect_has(first.out, text_of("%u ran\n", most - 1200));
    expect_has(first.out, text_of("%u ran\n", most));
    cr_expect_eq(count_of(first.out, "BR: written\n"), 1);
    expect_has(first.err, " runs on BR without prints");
    cr_expect_geq(count_of(first.err, " wait marks, because with them it is too large for tt-metal."), 3);

    /* Now all comes from the cache, and tt-metal has nothing to complain of. */
    struct result second = run_ttnn("", "", steps);
    expect_has(second.out, text_of("%u ran\n", most));
    expect_lacks(second.out, "too large");
    cr_expect_eq(count_of(second.err, " runs on "), count_of(first.err, " runs on "));

    /* The same reader is whole in another program. */
    expect_output(run_ttnn("", "", SIZES " reader"), "reader ran\n");
}

Test(ttnn_fit, a_program_that_plain_tt_metal_refuses_is_not_blamed_on_us) {
    struct result result = run_ttnn("", "", text_of(SIZES " %u reader", TOO_MUCH));
    expect_output(result, NULL);
    expect_has(result.out, text_of("%u refused: Program size (", TOO_MUCH));
    expect_has(result.out, "reader ran\n");
    expect_lacks(result.err, "tt-dprint");
}
