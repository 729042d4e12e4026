/* What the compiler wrapper of `exec` records in a kernel as absolute symbols, which cost the kernel no byte. */
#pragma once

/* The value of DPRINT_WITHOUT_ with which the kernel was compiled, if it was. */
#define KERNEL_WITHOUT_SYMBOL "dprint_without"

enum {
    KERNEL_WITHOUT_TAPS = 1, /* and without the scan of --find */
    KERNEL_WITHOUT_PRINTS = 2,
    KERNEL_WITHOUT_WAIT_MARKS = 4,
    KERNEL_WITHOUT_ANYTHING = 7,
};
