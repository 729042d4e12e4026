/* tt-dprint run --check --riscs BR,NC --cb 0:Float16_b:2 examples/no_reserve.c */
#include <dprint/kernel.h>

void kernel_main(void) {
    for (int page = 0; page < 4; page++) {
#ifdef COMPILE_FOR_NCRISC
        cb_push_back(0, 1);
#else
        cb_wait_front(0, 1);
        cb_pop_front(0, 1);
#endif
    }
}
