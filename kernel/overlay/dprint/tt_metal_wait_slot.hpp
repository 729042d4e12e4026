// The part of the hooks that needs the print block and tt-metal's own headers. See tt_metal_hooks.hpp.
#ifndef DPRINT_TT_METAL_WAIT_SLOT_HPP
#define DPRINT_TT_METAL_WAIT_SLOT_HPP

#include <dprint/tt_metal_hooks.hpp>

#ifdef KERNEL_BUILD
#include <dprint/tt_metal_wait_map.hpp>
#endif

#if DPRINT_HAS_WAIT_SLOT_

static_assert(DPRINT_HAS_CONTEXT_, "this tt-metal's print buffer has no room for the wait slots");

DPRINT_HOOK_FUNCTION_ volatile dprint_wait_slot *dprint_wait_slot_() {
    return reinterpret_cast<volatile dprint_wait_slot *>(DPRINT_WAIT_SLOT_ADDRESS_);
}

// None of these names memory, or a register that the compiler could use. So the code around them stays as it was.
template <uint32_t kind>
DPRINT_HOOK_FUNCTION_ void dprint_mark_loop_(uint32_t key, uint32_t wanted) {
    DPRINT_WAIT_ASM_("dprint_mark_loop %0, %1, %2, value%i3, %3, value%i4, %4"
                     :
                     : "n"(DPRINT_WAIT_SLOT_ADDRESS_), "n"(DPRINT_SAVED_REGISTERS_ADDRESS_), "n"(kind), "rn"(key),
                       "rn"(wanted)
                     : "tp");
}

template <uint32_t kind, uint32_t wanted>
DPRINT_HOOK_FUNCTION_ void dprint_mark_stall_() {
    DPRINT_WAIT_ASM_("dprint_mark_stall %0, %1, %2" : : "n"(DPRINT_WAIT_SLOT_ADDRESS_), "n"(kind), "n"(wanted) : "tp");
}

DPRINT_HOOK_FUNCTION_ void dprint_mark_queued_() {
    DPRINT_WAIT_ASM_("dprint_mark_queued %0, %1"
                     :
                     : "n"(DPRINT_WAIT_SLOT_ADDRESS_ + offsetof(dprint_wait_slot, compute.queued)),
                       "n"(DPRINT_WAIT_QUEUED)
                     : "tp");
}

DPRINT_HOOK_FUNCTION_ void dprint_clear_mark_() {
    DPRINT_WAIT_ASM_("dprint_clear_mark %0" : : "n"(DPRINT_WAIT_SLOT_ADDRESS_) : "tp");
}

DPRINT_HOOK_FUNCTION_ void dprint_note_failure_() {
    dprint_note_halt_();
}

[[noreturn]] __attribute__((noinline, cold, unused)) static void dprint_stay_failed_() {
    dprint_note_halt_();
    for (;;) {
        __asm__ volatile("");
    }
}

// DPRINT_ASSERT's own print is lost on a RISC that is not shown. The mark comes first, so the host finds it with the
// halt.
#define dprint_halt_(line) (dprint_mark_stall_<DPRINT_WAIT_ASSERT, line>(), dprint_halt_(line))

#endif

#if defined(KERNEL_BUILD) && !__has_include(<dprint/tt_metal_launch.hpp>)

// A compute RISC runs ahead of the co-processor, so its launch ends only when that has caught up. The firmware would
// wait for the same a moment later.
static inline __attribute__((always_inline, unused)) void dprint_await_coprocessor_() {
#if DPRINT_HAS_WAIT_SLOT_ && defined(COMPILE_FOR_TRISC)
    // The load ends when the co-processor is idle. The store keeps it behind earlier ones, and its use stalls the RISC.
    uint32_t word;
    __asm__ volatile("sw zero, 4(%1)\nlw %0, 4(%1)\nandi %0, %0, 0" : "=r"(word) : "r"(PC_BUF_BASE) : "memory");
#endif
}

// Around each kernel. fit.sh describes the three levels of DPRINT_TOO_LARGE_.
#if !DPRINT_HAS_WAIT_SLOT_

#define dprint_metal_begin_ dprint_kernel_begin
#define dprint_metal_end_ dprint_kernel_end

#elif DPRINT_TOO_LARGE_ + 0 < 2

static inline __attribute__((always_inline, unused)) void dprint_metal_begin_() {
    // What an earlier kernel has left in the slot must not be taken for this one's.
    dprint_wait_slot_()->address = 0;
    if (DPRINT_IS_COMPUTE_) {
        dprint_wait_slot_()->compute.queued = 0;
    }
    dprint_kernel_begin();
}

static inline __attribute__((always_inline, unused)) void dprint_metal_end_() {
    if (DPRINT_IS_COMPUTE_) {
        dprint_wait_slot_()->address = DPRINT_WAIT_AFTER_RETURN;
        dprint_await_coprocessor_();
    }
    dprint_kernel_end();
}

#elif DPRINT_TOO_LARGE_ == 2

static inline __attribute__((always_inline, unused)) void dprint_metal_begin_() {
    dprint_wait_slot_()->bare.op = DPRINT_OP_ID_();
    dprint_wait_slot_()->bare.kernel = DPRINT_KERNEL_ID_();
    dprint_wait_slot_()->address = DPRINT_WAIT_BARE_RUNNING;
}

static inline __attribute__((always_inline, unused)) void dprint_metal_end_() {
    dprint_await_coprocessor_();
    dprint_wait_slot_()->address = DPRINT_WAIT_BARE_ENDED;
}

#else

#define dprint_metal_begin_() (void)0
#define dprint_metal_end_() (void)0

#endif

#endif

#endif
