// Which NoC coordinates lead to a core, and to what kind. The facts are those that tt-metal gives its firmware.
#ifndef DPRINT_TT_METAL_CHECK_CORES_HPP
#define DPRINT_TT_METAL_CHECK_CORES_HPP

extern uint8_t worker_logical_col_to_virtual_col[], worker_logical_row_to_virtual_row[];

namespace dprint_ {

// A kind is the bits in which the two ends of a read are known to have to agree, or more. Another core is such as
// Ethernet or PCIe.
enum core_kind : uint32_t {
    worker = NOC_L1_READ_ALIGNMENT_BYTES - 1,
    dram = NOC_DRAM_READ_ALIGNMENT_BYTES - 1,
    other_core = 0x7F,
    unlisted = 0xFF,
};
constexpr uint32_t write_alignment = NOC_L1_WRITE_ALIGNMENT_BYTES;
static_assert(worker + 1 == write_alignment && NOC_DRAM_WRITE_ALIGNMENT_BYTES == write_alignment);
static_assert(worker < dram && dram < other_core);

// The map has a byte for each x and y below 32, at the index that a NoC address gives. That leaves each second run of
// 32 bytes free, so each of the two RISCs has a map of its own.
static_assert(NOC_ADDR_NODE_ID_BITS == DPRINT_CHECK_CORE_BITS);
constexpr uint32_t map_side = 32;
constexpr uint32_t core_map_address = check_area + map_side * DPRINT_RISC;
constexpr uint32_t core_mask = (1u << 2 * DPRINT_CHECK_CORE_BITS) - 1;
constexpr uint32_t coordinate_mask = (1u << DPRINT_CHECK_CORE_BITS) - 1;

DPRINT_INLINE_ constexpr uint32_t core_at(uint32_t x, uint32_t y) {
    return y << DPRINT_CHECK_CORE_BITS | x;
}

DPRINT_INLINE_ volatile uint8_t *core_map() {
    return reinterpret_cast<volatile uint8_t *>(core_map_address);
}

DPRINT_INLINE_ volatile core_info_msg_t *core_info() {
    return GET_MAILBOX_ADDRESS_DEV(core_info);
}

DPRINT_INLINE_ uint32_t kind_of(uint32_t core) {
    return (core & ~core_at(map_side - 1, map_side - 1)) != 0 ? uint32_t{unlisted} : core_map()[core];
}

DPRINT_SMALL_ void add_core(uint32_t x, uint32_t y, AddressableCoreType type) {
    if ((x | y) < map_side && core_map()[core_at(x, y)] != dram) {
        core_map()[core_at(x, y)] = type == AddressableCoreType::DRAM ? dram : other_core;
    }
}

DPRINT_DECLARE_JUDGE_(make_core_map_)

// Kernels reach only DRAM by physical coordinates, which NoC 1 counts from the opposite corner. Where virtual ones take
// the place of the physical ones, as on Blackhole, the list of those does not apply.
DPRINT_SMALL_ void make_core_map_(uint32_t, uint32_t) {
    volatile core_info_msg_t *info = core_info();
#pragma GCC unroll 1
    for (uint32_t y = 0; y < map_side; y++) {
#pragma GCC unroll 8
        for (uint32_t x = 0; x < map_side; x += 4) {
            *reinterpret_cast<dprint_word_ *>(core_map() + core_at(x, y)) = unlisted * 0x01010101u;
        }
    }
    const uint32_t columns = info->worker_grid_size_x;
#pragma GCC unroll 1
    for (uint32_t row = info->worker_grid_size_y; row-- != 0;) {
        const uint32_t y = worker_logical_row_to_virtual_row[row] % map_side;
#pragma GCC unroll 1
        for (uint32_t column = 0; column < columns; column++) {
            core_map()[core_at(worker_logical_col_to_virtual_col[column] % map_side, y)] = worker;
        }
    }
#pragma GCC unroll 1
    for (const volatile addressable_core_t &listed : info->virtual_non_worker_cores) {
        add_core(listed.x, listed.y, listed.type);
    }
    if (VIRTUAL_TENSIX_START_X >= info->noc_size_x) {
#pragma GCC unroll 1
        for (const volatile addressable_core_t &listed : info->non_worker_cores) {
            if (listed.type == AddressableCoreType::DRAM) {
                add_core(listed.x, listed.y, AddressableCoreType::DRAM);
                add_core(info->noc_size_x - 1u - listed.x, info->noc_size_y - 1u - listed.y, AddressableCoreType::DRAM);
            }
        }
    }
}

// Any place in the chip's own grid may have a core.
DPRINT_INLINE_ bool core_exists(uint32_t core) {
    return kind_of(core) != unlisted || ((core & coordinate_mask) < core_info()->noc_size_x &&
                                         core >> DPRINT_CHECK_CORE_BITS < core_info()->noc_size_y);
}

// The workers that a multicast reaches along one axis. They are logical, so they have no gaps.
struct stretch {
    uint32_t first, last;

