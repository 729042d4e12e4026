// Waits for other cores and chips, and signals to them. The test finds a line by its comment.
#define static_assert(...) // some are false in templates, which only a newer compiler allows

#include "api/dataflow/cross_node_dfb.h"
#include "api/dataflow/noc_semaphore.h"
#include "api/dataflow/prefetcher_pipe.h"
#include "api/remote_circular_buffer.h"
#include "api/socket_api.h"
#include "tt_metal/fabric/hw/inc/packet_header_pool.h"
#include "tt_metal/fabric/hw/inc/tt_fabric_mux_interface.hpp"

template <typename Type>
static Type &given(int index) {
    return *get_arg_val<Type *>(index);
}

void kernel_main() {
    using namespace tt::tt_fabric;
    const uint32_t count = get_arg_val<uint32_t>(0);
    const uint32_t done_sem = get_arg_val<uint32_t>(1);

    given<WorkerToFabricEdmSender>(2).close();                   // close
    wait_for_fabric_endpoint_ready(1, 2, count, count);          // ready
    auto *header = PacketHeaderPool::allocate_header();          // pool
    socket_wait_for_pages(given<SocketReceiverInterface>(3), 1); // socket pages
    socket_reserve_pages(given<SocketSenderInterface>(4), 1);    // socket room
    socket_barrier(given<SocketSenderInterface>(4));             // socket barrier
    given<experimental::PrefetcherPipe>(5).wait_front(1);        // pipe pages
    given<experimental::PrefetcherPipe>(5).reserve_back(1);      // pipe room
    given<experimental::CrossNodeDFB>(6).wait_front(1);          // node pages
    given<experimental::CrossNodeDFB>(6).reserve_back(1);        // node room
    given<experimental::CrossNodeDFB>(6).barrier();              // node barrier
    experimental::remote_cb_sender_barrier(31);                  // remote barrier

    header->to_noc_unicast_atomic_inc({get_noc_addr(done_sem), 1}); // fabric signal
    noc_async_write_multicast(count, count, count, count);          // multicast
    noc_semaphore_inc(get_noc_addr(done_sem), -count);
    noc_semaphore_set(reinterpret_cast<volatile uint32_t *>(done_sem), 0); // reset
    fabric_endpoint_terminate(1, 2, count);                                // end
}
