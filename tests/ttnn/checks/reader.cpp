// Reads pages into CB 0. The comment at the end of a line names the case that is found there.
#include "api/dataflow/dataflow_api.h"
#include "cases.hpp"

using Tensor = InterleavedAddrGen<true>;

// Two callers, and a call of its own: only the stack tells which line has led here.
__attribute__((noinline)) static void fetch(const Tensor &input, uint32_t page, bool waits) {
    cb_reserve_back(0, 1);
    noc_async_read(input.get_noc_addr(page), get_write_ptr(0), page_bytes);
    if (waits) {
        noc_async_read_barrier();
    }
    cb_push_back(0, 1); // early_push_in_helper
    asm volatile("");
}

// Each page has its transaction id, and is pushed while the read of the next is under way.
static void fetch_ahead(const Tensor &input, uint32_t first) {
    const uint32_t start = get_write_ptr(0);
    for (uint32_t i = 0; i <= pages; i++) {
        if (i < pages) {
            cb_reserve_back(0, i == 0 ? 1 : 2);
            noc_async_read_set_trid(1 + i % 2);
            noc_async_read(input.get_noc_addr(first + i), start + i % 2 * page_bytes, page_bytes);
        }
        if (i != 0) {
            noc_async_read_barrier_with_trid(CHOSEN(wrong_id) ? 1 + i % 2 : 1 + (i - 1) % 2);
            cb_push_back(0, 1); // wrong_id
        }
    }
    noc_async_read_barrier();
    noc_async_read_set_trid(0);
}

static void try_other_calls(const Tensor &input) {
    const uint32_t scratch = get_write_ptr(1);
    const uint64_t page = input.get_noc_addr(0);
    if (CHOSEN(own_scratch)) {
        for (uint32_t i = 0; i < 8; i++) {
            cb_push_back(1, 1);
            cb_pop_front(1, 1);
        }
    } else if (CHOSEN(split_block)) {
        cb_push_back(1, 3);
        cb_pop_front(1, 3);
        cb_push_back(1, 2); // split_block
    } else if (CHOSEN(missing_buffer)) {
        cb_push_back(7, 1); // missing_buffer
    } else if (CHOSEN(overrun)) {
        noc_async_read(page, scratch + 3 * page_bytes, page_bytes + 32); // overrun
    } else if (CHOSEN(misaligned)) {
        noc_async_read(page + 16, scratch, 32); // misaligned
    } else if (CHOSEN(zero_length)) {
        noc_async_read(page, scratch, 0); // zero_length
    } else if (CHOSEN(missing_core)) {
        noc_async_read(get_noc_addr(40, 41, scratch), scratch, 32); // missing_core
    } else if (CHOSEN(into_firmware)) {
        noc_async_read(page, 0x400, page_bytes); // into_firmware
    } else if (CHOSEN(missing_pointer)) {
        noc_async_read(page, get_write_ptr(9), page_bytes); // missing_pointer
    } else if (CHOSEN(signal_beyond_l1)) {
        noc_semaphore_inc(get_noc_addr(MEM_L1_SIZE), 1); // signal_beyond_l1
    }
    noc_async_read_barrier();
}

void kernel_main() {
    const Tensor input = {get_common_arg_val<uint32_t>(1), page_bytes};
    const uint32_t first = pages * get_absolute_logical_x();
    try_other_calls(input);
    if (CHOSEN(read_ahead) || CHOSEN(wrong_id)) {
        return fetch_ahead(input, first);
    }
    fetch(input, first, true);
    fetch(input, first + 1, !CHOSEN(early_push_in_helper)); // the_helpers_caller
    for (uint32_t page = first + 2; page < first + pages; page++) {
        if (CHOSEN(polled)) {
            while (!cb_pages_reservable_at_back(0, 1)) {
            }
        } else if (!CHOSEN(unreserved_push)) {
            cb_reserve_back(0, 1);
        }
        if (CHOSEN(read_with_state)) {
            noc_async_read_one_packet_set_state(input.get_noc_addr(page), page_bytes);
            noc_async_read_one_packet_with_state(input.get_noc_addr(page), get_write_ptr(0));
        } else {
            noc_async_read(input.get_noc_addr(page), get_write_ptr(0), page_bytes); // the_early_read
        }
        if (!CHOSEN(early_push)) {
            noc_async_read_barrier();
        }
        cb_push_back(0, 1); // early_push, unreserved_push
    }
    noc_async_read_barrier();
}
