/*
 * Checks the use of circular buffers. A RISC may push only pages that it knows to be free, and pop only those that it
 * knows to be there. That depends on the order of its calls, and not on how far the other RISC has come.
 *
 * A runtime defines DPRINT_CREDITS_ADDRESS_ and declares `cb_interface` before this header. It defines the four
 * functions below after it.
 */
#ifndef DPRINT_CHECKS_BUFFERS_H
#define DPRINT_CHECKS_BUFFERS_H

#include <dprint/checks/report.h>

/* It is all zero for a buffer that this core does not have. */
struct dprint_credit_ {
    uint16_t capacity;
    uint16_t allowed[DPRINT_IS_COMPUTE_ ? 1 : 3]; /* to be pushed, and to be popped. A compute RISC does only one */
};

#define DPRINT_CREDIT_(cb) ((volatile struct dprint_credit_ *)(DPRINT_CREDITS_ADDRESS_) + (cb))
#define DPRINT_INTERFACE_(cb) ((const struct LocalCBInterface *)(const void *)&cb_interface[cb])

/* How many pages have been pushed and not popped. */
DPRINT_INLINE_ int32_t dprint_pages_held_(uint32_t cb);

/* Whether the buffer's memory is a tensor's, so that it has its data from the start and nothing waits for its room. */
DPRINT_INLINE_ bool dprint_buffer_is_tensor_(uint32_t cb);

/* Whether a transfer of this kind may be under way. Then the judge must look at the pages. */
DPRINT_INLINE_ bool dprint_has_pending_(uint32_t action);

/* Reports any such transfer that touches the pages which are about to be pushed or popped. */
DPRINT_INLINE_ void dprint_judge_pending_(bool produces, uint32_t cb, uint32_t pages);

/* It takes a buffer above the four bits of an enum dprint_action, and pages. */
DPRINT_DECLARE_JUDGE_(dprint_judge_buffer_)

/* The unpacker is not told the number of pages. */
DPRINT_INLINE_ uint32_t dprint_capacity_of_(uint32_t cb) {
    const struct LocalCBInterface *own = DPRINT_INTERFACE_(cb);
    const uint32_t pages = !DPRINT_IS_RISC_(DPRINT_TRISC0) ? own->fifo_num_pages
                           : own->fifo_page_size != 0      ? own->fifo_size / own->fifo_page_size
                                                           : 0;
    return pages < UINT16_MAX ? pages : UINT16_MAX;
}

DPRINT_INLINE_ volatile uint16_t *dprint_credit_for_(bool produces, uint32_t cb) {
    return &DPRINT_CREDIT_(cb)->allowed[!DPRINT_IS_COMPUTE_ && !produces];
}

/* At the start, with the pages that the buffer then holds. */
DPRINT_INLINE_ void dprint_set_credit_(uint32_t cb, uint32_t capacity, uint32_t held) {
    DPRINT_CREDIT_(cb)->capacity = (uint16_t)capacity;
    if (!DPRINT_IS_RISC_(DPRINT_TRISC0)) {
        *dprint_credit_for_(true, cb) = (uint16_t)(capacity - held);
    }
    if (!DPRINT_IS_RISC_(DPRINT_TRISC2)) {
        *dprint_credit_for_(false, cb) = (uint16_t)held;
    }
}

DPRINT_INLINE_ uint32_t dprint_pointer_for_(bool produces, uint32_t cb) {
    return produces ? DPRINT_INTERFACE_(cb)->fifo_wr_ptr : DPRINT_INTERFACE_(cb)->fifo_rd_ptr;
}

DPRINT_INLINE_ bool dprint_block_fits_(bool produces, uint32_t cb, uint32_t pages) {
    const struct LocalCBInterface *own = DPRINT_INTERFACE_(cb);
    return dprint_pointer_for_(produces, cb) + pages * own->fifo_page_size <= own->fifo_limit;
}

/* ---- The hooks. ---- */

/* At a reserve or a wait, and when a poll has succeeded. Such counts do not add up: each starts at the same page. */
DPRINT_INLINE_ void dprint_check_claim_(bool produces, uint32_t cb, uint32_t pages) {
    if (__builtin_expect(cb >= dprint_circular_buffers_() || pages > DPRINT_CREDIT_(cb)->capacity, 0)) {
        DPRINT_ASK_(dprint_judge_buffer_, cb << 4 | (produces ? DPRINT_ACTION_RESERVE : DPRINT_ACTION_WAIT), pages);
    } else if (*dprint_credit_for_(produces, cb) < pages) {
        *dprint_credit_for_(produces, cb) = (uint16_t)pages;
    }
}

