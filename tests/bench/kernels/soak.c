/* Counts for ever, slowly enough for the 32-bit stamp to wrap several times in 100 million prints. */
#include <dprint/kernel.h>

#include "workloads.h"

void kernel_main(void) {
    for (uint32_t i = 0;; i++) {
        for (volatile uint32_t pause = 0; pause < 12; pause++) {
        }
        DPRINT("{} {}\n", i, scramble(i));
    }
}
