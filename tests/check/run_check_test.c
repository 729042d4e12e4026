/* --check under `run`, on the emulator. */
#include "tests/support/shell.h"

#define RUN "tt-dprint run --check --cb 0:Float16_b:2 --cb 1:Float16_b:4 "
#define CONSUMER "for (int i = 0; i < 6; i++) { cb_wait_front(0, 1); cb_pop_front(0, 1); }"

TestSuite(run_check, .init = enter_test_folder);

static void put_unreserved_pushes(void) {
    put_kernel("a.c", "", "for (int i = 0; i < 6; i++) {\ncb_push_back(0, 1);\n}");
    put_kernel("b.cpp", "", CONSUMER);
}

Test(run_check, kernels_that_keep_the_rules_are_quiet_in_any_order) {
    put_kernel("a.c", "",
               "cb_push_back(0, 2);\n" /* an empty buffer has room */
               "for (int i = 0; i < 2; i++) { cb_reserve_back(0, 2); cb_push_back(0, 1); cb_push_back(0, 1); }\n"
               "for (int i = 0; i < 9; i++) { cb_push_back(1, 2); cb_pop_front(1, 2); }");
    put_kernel("b.cpp", "",
               "for (int i = 0; i < 3; i++) { cb_wait_front(0, 1); cb_wait_front(0, 2); cb_pop_front(0, 2); }");
    for (int seed = 1; seed <= 2; seed++) {
        expect_output(sh(RUN "--seed %d NC=a.c %s=b.cpp", seed, seed == 1 ? "BR" : "TR0"), "");
    }
}

Test(run_check, a_line_is_reported_once_with_its_cores_and_the_capture_has_it) {
    put_unreserved_pushes();
    const struct result live = sh(RUN "--on '(0,0)-(2,1)' --capture c.dplog NC=a.c BR=b.cpp");
    expect_failure(live, 1, ": NC at a.c:11 pushes 1 page of CB 0 that it has not reserved. ");
    expect_has(live.err, " Also on 5 more cores. It happens 24 times in all. [unreserved-push]\n");
    cr_expect_eq(count_of(live.err, "\n"), 1);
    expect_errors(sh("rm a.c; tt-dprint decode c.dplog"), live.err);
    const struct result decoded = sh("tt-dprint decode --format json c.dplog");
    const char *json = decoded.out;
    expect_errors(decoded, live.err);
    cr_expect_eq(count_of(json, "\n"), 1);
    expect_has(json, "\"type\":\"check\",\"kernel\":\"a\",");
    expect_has(json, "\"check\":\"unreserved-push\",\"action\":\"push\",\"count\":24,");
    expect_has(json, "a.c\",\"line\":11,\"callers\":[],\"cb\":0,\"pages\":1,\"capacity\":2,\"allowed\":0}");
    expect_has(sh_ok("tt-dprint info c.dplog"), "[unreserved-push]");
}

Test(run_check, a_pop_is_found_although_its_page_has_come_in_time) {
    put_kernel("a.c", "", "cb_reserve_back(0, 2);\ncb_push_back(0, 2);");
    put_kernel("b.c", "", "cb_wait_front(0, 1);\ncb_pop_front(0, 2);");
    expect_output(sh(RUN "TR2=a.c TR0=b.c"), ""); /* a compute kernel's block may have padding */
    expect_errors(sh(RUN "--device emu:blackhole TR2=a.c BR=b.c"),
                  "tt-dprint: error: core 0,0: BR at b.c:11 pops 2 pages of CB 0, and has waited for only 1. The "
                  "pages were there this time, but nothing makes sure of that. [unwaited-pop]\n");
}

Test(run_check, a_block_over_the_end_names_its_line_and_the_caller) {
    put_kernel("a.cpp", "__attribute__((noinline)) void pass(int n) { cb_push_back(1, n); cb_pop_front(1, n); }",
               "pass(3);\npass(2);\nDPRINT(\"goes on\\n\");");
    const struct result result = sh(RUN "--prefix none a.cpp");
    expect_result(result, 1, "goes on\n", " (called from a.cpp:11) pushes 2 pages of CB 1 from page 3 of 4. A block");
    cr_expect_eq(count_of(result.err, "[split-block]"), 2);
}

Test(run_check, a_call_that_never_returns_has_its_finding) {
    put_kernel("a.c", "", "cb_reserve_back(0, 3);");
    put_kernel("b.c", "", "cb_pop_front(5, 1);");
    expect_failure(sh(RUN "a.c"), 1,
                   "BR at a.c:10 reserves 3 pages of CB 0, which has only 2. [oversized-wait]\ntt-dprint: deadlock");
    const struct result halted = sh(RUN "b.c");
    expect_failure(halted, 1, "BR at b.c:10 pops 1 page of CB 5, which this core does not have. [missing-buffer]\n");
    expect_has(halted.err, "halted: it used CB 5");
}

Test(run_check, an_overflow_names_the_largest_frame_and_its_variable) {
    put_kernel("a.c", "", "\nvolatile uint32_t table[600];\nfor (int i = 0; i < 600; i++) { table[i] = i; }");
    expect_output(sh(RUN "BR=a.c"), "");
    const struct result result = sh(RUN "TR1=a.c");
    expect_failure(result, 1, "TR1 in a overflows its stack, which has at most 2048 bytes. The largest frame has 24");
    expect_has(result.err, ", and `table` at a.c:11 takes 2400 of them. [stack-overflow]\n");
    expect_has(result.err, "fault: stack overflow");
}

Test(run_check, a_known_finding_is_silenced_by_its_check_and_line) {
    put_unreserved_pushes();
    expect_failure(sh(RUN "--check-ignore 'overrun, Unreserved_Push : a.c : 11' NC=a.c BR=b.cpp"), 0,
                   "--check-ignore has silenced 4 findings\n");
    expect_failure(sh(RUN "--check-ignore unreserved-push:a.c:12,unreserved-push:.c --check-ignore early-pop:a.c "
                          "NC=a.c BR=b.cpp"),
                   1, "[unreserved-push]");
}

Test(run_check, wrong_options_are_refused) {
    put_kernel("a.c", "", "");
    expect_failure(sh(RUN "--check-ignore push a.c"), 2, "no check is named 'push'. They are unreserved-push, ");
    expect_failure(sh(RUN "--check-ignore overrun:a.c:x a.c"), 2, "takes CHECK[:FILE[:LINE]]");
    expect_failure(sh(RUN "--when-full drop a.c"), 2, "--check must lose no finding");
    expect_failure(sh("tt-dprint run --check-ignore overrun a.c"), 2, "--check-ignore needs --check");
}

Test(run_check, without_the_option_nothing_is_found) {
    put_unreserved_pushes();
    expect_output(sh("tt-dprint run --cb 0:Float16_b:2 NC=a.c BR=b.cpp"), "");
}