/* A RISC that has both ends of a buffer knows what it has done at the other. */
DPRINT_INLINE_ void dprint_spend_credit_(bool produces, uint32_t cb, uint32_t pages, uint32_t left) {
    *dprint_credit_for_(produces, cb) = (uint16_t)left;
    if (!DPRINT_IS_COMPUTE_) {
        *dprint_credit_for_(!produces, cb) = (uint16_t)(*dprint_credit_for_(!produces, cb) + pages);
    }
}

/* Before a push or a pop. */
DPRINT_INLINE_ void dprint_check_release_(bool produces, uint32_t cb, uint32_t pages) {
    const uint32_t credit = cb < dprint_circular_buffers_() ? *dprint_credit_for_(produces, cb) : 0;
    if (__builtin_expect(cb >= dprint_circular_buffers_() || pages > credit ||
                             !dprint_block_fits_(produces, cb, pages) ||
                             dprint_has_pending_(produces ? DPRINT_ACTION_READ : DPRINT_ACTION_WRITE),
                         0)) {
        DPRINT_ASK_(dprint_judge_buffer_, cb << 4 | (produces ? DPRINT_ACTION_PUSH : DPRINT_ACTION_POP), pages);
    } else {
        dprint_spend_credit_(produces, cb, pages, credit - pages);
    }
}

/* ---- The judge's part. ---- */

DPRINT_INLINE_ void dprint_judge_release_(bool produces, uint32_t cb, uint32_t pages) {
    const struct LocalCBInterface *own = DPRINT_INTERFACE_(cb);
    uint32_t credit = *dprint_credit_for_(produces, cb);
    if (pages > credit && dprint_buffer_is_tensor_(cb)) {
        credit = UINT16_MAX;
    }
    /* Compute kernels pad their blocks. They ask for the real pages, and the padding comes and goes with those. */
    const int32_t held = dprint_pages_held_(cb);
    const int32_t available = produces ? (int32_t)DPRINT_CREDIT_(cb)->capacity - held : held;
    if (pages > credit && !(DPRINT_IS_COMPUTE_ && credit != 0 && available >= (int32_t)pages)) {
        DPRINT_FINDING_->numbers[1] = (uint32_t)held;
        DPRINT_FINDING_->numbers[2] = credit;
        dprint_report_(produces ? DPRINT_CHECK_UNRESERVED_PUSH : DPRINT_CHECK_UNWAITED_POP);
    }
    /* A pointer that is past the end already is the work of an earlier block. */
    const uint32_t offset = dprint_pointer_for_(produces, cb) - (own->fifo_limit - own->fifo_size);
    if (!dprint_block_fits_(produces, cb, pages) && offset < own->fifo_size) {
        DPRINT_FINDING_->numbers[1] = offset / own->fifo_page_size;
        dprint_report_(DPRINT_CHECK_SPLIT_BLOCK);
    }
    dprint_spend_credit_(produces, cb, pages, pages > credit ? 0 : credit - pages);
}

DPRINT_SMALL_ void dprint_judge_buffer_(uint32_t buffer_and_action, uint32_t pages) {
    const uint32_t cb = buffer_and_action >> 4;
    const uint32_t action = buffer_and_action & 15;
    const bool produces = DPRINT_IS_COMPUTE_ ? DPRINT_IS_RISC_(DPRINT_TRISC2) : action <= DPRINT_ACTION_PUSH;
    dprint_begin_finding_(action, cb, pages);
    if (cb >= dprint_circular_buffers_() || DPRINT_CREDIT_(cb)->capacity == 0) {
        if (pages != 0) {
            dprint_report_(DPRINT_CHECK_MISSING_BUFFER);
        }
        return;
    }
    const uint32_t capacity = dprint_capacity_of_(cb); /* a kernel may have changed it */
    DPRINT_FINDING_->numbers[0] = capacity;
    if (action == DPRINT_ACTION_PUSH || action == DPRINT_ACTION_POP) {
        dprint_judge_release_(produces, cb, pages);
        dprint_judge_pending_(produces, cb, pages);
        return;
    }
    *dprint_credit_for_(produces, cb) = (uint16_t)pages;
    if (pages > capacity && (produces || !dprint_buffer_is_tensor_(cb))) {
        dprint_report_(DPRINT_CHECK_OVERSIZED_WAIT);
    }
}

#endif
