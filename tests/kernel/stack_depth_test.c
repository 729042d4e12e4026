/* The use of the stack, as it is read from a kernel's code. */
#include "decoder/elf/stack_depth.h"

#include "decoder/elf/kernel_file.h"
#include "tests/support/shell.h"

/* Each function's frame has exactly the bytes that it is given. */
#define MACROS \
    ".macro begin name, bytes\n.globl \\name\n.type \\name, @function\n\\name: addi sp, sp, -\\bytes\n.endm\n" \
    ".macro leave bytes\naddi sp, sp, \\bytes\n.endm\n" \
    ".macro end name\nret\n.size \\name, . - \\name\n.endm\n" \
    "begin small, 32; leave 32; end small\n" \
    "begin large, 256; leave 256; end large\n"

static struct stack_use use_of(const char *code) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    struct dprint_error error;
    put_file("k.s", text_of("%s%s\n", MACROS, code));
    sh_ok("riscv64-unknown-elf-gcc -march=rv32im -mabi=ilp32 -nostdlib k.s -o k.elf");
    cr_assert(kernel_file_open(&file, "k.elf", &error), "%s", error.message);
    return stack_use_of(file.elf, (uint32_t)file.entry);
}

Test(stack_depth, the_deepest_chain_of_calls_counts) {
    const struct stack_use use = use_of("begin middle, 64; call large; call small; leave 64; end middle\n"
                                        "begin _start, 16; call small; call middle; call large; leave 16; end _start");
    cr_expect_eq(use.frame, 16);
    cr_expect_eq(use.deepest, 16 + 64 + 256);
    cr_expect_eq(use.largest_frame, 256);
}

Test(stack_depth, a_tail_call_comes_after_the_frame_is_gone) {
    cr_expect_eq(use_of("begin _start, 16; leave 16; tail large; end _start").deepest, 256);
}

Test(stack_depth, a_function_may_have_several_frames_and_ends) {
    cr_expect_eq(use_of("begin _start, 48; leave 48; ret; leave 48; addi sp, sp, -48; leave 48; end _start").frame, 48);
}

Test(stack_depth, a_frame_may_be_beyond_the_reach_of_one_instruction) {
    const char *code = "begin _start, 16; li t0, -5008; add sp, sp, t0; li t0, 5008; add sp, sp, t0; end _start";
    cr_expect_eq(use_of(code).frame, 5024);
}

Test(stack_depth, what_the_code_does_not_show_is_left_out) {
    const char *code = "begin back, 32; call _start; leave 32; end back\n"
                       "begin _start, 16; call back; la a0, large; jalr a0; jal t3, large; add sp, sp, a1; end _start";
    cr_expect_eq(use_of(code).deepest, 16 + 32);
}
