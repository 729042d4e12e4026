/* Hang reports of `run` and `dump`, on the emulator. */
#include "tests/hang/unwrapped.h"

#define CBS "--cb 0:Float16_b:2 --cb 1:Float32:1 "

TestSuite(run_hang, .init = enter_test_folder);

Test(run_hang, a_cycle_is_named_at_once_with_each_line_and_the_capture_has_it) {
    put_kernel("a.c", "", "DPRINT(\"starting\\n\");\ncb_wait_front(1, 1);\ncb_push_back(0, 1);");
    put_kernel("b.cpp", "", "\n\ncb_wait_front(0, 2);\ncb_push_back(1, 1);");
    const char *report =
        "tt-dprint: deadlock: no kernel can continue on chip 0\n"
        "  This is a deadlock on 4 cores (0,0 to 1,1): BR waits at a.c:11 for a push to CB 1 by NC, which waits at "
        "b.cpp:12 for a\n"
        "      push to CB 0 by BR.\n"
        "  CB 1 has had 0 pages pushed by NC and 0 popped.\n"
        "  4 cores (0,0 to 1,1):\n"
        "    BR   a.c:11    waits in cb_wait_front for 1 filled page of CB 1, which has 0 filled and 1 free; its last "
        "print on\n"
        "         core 0,0 was at a.c:10: starting\n"
        "    NC   b.cpp:12  waits in cb_wait_front for 2 filled pages of CB 0, which has 0 filled and 2 free\n";
    struct result result = sh("tt-dprint run --on '(0,0)-(1,1)' --capture c.dplog " CBS "BR=a.c NC=b.cpp");
    cr_expect_eq(result.status, 1);
    expect_errors(result, report);
    expect_errors(sh("tt-dprint decode c.dplog"), report);
    struct result json = sh("tt-dprint decode --format json c.dplog");
    expect_has(json.out, "\"deadlock\":true");
    expect_errors(json, report);
}

Test(run_hang, two_ranks_give_one_report_without_their_kernels) {
    put_kernel("a.c", "", "cb_wait_front(0, 1);");
    put_kernel("b.c", "", "cb_reserve_back(1, 2);");
    expect_failure(sh("OMPI_COMM_WORLD_RANK=3 tt-dprint run --capture a.dplog " CBS "a.c"), 1,
                   "can continue on chip 0\n");
    expect_failure(sh("OMPI_COMM_WORLD_RANK=1 tt-dprint run --capture b.dplog " CBS "b.c"), 1,
                   "can continue on chip 0\n");
    expect_failure(
        sh("rm a.c b.c; tt-dprint decode a.dplog b.dplog"), 0,
        "tt-dprint: deadlock: no kernel can continue on chip 0 of ranks 1 and 3\n"
        "  On core 0,0 of chip 0 of rank 1, BR waits at b.c:10 for 2 free pages of CB 1, which holds only 1.\n"
        "  On core 0,0 of chip 0 of rank 3, BR waits at a.c:10 for 1 page of CB 0, but no kernel there pushes to "
        "it.\n");
}

Test(run_hang, a_wait_in_a_helper_has_the_line_of_its_only_caller) {
    put_kernel("k.c", "__attribute__((noinline)) static void reserve(uint32_t pages) { cb_reserve_back(1, pages); }",
               "\nreserve(get_arg_val(0));");
    struct result result = sh("tt-dprint run --args 2 " CBS "k.c");
    expect_failure(result, 1, "for 2 free pages of CB 1, which has 0 filled and 1 free (called from k.c:11)\n");
    expect_has(result.err, "of CB 1, which holds only 1.");
}

Test(run_hang, a_producer_in_a_loop_of_its_own_is_found_after_the_limit) {
    put_kernel("a.c", "", "cb_wait_front(0, 1);");
    put_kernel("b.c", "static volatile int flag;", "while (flag == 0) {}\ncb_push_back(0, 1);");
    struct result result = sh("tt-dprint run --hang-after 50ms --on-hang stop --capture c " CBS "BR=a.c NC=b.c");
    expect_has(sh("tt-dprint info c").out, "Ending:    stopped after a hang report\n");
    expect_failure(result, 1, "tt-dprint: hang: nothing has moved for ");
    expect_has(result.err, "\n  On core 0,0, NC is running at b.c:10, in no known wait");
    cr_expect_eq(count_of(result.err, "tt-dprint"), 1);
}

Test(run_hang, a_run_that_goes_on_after_a_report_succeeds) {
    put_kernel("k.c", "", "for (volatile uint32_t i = 0; i < 3000000; i = i + 1) {}\nDPRINT(\"done\\n\");");
    expect_result(sh("tt-dprint run --hang-after 1ms k.c"), 0, "0:0-0:BR: done\n", "hang: nothing has moved");
    cr_expect_str_empty(sh("tt-dprint run --hang-after 0 k.c").err);
}

/* Between two samples the emulator always runs long enough for a push, however busy the host is. */
Test(run_hang, pages_that_move_are_no_hang) {
    put_kernel("k.c", "", "for (int i = 0; i < 100000; i++) { cb_push_back(0, 1); cb_pop_front(0, 1); }");
    struct result result = sh("tt-dprint run --hang-after 1ms --on-hang stop " CBS "k.c");
    cr_expect_eq(result.status, 0);
    cr_expect_str_empty(result.err);
}

Test(run_hang, an_assertion_ends_the_run_though_others_spin_and_nothing_is_shown) {
    put_kernel("k.c", "",
               "if (get_absolute_logical_x() != 1) { for (volatile int i = 0; i == 0;) {} }\n"
               "DPRINT_ASSERT(get_absolute_logical_y() == 5, \"no\\n\");");
    expect_result(sh("TT_METAL_DPRINT_CORES=0,0 tt-dprint run --hang-after 0 --on '(0,0)-(2,0)' k.c"), 1, "",
                  "tt-dprint: 0:1-0:BR: halted by a failed assertion at k.c:11\n");
}

Test(run_hang, metals_assert_is_off_until_it_is_asked_for) {
    put_kernel("k.cpp", "#include \"api/debug/assert.h\"", "ASSERT(get_chip_id() == 0);\nASSERT(get_chip_id() == 7);");
    expect_output(sh("tt-dprint run k.cpp"), "");
    expect_failure(sh("tt-dprint run --asserts k.cpp"), 1, "0:0-0:BR: halted by a failed assertion at k.cpp:11\n");
}

Test(run_hang, dump_gives_the_report_from_an_image) {
    put_kernel("k.c", "", "cb_push_back(0, 1);\ncb_wait_front(0, 2);");
    sh_ok("riscv64-unknown-elf-gcc k.c $(tt-dprint cflags) -o k.elf");
    expect_failure(sh("tt-dprint run --save-l1 l1.bin " CBS "k.elf"), 1, "deadlock: no kernel can continue");
    struct result dump = sh("tt-dprint dump --image l1.bin k.elf");
    expect_result(dump, 0, "", "k.c:11  waits in cb_wait_front for 2 filled pages of CB 0, which has 1 filled");
    expect_has(dump.err, "This is a deadlock on core 0,0: BR waits at k.c:11 for a push to CB 0 by itself.");
}

Test(run_hang, options_that_make_no_sense_are_refused) {
    put_kernel("k.c", "", "");
    expect_failure(sh("tt-dprint run --hang-after soon k.c"), 2, "--hang-after");
    expect_failure(sh("tt-dprint run --on-hang wait k.c"), 2, "--on-hang");
    expect_failure(sh("tt-dprint run --hang-after 0 --on-hang stop k.c"), 2, "--on-hang stop would never act");
}
