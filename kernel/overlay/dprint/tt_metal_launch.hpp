// How launches are logged under tt-metal, at its waypoints: "I" as the firmware starts, "GW" and "GD" around BRISC's
// wait for a go signal, "R" and "D" where the firmware runs a kernel, and "K" and "KD" in the kernel, after the go
// signal.
//
// The firmware does all that it can. Only the kernel knows its id and its stack, and when it really starts: it may be
// loaded while the op before it still runs on other cores. So it calls the firmware at "K", and makes room for that
// call and for its wait marks with a shorter start-up than tt-metal's. Where the firmware has no room, the kernel does
// all.
//
// Each instruction from "GD" to "D" delays every op of a model.
#ifndef DPRINT_TT_METAL_LAUNCH_HPP
#define DPRINT_TT_METAL_LAUNCH_HPP

#include <dprint/wire/waits.h>

// Wormhole's NCRISC runs its kernels from a memory of its own, into which it must not jump back from L1.
#if defined(COMPILE_FOR_NCRISC) && defined(ARCH_WORMHOLE)
#define DPRINT_CALLS_FIRMWARE_ 0
#else
#define DPRINT_CALLS_FIRMWARE_ 1
#endif

// A kernel that leaves its start-up to the firmware is smaller than plain tt-metal's, so it never has to give that up.
#if DPRINT_CALLS_FIRMWARE_ && defined(DPRINT_STATE_ADDRESS_)
#define DPRINT_LOGS_LAUNCHES_ DPRINT_ON_
#else
#define DPRINT_LOGS_LAUNCHES_ (DPRINT_ON_ && DPRINT_WITHOUT_ != 7)
#endif

DPRINT_INLINE_ volatile dprint_wait_slot *dprint_own_slot_() {
    return reinterpret_cast<volatile dprint_wait_slot *>(DPRINT_WAIT_SLOT_ADDRESS_);
}

// What an earlier kernel has left in the slot must not be taken for this one's.
DPRINT_INLINE_ void dprint_clear_slot_() {
    if (DPRINT_HAS_CONTEXT_) {
        dprint_own_slot_()->address = 0;
    }
    if (DPRINT_HAS_CONTEXT_ && DPRINT_IS_COMPUTE_) {
        dprint_own_slot_()->compute.queued = 0;
    }
}

// A compute RISC runs ahead of the co-processor, so its launch ends only when that has caught up. The firmware would
// wait for the same a moment later.
DPRINT_INLINE_ void dprint_catch_up_() {
#ifdef COMPILE_FOR_TRISC
    dprint_own_slot_()->address = DPRINT_WAIT_AFTER_RETURN;
    // The load ends when the co-processor is idle. The store keeps it behind earlier ones, and its use stalls the RISC.
    uint32_t word;
    __asm__ volatile("sw zero, 4(%1)\nlw %0, 4(%1)\nandi %0, %0, 0" : "=r"(word) : "r"(PC_BUF_BASE) : "memory");
#endif
}

// Changes a ring's launch word, and its seal by as much as the sealed form of that word.
DPRINT_INLINE_ void dprint_enter_state_(uint32_t ring, uint32_t launch, uint32_t added_to_seal) {
    const uint32_t seal = DPRINT_HEADER_OF_(ring)->seal;
    DPRINT_HEADER_OF_(ring)->seal = DPRINT_SEAL_OPEN;
    DPRINT_LAUNCH_WORD_OF_(ring) = launch;
    DPRINT_HEADER_OF_(ring)->seal = seal + added_to_seal;
}

#ifndef KERNEL_BUILD

DPRINT_INLINE_ void dprint_become_idle_(uint32_t ring, uint32_t launch) {
    const uint32_t idle = launch & ~DPRINT_STATE_MASK;
    dprint_enter_state_(ring, idle, idle - dprint_sealed_launch(launch));
}

