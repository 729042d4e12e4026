/* The real libtt_metal.so, its firmware and its kernels, on Tenstorrent's simulator. */
#include <signal.h>
#include <stdlib.h>

#include "tests/metal/metal.h"
#include "tests/support/cases.h"

static void require_both(void) {
    require_metal();
    if (getenv("TTSIM_DIR") == NULL) {
        skip_without("TTSIM_DIR, a folder with libttsim_<variant>.so");
    }
}

TestSuite(metal_ttsim, .init = require_both);

static const char *on_wormhole(const char *options) {
    return text_of("env TT_METAL_SIMULATOR=$TTSIM_DIR/libttsim_wh.so %s", metal_command("wormhole", options));
}

static void check_pipeline(const char *command) {
    const char *out = sh_ok("%s " ALL_FIVE_RISCS, command);
    expect_has(out, "0:0-0:BR: Fill constant 0xff\n");
    expect_has(out, "0:0-0:BR: stream    7\n");
    expect_has(out, "0:0-0:BR: 1: 1.015625 1.0234375 \n");
    expect_has(out, "c_5: the circular buffer is not configured");
    expect_has(out, "report_place\n");
    expect_has(out, "reader.cpp:21\n");
    expect_has(out, "0:0-0:TR0: in 1 1.0078125 1.015625\n");
    expect_has(out, "0:0-0:TR1: math\n");
    expect_has(out, "0:0-0:TR2: packed\n");
    expect_has(out, "(page 1), 1 filled, 1 free\n");
    expect_has(out, "0:0-0:NC: 2 2.015625 2.03125 "); /* as the packer wrote it */
}

Test(metal_ttsim, dataflow_and_compute_kernels_print_on_both_chips) {
    check_pipeline(on_wormhole(""));
    check_pipeline(metal_command("blackhole", "--device ttsim:$TTSIM_DIR/libttsim_bh.so"));
}

Test(metal_ttsim, launches_count_across_a_reopened_device_and_a_crash_loses_nothing) {
    const char *kernel = "BR=" KERNELS "/short.cpp";
    struct result result = sh("ulimit -c 0; %s %s --next %s --reopen %s --abort | grep -o '\"launch\":.'",
                              on_wormhole("--format json"), kernel, kernel, kernel);
    expect_result(result, 128 + SIGABRT, "\"launch\":1\n\"launch\":2\n\"launch\":3\n", "");
}

Test(metal_ttsim, a_signal_reaches_the_command_and_the_hung_risc_is_named) {
    struct child child = child_start(
        text_of("exec %s --cb 0:Float16_b:2 BR=" KERNELS "/stuck.cpp NC=" KERNELS "/witness.cpp", on_wormhole("")));
    child_await(&child, "BR waits\n");
    expect_result(child_finish(&child, SIGTERM), 128 + SIGTERM, "0:0-0:BR: about to wait\n0:0-0:NC: BR waits\n",
                  "stuck.cpp:6  waits in cb_wait_front for 1 filled page of CB 0");
}

Test(metal_ttsim, the_variables_select) {
    expect_output(sh("TT_METAL_DPRINT_CORES=1,1 %s --on '(0,0)-(1,1)' BR=" KERNELS "/short.cpp", on_wormhole("")),
                  "0:1-1:BR: last words without a line end\n");
}

Test(metal_ttsim, every_case_gives_what_it_gives_under_run) {
    allow_message("got no RAISE(77)");
    check_cases("*/*", on_wormhole(""));
}
