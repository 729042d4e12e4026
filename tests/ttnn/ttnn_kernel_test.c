/* The kernel headers, with the wheel's headers and compiler. */
#include "tests/kernel/stack.h"
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_kernel, .init = require_ttnn);

#define WHEEL "$(\"$TTNN_PYTHON\" " TTNN_TESTS "/root.py)"

Test(ttnn_kernel, our_headers_give_the_wheels_names_and_no_others) {
    const char *out = sh_ok("\"$TTNN_PYTHON\" " TTNN_TESTS "/names.py " BUILD_FOLDER "/share/tt-dprint");
    expect_lacks(out, "only ");
    expect_has(out, " DEVICE_PRINT_IS_KERNEL ");
    expect_has(out, " get_tile_info ");
    expect_has(out, " tile_info_t ");
}

Test(ttnn_kernel, a_print_of_24_values_takes_at_most_192_bytes_of_stack) {
    check_stack(WHEEL "/runtime/sfpi/compiler/bin/riscv-tt-elf-g++", "-mcpu=tt-wh -Os");
    check_stack(WHEEL "/runtime/sfpi/compiler/bin/riscv-tt-elf-g++", "-mcpu=tt-wh -O3");
}

Test(ttnn_kernel, run_takes_the_wheels_compiler_where_debians_is_missing) {
    put_kernel("k.cpp", "", CODE(DPRINT("{} {}\n", 1, 0.5); DPRINT << "label" << ENDL();));
    expect_output(sh("mkdir bin && ln -s \"$TTNN_PYTHON\" bin/python3 && "
                     "PATH=$PWD/bin $(command -v tt-dprint) run --prefix none k.cpp"),
                  "1 0.5\nlabel\n");
}

Test(ttnn_kernel, stocks_idioms_and_release_1s_give_their_text) {
    struct result result = run_ttnn("TT_METAL_DPRINT_CORES=0,0", "--prefix none", TTNN_TESTS "/idioms.py");
    expect_output(result, "own WAIT 3\na\na\nb\n"
                          "second tile 1024 1025, small buffer 0 1, low faces 0 16\n32 48\n"
                          "stream 7\nelse\n"
                          "packed 2.5 2.5\n");
}

Test(ttnn_kernel, the_portable_header_builds_with_us_with_stock_prints_and_with_none) {
    put_file("k.cpp",
             "#include \"api/dataflow/dataflow_api.h\"\n#include \"dprint_portable.h\"\n" CODE(void kernel_main() {
                 DPRINT_SPAN("all");
                 *(volatile uint16_t *)get_read_ptr(0) = 0x4020;
                 for (int i = 0; i < 4; i++) {
                     DPRINT_ONCE("once {}\n", i);
                     DPRINT_EVERY(2, "every {}\n", i);
                     DPRINT_ASSERT(i < 4, "never");
                 }
                 DPRINT_TILE(0, 0, 5);
                 DPRINT_CB(0);
                 DPRINT_TILE_AT(get_read_ptr(0), DPRINT_Float16_b, 1, 16);
                 DPRINT_PAGES(get_read_ptr(0), DPRINT_Float16_b, 1, 1);
             }));
    sh_ok("cp $SOURCE/kernel/print/dprint_portable.h .");
    const char *script = put_script("import os\nrun(device, br=os.path.abspath('k.cpp'), cbs={0: 1})");
    const char *variables = "TT_METAL_DPRINT_CORES=0,0 TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC=0";
    const char *const outputs[] = {run_ttnn(variables, "", script).out,
                                   sh_ok("%s \"$TTNN_PYTHON\" %s", variables, script)};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        expect_has(outputs[i], "once 0\nevery 0\nevery 2\nCB 0 tile 0");
        expect_has(outputs[i], "\n2.5 ");
        expect_has(outputs[i], "page size 2048");
    }
    expect_lacks(sh_ok("\"$TTNN_PYTHON\" %s", script), "once");
}

/* The simulator counts instructions, so the figure is exact. The first print of a launch also sends a mark. */
Test(ttnn_kernel, a_bfloat16_tile_takes_at_most_1250_clocks_wherever_it_wraps) {
    struct result result =
        run_ttnn("TT_METAL_DPRINT_CORES=0,0", "--tiles stats", SOURCE_FOLDER "/tests/bench/ttnn_kernels.py wrapped");
    const char *took = strstr(result.out, "result ");
    cr_assert_not_null(took, "%s", result.err);
    const unsigned long clocks = strtoul(took + strlen("result "), NULL, 10);
    cr_expect(clocks > 1024 && clocks <= 1250, "%s", took);
}
