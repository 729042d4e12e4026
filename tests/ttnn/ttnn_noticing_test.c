/* Which runs on the real wheel count as hangs. noticing.py has the cases. */
#include <signal.h>

#include "tests/ttnn/ttnn.h"

#define CASES TTNN_TESTS "/noticing.py"

TestSuite(ttnn_noticing, .init = require_ttnn);

/* Code in no known wait is given many clocks before it may end a command, so the test ends that itself. */
static const char *await_report(const char *name) {
    const char *command = ttnn_command("", "--hang-after 0.3 --format json", text_of(CASES " %s", name));
    struct child child = child_start(text_of("exec %s", command));
    child_await(&child, "\"type\":\"hang\"");
    struct result result = child_finish(&child, SIGTERM);
    cr_expect_eq(count_of(result.out, "\"type\":\"hang\""), 1, "%s", result.out);
    expect_has(result.err, "tt-dprint: hang: ");
    return result.out;
}

Test(ttnn_noticing, a_loop_that_polls_is_reported_and_hides_no_stuck_core) {
    const char *report = await_report("poll");
    expect_has(report, "\"reason\":\"polling\"");
    expect_has(report, "core 1,0: NC at Kernel_Source_Code/kernel_includes.hpp:5 waits for the semaphore at 0x100000");
    expect_lacks(report, "read response");
}

Test(ttnn_noticing, a_kernel_with_nothing_of_ours_is_reported_with_its_op) {
    const char *report = await_report("bare");
    expect_has(report, "GenericOpDeviceOperation");
    expect_has(report, "nothing of ours");
}

static void check_overwritten(void) {
    struct result result = run_ttnn("", "--hang-after 0.3 --on-hang stop", CASES " overwrite");
    allow_message("written over");
    expect_failure(result, 1, "tt-dprint: hang: ");
    expect_has(result.err, "(GenericOpDeviceOperation, ttnn.generic_op at noticing.py:");
    expect_has(result.err, "core 0,0");
}

Test(ttnn_noticing, a_kernel_that_writes_over_its_block_is_reported_on_wormhole) {
    check_overwritten();
}

Test(ttnn_noticing, a_kernel_that_writes_over_its_block_is_reported_on_blackhole) {
    use_chip("bh");
    check_overwritten();
}

Test(ttnn_noticing, a_long_loop_does_not_end_the_command) {
    struct result result = run_ttnn("", "--hang-after 0.3 --on-hang stop", CASES " count");
    allow_message("in no known wait");
    allow_message("moved");
    cr_expect_eq(result.status, 0, "%s", result.err);
    expect_has(result.out, "done\n");
}

Test(ttnn_noticing, a_resident_kernel_may_wait_while_the_host_moves_tensors) {
    struct result result = run_ttnn("", "--hang-after 0.3 --on-hang stop", CASES " resident");
    cr_expect_eq(result.status, 0, "%s", result.err);
    expect_has(result.out, "done\n");
}

Test(ttnn_noticing, a_busy_chip_hides_no_stuck_one) {
    use_chip("bh");
    sh_ok("ln -sf \"$TTSIM_DIR/libttsim_bh_x2.so\" bh/libttsim.so && cp " TTNN_TESTS
          "/two_blackholes.yaml bh/cluster_descriptor.yaml");
    struct result result = run_ttnn("", "--hang-after 3 --on-hang stop --quiet", CASES " beside_busy");
    expect_failure(result, 1, "tt-dprint: hang: ");
    expect_has(result.err, "waits in noc_semaphore_wait");
}

Test(ttnn_noticing, an_assertion_in_tt_metals_header_has_its_condition_and_the_kernels_line) {
    struct result result = run_ttnn("", "--asserts", CASES " library_assertion");
    expect_failure(result, 1, "fifo_wr_ptr <= get_local_cb_interface(operand).fifo_limit");
    expect_has(result.err, "kernel_includes.hpp:");
}

Test(ttnn_noticing, an_error_of_the_llk_sanitizer_fails_the_run) {
    struct result result = run_ttnn("TT_METAL_LLK_SANITIZER=1", "", CASES " missing_reconfiguration");
    expect_failure(result, 1, "the LLK sanitizer has found an error in op ");
    expect_has(result.out, "llk::san");
}
