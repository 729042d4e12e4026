/* The ways in which people run ttnn, under `exec`. */
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_exec, .init = require_ttnn);

Test(ttnn_exec, a_kernel_prints_with_no_variable_of_ours) {
    struct result result =
        run_ttnn("TT_METAL_DPRINT_CORES=0,0", "",
                 put_script("run(device, br='DPRINT(\"got {}\\\\n\", get_common_arg_val<uint32_t>(0));', args=[7])"));
    expect_output(result, "0:0-0:BR: got 7\n");
    expect_lacks(result.err, "tt-dprint");
}
