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
    DPRINT_WAIT_ASM_("dprint_mark_queued %0, %1" : : "n"(DPRINT_WAIT_SLOT_ADDRESS_), "n"(DPRINT_WAIT_QUEUED) : "tp");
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

#endif
