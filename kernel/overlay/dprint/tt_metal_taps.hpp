// The macros that host/exec/build/tap_patches.c puts into tt-metal's pushes and pops. Without a tap they are empty.
#ifndef DPRINT_TT_METAL_TAPS_HPP
#define DPRINT_TT_METAL_TAPS_HPP

#if defined(DPRINT_TAPS_) && defined(KERNEL_BUILD) && !defined(DPRINT_SERVICE_KERNEL_) && \
    (DPRINT_WITHOUT_ + 0 & 1) == 0 && \
    (defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(UCK_CHLKC_PACK))
#include <dprint/tt_metal.hpp>

#include <dprint/kernel/tap.hpp>

// A kernel may need all of its RISC's own memory. So a tap has a stack of its own, and keeps its counts above that.
// Both lie in L1, in a gap in the kernel's code.
#ifdef __OPTIMIZE__
#define DPRINT_TAP_STACK_BYTES_ 512
#else
#define DPRINT_TAP_STACK_BYTES_ 2048
#endif

namespace dprint_ {

DPRINT_SHARED_ void tap_push(uint32_t id, uint32_t cb, uint32_t pages, volatile tap_counts &counts) {
    if (cb < dprint_circular_buffers_() && DPRINT_HAS_CONTEXT_ &&
        (DPRINT_SETTINGS_->tap[cb / 32] >> cb % 32 & 1) != 0) {
        // A compute RISC's own count reaches the shared register late.
        const uint32_t pushed = DPRINT_IS_COMPUTE_ ? get_local_cb_interface(cb).tiles_received
                                                   : *get_cb_tiles_received_ptr(static_cast<int>(cb));
        tap_pages(id, cb, pages, static_cast<uint16_t>(pushed), counts);
    }
}

// Wormhole's NCRISC runs a copy of its code that it cannot read or write. The launch message tells where the code in L1
// is.
#if defined(COMPILE_FOR_NCRISC) && defined(ARCH_WORMHOLE)
#define DPRINT_FIND_IN_L1_ \
    "lw t4, %[launch_index](zero)\n" \
    "li t5, %[launch_bytes]\n" \
    "mul t4, t4, t5\n" \
    "lw t5, %[config_base](t4)\n" \
    "add tp, tp, t5\n" \
    "lw t5, %[text_offset](t4)\n" \
    "add tp, tp, t5\n" \
    "li t5, %[copy]\n" \
    "sub tp, tp, t5\n"
#define DPRINT_CODE_COPY_ MEM_NCRISC_IRAM_BASE
#define DPRINT_TAP_SCRATCH_ "t4", "t5", "tp"
#else
#define DPRINT_FIND_IN_L1_
#define DPRINT_CODE_COPY_ 0
#define DPRINT_TAP_SCRATCH_ "tp"
#endif
#define DPRINT_IN_MAILBOX_(member) (MEM_MAILBOX_BASE + offsetof(mailboxes_t, member))
#define DPRINT_EACH_CALLER_SAVED_(instruction) \
    ".set .Ldprint_at, 4\n" \
    ".irp saved, ra, t0, t1, t2, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n" instruction \
    " \\saved, .Ldprint_at(sp)\n" \
    ".set .Ldprint_at, .Ldprint_at + 4\n" \
    ".endr\n"

// Calls tap_push() with t0, t1 and t2 on the tap's stack, and returns to t3. It keeps every register but the scratch
// ones, so the function that pushes needs no larger frame.
__attribute__((naked, noinline, unused)) static void enter_tap() {
    __asm__ volatile(
        "lla tp, 1f\n" DPRINT_FIND_IN_L1_ "sw sp, -%[frame](tp)\n"
        "addi sp, tp, -%[frame]\n" DPRINT_EACH_CALLER_SAVED_("sw") //
        "mv a0, t0\n"
        "mv a1, t1\n"
        "mv a2, t2\n"
        "mv a3, tp\n"
        "call %[tap]\n" DPRINT_EACH_CALLER_SAVED_("lw") //
        "lw sp, 0(sp)\n"
        "jr t3\n"
        ".space %[stack]\n"
        ".balign 16\n"
        "1: .space %[counts]"
        :
        : [tap] "i"(tap_push), [frame] "n"(80), [stack] "n"(DPRINT_TAP_STACK_BYTES_), [counts] "n"(sizeof(tap_counts)),
          [launch_index] "n"(DPRINT_IN_MAILBOX_(launch_msg_rd_ptr)), [launch_bytes] "n"(sizeof(launch_msg_t)),
          [config_base] "n"(DPRINT_IN_MAILBOX_(launch[0].kernel_config.kernel_config_base)),
          [text_offset] "n"(DPRINT_IN_MAILBOX_(launch[0].kernel_config.kernel_text_offset[DPRINT_RISC])),
          [copy] "n"(DPRINT_CODE_COPY_));
}

DPRINT_INLINE_ void tap(uint32_t id, uint32_t cb, uint32_t pages) {
    register uint32_t t0 __asm__("t0") = id;
    register uint32_t t1 __asm__("t1") = cb;
    register uint32_t t2 __asm__("t2") = pages;
    __asm__ volatile("jal t3, %0" : : "i"(enter_tap), "r"(t0), "r"(t1), "r"(t2) : "t3", DPRINT_TAP_SCRATCH_, "memory");
}

} // namespace dprint_

// Each level of the call passes the caller's site down, and is inlined so that the site stays a constant.
#define DPRINT_TAP_INLINE_ __attribute__((always_inline))
#define DPRINT_TAP_PARAMETER_ , [[maybe_unused]] const ::dprint_::push_site &dprint_site_
#define DPRINT_TAP_DEFAULT_ = DPRINT_CALLERS_SITE_
#define DPRINT_TAP_ARGUMENT_ , dprint_site_
#define DPRINT_TAP_(cb, pages) \
    ::dprint_::tap(::dprint_::register_push_site(dprint_site_, ::dprint_::count_to<4>{}), cb, pages)
#else
#define DPRINT_TAP_INLINE_
#define DPRINT_TAP_PARAMETER_
#define DPRINT_TAP_DEFAULT_
#define DPRINT_TAP_ARGUMENT_
#define DPRINT_TAP_(cb, pages)
#endif

#define DPRINT_SCAN_POP_(cb, pages)

#endif
