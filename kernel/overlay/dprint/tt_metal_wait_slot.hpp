// The part of the wait marks that needs the print block and tt-metal's own headers. See tt_metal_waits.hpp.
#ifndef DPRINT_TT_METAL_WAIT_SLOT_HPP
#define DPRINT_TT_METAL_WAIT_SLOT_HPP

#include <dprint/tt_metal_waits.hpp>

#if defined(KERNEL_BUILD) && DPRINT_CORE_TYPE == DPRINT_TENSIX && DPRINT_ON_

#include "noc_overlay_parameters.h"
#include "noc_parameters.h"
#include "stream_io_map.h"
#include "tensix.h"

#define DPRINT_IN_LAUNCH_(member) \
    uint32_t(offsetof(launch_msg_t, kernel_config) + offsetof(kernel_config_msg_t, member))
#define DPRINT_BUFFER_REGISTER_(buffer, name) \
    uint32_t(STREAM_REG_ADDR(OPERAND_START_STREAM + (buffer), STREAM_REMOTE_DEST_BUF_##name##_REG_INDEX))

// The quotes give the section no flags, and the '#' turns the flags that the compiler appends into a comment.
__attribute__((used, aligned(4), section(DPRINT_METAL_SECTION ",\"\",@progbits #"))) //
static const dprint_metal_map dprint_metal_map_ = {
    .flags = (DPRINT_MARKS_WAITS_ ? DPRINT_METAL_MARKED : 0)
#ifdef DPRINT_TOO_LARGE_
             | DPRINT_METAL_TOO_LARGE
#endif
#ifdef DPRINT_SERVICE_KERNEL_
             | DPRINT_METAL_SERVICE
#endif
#if defined(COMPILE_FOR_NCRISC) && defined(ARCH_WORMHOLE)
             | DPRINT_METAL_IN_PLACE
#endif
#if DPRINT_METAL_TREE_ == 59
             | DPRINT_METAL_JOINT_COMPUTE
#endif
    ,
    .launch_index_address = uint32_t(MEM_MAILBOX_BASE + offsetof(mailboxes_t, launch_msg_rd_ptr)),
    .launches_address = uint32_t(MEM_MAILBOX_BASE + offsetof(mailboxes_t, launch)),
    .launch_bytes = sizeof(launch_msg_t),
    .launch_count = sizeof(mailboxes_t::launch) / sizeof(launch_msg_t),
    .config_base = DPRINT_IN_LAUNCH_(kernel_config_base), // the first of each array is that of Tensix cores
    .enables = DPRINT_IN_LAUNCH_(enables),
#if DPRINT_METAL_TREE_ == 59
    .buffer_mask = DPRINT_IN_LAUNCH_(max_local_cb_end_index),
    .buffer_mask_bytes = 0,
#else
    .buffer_mask = DPRINT_IN_LAUNCH_(local_cb_mask),
    .buffer_mask_bytes = sizeof(kernel_config_msg_t::local_cb_mask),
#endif
    .text_offset = DPRINT_IN_LAUNCH_(kernel_text_offset) + 4 * DPRINT_RISC,
    .buffers_offset = DPRINT_IN_LAUNCH_(local_cb_offset),
    .semaphores_offset = DPRINT_IN_LAUNCH_(sem_offset),
    .buffer_config_bytes = 16, // address, size, pages and page size
    .buffer_pages_offset = 8,
    .semaphore_bytes = L1_ALIGNMENT,
    .semaphore_count = 16,
    .pushed_address = DPRINT_BUFFER_REGISTER_(0, SIZE),
    .popped_address = DPRINT_BUFFER_REGISTER_(0, START),
    .buffer_stride = DPRINT_BUFFER_REGISTER_(1, SIZE) - DPRINT_BUFFER_REGISTER_(0, SIZE),
    .reads_address = uint32_t(NOC_STATUS(NIU_MST_RD_RESP_RECEIVED)),
    .writes_address = uint32_t(NOC_STATUS(NIU_MST_WR_ACK_RECEIVED)),
    .atomics_address = uint32_t(NOC_STATUS(NIU_MST_ATOMIC_RESP_RECEIVED)),
    .noc_stride = 1u << NOC_INSTANCE_OFFSET_BIT,
    .noc_count = NUM_NOCS,
};

#endif

#if DPRINT_HAS_WAIT_SLOT_

static_assert(DPRINT_HAS_CONTEXT_, "this tt-metal's print buffer has no room for the wait slots");

static inline __attribute__((always_inline, unused)) volatile dprint_wait_slot *dprint_wait_slot_() {
    return reinterpret_cast<volatile dprint_wait_slot *>(DPRINT_WAIT_SLOT_ADDRESS_);
}

// Called with the return address in t4.
__attribute__((naked, noinline, unused)) static void dprint_enter_wait_() {
    __asm__ volatile("li t6, %0\n"
                     "lbu t5, %2 + 3(t6)\n"
                     "sw ra, %2(t6)\n"
                     "addi t5, t5, 1\n"
                     "sb t5, %2 + 3(t6)\n"
                     "addi t5, t4, -4\n"
                     "sw t5, %1(t6)\n"
                     "jr t4"
                     :
                     : "n"(DPRINT_WAIT_SLOT_ADDRESS_), "n"(offsetof(dprint_wait_slot, address)),
                       "n"(offsetof(dprint_wait_slot, caller)));
}

static inline __attribute__((always_inline, unused)) void dprint_note_failure_() {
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
#define dprint_halt_(line) (dprint_mark_failure_<line>(), dprint_halt_(line))

#endif

#ifdef KERNEL_BUILD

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
