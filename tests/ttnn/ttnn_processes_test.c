/* The real ttnn in several processes, and with print variables that a script sets. */
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_processes, .init = require_ttnn);

Test(ttnn_processes, a_script_chooses_its_cores_and_its_file_after_the_import) {
    allow_message(" KHz)");
    expect_output(run_ttnn("", "", TTNN_TESTS "/processes.py own_variables"), "");
    expect_output(sh("cat own.txt"), "0:1-0:NC: say 2\n");
}

Test(ttnn_processes, a_child_has_its_own_ops_and_variables_and_the_parent_gets_its_own_back) {
    allow_message(" KHz)");
    const char *command = ttnn_command("TT_METAL_DPRINT_CORES=0,0 TT_METAL_DPRINT_RISCVS=BR", "--context",
                                       TTNN_TESTS "/processes.py parent");
    expect_output(sh("%s | sed -E 's/:[0-9]+\\) Kernel_Source_Code/)/'", command),
                  "0:0-0:BR: [op 2 (GenericOpDeviceOperation, ttnn.generic_op at programs.py)] say 1\n"
                  "the child wrote 0:1-0:NC: [op 1 of process 2 (GenericOpDeviceOperation, ttnn.generic_op at "
                  "programs.py)] say 2\n"
                  "0:0-0:BR: [op 3 (GenericOpDeviceOperation, ttnn.generic_op at programs.py)] say 3\n");
}
