// Adds to a semaphore of the other chip, and waits for its own.
#include "api/dataflow/dataflow_api.h"
#include "tt_metal/fabric/hw/inc/edm_fabric/edm_fabric_worker_adapters.hpp"
#include "tt_metal/fabric/hw/inc/packet_header_pool.h"
#include "tt_metal/fabric/hw/inc/tt_fabric_api.h"

void kernel_main() {
    using namespace tt::tt_fabric;
    const uint32_t arrivals = get_common_arg_val<uint32_t>(0);
    const uint32_t signals = get_common_arg_val<uint32_t>(1);
    const uint32_t wanted = get_common_arg_val<uint32_t>(2);
    const uint32_t stray_columns = get_common_arg_val<uint32_t>(3);
    const bool opens = get_common_arg_val<uint32_t>(4) != 0;

    size_t first_argument = 0;
    auto router = WorkerToFabricEdmSender::build_from_args<ProgrammableCoreType::TENSIX>(first_argument);
    auto *packet = PacketHeaderPool::allocate_header();
    if (opens) {
        router.open();
    }
    fabric_set_unicast_route<false>(packet, 1);
    packet->to_noc_unicast_atomic_inc({get_noc_addr(my_x[0] + stray_columns, my_y[0], arrivals, 0), 1}); // signal
    for (uint32_t sent = 0; sent < signals; sent++) {
        router.wait_for_empty_write_slot(); // room
        router.send_payload_flush_blocking_from_address(uint32_t(packet), sizeof(PACKET_HEADER_TYPE));
    }
    noc_semaphore_wait(reinterpret_cast<volatile tt_l1_ptr uint32_t *>(arrivals), wanted); // wait
    router.close();
}
