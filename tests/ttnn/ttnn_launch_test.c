/* What tt-metal's firmware does for us: the log of launches, the state of prints, and the guard of each stack. */
#include "tests/ttnn/ttnn.h"

TestSuite(ttnn_launch, .init = require_ttnn);

#define ONE_CORE "TT_METAL_DPRINT_CORES=0,0"

/* Python for a kernel that fills an array of so many words on its stack, in its first frame or in a later one. */
#define FILLER \
    "def filler(words, inlining):\n" \
    "    return COMPUTE_HEADERS + ('__attribute__((%s)) inline void fill() { volatile uint32_t a[%d]; '\n" \
    "        'for (auto &word : a) word = 1; }\\nvoid kernel_main() { PACK(fill()); }' % (inlining, words))\n"

Test(ttnn_launch, a_kernel_without_a_print_is_logged_with_its_name_and_op) {
    const char *script = put_script("ttnn.add(full(device, 1.0), full(device, 2.0)).to_list()");
    expect_output(run_ttnn("", "--trace t.json --capture c.dplog", script), "");
    const char *ends = sh_ok("tt-dprint decode --format json c.dplog | grep launch_end");
    cr_expect_eq(count_of(ends, "BinaryNgDeviceOperation"), count_of(ends, "\n"), "%s", ends);
    expect_has(ends, "reader_interleaved_no_bcast");
    expect_has(ends, "writer_interleaved_no_bcast");
    expect_has(ends, "eltwise_binary_no_bcast");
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

/* The packer's stack has 912 bytes, above the variables of the firmware. */
Test(ttnn_launch, a_stack_that_overflows_is_reported_with_its_risc_and_kernel) {
    static const char *const inlinings[] = {"always_inline", "noinline"};
    for (size_t i = 0; i < COUNT_OF(inlinings); i++) {
        const char *script = put_script(text_of("%srun(device, compute=filler(256, '%s'))", FILLER, inlinings[i]));
        struct result result = run_ttnn("", "", script);
        expect_failure(result, 1, "0:0-0:TR2: kernel Kernel_Source_Code has overflowed its stack in op 1");
        cr_expect_eq(count_of(result.err, "overflowed"), 1);
    }
}

Test(ttnn_launch, a_stack_that_is_full_to_its_last_word_is_not_reported) {
    const char *script = put_script(text_of("%srun(device, compute=filler(912 // 4, 'always_inline'))", FILLER));
    expect_result(run_ttnn("", "", script), 0, "", "");
}

Test(ttnn_launch, a_kernel_that_overflows_and_never_ends_is_reported_too) {
    const char *script =
        put_script("run(device, compute='PACK(({ volatile uint32_t a[256]; a[0] = 1; while (a[0]); }));')");
    struct result result = run_ttnn("", "--hang-after 2s --on-hang stop", script);
    expect_failure(result, 1, "TR2: kernel Kernel_Source_Code has overflowed its stack");
}
