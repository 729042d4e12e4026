/* tt-metal's circular-buffer calls. Each RISC keeps its own pointers; the page counts are shared, in L1. */
#ifndef DPRINT_CIRCULAR_BUFFER_H
#define DPRINT_CIRCULAR_BUFFER_H

#include <dprint/runtime.h>

#include <dprint/kernel/wait.h>

DPRINT_LIST_USES_;

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

DPRINT_INLINE_ volatile struct dprint_launch_buffer *dprint_shared_buffer_(uint32_t cb) {
    return (volatile struct dprint_launch_buffer *)(uintptr_t)DPRINT_LAUNCH_->buffers + cb;
}

#include <dprint/checks.h>

DPRINT_INLINE_ struct LocalCBInterface *dprint_own_buffer_(uint32_t cb) {
    if (cb >= dprint_circular_buffers_() || cb_interface[cb].fifo_num_pages == 0) {
        dprint_stop_(DPRINT_BUFFER_MISSING, cb);
    }
    return &cb_interface[cb];
}

DPRINT_INLINE_ bool dprint_wait_is_over_(enum dprint_activity activity, uint32_t cb, uint32_t pages) {
    uint32_t capacity = dprint_own_buffer_(cb)->fifo_num_pages;
    volatile struct dprint_launch_buffer *shared = dprint_shared_buffer_(cb);
    dprint_refresh_l1_();
    return dprint_launch_wait_is_over(activity, pages, capacity, (int32_t)(shared->pushed - shared->popped));
}

/* A RISC that has to block tells the host where, and for what. */
DPRINT_SHARED_ void dprint_await_buffer_(enum dprint_activity activity, uint32_t cb, uint32_t pages) {
    if (dprint_wait_is_over_(activity, cb, pages)) {
        return;
    }
    DPRINT_LAUNCH_->return_addresses[DPRINT_RISC] = (uint32_t)(uintptr_t)__builtin_return_address(0);
    DPRINT_OWN_LAUNCH_->subject = cb;
    DPRINT_OWN_LAUNCH_->pages = pages;
    DPRINT_OWN_LAUNCH_->activity = activity;
    while (!dprint_wait_is_over_(activity, cb, pages)) {
    }
    DPRINT_OWN_LAUNCH_->activity = DPRINT_WORKING;
}

/* The barrier also keeps the call from becoming a jump, whose return address would be another line's. */
DPRINT_INLINE_ void dprint_wait_for_buffer_(enum dprint_activity activity, uint32_t cb, uint32_t pages) {
    dprint_await_buffer_(activity, cb, pages);
    __asm__ volatile("" ::: "memory");
}

/* As in tt-metal, a pointer wraps only when it lands on the limit. DPRINT_CB flags one that went past. */
DPRINT_INLINE_ uint32_t dprint_advance_(const struct LocalCBInterface *own, uint32_t pointer, uint32_t pages) {
    pointer += pages * own->fifo_page_size;
    return pointer == own->fifo_limit ? pointer - own->fifo_size : pointer;
}

/* A compute kernel runs on three RISCs, of which the unpacker consumes and the packer produces. */
#define DPRINT_PRODUCES_ (!DPRINT_IS_COMPUTE_ || DPRINT_RISC == DPRINT_TRISC2)
#define DPRINT_CONSUMES_ (!DPRINT_IS_COMPUTE_ || DPRINT_RISC == DPRINT_TRISC0)

DPRINT_INLINE_ void cb_reserve_back(uint32_t cb, uint32_t pages) {
    if (DPRINT_PRODUCES_) {
        dprint_check_claim_(true, cb, pages);
        dprint_wait_for_buffer_(DPRINT_AWAITING_ROOM, cb, pages);
        dprint_filling_ |= (uint64_t)1 << cb % 64;
    }
}

