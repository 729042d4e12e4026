#include <dprint/kernel.h>

#ifndef COUNT
#define COUNT 500
#endif
#ifndef HANG
#define HANG 0
#endif

static volatile uint32_t never;

/* Prints the numbers below COUNT. Every tenth print is a long one, which travels in fragments. */
void kernel_main(void) {
    for (uint32_t i = 0; i < COUNT; i++) {
        if (i % 10 == 9) {
            DPRINT("{} {}\n", i, "is a print that is sent in fragments");
        } else {
            DPRINT("{}\n", i);
        }
    }
    while (HANG && never == 0) {
        invalidate_l1_cache();
    }
}
