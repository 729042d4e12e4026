// --check under tt-metal: a launch's start and end, and what the buffers' checks ask of a runtime. See
// dprint/checks/report.h.
#ifndef DPRINT_TT_METAL_CHECKS_HPP
#define DPRINT_TT_METAL_CHECKS_HPP

#include <dprint/tt_metal.hpp>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

#include <dprint/tt_metal_check_area.hpp>

#include <dprint/checks/buffers.h>

namespace dprint_ {

// What outlives a launch. It holds for as long as the ring does, which a host clears for each run.
struct launch_state {
    uint32_t generation;
    uint32_t id_limit; // no credit from here on has been set
};
static_assert(sizeof(dprint_reporter_) <= reporter_bytes && sizeof(dprint_credit_) == (DPRINT_IS_COMPUTE_ ? 4 : 8));

DPRINT_INLINE_ volatile launch_state &last_launch() {
    return *reinterpret_cast<volatile launch_state *>(launch_state_address);
}

} // namespace dprint_

#if DPRINT_CHECKS_TRANSFERS_
#include <dprint/tt_metal_check_transfers.hpp>
#else
DPRINT_INLINE_ bool dprint_has_pending_(uint32_t) {
    return false;
}
DPRINT_INLINE_ void dprint_judge_pending_(bool, uint32_t, uint32_t) {}
#endif

// A compute RISC's own count reaches the shared register late.
DPRINT_INLINE_ int32_t dprint_pages_held_(uint32_t cb) {
    const LocalCBInterface *own = DPRINT_INTERFACE_(cb);
    const uint32_t popped = DPRINT_IS_RISC_(DPRINT_TRISC0) ? own->tiles_acked : *get_cb_tiles_acked_ptr(int(cb));
    const uint32_t pushed = DPRINT_IS_RISC_(DPRINT_TRISC2) ? own->tiles_received : *get_cb_tiles_received_ptr(int(cb));
    return int16_t(pushed - popped);
}

// tt-metal lays a program's own buffers end to end from the bottom of L1, and tensors from the top. A buffer behind a
// gap may be either, so it gets the benefit of the doubt.
DPRINT_INLINE_ bool dprint_buffer_is_tensor_(uint32_t cb) {
    const uint32_t id_limit = dprint_::last_launch().id_limit % (dprint_circular_buffers_() + 1);
    uint32_t reached = dprint_platform_valid_start_() >> cb_addr_shift;
#pragma GCC unroll 1
    for (uint32_t id = 0; id < id_limit && reached < DPRINT_INTERFACE_(cb)->fifo_limit; id++) {
        const LocalCBInterface *other = DPRINT_INTERFACE_(id);
        if (DPRINT_CREDIT_(id)->capacity != 0 && other->fifo_limit > reached &&
            other->fifo_limit - other->fifo_size < reached + (DRAM_ALIGNMENT >> cb_addr_shift)) {
            reached = other->fifo_limit;
            id = UINT32_MAX; // the ids have no order, so start again
        }
    }
    return reached < DPRINT_INTERFACE_(cb)->fifo_limit;
}

DPRINT_DECLARE_JUDGE_(dprint_judge_return_)

DPRINT_SMALL_ void dprint_judge_return_(uint32_t, uint32_t) {
#if DPRINT_CHECKS_TRANSFERS_
    dprint_::judge_left_transfers();
#endif
    dprint_report_repeats_();
}

// The firmware has set the buffers up, and the kernel is about to wait for its go signal.
DPRINT_INLINE_ void dprint_begin_checks_() {
    using namespace dprint_;
    const uint32_t generation = DPRINT_GENERATION(DPRINT_WRITE_WORD_) * DPRINT_SCRAMBLE;
    uint32_t stale = last_launch().id_limit;
    if (generation != last_launch().generation || generation == 0 || stale > dprint_circular_buffers_()) {
        last_launch().generation = generation;
        stale = dprint_circular_buffers_();
#if DPRINT_CHECKS_TRANSFERS_
        DPRINT_ASK_(make_core_map_, 0, 0);
#endif
    }
    using mask_type = std::conditional_t<(dprint_circular_buffers_() > 32), uint64_t, uint32_t>;
    auto mask = mask_type(
        *GET_MAILBOX_ADDRESS_DEV(launch[*GET_MAILBOX_ADDRESS_DEV(launch_msg_rd_ptr)].kernel_config.local_cb_mask));
    uint32_t cb = 0;
#if DPRINT_CHECKS_TRANSFERS_
    volatile range *next = state().ranges;
#endif
#pragma GCC unroll 1
    for (; mask != 0; mask >>= 1, cb++) {
        dprint_set_credit_(cb, (mask & 1) != 0 ? dprint_capacity_of_(cb) : 0, 0);
#if DPRINT_CHECKS_TRANSFERS_
        if ((mask & 1) != 0 && next != state().ranges + most_ranges) {
            next->start = DPRINT_INTERFACE_(cb)->fifo_limit - DPRINT_INTERFACE_(cb)->fifo_size;
            next->end = DPRINT_INTERFACE_(cb)->fifo_limit;
            next++;
        }
#endif
    }
    last_launch().id_limit = cb;
#pragma GCC unroll 1
    for (; cb < stale; cb++) {
        dprint_set_credit_(cb, 0, 0);
    }
    DPRINT_REPORTER_->slots_used = 0;
#if DPRINT_CHECKS_TRANSFERS_
    begin_transfers(next);
#endif
}

DPRINT_INLINE_ void dprint_end_checks_() {
    bool has_news = DPRINT_REPORTER_->slots_used != 0;
#if DPRINT_CHECKS_TRANSFERS_
    has_news = has_news || dprint_::has_left_transfers();
    dprint_::send_all_extremes();
#endif
    if (has_news) {
        DPRINT_ASK_(dprint_judge_return_, 0, 0);
    }
}

#pragma GCC diagnostic pop

#endif
