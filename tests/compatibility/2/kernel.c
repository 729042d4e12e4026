/* Two ops with runs of prints and a tile, and then a wait that never ends. */
#include <dprint/kernel.h>

#ifdef DPRINT_OP_ID_
static void start_op(uint32_t op) {
    dprint_kernel_end();
    DPRINT_OP_ID_() = op;
    dprint_kernel_begin();
}
#else
#define start_op(op) (void)(op)
#endif

void kernel_main(void) {
    for (uint32_t op = 11; op <= 12; op++) {
        start_op(op);
        for (uint32_t i = 0; i < 40; i++) {
            DPRINT("{} {} {} {}\n", i, 2048 * (i % 24), i * i % 7, i * 0x9E3779B1u);
        }
    }
    cb_push_back(0, 1);
    DPRINT_TILE(0, 0, 5);
    cb_wait_front(0, 2);
}
