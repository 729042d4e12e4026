/* What plain tt-metal builds and computes, `exec` does too. From a cold cache, this takes about a quarter of an hour.
 */
#include "tests/ttnn/ttnn.h"

#define REAL_OPS TTNN_TESTS "/real_ops.py"

TestSuite(ttnn_ops, .init = require_ttnn);

static void check_beside_plain(const char *options, const char *script, size_t ops) {
    struct result result = run_ttnn("", options, script);
    expect_output(result, sh_ok("\"$TTNN_PYTHON\" %s | grep -v '^\\['", script));
    expect_lacks(result.err, "tt-dprint");
    cr_expect_eq(count_of(result.out, "\n"), ops);
}

Test(ttnn_ops, real_ops_give_plain_tt_metals_results) {
    check_beside_plain("", REAL_OPS, 33);
    check_beside_plain("--check", REAL_OPS, 33);
}

/* They have an instruction that the simulated Wormhole refuses. */
Test(ttnn_ops, the_largest_kernels_still_fit) {
    use_chip("bh");
    check_beside_plain("", REAL_OPS " gated_delta_rule_mono gated_delta_rule_phased", 2);
}
