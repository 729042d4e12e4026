#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/dataflow_buffer.h"
#include "cases.hpp"

void kernel_main() {
    auto *semaphore = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_semaphore(1));
    switch (own_case()) {
    case TOO_FEW_PAGES:
    case HELPER:
        cb_reserve_back(0, 1);
        cb_push_back(0, 1);
        break;
    case NO_ROOM:
        for (uint32_t page = 0; page < 3; page++) {
            cb_reserve_back(1, 1); // no room
            cb_push_back(1, 1);
        }
        break;
    case SEMAPHORE:
    case ODD_CORE:
        noc_semaphore_inc(get_noc_addr(get_semaphore(1)),
                          own_case() == ODD_CORE && get_absolute_logical_x() == 2 && get_absolute_logical_y() == 5 ? 1
                                                                                                                   : 2);
        noc_async_atomic_barrier();
        break;
    case OBJECT_CYCLE:
        DataflowBuffer(3).wait_front(2); // buffer object
        DataflowBuffer(2).push_back(1);
        break;
    case COMPUTE_PAGES:
        cb_push_back(5, 1);
        break;
    case SLOW:
        for (uint32_t round = 0; round < get_common_arg_val<uint32_t>(2); round++) {
            for (volatile uint32_t delay = 0; delay < 100; delay = delay + 1) {
            }
            noc_semaphore_set(semaphore, 1);
            noc_semaphore_wait(semaphore, 0);
        }
        break;
    }
}
