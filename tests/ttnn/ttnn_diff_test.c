/* `diff` of the tapped tiles of real ops, against what ttnn reads back and against another run. */
#include "tests/ttnn/ttnn.h"

static void start(void) {
    require_ttnn();
    allow_message("waited for room to print"); /* a tap of every tile outruns the host */
}

TestSuite(ttnn_diff, .init = start);

static void tap(const char *capture, const char *arguments) {
    const char *options = text_of("--tap all --stats --capture %s", capture);
    expect_failure(run_ttnn("", options, text_of(TTNN_TESTS "/diffed_ops.py %s", arguments)), 0, "");
}

/* In both ops, the packer pushes only the result. */
static void check_ops(const char *chip, const char *dtypes, size_t dtype_count) {
    use_chip(chip);
    tap("c.dplog", text_of("ops %s", dtypes));
    const char *reports =
        sh_ok("for dtype in %s; do "
              "tt-dprint diff --op $(cat add-$dtype.op) --risc TR2 c.dplog add-$dtype.npy && "
              "tt-dprint diff --op $(cat matmul-$dtype.op) --risc TR2 c.dplog matmul-$dtype.npy || exit; done",
              dtypes);
    cr_expect_eq(count_of(reports, "24 compared, 0 with mismatches\nElements:      0 of 14000 "), dtype_count, "%s",
                 reports);
    cr_expect_eq(count_of(reports, "24 compared, 0 with mismatches\nElements:      0 of 24576 "), dtype_count, "%s",
                 reports);
    cr_expect_eq(count_of(reports, "Verdict:       the pushed pages match\n"), 2 * dtype_count, "%s", reports);
    cr_expect_eq(count_of(reports, "Largest error: 0\n"), 2 * dtype_count, "%s", reports);
}

/* ttsim's Wormhole refuses ttnn's float32 ops, also without a tap. */
Test(ttnn_diff, a_ragged_add_and_a_matmul_in_blocks_match_on_wormhole) {
    check_ops("wh", "bfloat16 bfloat8_b", 2);
}

Test(ttnn_diff, a_ragged_add_and_a_matmul_in_blocks_match_on_blackhole) {
    check_ops("bh", "bfloat16 bfloat8_b float32", 3);
}

static void check_chain(const char *chip) {
    use_chip(chip);
    tap("good.dplog", "chain good");
    sh_ok("mv copy.npy golden.npy");
    tap("planted.dplog", "chain planted");
    const char *copy = sh_ok("cat copy.op");

    struct result result = sh("tt-dprint diff --op %s planted.dplog golden.npy", copy);
    cr_expect_eq(result.status, 1);
    expect_has(result.out, "Golden tile 34: 1 of 384 elements differ, in [1, 64:96, 128:140]\n    0:3-0:NC, op ");
    expect_has(result.out, "    [1, 70, 133]: printed 128, golden ");
    expect_has(result.out, "40 compared, 1 with mismatches\n");

    result = sh("tt-dprint diff good.dplog planted.dplog");
    cr_expect_eq(result.status, 1);
    expect_has(result.out, text_of("The runs first differ in op %s ", copy));
    expect_has(result.out, ", in CB 0 on core 0:3-0, at tile #4:\n");
    expect_has(result.out, text_of("Later ops that differ: %s\n", sh_ok("cat last.op")));

    tap("subtracting.dplog", "chain subtracting");
    result = sh("tt-dprint diff --pcc 0.99 good.dplog subtracting.dplog");
    expect_has(result.out, text_of("The runs first differ in op %s ", sh_ok("cat last.op")));
    expect_has(result.out, "Its inputs that still agree: CB 0 (40 tiles), CB 1 (40 tiles)\n"
                           "Its results that differ: CB 2 (40 of 40 tiles)\n");
}

Test(ttnn_diff, a_planted_element_and_a_changed_op_are_found_on_wormhole) {
    check_chain("wh");
}

Test(ttnn_diff, a_planted_element_and_a_changed_op_are_found_on_blackhole) {
    check_chain("bh");
}

Test(ttnn_diff, row_major_pages_match_the_rows_of_the_tensor) {
    const char *script =
        put_script("import numpy as np\n"
                   "golden = np.arange(2 * 5 * 20, dtype=np.float32).reshape(2, 5, 20)\n"
                   "ttnn.clone(ttnn.from_buffer(golden.ravel().tolist(), [2, 5, 20], ttnn.bfloat16, device))\n"
                   "ttnn.synchronize_device(device)\ngolden[1, 3, 17] = -1\nnp.save('golden', golden)");
    expect_failure(run_ttnn("", "--tap all --stats --capture c.dplog", script), 0, "");
    struct result result = sh("tt-dprint diff c.dplog golden.npy");
    expect_has(result.out, "    [1, 3, 17]: printed 177, golden -1\n");
    expect_has(result.out, "10 compared, 1 with mismatches\nElements:      1 of 200 ");
}

/* Op 1 starts before any name is known. The two variants give the same bits. */
Test(ttnn_diff, a_tap_takes_an_op_by_its_name_and_an_added_op_is_no_difference) {
    const char *script = put_script("import sys\n"
                                    "x = ttnn.full([128, 256], 1.0, ttnn.bfloat16, ttnn.TILE_LAYOUT, device)\n"
                                    "for _ in range(int(sys.argv[1])): x = ttnn.clone(x)\n"
                                    "y = ttnn.add(x, x)\n"
                                    "for _ in range(3): ttnn.clone(y)\n"
                                    "ttnn.add(y, x).cpu()");
    expect_failure(run_ttnn("", "--tap all --quiet --capture all", text_of("%s 0", script)), 0, "");
    expect_failure(run_ttnn("", "--tap all --quiet --capture more", text_of("%s 2", script)), 0, "");
    expect_failure(run_ttnn("", "--tap all --op 'binary*' --quiet --capture named", text_of("%s 2", script)), 0, "");
    expect_has(sh_ok("tt-dprint decode --stats named"), "192 prints from 64 RISCs, 0 lost");
    expect_has(sh_ok("tt-dprint diff --op ttnn.add named all"), "No tapped tile differs: 192 compared, of 2 ops.\n");
    const char *report = sh_ok("tt-dprint diff all more");
    cr_expect_eq(count_of(report, "Not compared, since only run B has it: op "), 2, "%s", report);
    expect_has(report, "The pushed pages agree. A tap does not see ");
}
