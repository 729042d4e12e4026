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
