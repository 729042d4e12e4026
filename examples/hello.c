/* tt-dprint run --on '(0,0)-(1,0)' --riscs BR,TR0 examples/hello.c */
#include <dprint/kernel.h>

void kernel_main(void) {
    uint32_t x = get_absolute_logical_x();
    uint32_t y = get_absolute_logical_y();
    DPRINT("hello from ({},{}): mask {:#06x}, scale {:.2f}\n", x, y, 0x2Au << x, 0.5f + (float)x);
}
