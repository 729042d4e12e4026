/* The Python package with the real ttnn: the pytest plugin, and ops by their Python line. */
#include <signal.h>
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

static void require_package(void) {
    require_ttnn();
    setenv("PYTHONPATH", TTNN_TESTS ":" BUILD_FOLDER "/python", 1);
    sh_ok("cp " TTNN_TESTS "/pytest_cases.py test_cases.py");
}

TestSuite(ttnn_python, .init = require_package);

/* The package is not installed, so no entry point names the plugin. */
#define PYTEST "\"$TTNN_PYTHON\" -m pytest -p tt_dprint.plugin --dprint --tb=short "

static struct result pytest(const char *variables, const char *options) {
    return sh("env %s " PYTEST "%s", variables, options);
}

Test(ttnn_python, a_failed_tests_report_has_all_of_its_prints_and_no_others) {
    static const char *const scopes[] = {"DEVICE_SCOPE=module", "DEVICE_SCOPE=function"};
    for (size_t i = 0; i < COUNT_OF(scopes); i++) {
        struct result result = pytest(scopes[i], "-k test_prints");
        expect_failure(result, 1, "");
        expect_has(result.out, " 1 failed, 2 passed");
        expect_has(result.out, " Captured dprint call -----------------------------\n0:0-0:BR: test 2 line 0\n");
        expect_has(result.out, "0:0-0:BR: test 2 line 299\n=====");
        cr_expect_eq(count_of(result.out, "0:0-0:"), 300, "%s", result.out);
    }
}

Test(ttnn_python, without_capturing_the_prints_come_before_their_tests_verdict) {
    struct result result = pytest("", "-s -v -k test_prints_and_ --dprint-options='--grep \"line 299\"'");
    expect_has(result.out, "0:0-0:BR: test 1 line 299\nPASSED\n");
    expect_has(result.out, "0:0-0:BR: test 2 line 299\nFAILED\n");
}

Test(ttnn_python, the_kernel_and_the_report_that_a_killed_process_leaves_end_no_later_one) {
    put_script("run(device, br='cb_wait_front(0, 1);', cbs={0: 1})");
    put_file("both.sh", "\"$TTNN_PYTHON\" script.py &\n"
                        "until grep -q 'tt-dprint: hang: ' errors; do sleep 0.05; done\n"
                        "kill -9 $!; wait\n" PYTEST "-k test_prints_and_passes\n");
    const struct result result =
        sh("PATH=$(dirname \"$TTNN_PYTHON\"):$PATH tt-dprint exec --hang-after 1 -- sh both.sh 2> errors");
    cr_expect_eq(result.status, 0, "%s%s", result.out, sh_ok("cat errors"));
    expect_has(result.out, " 1 passed");
    expect_output(sh("grep -c 'tt-dprint: hang: ' errors"), "1\n");
}

Test(ttnn_python, a_fixture_may_leave_an_op_that_waits_for_its_test) {
    const struct result result = pytest("", "-p no:cacheprovider " TTNN_TESTS "/checks/pytest_waiter.py");
    expect_output(result, NULL);
    expect_has(result.out, " 1 passed");
}

Test(ttnn_python, a_hang_fails_its_test_with_the_report) {
    static const char *const cases[] = {"test_hangs_unawaited", "test_hangs_in_a_read"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct result result = pytest("", text_of("--dprint-options='--hang-after 1' -k %s", cases[i]));
        expect_failure(result, 1, "");
        expect_has(result.out, text_of("FAILED test_cases.py::%s", cases[i]));
        expect_has(result.out, "ttnn.generic_op at programs.py:");
        expect_has(result.out, "CB 0");
        expect_has(result.out, "0:0-0:BR: before the wait\n");
    }
}

Test(ttnn_python, ctrl_c_loses_no_print_of_the_running_test) {
    struct child child = child_start("exec " PYTEST "-k test_awaits_ctrl_c");
    child_await(&child, "ready\n");
    struct result result = child_finish(&child, SIGINT);
    cr_expect_eq(result.status, 2, "%s", result.out);
    expect_has(result.out, "KeyboardInterrupt");
    cr_expect_eq(count_of(result.out, "0:0-0:BR: test 5 line "), 300, "%s", result.out);
}

Test(ttnn_python, a_failed_assertion_fails_its_test) {
    struct result result = pytest("", "-k test_asserts");
    expect_failure(result, 1, "");
    expect_has(result.out, "FAILED test_cases.py::test_asserts");
    expect_has(result.out, "got 7");
}

Test(ttnn_python, ops_have_their_call_their_line_and_their_mark_live_and_offline) {
    put_file("model.py", "import ttnn, tt_dprint\n"
                         "from programs import full\n"
                         "device = ttnn.open_device(device_id=0)\n"
                         "assert ttnn.CONFIG.enable_fast_runtime_mode\n"
                         "x = full(device, 1.0)\n"
                         "y = ttnn.add(x, x)\n"
                         "tt_dprint.mark('layer 3')\n"
                         "y = y + x\n"
                         "ttnn.close_device(device)\n");
    const char *live = sh_ok("\"$TTNN_PYTHON\" -m tt_dprint --capture c.dplog --stats-by op model.py");
    expect_has(live, "op 1  BinaryNg  ttnn.add at model.py:6\n");
    expect_has(live, "op 2  BinaryNg  ttnn.add at model.py:8, layer 3\n");
    expect_has(live, sh_ok("tt-dprint decode --stats-by op c.dplog"));
    expect_has(sh_ok("tt-dprint info c.dplog"), "op 2  BinaryNg  ttnn.add at model.py:8, layer 3\n");
}
