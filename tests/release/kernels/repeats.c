#include <dprint/kernel.h>

void kernel_main(void) {
    for (uint32_t i = 0; i < 5; i++) {
        DPRINT_ONCE("once {}\n", i);
        DPRINT_EVERY(2, "every {}\n", i);
    }
}
