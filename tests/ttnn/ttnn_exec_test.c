/* The ways in which people run ttnn, under `exec`. */
#include <signal.h>
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

#define ONE_CORE "TT_METAL_DPRINT_CORES=0,0"
#define FIVE_RISCS TTNN_TESTS "/five_riscs.py"
#define BY_RISC " | grep '^0:' | sort -s -k1,1"

TestSuite(ttnn_exec, .init = require_ttnn);

/* Returns the lines, each RISC's together. tt-dprint must have nothing to say. */
static const char *five_riscs(const char *variables, const char *way) {
    struct result result =
        sh("%s" BY_RISC, ttnn_command(text_of(ONE_CORE " %s", variables), "", text_of(FIVE_RISCS " %s", way)));
    expect_output(result, NULL);
    expect_lacks(result.err, "tt-dprint: ");
    expect_has(result.out, "0:0-0:BR: writer 0x1   1.50 true\n0:0-0:BR: 2 2.015625\n0:0-0:BR: 2.03125 2.046875\n");
    expect_has(result.out, "0:0-0:NC: reader -1\n");
    expect_has(result.out, "0:0-0:TR0: unpack 2 2 2 2\n");
    expect_has(result.out, "0:0-0:TR1: math 1\n");
    expect_has(result.out, "0:0-0:TR2: pack\n");
    return result.out;
}

static void check_beside_stock(void) {
    cr_expect_str_eq(five_riscs("", ""), sh_ok(ONE_CORE " \"$TTNN_PYTHON\" " FIVE_RISCS BY_RISC));
}

Test(ttnn_exec, each_riscs_text_is_stocks_on_wormhole) {
    check_beside_stock();
}

Test(ttnn_exec, each_riscs_text_is_stocks_on_blackhole) {
    use_chip("bh");
    check_beside_stock();
}

Test(ttnn_exec, slow_dispatch) {
    five_riscs("TT_METAL_SLOW_DISPATCH_MODE=1", "");
}

Test(ttnn_exec, a_reopened_device) {
    expect_has(five_riscs("", "reopen"), "math 1\n0:0-0:TR1: math 2\n0:0-0:TR2");
}

Test(ttnn_exec, two_command_queues) {
    expect_has(five_riscs("", "queues"), "math 1\n0:0-0:TR1: math 2\n0:0-0:TR2");
}

Test(ttnn_exec, a_trace_prints_at_each_replay) {
    expect_has(five_riscs("", "trace"), "math 1\n0:0-0:TR1: math 2\n0:0-0:TR1: math 2\n0:0-0:TR2");
}

Test(ttnn_exec, the_watcher_keeps_its_waypoints) {
    five_riscs("TT_METAL_WATCHER=1", "");
    sh_ok("grep -q 'worker core(x= 0,y= 0).* GW,' generated/watcher/watcher.log");
}

Test(ttnn_exec, the_example) {
    sh_ok("mkdir 'my tmp'");
    struct result result =
        run_ttnn(ONE_CORE " TMPDIR=\"$PWD/my tmp\"", "", SOURCE_FOLDER "/examples/ttnn/show_tile.py");
    expect_output(result, "0:0-0:NC: read a tile of 2048 bytes\n0:0-0:NC: 0 2 4 6\n0:0-0:NC: 20 22 24 26\n");
    expect_lacks(result.err, "tt-dprint");
    expect_has(result.err, " seconds ("); /* ttsim's closing line */
}

Test(ttnn_exec, records_have_the_ops_name_in_each_process_of_a_command) {
    put_script(
        "a = full(device, 1.0)\nimport sys\nif sys.argv[1:]: ttnn.add(a, a)\nrun(device, br='DPRINT(\"x\\\\n\");')");
    const char *out =
        sh_ok("tt-dprint exec --format json -- sh -c '$0 script.py && $0 script.py add' \"$TTNN_PYTHON\" | "
              "grep -o '\"op\":[0-9]*\\|\"op_name\":\"[^\"]*\"' | sort");
    cr_expect_str_eq(out, "\"op\":1\n\"op\":2\n\"op_name\":\"GenericOpDeviceOperation\"\n"
                          "\"op_name\":\"GenericOpDeviceOperation\"\n");
}

static const char *builds_of(const char *variables, const char *expected) {
    const char *logged = "TT_METAL_LOG_KERNELS_COMPILE_COMMANDS=1 TT_LOGGER_LEVEL=info";
    const char *out = sh_ok("%s", ttnn_command(text_of("%s %s", logged, variables), "", "script.py"));
    expect_has(out, expected);
    return out;
}

Test(ttnn_exec, only_an_edited_kernel_is_built_again) {
    put_script("import os\nrun(device, br=os.path.abspath('k.cpp'))");
    put_file("k.cpp", "#include \"value.h\"\nvoid kernel_main() { DPRINT(\"value {}\\n\", VALUE); }\n");
    put_file("value.h", "#include \"api/debug/dprint.h\"\n#define VALUE 1\n");
    builds_of(ONE_CORE, "BR: value 1\n");
    expect_lacks(builds_of("TT_METAL_DPRINT_CORES=all TT_METAL_DPRINT_RISCVS=BR", "BR: value 1\n"), "g++ ");
    expect_lacks(builds_of("", "BR: value 1\n"), "g++ ");
    sh_ok("sed -i 's/VALUE 1/VALUE 2/' value.h");
    cr_expect_eq(count_of(builds_of(ONE_CORE, "BR: value 2\n"), "g++ compile cmd"), 1);
}

/* With that map tt-metal does not ask for the compiler's version, so a warm run calls no compiler at all. */
Test(ttnn_exec, a_warm_run_that_calls_no_compiler_is_served) {
    static const char *const variables[] = {"", "", "TT_METAL_INSPECTOR=0 TT_METAL_RISCV_DEBUG_INFO=1"};
    put_script("run(device, br='DPRINT(\"x\\\\n\");')");
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *all = text_of("TT_METAL_KERNEL_MAP=1 TT_METAL_SLOW_DISPATCH_MODE=1 %s", variables[i]);
        expect_output(run_ttnn(all, "", "script.py"), "0:0-0:BR: x\n");
    }
}

/* Worker kernels run where a guess would put dispatch: in the last row, under slow dispatch. */
Test(ttnn_exec, worker_and_dispatch_are_told_by_what_runs_there) {
    const char *script = put_script(
        "run(device, br='DPRINT(\"x\\\\n\");', last_core=(0, device.compute_with_storage_grid_size().y - 1))");
    expect_output(sh("%s | grep -c x", ttnn_command("TT_METAL_DPRINT_CORES=worker", "", script)), "9\n");
    expect_lacks(sh_ok("%s", ttnn_command("TT_METAL_DPRINT_CORES=dispatch", "", script)), ": x\n");
}

Test(ttnn_exec, dispatch_kernels_are_not_blamed_for_an_abrupt_end) {
    struct result result =
        run_ttnn("", "", put_script("run(device, br='DPRINT(\"x\\\\n\");')\nimport os\nos._exit(0)"));
    expect_output(result, "0:0-0:BR: x\n");
    expect_lacks(result.err, "tt-dprint");
}
