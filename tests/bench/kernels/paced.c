/* Prints the integer lines at a given pace. */
#include <dprint/kernel.h>

#include "paced.h"
#include "workloads.h"

static void work(uint32_t rounds) {
    if (rounds != 0) {
        __asm__ volatile("1: addi %0, %0, -1\nbnez %0, 1b" : "+r"(rounds));
    }
}

void kernel_main(void) {
    volatile struct pace *shared = (volatile struct pace *)PACE_ADDRESS;
    const uint32_t core =
        shared->core * dprint_tensix_riscs_() + DPRINT_RISC; /* or the capture would compress too well */
    const uint32_t lines = shared->lines;
    const uint32_t rounds = shared->work;
    const uint32_t wavering = shared->wavering;
    for (uint32_t line = 0; line < lines; line++) {
        work(rounds + (wavering != 0 ? scramble(core << 20 ^ line) & wavering : 0));
        DPRINT(INTEGER_FORMAT, workload_tile(core, line), workload_address(core, line));
        shared->printed[DPRINT_RISC] = line + 1;
    }
}
