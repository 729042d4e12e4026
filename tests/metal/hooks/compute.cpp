// Calls every function of a compute RISC that has a hook. The test finds a line by its comment.
#include "api/compute/cb_api.h"
#include "api/compute/reg_api.h"

void kernel_main() {
    cb_wait_front(1, 2);                   // pages
    cb_reserve_back(2, 3);                 // room
    UNPACK(wait_for_next_context(2));      // poll
    tensix_sync();                         // sync
    const uint32_t word = mailbox_read(1); // mailbox
    tile_regs_acquire();                   // acquire
    tile_regs_wait();                      // wait
    cb_push_back(4, 1);                    // function
    cb_pop_front(7, 1);
    LLK_ASSERT(word != 9, "nine"); // assertion
}
