/* --tap on real ops, whose kernels have no print. */
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_taps, .init = require_ttnn);

#define OPS TTNN_TESTS "/tapped_ops.py "
#define READER "ttnn/cpp/ttnn/operations/eltwise/binary_ng/device/kernels_ng/dataflow/reader_interleaved_no_bcast.cpp"

/* Both ops leave their result in CB 2. An add has 30 tiles, and a matmul 12. */
static void check_formats(const char *chip, size_t float32_matmuls) {
    use_chip(chip);
    expect_failure(run_ttnn("", "--tap 2 --capture c.dplog --tiles stats", OPS "formats"), 0, "");
    const char *verdicts = sh_ok("while read op name; do "
                                 "tt-dprint diff --op $op c.dplog $op.npy || exit; done < ops.txt");
    cr_expect_eq(count_of(verdicts, "Largest error: 0\n"), 5 + float32_matmuls, "%s", verdicts);
    const char *names = sh_ok("tt-dprint decode --tiles stats c.dplog");
    cr_expect_eq(count_of(names, "Float16_b 32x32"), 30 + 12);
    cr_expect_eq(count_of(names, "Bfp8_b 32x32"), 30 + 12);
    cr_expect_eq(count_of(names, "Float32 32x32"), 30 + 12 * float32_matmuls);
}

Test(ttnn_taps, the_tapped_output_is_the_tensor_on_wormhole) {
    check_formats("wh", 0);
}

Test(ttnn_taps, the_tapped_output_is_the_tensor_on_blackhole) {
    check_formats("bh", 1);
}

Test(ttnn_taps, a_wrong_element_in_a_copy_of_a_real_kernel_is_found_on_its_core) {
    expect_failure(run_ttnn("", "--tap all --capture good.dplog --tiles stats", OPS "add"), 0, "");
    sh_ok("mv 1.npy good.npy && mkdir -p copy/$(dirname " READER ") && "
          "sed 's/\\(.*src\\).push_back(.*/if (get_absolute_logical_x() == 2 \\&\\& get_absolute_logical_y() == 1) "
          "{ ((volatile uint16_t *)\\1.get_write_ptr())[17] = 0x4300; } &/' "
          "\"$(\"$TTNN_PYTHON\" " TTNN_TESTS "/root.py)/" READER "\" > copy/" READER);
    expect_failure(run_ttnn("TT_METAL_KERNEL_PATH=$PWD/copy", "--tap all --capture bad.dplog --tiles stats", OPS "add"),
                   0, "");
    struct result runs = sh("tt-dprint diff good.dplog bad.dplog");
    expect_failure(runs, 1, "");
    expect_has(runs.out, "0:2-1:NC");
    expect_has(runs.out, "[1, 1]");
    struct result tensor = sh("tt-dprint diff --buffer 2 bad.dplog good.npy");
    expect_has(tensor.out, "0:2-1:TR2");
    expect_has(tensor.out, "1 of 30720");
}

Test(ttnn_taps, results_are_those_of_a_run_without_a_tap) {
    expect_failure(run_ttnn("", "--tap all --tiles stats", OPS "add"), 0, "");
    sh_ok("mv 1.npy tapped.npy");
    expect_failure(run_ttnn("", "", OPS "add"), 0, "");
    sh_ok("cmp 1.npy tapped.npy");
}

Test(ttnn_taps, row_major_pages_appear_as_pages_for_the_chosen_op_and_core) {
    const char *script =
        put_script("rows = ttnn.from_buffer([float(i) for i in range(32)], [2, 16], ttnn.bfloat16, device)\n"
                   "ttnn.clone(rows)\nttnn.clone(rows)\nttnn.synchronize_device(device)");
    struct result result = run_ttnn("TT_METAL_DPRINT_CORES=0,0", "--tap all --op 2 --prefix none", script);
    cr_expect_eq(count_of(result.out, " page #0: 16 Float16_b at 0x"), 1, "%s", result.out);
    expect_has(result.out, "\n0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 \n");
    cr_expect_eq(count_of(result.out, "\n"), 2, "%s", result.out);
}

Test(ttnn_taps, a_wrong_list_is_refused_before_the_command_starts) {
    expect_failure(run_ttnn("", "--tap 0,32", "-c pass"), 2, "--tap names CB 32, and a wormhole has");
    expect_failure(run_ttnn("", "--find nan,zero", "-c pass"), 2, "nan or inf");
}
