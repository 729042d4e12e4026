/* docs/analysis.md finds the race between this kernel and consumer.c. */
#include <dprint/kernel.h>

void kernel_main(void) {
    for (uint32_t page = 1; page <= 4; page++) {
        cb_reserve_back(0, 1);
        volatile uint32_t *words = (volatile uint32_t *)get_write_ptr(0);
        cb_push_back(0, 1); /* the bug: this belongs after the loop */
        for (uint32_t i = 0; i < 8; i++) {
            words[i] = page;
        }
    }
}
