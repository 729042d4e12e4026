/* What tt-metal's firmware does for us: the log of launches, the state of prints, and the guard of each stack. */
#include <stdlib.h>

#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_launch, .init = require_ttnn);

#define ONE_CORE "TT_METAL_DPRINT_CORES=0,0"

/* Python for a kernel that fills an array of so many words on the packer's stack. */
#define FILLER \
    "def filler(words, call='fill()'):\n" \
    "    return COMPUTE_HEADERS + ('__attribute__((noinline)) inline void fill() { volatile uint32_t a[%d]; '\n" \
    "        'for (auto &word : a) word = 1; }\\nvoid kernel_main() { PACK((%s)); }' % (words, call))\n"

#define TOO_DEEP " may overflow the stack of TR2: its deepest calls take "
#define OVERFLOWED "0:0-0:TR2: kernel Kernel_Source_Code has overflowed its stack in op 1"

Test(ttnn_launch, a_kernel_without_a_print_is_logged_with_its_name_and_op) {
    const char *script = put_script("ttnn.add(full(device, 1.0), full(device, 2.0)).to_list()");
    struct result result = run_ttnn("TT_METAL_DPRINT_CORES=0,0", "--format json --context", script);
    expect_output(result, NULL);
    cr_expect_eq(count_of(result.out, "\"type\":\"launch\""), 5, "%s", result.out);
    cr_expect_eq(count_of(result.out, "BinaryNgDeviceOperation"), 5);
    expect_has(result.out, "reader_interleaved_no_bcast");
    expect_has(result.out, "writer_interleaved_no_bcast");
    expect_has(result.out, "eltwise_binary_no_bcast");
}

Test(ttnn_launch, a_kernel_that_turns_its_prints_off_is_still_watched) {
    const char *script = put_script("stuck = program(nc='DPRINT(\"hidden\\\\n\"); cb_wait_front(0, 1);', cbs={0: 1})\n"
                                    "stuck.kernels[0].defines = [('FORCE_DPRINT_OFF', '1')]\n"
                                    "ttnn.generic_op([full(device, 1.0), full(device, 0.0)], stuck)");
    struct result result = run_ttnn("", "--hang-after 2s --on-hang stop", script);
    expect_result(result, 1, "", "waits in cb_wait_front");
}

/* The simulator counts instructions. Stock's first print takes 126 or more. */
Test(ttnn_launch, the_first_print_of_each_risc_takes_at_most_125_clocks) {
    const char *script = put_script("now = '*(volatile uint32_t *)RISCV_DEBUG_REG_WALL_CLOCK_L'\n"
                                    "body = 'uint32_t t = %s; DPRINT(\"{} {}, \", t, t); t = %s - t;' % (now, now)\n"
                                    "body += 'DPRINT(\"took {}\\\\n\", t);'\n"
                                    "run(device, br=body, nc=body, compute=body)");
    const char *out = run_ttnn(ONE_CORE, "", script).out;
    cr_expect_eq(count_of(out, "took "), 5);
    for (const char *at = out; (at = strstr(at, "took ")) != NULL; at++) {
        cr_expect_leq(strtoul(at + strlen("took "), NULL, 10), 125, "%s", out);
    }
}

static void check_prints(const char *variables) {
    const char *script =
        put_script("body = 'DPRINT(\"a\\\\n\"); asm volatile(\"li tp, 41\" ::: \"tp\"); DPRINT(\"b\\\\n\");'\n"
                   "for _ in range(2):\n    run(device, br=body, nc=body, compute=body)");
    struct result result = run_ttnn(text_of(ONE_CORE " %s", variables), "", script);
    expect_failure(result, 0, "");
    cr_expect_eq(count_of(result.out, ": a\n"), 10, "%s", result.out);
    cr_expect_eq(count_of(result.out, ": b\n"), 10, "%s", result.out);
}

Test(ttnn_launch, each_risc_prints_in_each_launch_whatever_tp_holds) {
    check_prints("");
    use_chip("bh");
    check_prints("");
}

Test(ttnn_launch, the_firmware_still_fits_beside_the_watcher_and_assertions) {
    check_prints("TT_METAL_WATCHER=1000");
    check_prints("TT_METAL_LIGHTWEIGHT_KERNEL_ASSERTS=1 TT_METAL_LLK_ASSERTS=1");
}

/* The packer's stack has 912 bytes, above the variables of the firmware. A kernel's start takes 16 of them. */
Test(ttnn_launch, a_stack_that_overflows_is_reported_with_its_risc_and_kernel) {
    const char *script = put_script(text_of("%srun(device, compute=filler(256))", FILLER));
    for (int run = 0; run < 2; run++) {
        struct result result = run_ttnn("", "", script);
        expect_failure(result, 1, OVERFLOWED);
        cr_expect_eq(count_of(result.err, "overflowed"), 1);
        expect_has(result.err, TOO_DEEP "1040 bytes, and there is room for 912.");
    }
}

Test(ttnn_launch, an_overflow_that_the_code_does_not_show_is_reported_too) {
    const char *script = put_script(
        text_of("%srun(device, compute=filler(256, '({ void (*volatile call)() = fill; call(); })'))", FILLER));
    struct result result = run_ttnn("", "", script);
    expect_failure(result, 1, OVERFLOWED);
    expect_lacks(result.err, TOO_DEEP);
}

Test(ttnn_launch, a_stack_that_is_full_to_its_last_word_is_not_reported) {
    const char *script = put_script(text_of("%srun(device, compute=filler((912 - 16) // 4))", FILLER));
    expect_output(run_ttnn("", "", script), "");
}

Test(ttnn_launch, a_kernel_that_overflows_and_never_ends_is_named_before_the_hang) {
    const char *script =
        put_script("run(device, compute='PACK(({ volatile uint32_t a[256]; a[0] = 1; while (a[0]); }));')");
    struct result result = run_ttnn("", "--hang-after 2s --on-hang stop", script);
    expect_failure(result, 1, TOO_DEEP);
    expect_has(result.err, "tt-dprint: hang: ");
    cr_expect_lt(strstr(result.err, TOO_DEEP), strstr(result.err, "tt-dprint: hang: "));
}
