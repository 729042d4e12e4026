/* "My PCC is low" and "which op is slow", on the real wheel. tests/cli has the finer rules. */
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_analysis, .init = require_ttnn);

static void record(const char *capture, const char *kept, const char *arguments) {
    const char *options = text_of("--quiet --tensors %s --capture %s", kept, capture);
    expect_failure(run_ttnn("", options, text_of(TTNN_TESTS "/compared_models.py %s", arguments)), 0, "");
}

static const char *differences(const char *arguments) {
    const struct result result = sh("tt-dprint diff %s", arguments);
    cr_expect_eq(result.status, 1, "%s", result.out);
    return result.out;
}

/* Returns the report on the coarse weight. */
static const char *check_planted_faults(const char *place) {
    record("good", "values", text_of("%s good", place));
    record("coarse", "values", text_of("%s coarse", place));
    record("flaky", "stats", text_of("%s flaky", place));

    const char *pcc =
        sh_ok("\"$TTNN_PYTHON\" -c \"import numpy as np; print('%%.6f' %% np.corrcoef(*(np.load(name).ravel() "
              "for name in ('good.npy', 'coarse.npy')))[0, 1], end='')\"");
    const char *report = differences("good coarse");
    expect_has(report, "(run 0), which comes from the script:\n");
    expect_has(report, "  It is first used as input 1 of op ");
    expect_has(report, text_of("  %s  ", pcc));
    cr_expect_eq(count_of(report, "\n*"), 1, "%s", report);
    expect_has(differences("coarse good.npy"), text_of("PCC:           %s\n", pcc));
    expect_has(sh_ok("tt-dprint diff good good.npy"), "Verdict:       matches\n");

    const char *flaky = differences("good flaky");
    expect_has(flaky, " (UnaryDeviceOperation, ttnn.gelu at compared_models.py:44, run 0), whose inputs agree:\n");
    cr_expect_eq(count_of(flaky, "\n*"), 1, "%s", flaky);
    return report;
}

Test(ttnn_analysis, a_coarse_weight_and_a_flaky_op_are_found_on_wormhole) {
    expect_has(check_planted_faults("chip"), "[1536, 384] bfloat4_b tile DRAM");
}

Test(ttnn_analysis, a_coarse_weight_and_a_flaky_op_are_found_on_blackhole) {
    use_chip("bh");
    expect_has(check_planted_faults("chip"), "[1536, 384] bfloat4_b tile DRAM");
}

Test(ttnn_analysis, a_coarse_weight_and_a_flaky_op_are_found_on_a_mesh) {
    use_chip("bh");
    sh_ok("ln -sf \"$TTSIM_DIR/libttsim_bh_x2.so\" bh/libttsim.so && cp " TTNN_TESTS
          "/two_blackholes.yaml bh/cluster_descriptor.yaml");
    expect_has(check_planted_faults("mesh"), "  It differs on 1 of 2 chips: chip 1\n");
    expect_has(sh_ok("tt-dprint decode --stats-by op good"), "  chip 1, op 3  Matmul  ttnn.linear at ");
}

/* A RISC's log holds seven launches, and a replay starts the next op within a microsecond. The last op never runs. */
Test(ttnn_analysis, no_op_is_missing_from_the_table_or_the_trace) {
    put_file("loop.py", "import ttnn\n"
                        "device = ttnn.open_device(device_id=0, trace_region_size=1 << 20)\n"
                        "x = ttnn.full([32, 32], 1.0, ttnn.bfloat16, ttnn.TILE_LAYOUT, device)\n"
                        "def capture(count):\n"
                        "    trace = ttnn.begin_trace_capture(device)\n"
                        "    for _ in range(count): ttnn.clone(x)\n"
                        "    ttnn.end_trace_capture(device, trace)\n"
                        "    return trace\n"
                        "for _ in range(100): ttnn.relu(x)\n"
                        "ttnn.clone(x)\n"
                        "trace = capture(50)\n"
                        "for _ in range(3): ttnn.execute_trace(device, trace, blocking=False)\n"
                        "capture(1)\n"
                        "ttnn.close_device(device)\n");
    const struct result live = run_ttnn("", "--stats --capture c.dplog", "loop.py");
    expect_failure(live, 0, "");
    expect_lacks(live.out, "lost before");
    cr_expect_eq(count_of(live.out, "    72     1  op "), 100, "%s", live.out);
    cr_expect_eq(count_of(live.out, "     1     3  op "), 50, "%s", live.out);
    expect_has(live.out, "?           -     -     0  op 152  Clone  ttnn.clone at loop.py:6\n");
    expect_output(sh("tt-dprint decode --stats-by op c.dplog"), live.out);
    expect_output(sh("tt-dprint decode --format trace c.dplog | grep -c '\"cat\":\"op'"), "252\n");
}
