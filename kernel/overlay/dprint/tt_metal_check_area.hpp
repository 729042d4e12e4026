// Where the checks keep their state. A kernel may need all of its RISC's own memory, so that is in L1: at the end of
// the profiler's buffer, which tt_metal_block.hpp keeps from the rings.
#ifndef DPRINT_TT_METAL_CHECK_AREA_HPP
#define DPRINT_TT_METAL_CHECK_AREA_HPP

static_assert(dprint_check_area_bytes_ != 0, "--check needs the profiler's buffer, so it does not go with a profiler");

namespace dprint_ {

constexpr uint32_t check_area_end =
    DPRINT_MAILBOX_ + dprint_profiler_area_<mailboxes_t>.offset + dprint_profiler_area_<mailboxes_t>.bytes;
constexpr uint32_t check_area = (check_area_end - dprint_check_area_bytes_ + 15) & ~15u;

// The map of cores comes first. Then each RISC that has checks has a reporter and credits, and two have transfers.
constexpr uint32_t core_map_bytes = 2048;
constexpr uint32_t reporter_bytes = 592;
constexpr uint32_t own_bytes = reporter_bytes + 8 * dprint_circular_buffers_() + 16;
constexpr uint32_t transfers_bytes = 624;

constexpr uint32_t own_address =
    check_area + core_map_bytes + own_bytes * (DPRINT_RISC - (DPRINT_RISC > DPRINT_TRISC1));
constexpr uint32_t launch_state_address = own_address + own_bytes - 16;
constexpr uint32_t first_transfers_address = check_area + core_map_bytes + own_bytes * 4;
static_assert(first_transfers_address + 2 * transfers_bytes <= check_area_end);

} // namespace dprint_

#define DPRINT_REPORTER_ADDRESS_ ::dprint_::own_address
#define DPRINT_CREDITS_ADDRESS_ (::dprint_::own_address + ::dprint_::reporter_bytes)

#endif
