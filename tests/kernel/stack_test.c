#include "tests/kernel/stack.h"

Test(stack, a_print_of_24_values_takes_at_most_192_bytes) {
    check_stack("riscv64-unknown-elf-gcc", "-O2");
}

Test(stack, an_overflow_is_reported) {
    put_kernel("k.c",
               "int deep(int n) { volatile int big[200]; big[0] = n; return n == 0 ? 0 : deep(n - 1) + big[0]; }",
               "DPRINT(\"{}\\n\", deep(9));");
    expect_result(run_file("k.c", "--riscs TR0"), 1, "", "stack overflow");
}
