// The hooks that the changed copies of tt-metal's headers call (host/exec/build/patch_table.c). Those of pushes and
// pops are in tt_metal_buffer_hooks.hpp. A new feature adds a call to a hook's body.
//
// Those headers come before and after the print header, and some are included by it. So this file needs nothing of
// tt-metal, and only declares what depends on the print block. tt_metal_wait_slot.hpp defines that.
#ifndef DPRINT_TT_METAL_HOOKS_HPP
#define DPRINT_TT_METAL_HOOKS_HPP

#include <dprint/kernel/wait.h>

// Firmware and dispatch kernels wait by design, and an Ethernet core has no room to spare. The compiler wrapper
// defines DPRINT_WITHOUT_ for a kernel that does not fit: 4 takes the marks away, and 7 all that we add.
#if defined(KERNEL_BUILD) && !defined(DPRINT_SERVICE_KERNEL_) && !defined(DPRINT_OFF) && \
    (DPRINT_TENSIX_KERNELS_ & 1) != 0 && DPRINT_WITHOUT_ + 0 != 7 && \
    (defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(COMPILE_FOR_TRISC))
#define DPRINT_HAS_WAIT_SLOT_ 1
#else
#define DPRINT_HAS_WAIT_SLOT_ 0
#endif

// `exec` defines DPRINT_HANGS_ and DPRINT_ASSERTS_ for its options.
#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_HANGS_) && ((DPRINT_WITHOUT_ + 0) & 4) == 0
#define DPRINT_MARKS_WAITS_ 1
#else
#define DPRINT_MARKS_WAITS_ 0
#endif

#if DPRINT_HAS_WAIT_SLOT_

#include <dprint/tt_metal_wait_code.hpp>

#define DPRINT_HOOK_FUNCTION_ static inline __attribute__((always_inline, unused))

template <uint32_t kind>
DPRINT_HOOK_FUNCTION_ void dprint_mark_loop_(uint32_t key, uint32_t wanted);
template <uint32_t kind, uint32_t wanted = 0>
DPRINT_HOOK_FUNCTION_ void dprint_mark_stall_();
DPRINT_HOOK_FUNCTION_ void dprint_mark_queued_();
DPRINT_HOOK_FUNCTION_ void dprint_clear_mark_();
DPRINT_HOOK_FUNCTION_ void dprint_note_failure_();
[[noreturn]] static void dprint_stay_failed_();

DPRINT_HOOK_FUNCTION_ void dprint_leave_stall_(const char *) {
    dprint_clear_mark_();
}

#endif

// ---- Waits. `kind` is the end of a name in enum dprint_wait_kind, which says what the key and the wanted value are.

#if DPRINT_MARKS_WAITS_

// Around the condition of a loop that waits, and has no other branch.
#define DPRINT_HOOK_WAIT_(kind, key, wanted, ...) \
    __extension__({ \
        const bool dprint_blocks_ = (__VA_ARGS__); \
        dprint_mark_loop_<DPRINT_WAIT_##kind>(uint32_t(uintptr_t(key)), uint32_t(wanted)); \
        dprint_blocks_; \
    })

// At the start of a function that waits as a whole: in a load that stalls the RISC, or in a loop with several branches.
#define DPRINT_HOOK_STALL_(kind) \
    dprint_mark_stall_<DPRINT_WAIT_##kind>(); \
    __attribute__((cleanup(dprint_leave_stall_), unused)) const char dprint_in_stall_ = 0

// Before a compute RISC queues a wait in the co-processor.
#define DPRINT_HOOK_QUEUED_() dprint_mark_queued_()

#else

#define DPRINT_HOOK_WAIT_(kind, key, wanted, ...) __VA_ARGS__
#define DPRINT_HOOK_STALL_(kind) (void)0
#define DPRINT_HOOK_QUEUED_() (void)0

#endif

#include <dprint/tt_metal_wait_hooks.hpp>

// ---- Assertions.

#if DPRINT_HAS_WAIT_SLOT_
// Before the watcher's own handler. The line also keeps the compiler from merging two marks.
#define DPRINT_HOOK_FAILURE_() (dprint_mark_stall_<DPRINT_WAIT_ASSERT, __LINE__>(), dprint_note_failure_())

// Around an `ebreak`, which would stop a simulator, and on a chip tells nobody.
#define DPRINT_HOOK_TRAP_(trap) (dprint_mark_stall_<DPRINT_WAIT_ASSERT, __LINE__>(), dprint_stay_failed_())
#else
#define DPRINT_HOOK_FAILURE_() (void)0
#define DPRINT_HOOK_TRAP_(trap) trap
#endif

// Newer trees have a lightweight assertion to turn on. In older ones, the second hook is the body of an empty ASSERT.
#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_ASSERTS_)
#define DPRINT_HOOK_TURNS_ASSERTS_ON_ 1
#define DPRINT_HOOK_ASSERT_(condition) ((condition) ? (void)0 : DPRINT_HOOK_TRAP_())
#else
#define DPRINT_HOOK_TURNS_ASSERTS_ON_ 0
#define DPRINT_HOOK_ASSERT_(condition)
#endif

#include <dprint/tt_metal_check_hooks.hpp>

// ---- At the start of the function that sets up local memory. The print header may replace this default.

#ifndef DPRINT_START_UP_
#define DPRINT_START_UP_(data_image) (void)0
#endif
#define DPRINT_HOOK_START_UP_(data_image) DPRINT_START_UP_(data_image)

#endif
