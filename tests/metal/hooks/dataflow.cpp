// Calls every function of a data-movement RISC that has a hook. The test finds a line by its comment.
#define static_assert(...) // some are false in templates, which only a newer compiler allows

#include "api/dataflow/circular_buffer.h"
#include "api/dataflow/dataflow_buffer.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/remote_circular_buffer.h"
#include "tt_metal/fabric/hw/inc/edm_fabric/edm_fabric_worker_adapters.hpp"

void kernel_main() {
    const uint32_t count = get_arg_val<uint32_t>(0);
    auto *semaphore = reinterpret_cast<volatile uint32_t *>(get_semaphore(3));
    const auto *fabric = get_arg_val<const tt::tt_fabric::WorkerToFabricEdmSender *>(1);

    cb_wait_front(1, 2);                         // pages
    cb_reserve_back(2, count);                   // room
    noc_semaphore_wait(semaphore, 4);            // equal
    noc_semaphore_wait_min(semaphore, 5);        // least
    Semaphore<>(3).down(6);                      // down
    noc_async_read_barrier();                    // reads
    noc_async_write_barrier();                   // writes
    noc_async_atomic_barrier();                  // atomics
    noc_async_writes_flushed();                  // flush
    noc_async_read_barrier_with_trid(1);         // transaction
    experimental::remote_cb_wait_front(30, 7);   // remote pages
    experimental::remote_cb_reserve_back(31, 8); // remote room
    fabric->wait_for_empty_write_slot();         // fabric

    cb_push_back(4, 1);             // function
    CircularBuffer(5).push_back(1); // circular buffer
    DataflowBuffer(6).push_back(1); // dataflow buffer
    cb_pop_front(7, 1);
    noc_semaphore_inc(get_noc_addr(count), 1);
    Semaphore<>(3).up(1);
    ASSERT(count != 9); // assertion
}
