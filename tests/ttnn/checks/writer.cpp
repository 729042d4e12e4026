// Writes the pages of CB 16 out. The comment at the end of a line names the case that is found there.
#include "api/dataflow/dataflow_api.h"
#include "cases.hpp"

// The arguments give the corners of the whole grid, and the number of its cores. This RISC has NoC 1.
static void multicast_from_first_core() {
    const auto argument = [](uint32_t index) { return get_common_arg_val<uint32_t>(3 + index); };
    const uint32_t address = get_write_ptr(1);
    const uint64_t all = get_noc_multicast_addr(argument(2), argument(3), argument(0), argument(1), address);
    const uint32_t excess = CHOSEN(multicast_count);
    noc_async_write_multicast(address, all, 32, argument(4) - 1 + excess); // multicast_count
    noc_nonposted_writes_acked[noc_index] -= excess;                       // or the barrier would hang
    noc_async_write_multicast_loopback_src(address, all, 32, argument(4));
    noc_async_write_barrier();
}

void kernel_main() {
    const InterleavedAddrGen<true> output = {get_common_arg_val<uint32_t>(2), page_bytes};
    const uint32_t first = pages * get_absolute_logical_x();
    if ((CHOSEN(multicasts) || CHOSEN(multicast_count)) && first == 0) {
        multicast_from_first_core();
    }
    for (uint32_t page = first; page < first + pages; page++) {
        cb_wait_front(16, 1);
        noc_async_write(get_read_ptr(16), output.get_noc_addr(page), page_bytes); // popped_and_returned
        if (CHOSEN(stray_write) && page == 0) {
            noc_async_write(get_read_ptr(16), output.get_noc_addr(NUM_DRAM_BANKS), page_bytes); // stray_write
        }
        if (!CHOSEN(early_pop) && page != first + pages - 1) { // the last page may go with the final barrier
            noc_async_writes_flushed();
        }
        cb_pop_front(16, 1); // early_pop
    }
    if (!CHOSEN(popped_and_returned)) {
        noc_async_write_barrier();
    }
    if (CHOSEN(unwaited_pop)) {
        cb_pop_front(16, 1); // unwaited_pop
    } else if (CHOSEN(early_return)) {
        noc_async_write(get_write_ptr(1), get_noc_addr(get_write_ptr(1) + page_bytes), 32); // early_return
    }
}
