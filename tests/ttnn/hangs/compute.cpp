#include "api/compute/common.h"
#include "api/compute/compute_kernel_hw_startup.h"
#include "api/compute/tile_move_copy.h"
#include "api/dataflow/circular_buffer.h"
#include "api/debug/assert.h"
#include "cases.hpp"

// Newer trees have another name for copy_tile_init, which older ones lack.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

void kernel_main() {
    compute_kernel_hw_startup(4, 16);
    switch (own_case()) {
    case NO_MATH:
        tile_regs_wait(); // no math
        pack_tile(0, 16);
        tile_regs_release();
        break;
    case COMPUTE_PAGES:
        CircularBuffer(5).wait_front(2); // compute pages
        break;
    case COMPUTE_ROOM:
        for (uint32_t page = 0; page < 3; page++) {
            cb_reserve_back(16, 1); // compute room
            cb_push_back(16, 1);
        }
        break;
    case COMPUTE_CYCLE:
        copy_tile_init(4);
        cb_wait_front(4, 1); // compute input
        tile_regs_acquire();
        copy_tile(4, 0, 0);
        tile_regs_commit();
        tile_regs_wait();
        pack_tile(0, 16);
        tile_regs_release();
        cb_push_back(16, 1);
        break;
    case MAILBOX:
        MATH((void)mailbox_read(ThreadId::UnpackThreadId)); // mailbox
        break;
    case COMPUTE_ASSERT:
        PACK(ASSERT(get_common_arg_val<uint32_t>(1) == 9)); // compute assert
        break;
    }
}
