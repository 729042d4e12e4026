#include <dprint/kernel.h>

void kernel_main(void) {
    DPRINT("served {}\n", 1);
}
