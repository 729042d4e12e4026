// Where the print block lies under tt-metal. Every place and size comes from the tree's own `mailboxes_t`.
//
// The header and the context take the place of tt-metal's print buffer. The rings take the profiler's buffer, which is
// ten times as large, and unused while the profiler is off. The words before it stay tt-metal's: it clears them
// whenever it opens a chip. With the profiler on, or in a tree without that buffer, the rings share the print buffer.
#ifndef DPRINT_TT_METAL_BLOCK_HPP
#define DPRINT_TT_METAL_BLOCK_HPP

#include <dprint/kernel/chip.h>
#include <dprint/wire/block.h>
#include <dprint/wire/waits.h>

struct dprint_area_ {
    uint32_t offset, bytes;
};

template <typename Mailboxes, typename = void>
constexpr dprint_area_ dprint_profiler_area_ = {0, 0};

#ifndef PROFILE_KERNEL
template <typename Mailboxes>
constexpr dprint_area_
    dprint_profiler_area_<Mailboxes, std::void_t<decltype(std::declval<Mailboxes>().profiler.buffer)>> = {
        offsetof(Mailboxes, profiler.buffer), sizeof(std::declval<Mailboxes>().profiler.buffer)};
#endif

constexpr bool dprint_rings_lie_apart_() {
    constexpr dprint_area_ area = dprint_profiler_area_<mailboxes_t>;
    return area.bytes > sizeof(mailboxes_t::dprint_buf) && area.bytes <= DPRINT_BLOCK_MAX_BYTES / 2;
}

// The deepest log that fits. Where the rings need the room, it is as short as it can be.
constexpr uint32_t dprint_log_depth_(uint32_t rings) {
    uint32_t room = sizeof(mailboxes_t::dprint_buf) - (dprint_rings_lie_apart_() ? 0 : rings * DPRINT_RING_MIN_BYTES);
    for (uint32_t depth = dprint_rings_lie_apart_() ? DPRINT_MAX_LOG_DEPTH : 2; depth >= 2; depth /= 2) {
        if (DPRINT_FRONT_BYTES(rings, depth) <= room) {
            return depth;
        }
    }
    return 0;
}

// Behind rings that lie apart, the wait marks of each Tensix RISC have room to save registers.
constexpr uint32_t dprint_saved_registers_bytes_ =
    dprint_rings_lie_apart_() && DPRINT_CORE_TYPE == DPRINT_TENSIX ? DPRINT_SAVED_REGISTERS_BYTES : 0;

// Behind those, --check keeps its state: see tt_metal_check_area.hpp.
#if defined(DPRINT_CHECKS_) && DPRINT_CORE_TYPE == DPRINT_TENSIX
constexpr uint32_t dprint_check_area_bytes_ =
    dprint_rings_lie_apart_() ? (DPRINT_ARCH == DPRINT_WORMHOLE ? 6784 : 7808) : 0;
#else
constexpr uint32_t dprint_check_area_bytes_ = 0;
#endif

constexpr dprint_area_ dprint_rings_area_(uint32_t rings) {
    if (dprint_rings_lie_apart_()) {
        constexpr dprint_area_ area = dprint_profiler_area_<mailboxes_t>;
        return {area.offset, area.bytes - rings * dprint_saved_registers_bytes_ - dprint_check_area_bytes_};
    }
    uint32_t front = DPRINT_FRONT_BYTES(rings, dprint_log_depth_(rings));
    return {uint32_t(offsetof(mailboxes_t, dprint_buf)) + front, uint32_t(sizeof(mailboxes_t::dprint_buf)) - front};
}

DPRINT_CONSTANT_(block_address, DPRINT_MAILBOX_ + offsetof(mailboxes_t, dprint_buf));
DPRINT_CONSTANT_(log_depth, dprint_log_depth_(DPRINT_CORE_RISCS_));
DPRINT_CONSTANT_(rings_address, DPRINT_MAILBOX_ + dprint_rings_area_(DPRINT_CORE_RISCS_).offset);
DPRINT_CONSTANT_(rings_bytes, dprint_rings_area_(DPRINT_CORE_RISCS_).bytes);
#define DPRINT_BLOCK_ADDRESS DPRINT_VALUE_(block_address)
#define DPRINT_BLOCK_BYTES uint32_t(sizeof(mailboxes_t::dprint_buf))
#define DPRINT_LOG_DEPTH DPRINT_VALUE_(log_depth)
#define DPRINT_RINGS_ADDRESS DPRINT_VALUE_(rings_address)
#define DPRINT_RINGS_BYTES DPRINT_VALUE_(rings_bytes)
#define DPRINT_SAVED_REGISTERS_ADDRESS_ \
    (dprint_saved_registers_bytes_ == 0 \
         ? 0 \
         : DPRINT_RINGS_ADDRESS + DPRINT_RINGS_BYTES + DPRINT_RISC * dprint_saved_registers_bytes_)

// `exec` gives each Tensix core that it can reach a plan.
#if defined(DPRINT_TENSIX_KERNELS_) && DPRINT_CORE_TYPE == DPRINT_TENSIX
#define DPRINT_HOST_PLANS_
#endif

// The watcher and the profilers take the firmware's room, and an Ethernet RISC has no stack of its own. The compiler
// wrapper defines DPRINT_FIRMWARE_IS_FULL_ for a RISC whose firmware has not fitted. BRISC's serves the others too.
#if DPRINT_METAL_TREE_ != 59 && DPRINT_CORE_TYPE == DPRINT_TENSIX && !defined(DPRINT_OFF) && \
    !defined(WATCHER_ENABLED) && !defined(PROFILE_KERNEL) && \
    (!defined(DPRINT_FIRMWARE_IS_FULL_) || defined(COMPILE_FOR_BRISC))

// The firmware starts with 16 bytes of arguments for main() on top of its stack, which nothing reads.
#ifdef COMPILE_FOR_TRISC
#define DPRINT_STATE_ADDRESS_ (MEM_LOCAL_BASE + MEM_TRISC_LOCAL_SIZE - 16)
#elif defined(COMPILE_FOR_NCRISC)
#define DPRINT_STATE_ADDRESS_ (MEM_LOCAL_BASE + MEM_NCRISC_LOCAL_SIZE - 16)
#else
#define DPRINT_STATE_ADDRESS_ (MEM_LOCAL_BASE + MEM_BRISC_LOCAL_SIZE - 16)
#endif

// Only BRISC's firmware can have room for that.
#if defined(COMPILE_FOR_BRISC) && !defined(DPRINT_FIRMWARE_IS_FULL_)
#ifdef KERNEL_BUILD
#define DPRINT_IMPORTS_SLOW_PATH_
#else
#define DPRINT_EXPORTS_SLOW_PATH_
#endif
#endif

#elif !defined(KERNEL_BUILD)
#define DPRINT_NO_FAST_PATH_
#endif

#endif
