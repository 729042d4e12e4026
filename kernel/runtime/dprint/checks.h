/* --check under `tt-dprint run`: the checks of circular buffers. See dprint/checks/report.h. */
#ifndef DPRINT_RUNTIME_CHECKS_H
#define DPRINT_RUNTIME_CHECKS_H

#if defined(DPRINT_CHECKS_) && DPRINT_CORE_TYPE == DPRINT_TENSIX && DPRINT_ON_ && \
    ((DPRINT_RISC_MASK) >> DPRINT_RISC & 1)

#define DPRINT_CHECK_AREA_WORDS_ 164
__attribute__((weak, aligned(16))) uint32_t dprint_reporter_words_[DPRINT_CHECK_AREA_WORDS_];
__attribute__((weak)) uint32_t dprint_credit_words_[2 * dprint_constant_circular_buffers_];
#define DPRINT_REPORTER_ADDRESS_ ((char *)dprint_reporter_words_)
#define DPRINT_CREDITS_ADDRESS_ dprint_credit_words_

#include <dprint/checks/buffers.h>

DPRINT_STATIC_ASSERT(sizeof(struct dprint_reporter_) <= sizeof dprint_reporter_words_, "the reporter has room");

DPRINT_INLINE_ int32_t dprint_pages_held_(uint32_t cb) {
    dprint_refresh_l1_();
    return (int32_t)(dprint_shared_buffer_(cb)->pushed - dprint_shared_buffer_(cb)->popped);
}

DPRINT_INLINE_ bool dprint_buffer_is_tensor_(__attribute__((unused)) uint32_t cb) {
    return false;
}

DPRINT_INLINE_ bool dprint_has_pending_(__attribute__((unused)) uint32_t action) {
    return false;
}

DPRINT_INLINE_ void dprint_judge_pending_(__attribute__((unused)) bool produces, __attribute__((unused)) uint32_t cb,
                                          __attribute__((unused)) uint32_t pages) {}

/* The pages that the host has put into a buffer are there from the start. */
DPRINT_INLINE_ void dprint_begin_checks_(void) {
    for (uint32_t cb = 0; cb < dprint_circular_buffers_(); cb++) {
        const uint32_t pages = cb_interface[cb].fifo_num_pages;
        if (pages != 0) {
            dprint_set_credit_(cb, pages < UINT16_MAX ? pages : UINT16_MAX, dprint_shared_buffer_(cb)->preloaded);
        }
    }
}

#define dprint_end_checks_() dprint_report_repeats_()

#else

#define dprint_begin_checks_() (void)0
#define dprint_end_checks_() (void)0
#define dprint_check_claim_(produces, cb, pages) (void)0
#define dprint_check_release_(produces, cb, pages) (void)0

#endif

#endif