// A kernel that a reset has stopped is not running any more. BRISC starts before the other four, and has the most room.
DPRINT_INLINE_ void dprint_end_stopped_launches_() {
#if DPRINT_CORE_TYPE != DPRINT_TENSIX || defined(COMPILE_FOR_BRISC)
    const uint32_t end = DPRINT_CORE_TYPE == DPRINT_TENSIX ? DPRINT_RINGS_ : DPRINT_RING_ + 1;
#pragma GCC unroll 1
    for (uint32_t ring = DPRINT_RING_; ring < end; ring++) {
        if (dprint_is_signed_(ring)) {
            dprint_become_idle_(ring, DPRINT_LAUNCH_WORD_OF_(ring));
        }
    }
#endif
}

#endif

#if defined(DPRINT_STATE_ADDRESS_) && DPRINT_LOGS_LAUNCHES_

#define DPRINT_STACK_NOTE_ \
    DPRINT_AT_(volatile dprint_stack_note, DPRINT_STACK_NOTE_OFFSET(DPRINT_RINGS_, DPRINT_RING_, DPRINT_LOG_DEPTH))
static_assert(DPRINT_STACK_NOTE_OFFSET(DPRINT_RINGS_, DPRINT_RINGS_, DPRINT_LOG_DEPTH) <= DPRINT_BLOCK_BYTES,
              "this tt-metal's print buffer has no room for the notes of stacks");

extern uint32_t __ldm_data_start[], __ldm_data_end[], __ldm_bss_end[], __stack_base[];

// Copies the data, and zeroes what follows. It needs no code for a remainder: the words too many are zeroed next, or
// are not yet in use.
DPRINT_INLINE_ void dprint_start_up_(const dprint_word_ *image, dprint_word_ *data, dprint_word_ *data_end,
                                     dprint_word_ *end) {
#pragma GCC unroll 1
    for (; data < data_end; data += 2, image += 2) {
        DPRINT_OPAQUE_(data);
        DPRINT_OPAQUE_(image);
        const uint32_t first = image[0];
        const uint32_t second = image[1];
        data[0] = first;
        data[1] = second;
    }
    constexpr uint32_t words_in_a_round = DPRINT_CALLS_FIRMWARE_ ? 4 : 2;
#pragma GCC unroll 1
    for (; data_end < end; data_end += words_in_a_round) {
        DPRINT_OPAQUE_(data_end);
#pragma GCC unroll 4
        for (uint32_t i = 0; i < words_in_a_round; i++) {
            data_end[i] = 0;
        }
    }
    __asm__ volatile("" ::: "memory");
}

// The guard of a stack is its lowest word, which holds its own address. That word is the kernel's to use. So the stack
// has overflowed only if the word below has changed too, which the log's entry keeps until it gets its end stamp.
DPRINT_INLINE_ void dprint_guard_stack_(volatile dprint_log_entry *entry, uint32_t *base) {
    register uint32_t sp __asm__("sp");
    uint32_t below;
    __asm__ volatile("sh %[base], %[noted_base]\n"
                     "sh %[sp], %[noted_pointer]\n"
                     "lw %[below], -4(%[base])\n"
                     "bgeu %[base], %[sp], 1f\n"
                     "sw %[base], 0(%[base])\n"
                     "1:"
                     : [below] "=&r"(below), [noted_base] "=m"(DPRINT_STACK_NOTE_->base),
                       [noted_pointer] "=m"(DPRINT_STACK_NOTE_->pointer)
                     : [base] "r"(base), [sp] "r"(sp));
    entry->end = below;
}

// The half of a launch's entry that the kernel knows. `launch` is the launch word that the kernel will run with.
DPRINT_INLINE_ void dprint_log_start_(uint32_t launch, uint32_t kernel_id, uint32_t *stack_base) {
    volatile dprint_log_entry *entry = dprint_log_entry_(launch);
    entry->kernel = kernel_id;
    dprint_guard_stack_(entry, stack_base);
    entry->begin = dprint_clock_();
}

