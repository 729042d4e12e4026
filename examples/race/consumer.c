#include <dprint/kernel.h>

void kernel_main(void) {
    for (uint32_t page = 1; page <= 4; page++) {
        cb_wait_front(0, 1);
        const volatile uint32_t *words = (const volatile uint32_t *)get_read_ptr(0);
        DPRINT("page {} ends in {}\n", page, words[7]);
        cb_pop_front(0, 1);
    }
}
