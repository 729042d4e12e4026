/* tt-dprint run --riscs BR,NC --cb 0:Float16_b:2 examples/deadlock.c */
#include <dprint/kernel.h>

void kernel_main(void) {
#ifdef COMPILE_FOR_BRISC
    cb_reserve_back(0, 1);
    cb_push_back(0, 1);
#else
    DPRINT("asking for two pages\n");
    cb_wait_front(0, 2);
#endif
}