#undef DPRINT_START_UP_
#if defined(KERNEL_BUILD) && DPRINT_CALLS_FIRMWARE_

// The compiler sees no call, so the kernel needs no frame for one. The two functions have none either.
#define DPRINT_CALL_FIRMWARE_(function, ...) \
    __asm__ volatile("mv tp, ra\n" \
                     "lui ra, %%hi(" #function ")\n" \
                     "jalr ra, %%lo(" #function ")(ra)\n" \
                     "mv ra, tp" \
                     : __VA_ARGS__ \
                     : "r"(sp) \
                     : "a4", "a5", "a6", "a7", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "tp", "memory")

DPRINT_INLINE_ void dprint_at_start_(const uint32_t *image) {
    register uint32_t sp __asm__("sp");
    register const uint32_t *a0 __asm__("a0") = image;
    register uint32_t *a1 __asm__("a1") = __ldm_data_start;
    register uint32_t *a2 __asm__("a2") = __ldm_data_end;
    register uint32_t *a3 __asm__("a3") = __ldm_bss_end;
    DPRINT_CALL_FIRMWARE_(__fw_export_dprint_start_up, "+r"(a0), "+r"(a1), "+r"(a2), "+r"(a3));
}

DPRINT_INLINE_ void dprint_at_k_() {
    const uint32_t kernel_id = DPRINT_KERNEL_ID_();
    register uint32_t sp __asm__("sp");
    register uint32_t a0 __asm__("a0") = kernel_id;
    register uint32_t *a1 __asm__("a1") = __stack_base;
    register uint32_t a2 __asm__("a2");
    register uint32_t a3 __asm__("a3");
    DPRINT_CALL_FIRMWARE_(__fw_export_dprint_start_launch, "+r"(a0), "+r"(a1), "=r"(a2), "=r"(a3));
}

#elif defined(KERNEL_BUILD)

DPRINT_INLINE_ void dprint_at_start_(const uint32_t *image) {
    dprint_start_up_(image, __ldm_data_start, __ldm_data_end, __ldm_bss_end);
    dprint_clear_slot_();
}

// The firmware has done the rest at "R".
DPRINT_INLINE_ void dprint_at_k_() {
    const uint32_t launch = DPRINT_LAUNCH_WORD_ + DPRINT_START_STEP;
    dprint_log_start_(launch, DPRINT_KERNEL_ID_(), __stack_base);
    DPRINT_LAUNCH_WORD_ = launch;
}

#endif
#define DPRINT_START_UP_(image) return dprint_at_start_((const uint32_t *)(image))

#ifdef KERNEL_BUILD
#define DPRINT_AT_WAYPOINT_(name) (DPRINT_IS_WAYPOINT_(name, "K") ? dprint_at_k_() : (void)0)
#else

// A new ring is empty, so the fast path may have all of it. The first print still checks the header.
DPRINT_INLINE_ void dprint_adopt_ring_() {
    const uint32_t placement = dprint_placement_word_(DPRINT_RING_);
    const uint32_t start = DPRINT_RINGS_ADDRESS + (placement >> 16);
    const uint32_t end = start + (placement & 0xFFFC);
    if (end <= DPRINT_RINGS_ADDRESS + DPRINT_RINGS_BYTES) {
        // The members in order. Whole words take less code.
        dprint_word_ *state = DPRINT_WORD_AT_(DPRINT_STATE_ADDRESS_);
        state[0] = start;
        state[1] = start;
        state[2] = end;
        state[3] = DPRINT_GENERATION(DPRINT_WRITE_WORD_) | (end - DPRINT_LIMIT_BYTES) << 16;
    }
}

// The firmware's half of a launch. Returns the launch word that the kernel is to run with.
DPRINT_INLINE_ uint32_t dprint_prepare_launch_(uint32_t idle) {
    if (__builtin_expect(idle == DPRINT_MARK_DUE, 0)) {
        dprint_adopt_ring_();
    }
    const uint32_t launch = (idle | DPRINT_RISC_LOADED | DPRINT_MARK_DUE) + DPRINT_START_STEP;
    dprint_log_entry_(launch)->op = DPRINT_OP_ID_();
    dprint_close_for_launch_();
    return launch;
}

