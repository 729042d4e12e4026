/* tt-dprint run --hang-after 1 --on-hang stop examples/hang.c */
#include <dprint/kernel.h>

static volatile uint32_t semaphore;

void kernel_main(void) {
    for (uint32_t block = 0; block < 1000; block++) {
        DPRINT("block {}\n", block);
    }
    DPRINT("waiting for the semaphore\n");
    while (semaphore == 0) {
        invalidate_l1_cache();
    }
}
