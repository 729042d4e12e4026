#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_api.h"
#include "api/dataflow/noc.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/debug/assert.h"
#include "api/debug/dprint.h"
#include "cases.hpp"

__attribute__((noinline)) static void take(uint32_t cb, uint32_t pages) {
    cb_wait_front(cb, pages); // helper
    cb_pop_front(cb, pages);
}

void kernel_main() {
    auto *semaphore = reinterpret_cast<volatile tt_l1_ptr uint32_t *>(get_semaphore(1));
    switch (own_case()) {
    case TOO_FEW_PAGES:
        cb_wait_front(0, 2); // too few pages
        break;
    case SEMAPHORE:
    case ODD_CORE:
        noc_semaphore_wait(semaphore, 3); // semaphore
        break;
    case SEMAPHORE_MIN:
        noc_semaphore_wait_min(semaphore, 4); // semaphore min
        break;
    case SEMAPHORE_OBJECT:
        Semaphore<>(1).wait(5); // semaphore object
        break;
    case SEMAPHORE_DOWN:
        Semaphore<>(1).down(6); // semaphore down
        break;
    case READ_BARRIER:
        noc_reads_num_issued[noc_index] += 2;
        noc_async_read_barrier(); // read barrier
        break;
    case WRITE_BARRIER:
        noc_nonposted_writes_acked[noc_index] += 1;
        Noc().async_write_barrier(); // write barrier
        break;
    case OBJECT_CYCLE:
        CircularBuffer(2).wait_front(1); // object wait
        CircularBuffer(3).push_back(1);
        break;
    case OWN_LOOP:
        DPRINT("polling\n");
        while (*semaphore == 0) {
            invalidate_l1_cache();
        }
        break;
    case HELPER:
        take(own_case() - HELPER, 1);
        take(0, own_case() - HELPER + 2); // caller
        take(1, 1);
        break;
    case COMPUTE_CYCLE:
        cb_wait_front(16, 1); // compute cycle
        cb_push_back(4, 1);
        break;
    case SLOW:
        for (uint32_t round = 0; round < get_common_arg_val<uint32_t>(2); round++) {
            noc_semaphore_wait(semaphore, 1);
            noc_semaphore_set(semaphore, 0);
        }
        break;
    case OUR_ASSERT:
        DPRINT_ASSERT(*semaphore == 7, "it is {}\n", *semaphore); // our assert
        break;
    case METAL_ASSERT:
        ASSERT(*semaphore == 0);
        ASSERT(*semaphore == 8); // metal assert
        break;
    case NO_HANG:
        DPRINT("done\n");
        break;
    }
}