#if DPRINT_CALLS_FIRMWARE_

DPRINT_EXPORTED_ void __fw_export_dprint_start_up(const uint32_t *image, uint32_t *data, uint32_t *data_end,
                                                  uint32_t *end) {
    dprint_start_up_(image, data, data_end, end);
}

DPRINT_EXPORTED_ void __fw_export_dprint_start_launch(uint32_t kernel_id, uint32_t *stack_base) {
    const uint32_t idle = DPRINT_LAUNCH_WORD_;
    const uint32_t launch = dprint_prepare_launch_(idle);
    dprint_clear_slot_();
    dprint_log_start_(launch, kernel_id, stack_base);
    dprint_enter_state_(DPRINT_RING_, launch, launch - idle);
}

#define dprint_at_start_(image) __fw_export_dprint_start_up(image, __ldm_data_start, __ldm_data_end, __ldm_bss_end)
#define dprint_at_r_() (void)0

#else

#define dprint_at_start_(image) dprint_start_up_(image, __ldm_data_start, __ldm_data_end, __ldm_bss_end)

DPRINT_SHARED_ void dprint_at_r_() {
    const uint32_t idle = DPRINT_LAUNCH_WORD_;
    const uint32_t launch = dprint_prepare_launch_(idle);
    dprint_own_slot_()->address = DPRINT_SLOT_NOT_OURS;
    dprint_enter_state_(DPRINT_RING_, launch - DPRINT_START_STEP, launch - idle);
}

#endif

#ifdef COMPILE_FOR_BRISC

// BRISC has the most room. It looks after all five rings while the other RISCs wait for it.

DPRINT_SMALL_ void dprint_set_up_rings_(bool were_damaged) {
    dprint_close_();
#pragma GCC unroll 1
    for (uint32_t ring = 0; ring < DPRINT_RINGS_; ring++) {
        if (!dprint_is_signed_(ring)) {
            const uint32_t word = dprint_placement_word_(ring);
            const uint32_t offset = dprint_placement(word, DPRINT_RINGS_BYTES, DPRINT_RINGS_, ring) >> 16;
            dprint_set_up_(ring, word, DPRINT_RINGS_ADDRESS + offset, were_damaged);
        }
    }
}

// At a go signal, also one that brings this core no kernel. A host clears a block as a whole.
DPRINT_SHARED_ void dprint_at_gd_() {
    if (DPRINT_HAS_CONTEXT_) {
        dprint_own_slot_()->address = 0;
    }
    if (__builtin_expect(!dprint_is_signed_(DPRINT_RING_), 0)) {
        dprint_own_ = {};
        if (DPRINT_LAUNCH_MESSAGE_(enables) != 0) {
            dprint_set_up_rings_(false);
        }
    }
}

// When the dispatcher has been told that all kernels have ended. A signature that is gone was there when they began,
// unless the cursor is new. A core that has a plan also sets its rings up here, so that its first op need not wait.
DPRINT_SHARED_ void dprint_at_gw_() {
    if (DPRINT_HAS_CONTEXT_) {
        dprint_own_slot_()->address = dprint_clock_() | DPRINT_CORE_IS_IDLE;
    }
#pragma GCC unroll 8
    for (uint32_t ring = 0; ring < DPRINT_RINGS_; ring++) {
        if (__builtin_expect(!dprint_is_signed_(ring), 0)) {
            const bool were_signed = dprint_own_.cursor != DPRINT_CURSOR_NEW_;
            return were_signed || dprint_placement_word_(DPRINT_RING_) != 0 ? dprint_set_up_rings_(were_signed)
                                                                            : void();
        }
    }
    dprint_close_();
}

#else
#define dprint_at_gd_() (void)0
#define dprint_at_gw_() (void)0
#endif

