// What a kernel's ELF file tells a hang report about the kernel, and about where this tt-metal keeps its state.
#ifndef DPRINT_TT_METAL_WAIT_MAP_HPP
#define DPRINT_TT_METAL_WAIT_MAP_HPP

// The quotes give the section no flags, and the '#' turns the flags that the compiler appends into a comment.
#define DPRINT_IN_METAL_SECTION_ __attribute__((used, aligned(4), section(DPRINT_METAL_SECTION ",\"\",@progbits #")))

constexpr uint32_t dprint_metal_flags_ =
#if (DPRINT_WITHOUT_ + 0) & 4
    DPRINT_METAL_TOO_LARGE |
#endif
#ifdef DPRINT_SERVICE_KERNEL_
    DPRINT_METAL_SERVICE |
#endif
#ifdef DPRINT_MUX_KERNEL_
    DPRINT_METAL_MUX |
#endif
#if defined(COMPILE_FOR_NCRISC) && defined(ARCH_WORMHOLE)
    DPRINT_METAL_IN_PLACE |
#endif
#if DPRINT_METAL_TREE_ == 59
    DPRINT_METAL_JOINT_COMPUTE |
#endif
    (DPRINT_MARKS_WAITS_ ? DPRINT_METAL_MARKED : 0);

#if DPRINT_CORE_TYPE == DPRINT_TENSIX && DPRINT_ON_

#include "noc_overlay_parameters.h"
#include "noc_parameters.h"
#include "stream_io_map.h"
#include "tensix.h"

#define DPRINT_IN_LAUNCH_(member) \
    uint32_t(offsetof(launch_msg_t, kernel_config) + offsetof(kernel_config_msg_t, member))
#define DPRINT_BUFFER_REGISTER_(buffer, name) \
    uint32_t(STREAM_REG_ADDR(OPERAND_START_STREAM + (buffer), STREAM_REMOTE_DEST_BUF_##name##_REG_INDEX))

DPRINT_IN_METAL_SECTION_ static const dprint_metal_map dprint_metal_map_ = {
    .flags = dprint_metal_flags_,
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
    .saved_registers_address = DPRINT_SAVED_REGISTERS_ADDRESS_,
    .unmarked_waits = DPRINT_UNMARKED_WAITS_,
    .unlisted_uses = DPRINT_UNLISTED_USES_,
    .arguments_offsets = DPRINT_IN_LAUNCH_(rta_offset),
    .own_place_address = uint32_t(NOC_CFG(NOC_ID_LOGICAL)),
    .command_stride = NOC_CMD_BUF_OFFSET,
    .command_kind_address = uint32_t(NOC_CTRL),
    .command_busy_address = uint32_t(NOC_CMD_CTRL),
    .atomic_word_address = uint32_t(NOC_TARG_ADDR_LO),
#ifdef ARCH_WORMHOLE
    .atomic_place_address = uint32_t(NOC_TARG_ADDR_MID),
    .write_place_address = uint32_t(NOC_RET_ADDR_MID),
    .place_shift = NOC_ADDR_LOCAL_BITS - 32,
#else
    .atomic_place_address = uint32_t(NOC_TARG_ADDR_HI),
    .write_place_address = uint32_t(NOC_RET_ADDR_HI),
    .place_shift = 0,
#endif
#if DPRINT_METAL_TREE_ != 59 && defined(MEM_TENSIX_FABRIC_CONNECTIONS_BASE) && defined(MEM_AERISC_MAILBOX_BASE)
    .connections_address = MEM_TENSIX_FABRIC_CONNECTIONS_BASE,
    .free_slots_address = uint32_t(STREAM_REG_ADDR(0, STREAM_REMOTE_DEST_BUF_SPACE_AVAILABLE_REG_INDEX)),
    .router_go_address = uint32_t(MEM_AERISC_MAILBOX_BASE + offsetof(mailboxes_t, go_messages)),
#else
    .connections_address = 0,
    .free_slots_address = 0,
    .router_go_address = 0,
#endif
};

#else

DPRINT_IN_METAL_SECTION_ static const uint32_t dprint_metal_map_ = dprint_metal_flags_;

#endif

#endif