DPRINT_INLINE_ void cb_push_back(uint32_t cb, uint32_t pages) {
    if (DPRINT_PRODUCES_) {
        dprint_check_release_(true, cb, pages);
        struct LocalCBInterface *own = dprint_own_buffer_(cb);
        DPRINT_RECORD_USE_(PUSH, cb);
        own->fifo_wr_ptr = dprint_advance_(own, own->fifo_wr_ptr, pages);
        own->tiles_received = (uint16_t)(own->tiles_received + pages);
        dprint_filling_ &= ~((uint64_t)1 << cb % 64);
        __asm__ volatile("" ::: "memory");
        dprint_shared_buffer_(cb)->pushed = dprint_shared_buffer_(cb)->pushed + pages;
    }
}

DPRINT_INLINE_ void cb_wait_front(uint32_t cb, uint32_t pages) {
    if (DPRINT_CONSUMES_) {
        dprint_check_claim_(false, cb, pages);
        dprint_wait_for_buffer_(DPRINT_AWAITING_PAGES, cb, pages);
    }
}

DPRINT_INLINE_ void cb_pop_front(uint32_t cb, uint32_t pages) {
    if (DPRINT_CONSUMES_) {
        dprint_check_release_(false, cb, pages);
        struct LocalCBInterface *own = dprint_own_buffer_(cb);
        DPRINT_RECORD_USE_(POP, cb);
        own->fifo_rd_ptr = dprint_advance_(own, own->fifo_rd_ptr, pages);
        own->tiles_acked = (uint16_t)(own->tiles_acked + pages);
        __asm__ volatile("" ::: "memory");
        dprint_shared_buffer_(cb)->popped = dprint_shared_buffer_(cb)->popped + pages;
    }
}

DPRINT_INLINE_ uint32_t get_read_ptr(uint32_t cb) {
    return dprint_own_buffer_(cb)->fifo_rd_ptr << DPRINT_ADDRESS_SHIFT_;
}

DPRINT_INLINE_ uint32_t get_write_ptr(uint32_t cb) {
    return dprint_own_buffer_(cb)->fifo_wr_ptr << DPRINT_ADDRESS_SHIFT_;
}

DPRINT_INLINE_ uint32_t get_tile_size(uint32_t cb) {
    return dprint_own_buffer_(cb)->fifo_page_size << DPRINT_ADDRESS_SHIFT_;
}

/* What dprint/kernel/tile.h asks of a runtime. */
#define DPRINT_PLATFORM_

DPRINT_INLINE_ uint32_t dprint_platform_valid_start_(void) {
    return DPRINT_LAUNCH_->valid_start;
}

DPRINT_INLINE_ void dprint_platform_buffer_(struct dprint_wire_buffer *buffer, bool as_output) {
    const struct LocalCBInterface *own = &cb_interface[buffer->id];
    volatile struct dprint_launch_buffer *shared = dprint_shared_buffer_(buffer->id);
    (void)as_output;
    buffer->format = shared->format;
    buffer->rows = shared->rows;
    buffer->columns = shared->columns;
    buffer->fifo.start = (own->fifo_limit - own->fifo_size) << DPRINT_ADDRESS_SHIFT_;
    buffer->fifo.end = own->fifo_limit << DPRINT_ADDRESS_SHIFT_;
    buffer->page_bytes = own->fifo_page_size << DPRINT_ADDRESS_SHIFT_;
    buffer->pages = own->fifo_num_pages;
    buffer->read = own->fifo_rd_ptr << DPRINT_ADDRESS_SHIFT_;
    buffer->write = own->fifo_wr_ptr << DPRINT_ADDRESS_SHIFT_;
    /* At most one of the two moves meanwhile, so the pair is a state that the buffer was in. */
    buffer->popped = shared->popped;
    buffer->pushed = shared->pushed;
}

DPRINT_INLINE_ uint32_t dprint_platform_current_page_(const struct dprint_wire_buffer *buffer) {
    if (!DPRINT_CONSUMES_ || (dprint_filling_ >> buffer->id % 64 & 1) != 0) {
        return buffer->write;
    }
    /* A producer's copy of the read pointer never moves. */
    return buffer->read != buffer->fifo.start ? buffer->read
                                              : buffer->read + buffer->popped % buffer->pages * buffer->page_bytes;
}

#pragma GCC diagnostic pop

#endif
