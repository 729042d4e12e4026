// Takes the place of tt-metal's print headers under `tt-dprint exec`, whose compiler wrapper defines
// DPRINT_METAL_TREE_ (59 or 2026) and which kernels print. Every address comes from tt-metal's own headers.
#ifndef DPRINT_TT_METAL_HPP
#define DPRINT_TT_METAL_HPP

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <dprint/arch.h>

// Kernels and firmware count on what upstream's header brings in.
#include "risc_common.h"

#include "hostdevcommon/dprint_common.h"
#if DPRINT_METAL_TREE_ == 59
#include "debug/dprint_buffer.h"
#include "debug/waypoint.h"
#else
#include <array>
#include <optional>
#include <tuple>

#include "api/debug/waypoint.h"
#include "hostdev/device_print_structures.h"
#include "internal/debug/dprint_buffer.h"
#include "internal/hw_thread.h"
#endif

#define DPRINT_UNDER_TT_METAL_

// Which kernels of this core type get print code: 1 for a program's, 2 for tt-metal's own, such as dispatch.
#if defined(COMPILE_FOR_ERISC) || defined(COMPILE_FOR_IDLE_ERISC)
#define DPRINT_PRINTING_KERNELS_ DPRINT_ETHERNET_KERNELS_
#else
#define DPRINT_PRINTING_KERNELS_ DPRINT_TENSIX_KERNELS_
#endif

// A fabric router is tt-metal's own too, but it is what a user who names Ethernet cores wants to see.
#if defined(DPRINT_SERVICE_KERNEL_) && !(defined(DPRINT_FABRIC_KERNEL_) && defined(COMPILE_FOR_ERISC))
#define DPRINT_KERNEL_KIND_ 2
#elif defined(KERNEL_BUILD)
#define DPRINT_KERNEL_KIND_ 1
#else
#define DPRINT_KERNEL_KIND_ 3 // firmware serves both
#endif

#if (DPRINT_PRINTING_KERNELS_ & DPRINT_KERNEL_KIND_) == 0 && !defined(FORCE_DPRINT_OFF)
#define FORCE_DPRINT_OFF 1
#elif DPRINT_PRINTING_KERNELS_ == 2 && DPRINT_KERNEL_KIND_ == 2
#undef FORCE_DPRINT_OFF
#endif

// A program's kernel that has turned its prints off loses nothing else.
#if (DPRINT_PRINTING_KERNELS_ & DPRINT_KERNEL_KIND_) == 1 && defined(KERNEL_BUILD)
#define DPRINT_IS_WATCHED_
#endif

#if defined(ARCH_WORMHOLE)
#define DPRINT_ARCH DPRINT_WORMHOLE
#elif defined(ARCH_BLACKHOLE)
#define DPRINT_ARCH DPRINT_BLACKHOLE
#else
#error "tt-dprint exec serves Wormhole and Blackhole"
#endif

#if defined(COMPILE_FOR_ERISC) || defined(COMPILE_FOR_IDLE_ERISC)
#define DPRINT_CORE_TYPE DPRINT_ETHERNET
#define DPRINT_CORE_RISCS_ DPRINT_VALUE_(ethernet_riscs)
#else
#define DPRINT_CORE_TYPE DPRINT_TENSIX
#define DPRINT_CORE_RISCS_ DPRINT_VALUE_(tensix_riscs)
#endif
#define DPRINT_RISC_MASK ((1u << DPRINT_CORE_RISCS_) - 1)

#if defined(COMPILE_FOR_IDLE_ERISC)
#define DPRINT_RISC COMPILE_FOR_IDLE_ERISC
#define DPRINT_MAILBOX_ MEM_IERISC_MAILBOX_BASE
#elif defined(COMPILE_FOR_ERISC)
#ifdef PROCESSOR_INDEX
#define DPRINT_RISC PROCESSOR_INDEX
#else
#define DPRINT_RISC DPRINT_ERISC0
#endif
#define DPRINT_MAILBOX_ eth_l1_mem::address_map::ERISC_MEM_MAILBOX_BASE
#elif defined(COMPILE_FOR_TRISC)
#define DPRINT_RISC (DPRINT_TRISC0 + COMPILE_FOR_TRISC)
#elif defined(COMPILE_FOR_NCRISC)
#define DPRINT_RISC DPRINT_NCRISC
#else
#define DPRINT_RISC DPRINT_BRISC
#endif

// A DRAM core's RISC.
#if DPRINT_CORE_TYPE == DPRINT_TENSIX && DPRINT_RISC == DPRINT_BRISC && !defined(COMPILE_FOR_BRISC)
#define DPRINT_OFF
#endif

#ifndef DPRINT_MAILBOX_
#define DPRINT_MAILBOX_ MEM_MAILBOX_BASE
#endif
#include <dprint/tt_metal_block.hpp>
#define DPRINT_NOC_INDEX_ noc_index

#ifdef KERNEL_BUILD
// The compiler wrapper defines the symbol at the link, and DPRINT_KERNEL_NAME_ on the command line.
#define DPRINT_KERNEL_ID_() \
    ({ \
        uint32_t dprint_id_; \
        __asm__("lui %0, %%hi(dprint_kernel_id)\naddi %0, %0, %%lo(dprint_kernel_id)" : "=r"(dprint_id_)); \
        dprint_id_; \
    })
#endif
#define DPRINT_LAUNCH_MESSAGE_(member) \
    uint32_t(*GET_MAILBOX_ADDRESS_DEV(launch[*GET_MAILBOX_ADDRESS_DEV(launch_msg_rd_ptr)].kernel_config.member))
#define DPRINT_OP_ID_() DPRINT_LAUNCH_MESSAGE_(host_assigned_id)

namespace internal_ {
#if DPRINT_METAL_TREE_ == 59
void risc_context_switch();
#define DPRINT_YIELD_() internal_::risc_context_switch()
#else
void risc_context_switch(bool);
#define DPRINT_YIELD_() internal_::risc_context_switch(false)
#endif
} // namespace internal_
#ifdef COMPILE_FOR_ERISC
#define DPRINT_WAIT_HOOK() DPRINT_YIELD_()
#endif

#include <dprint/kernel/config.h>

#ifdef KERNEL_BUILD
#include <dprint/tt_metal_kernel.hpp>
#endif

#include <dprint/kernel.h>
#include <dprint/tt_metal_launch.hpp>
#include <dprint/tt_metal_names.hpp>
#include <dprint/tt_metal_wait_slot.hpp>

// Each ring sets itself up, and has no lock.
#define DEVICE_PRINT_INITIALIZE_LOCK() (void)0
#define DEVICE_PRINT_KERNEL_FINISHED() (void)0

#endif