DPRINT_INLINE_ void dprint_at_i_() {
    dprint_own_ = {};
    dprint_end_stopped_launches_();
}

DPRINT_INLINE_ bool dprint_stack_has_overflowed_(const volatile dprint_log_entry *entry) {
    const uint32_t both = *reinterpret_cast<dprint_word_ *>(DPRINT_STACK_NOTE_);
    const uint32_t base = uint16_t(both);
    const uint32_t pointer = both >> 16;
    if (__builtin_expect(pointer <= base, 0)) {
        return pointer < base;
    }
    // The note is in L1, so it may be anything.
    const uint32_t guard = dprint_local_ram_().start + (base & (dprint_local_ram_().end - 16) & UINT16_MAX);
    return __builtin_expect(*DPRINT_WORD_AT_(guard) != guard, 0) && *DPRINT_WORD_AT_(guard - 4) != entry->end;
}

// A kernel that has not passed "K", such as one of tt-metal's own, leaves no launch. This is a call, so that main()
// keeps the frame that it had, and the kernels keep all of their stack.
DPRINT_SHARED_ void dprint_at_d_() {
    dprint_catch_up_();
    const uint32_t launch = DPRINT_LAUNCH_WORD_;
    if (__builtin_expect((launch & DPRINT_STATE_MASK) == DPRINT_RISC_RUNNING, 1)) {
        volatile dprint_log_entry *entry = dprint_log_entry_(launch);
        if (__builtin_expect(dprint_stack_has_overflowed_(entry), 0)) {
            DPRINT_STACK_NOTE_->op = entry->op;
            DPRINT_STACK_NOTE_->kernel = entry->kernel;
        }
        entry->end = dprint_clock_();
        dprint_enter_state_(DPRINT_RING_, launch - DPRINT_RISC_RUNNING, -DPRINT_RISC_RUNNING);
    } else if (!DPRINT_CALLS_FIRMWARE_) {
        dprint_become_idle_(DPRINT_RING_, launch);
    }
}

#define DPRINT_AT_WAYPOINT_(name) \
    (DPRINT_IS_WAYPOINT_(name, "I")    ? dprint_at_i_() \
     : DPRINT_IS_WAYPOINT_(name, "GW") ? dprint_at_gw_() \
     : DPRINT_IS_WAYPOINT_(name, "GD") ? dprint_at_gd_() \
     : DPRINT_IS_WAYPOINT_(name, "R")  ? dprint_at_r_() \
     : DPRINT_IS_WAYPOINT_(name, "D")  ? dprint_at_d_() \
                                       : (void)0)
#endif

#elif defined(KERNEL_BUILD) && DPRINT_LOGS_LAUNCHES_

#define DPRINT_AT_WAYPOINT_(name) \
    (DPRINT_IS_WAYPOINT_(name, "K")    ? (dprint_clear_slot_(), dprint_kernel_begin()) \
     : DPRINT_IS_WAYPOINT_(name, "KD") ? (dprint_catch_up_(), dprint_kernel_end()) \
                                       : (void)0)

#elif !defined(KERNEL_BUILD) && DPRINT_ON_

#define DPRINT_AT_WAYPOINT_(name) (DPRINT_IS_WAYPOINT_(name, "I") ? dprint_end_stopped_launches_() : (void)0)

#endif

#ifdef DPRINT_AT_WAYPOINT_
#define DPRINT_IS_WAYPOINT_(name, which) (__builtin_strcmp(name, which) == 0)
#ifdef WATCHER_WAYPOINT_MAILBOX
#define DPRINT_WATCHER_WAYPOINT_(name) write_debug_waypoint<helper(name)>(WATCHER_WAYPOINT_MAILBOX)
#else
#define DPRINT_WATCHER_WAYPOINT_(name) (void)0
#endif
#undef WAYPOINT
#define WAYPOINT(name) (DPRINT_WATCHER_WAYPOINT_(name), DPRINT_AT_WAYPOINT_(name))
#endif

#endif
