// The macros that the changed copies of tt-metal's headers call (host/exec/build/wait_patches.c).
//
// Those headers come before and after the print header, and some are included by it. So this file needs nothing of
// tt-metal, and only declares what depends on the print block. tt_metal_wait_slot.hpp defines that.
#ifndef DPRINT_TT_METAL_WAITS_HPP
#define DPRINT_TT_METAL_WAITS_HPP

#include <dprint/kernel/wait.h>

// Firmware and dispatch kernels wait by design, and an Ethernet core has no room to spare.
#if defined(KERNEL_BUILD) && !defined(DPRINT_SERVICE_KERNEL_) && !defined(FORCE_DPRINT_OFF) && !defined(DPRINT_OFF) && \
    (DPRINT_TENSIX_KERNELS_ & 1) != 0 && \
    (defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(COMPILE_FOR_TRISC))
#define DPRINT_HAS_WAIT_SLOT_ 1
#else
#define DPRINT_HAS_WAIT_SLOT_ 0
#endif

// `exec` defines DPRINT_HANGS_ and DPRINT_ASSERTS_ for its options, and fit.sh defines DPRINT_TOO_LARGE_.
#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_HANGS_) && !defined(DPRINT_TOO_LARGE_)
#define DPRINT_MARKS_WAITS_ 1
#else
#define DPRINT_MARKS_WAITS_ 0
#endif

#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_ASSERTS_)
#define DPRINT_TURNS_ASSERTS_ON_ 1
#define DPRINT_OPTIONAL_ASSERT_(condition) ((condition) ? (void)0 : DPRINT_TRAP_())
#else
#define DPRINT_TURNS_ASSERTS_ON_ 0
#define DPRINT_OPTIONAL_ASSERT_(condition)
#endif

#if DPRINT_HAS_WAIT_SLOT_ && defined(DPRINT_HANGS_)
#define DPRINT_NOTE_USE_ DPRINT_RECORD_USE_
DPRINT_LIST_USES_;
#else
#define DPRINT_NOTE_USE_(use, key) (void)0
#endif

#if DPRINT_HAS_WAIT_SLOT_

static inline __attribute__((always_inline)) volatile dprint_wait_slot *dprint_wait_slot_();
static inline __attribute__((always_inline)) void dprint_note_failure_();
static void dprint_enter_wait_();
[[noreturn]] static void dprint_stay_failed_();

#ifdef COMPILE_FOR_TRISC
#define DPRINT_WAIT_VALUES_ dprint_wait_slot_()->compute
#define DPRINT_WAIT_STORE_ "sh"
#else
#define DPRINT_WAIT_VALUES_ dprint_wait_slot_()->data_movement
#define DPRINT_WAIT_STORE_ "sw"
#endif

// One instruction, and a store for each value that is no constant. The routine that it calls uses only t4 to t6, so
// the function around it stays a leaf, and keeps its registers.
#define DPRINT_MARK_(kind, key_, wanted_) \
    DPRINT_WAIT_ASM_(".ifb %i[key]\n" DPRINT_WAIT_STORE_ " %[key], %[key_slot]\n.endif\n" \
                     ".ifb %i[wanted]\n" DPRINT_WAIT_STORE_ " %[wanted], %[wanted_slot]\n.endif\n" \
                     "1: jal t4, %[enter]\n" DPRINT_WAIT_ENTRY_("1b") \
                     : [key_slot] "=m"(DPRINT_WAIT_VALUES_.key), [wanted_slot] "=m"(DPRINT_WAIT_VALUES_.wanted) \
                     : [enter] "i"(dprint_enter_wait_), DPRINT_WAIT_OPERANDS_(DPRINT_WAIT_##kind, key_, wanted_) \
                     : "t4", "t5", "t6")

// A function, because an assertion may stand in a constant expression. The line keeps the compiler from merging two.
template <uint32_t line>
static inline __attribute__((always_inline)) void dprint_mark_failure_() {
    DPRINT_MARK_(ASSERT, 0, line);
}

#define DPRINT_MARK_ASSERT_() (dprint_mark_failure_<__LINE__>(), dprint_note_failure_())

// `ebreak` would stop a simulator, and on a chip it tells nobody.
#define DPRINT_TRAP_(trap) (dprint_mark_failure_<__LINE__>(), dprint_stay_failed_())

#else

#define DPRINT_MARK_ASSERT_() (void)0
#define DPRINT_TRAP_(trap) trap

#endif

#if DPRINT_MARKS_WAITS_

// The first round is as it was, so a wait that need not block runs no instruction of ours. The loop stores nothing.
#define DPRINT_WHILE_(kind, key, wanted, condition, ...) \
    if (__builtin_expect(condition, 0)) { \
        DPRINT_MARK_(kind, key, wanted); \
        do { \
            __VA_ARGS__ \
        } while (condition); \
        dprint_wait_slot_()->address = 0; \
    }
#define DPRINT_DO_WHILE_(kind, key, wanted, condition, ...) \
    { __VA_ARGS__ DPRINT_WHILE_(kind, key, wanted, condition, __VA_ARGS__) }

// Stores its own address, in two instructions.
#define DPRINT_STORE_ADDRESS_(kind, field) \
    __extension__({ \
        uint32_t dprint_address_; \
        DPRINT_WAIT_ASM_("1: auipc %[address], 0\nsw %[address], %[slot]\n" DPRINT_WAIT_ENTRY_("1b") \
                         : [address] "=&r"(dprint_address_), [slot] "=m"(dprint_wait_slot_()->field) \
                         : DPRINT_WAIT_OPERANDS_(DPRINT_WAIT_##kind, 0, 0)); \
    })

#define DPRINT_MARK_QUEUED_() DPRINT_STORE_ADDRESS_(QUEUED, compute.queued)

static inline __attribute__((always_inline, unused)) void dprint_leave_wait_(const char *) {
    dprint_wait_slot_()->address = 0;
}

// For a load that stalls the RISC, where there is no loop: marks the rest of the scope, in four instructions.
#define DPRINT_MARK_SCOPE_(kind) \
    DPRINT_WAIT_ASM_("sw ra, %0" : "=m"(dprint_wait_slot_()->caller)); \
    DPRINT_STORE_ADDRESS_(kind, address); \
    __attribute__((cleanup(dprint_leave_wait_), unused)) const char dprint_in_wait_ = 0

#else

#define DPRINT_WHILE_(kind, key, wanted, condition, ...) \
    while (condition) { \
        __VA_ARGS__ \
    }
#define DPRINT_DO_WHILE_(kind, key, wanted, condition, ...) \
    do { \
        __VA_ARGS__ \
    } while (condition);
#define DPRINT_MARK_QUEUED_() (void)0
#define DPRINT_MARK_SCOPE_(kind) (void)0

#endif

#endif
