// Copies CB 0 to CB 16. The comment at the end of a line names the case that is found there.
#include "api/compute/common.h"
#include "api/compute/tile_move_copy.h"
#include "cases.hpp"

void kernel_main() {
    compute_kernel_hw_startup(0, 16);
    copy_init(0);
    for (uint32_t page = 0; page < pages; page++) {
        cb_wait_front(0, 1);
        tile_regs_acquire();
        copy_tile(0, 0, 0);
        tile_regs_commit();
        cb_pop_front(0, 1);
        if (!CHOSEN(packer_unreserved)) {
            cb_reserve_back(16, 1);
        }
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
        cb_push_back(16, 1); // packer_unreserved
    }
    if (CHOSEN(unpacker_unwaited)) {
        cb_pop_front(0, 1); // unpacker_unwaited
    }
}
