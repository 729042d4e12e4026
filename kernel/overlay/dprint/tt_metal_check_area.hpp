// Where the checks keep their state. A kernel may need all of its RISC's own memory, so that is in L1: at the end of
// the profiler's buffer, which tt_metal_block.hpp keeps from the rings.
#ifndef DPRINT_TT_METAL_CHECK_AREA_HPP
#define DPRINT_TT_METAL_CHECK_AREA_HPP

static_assert(dprint_check_area_bytes_ != 0, "--check needs the profiler's buffer, so it does not go with a profiler");

namespace dprint_ {

constexpr uint32_t check_area_end =
    DPRINT_MAILBOX_ + dprint_profiler_area_<mailboxes_t>.offset + dprint_profiler_area_<mailboxes_t>.bytes;
constexpr uint32_t check_area = (check_area_end - dprint_check_area_bytes_ + 31) & ~31u;

// The map of cores comes first. Then come BRISC, NCRISC, TRISC0 and TRISC2, each with a reporter, what outlives a
// launch, and credits. The first two also have their transfers.
constexpr uint32_t core_map_bytes = 2048;
constexpr uint32_t reporter_bytes = 656;
constexpr uint32_t launch_state_bytes = 16;
constexpr uint32_t transfers_bytes = 576;
constexpr uint32_t compute_bytes = reporter_bytes + launch_state_bytes + 4 * dprint_circular_buffers_();
constexpr uint32_t data_movement_bytes = compute_bytes + 4 * dprint_circular_buffers_() + transfers_bytes;
constexpr uint32_t compute_address = check_area + core_map_bytes + 2 * data_movement_bytes;
static_assert(compute_address + 2 * compute_bytes <= check_area_end);

constexpr uint32_t own_address = DPRINT_IS_COMPUTE_ ? compute_address + compute_bytes * DPRINT_IS_RISC_(DPRINT_TRISC2)
                                                    : check_area + core_map_bytes + data_movement_bytes * DPRINT_RISC;
constexpr uint32_t launch_state_address = own_address + reporter_bytes;
constexpr uint32_t transfers_address = own_address + data_movement_bytes - transfers_bytes;
static_assert(DPRINT_IS_COMPUTE_ || transfers_address % 32 == 0, "a range's address gives its note");

} // namespace dprint_

#define DPRINT_REPORTER_ADDRESS_ ::dprint_::own_address
#define DPRINT_CREDITS_ADDRESS_ (::dprint_::launch_state_address + ::dprint_::launch_state_bytes)

#endif