    DPRINT_ALWAYS_ stretch(const uint8_t *places, uint32_t size, uint32_t from, uint32_t to) : first(0), last(0) {
#pragma GCC unroll 1
        for (uint32_t i = 0; i < size; i++) {
            first += places[i] < (from & coordinate_mask);
            last += places[i] < (to & coordinate_mask);
        }
    }

    DPRINT_ALWAYS_ bool wraps() const {
        return first > last;
    }

    DPRINT_ALWAYS_ uint32_t length(uint32_t size) const {
        return last - first + 1 + (wraps() ? size : 0);
    }

    DPRINT_ALWAYS_ bool holds(uint32_t place) const {
        return place - first <= last - first;
    }
};

// `corners` has the core at which the multicast starts above the one at which it ends. Returns whether all is well.
DPRINT_INLINE_ bool count_receivers(uint32_t corners, uint32_t noc, uint32_t count, bool loops_back) {
    volatile core_info_msg_t *info = core_info();
    const uint32_t start = corners >> 2 * DPRINT_CHECK_CORE_BITS;
    const uint32_t low = noc == 0 ? start : corners & core_mask;
    const uint32_t high = noc == 0 ? corners & core_mask : start;
    dprint_begin_finding_(DPRINT_ACTION_WRITE, DPRINT_CHECK_NONE, 0);
    if (!core_exists(start)) {
        DPRINT_FINDING_->numbers[0] = start;
        dprint_report_and_wait_(DPRINT_CHECK_MISSING_CORE);
        return false;
    }
    if (kind_of(low) != worker || kind_of(high) != worker) {
        return true;
    }
    const stretch x(worker_logical_col_to_virtual_col, info->worker_grid_size_x, low, high);
    const stretch y(worker_logical_row_to_virtual_row, info->worker_grid_size_y, low >> DPRINT_CHECK_CORE_BITS,
                    high >> DPRINT_CHECK_CORE_BITS);
    const bool holds_sender = x.holds(info->absolute_logical_x) && y.holds(info->absolute_logical_y);
    const uint32_t receivers =
        x.length(info->worker_grid_size_x) * y.length(info->worker_grid_size_y) - (holds_sender && !loops_back);
    if (count == receivers) {
        return true;
    }
    DPRINT_FINDING_->numbers[0] = count;
    DPRINT_FINDING_->numbers[1] = receivers;
    DPRINT_FINDING_->numbers[2] = holds_sender * DPRINT_MULTICAST_HOLDS_SENDER |
                                  loops_back * DPRINT_MULTICAST_LOOPS_BACK |
                                  (x.wraps() || y.wraps()) * DPRINT_MULTICAST_WRAPS;
    DPRINT_FINDING_->numbers[3] = x.first | y.first << 8 | x.last << 16 | y.last << 24;
    dprint_report_and_wait_(DPRINT_CHECK_MULTICAST_COUNT);
    return false;
}

} // namespace dprint_

#endif
