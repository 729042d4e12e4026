/* The start and the end of a kernel: they number the launches, and show a hung RISC. */
#ifndef DPRINT_KERNEL_LAUNCH_H
#define DPRINT_KERNEL_LAUNCH_H

#include <dprint/kernel/slow_path.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

DPRINT_INLINE_ volatile struct dprint_log_entry *dprint_log_entry_(uint32_t launch_word) {
    const uint32_t bytes = sizeof(struct dprint_log_entry);
    uint32_t offset = launch_word / ((1u << DPRINT_LAUNCH_SHIFT) / bytes) & ((uint32_t)(DPRINT_LOG_DEPTH)-1) * bytes;
    DPRINT_OPAQUE_(offset);
    return (volatile struct dprint_log_entry *)((uintptr_t)DPRINT_LOG_ + offset);
}

DPRINT_INLINE_ void dprint_log_launch_(void) {
    volatile struct dprint_log_entry *entry = dprint_log_entry_(DPRINT_LAUNCH_WORD_ + (1u << DPRINT_LAUNCH_SHIFT));
    entry->begin = dprint_clock_();
    entry->op = DPRINT_OP_ID_();
    entry->kernel = DPRINT_KERNEL_ID_();
}

/* Differs from one launch to the next. */
DPRINT_INLINE_ uint32_t dprint_launch_number_(void) {
    return DPRINT_LAUNCH_WORD_ >> DPRINT_LAUNCH_SHIFT;
}

/* A runtime calls this before each kernel. */
DPRINT_INLINE_ void dprint_kernel_begin(void) {
    if (!DPRINT_HAS_RING_) {
        return;
    }
    dprint_refresh_l1_();
    if (__builtin_expect(!dprint_is_signed_(DPRINT_RING_), 0)) {
        /* Cleared memory and garbage have no seal either. */
        struct dprint_sealed_ sealed = dprint_read_sealed_();
        dprint_restart_(dprint_seal_holds_(&sealed, sealed.launch));
    }
    if (DPRINT_HAS_CONTEXT_) {
        dprint_log_launch_();
    }
    dprint_close_for_launch_();
    dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_STATE_MASK | DPRINT_MARK_DUE,
                   (1u << DPRINT_LAUNCH_SHIFT) + DPRINT_MARK_DUE + DPRINT_RISC_RUNNING);
}

DPRINT_INLINE_ void dprint_set_state_(enum dprint_risc_state state) {
    /* The fast path does not notice that the header is gone. */
    if (__builtin_expect(!dprint_is_signed_(DPRINT_RING_), 0)) {
        dprint_restart_(true);
    }
    dprint_close_();
    dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_STATE_MASK, state);
}

/* A runtime calls this after each kernel. */
DPRINT_INLINE_ void dprint_kernel_end(void) {
    if (!DPRINT_HAS_RING_) {
        return;
    }
    if (DPRINT_HAS_CONTEXT_) {
        dprint_log_entry_(DPRINT_LAUNCH_WORD_)->end = dprint_clock_();
    }
    dprint_set_state_(DPRINT_RISC_IDLE);
}

/* A RISC about to halt has time, so even in `drop` mode its last words wait for the host. */
DPRINT_INLINE_ void dprint_await_empty_ring_(void) {
    if (DPRINT_HAS_RING_ && DPRINT_WHEN_FULL == DPRINT_DROP && !dprint_is_muted_()) {
        struct dprint_wait_ wait = dprint_begin_wait_();
        do {
            dprint_wait_a_round_(&wait);
            dprint_open_();
        } while (!dprint_find_room_(dprint_capacity_() - 4) && wait.ticks < DPRINT_WAIT_LIMIT_TICKS_ &&
                 !dprint_host_has_muted_() && dprint_may_have_host_());
        dprint_close_();
        dprint_end_wait_(&wait);
    }
}

/* Tells the host that an assertion has failed. */
DPRINT_INLINE_ void dprint_note_halt_(void) {
    if (DPRINT_HAS_RING_) {
        dprint_set_state_(DPRINT_RISC_HALTED);
    }
}

/* Without a ring or a runtime's help, nobody would learn why the RISC stopped. */
#ifdef DPRINT_HALT_HOOK_
#define DPRINT_CHECKS_ASSERTIONS_ DPRINT_PRINTS_
#else
#define DPRINT_HALT_HOOK_(line) (void)(line)
#define DPRINT_CHECKS_ASSERTIONS_ DPRINT_SENDS_
#endif

__attribute__((noreturn)) DPRINT_INLINE_ void dprint_halt_(uint32_t line) {
    dprint_note_halt_();
    DPRINT_HALT_HOOK_(line);
    for (;;) {
        __asm__ volatile("");
        DPRINT_WAIT_HOOK();
    }
}

#pragma GCC diagnostic pop

#endif
