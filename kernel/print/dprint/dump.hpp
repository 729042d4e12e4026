// The calls of tt-metal's dump.h, with its texts. Here they refuse an address that is not in L1.
#ifndef DPRINT_DUMP_HPP
#define DPRINT_DUMP_HPP

#include <dprint/kernel.h>

namespace dprint_ {

// Firmware is worth a look too, so all of L1 will do.
static inline const volatile uint32_t *words_in_l1(uint32_t address, uint32_t words) {
    const uint32_t end = dprint_l1_end_();
    if (address % 4 == 0 && address <= end && words <= (end - address) / 4) {
        dprint_refresh_l1_();
        return reinterpret_cast<const volatile uint32_t *>(static_cast<uintptr_t>(address));
    }
    DPRINT("  {} words at {:#x} are not aligned words of L1, which ends at {:#x}\n", words, address, end);
    return reinterpret_cast<const volatile uint32_t *>(UINTPTR_MAX);
}

static inline bool is_readable(const volatile uint32_t *words) {
    return DPRINT_SENDS_ && reinterpret_cast<uintptr_t>(words) != UINTPTR_MAX;
}

} // namespace dprint_

static inline void debug_dump_l1(uint32_t address, uint32_t words) {
    DPRINT("L1[{:#x}] {} words:\n", address, words);
    const volatile uint32_t *data = dprint_::words_in_l1(address, words);
    for (uint32_t i = 0; dprint_::is_readable(data) && i < words; i++) {
        DPRINT("  [{:#x}] {:#010x}\n", address + 4 * i, data[i]);
    }
}

#if DPRINT_IS_RISC_(DPRINT_TRISC1)
static inline void debug_dump_cb(uint32_t, uint32_t = 0) {
    DPRINT("debug_dump_cb: not available on math thread\n");
}

static inline void debug_dump_cb_typed(uint32_t, uint32_t = 0, bool = true) {
    DPRINT("debug_dump_cb_typed: not available on math thread\n");
}
#elif DPRINT_CORE_TYPE == DPRINT_TENSIX
static inline void debug_dump_cb(uint32_t cb, uint32_t words = 0) {
    const auto &fifo = get_local_cb_interface(cb);
    DPRINT("CB{} sz={} rd={} wr={} ack={} rcv={}\n", cb, fifo.fifo_size, fifo.fifo_rd_ptr, fifo.fifo_wr_ptr,
           fifo.tiles_acked, fifo.tiles_received);
    const volatile uint32_t *data =
        dprint_::words_in_l1(fifo.fifo_rd_ptr << (DPRINT_IS_COMPUTE_ ? dprint_compute_address_shift_() : 0), words);
    for (uint32_t i = 0; dprint_::is_readable(data) && i < words; i++) {
        DPRINT("  [{}] {:#010x}\n", i, data[i]);
    }
}

#if DPRINT_IS_COMPUTE_
#define DPRINT_DUMP_PARAMETERS_ bool untilize = true
#define DPRINT_DUMP_ARGUMENTS_ true, untilize
#else
#define DPRINT_DUMP_PARAMETERS_ dprint_tslice_cb_t cb_type = TSLICE_INPUT_CB, bool untilize = true
#define DPRINT_DUMP_ARGUMENTS_ cb_type, TSLICE_RD_PTR, true, untilize
#endif

static inline void debug_dump_cb_typed(uint32_t cb, uint32_t tile = 0, DPRINT_DUMP_PARAMETERS_) {
    DPRINT("CB{} tile {} (typed):\n", cb, tile);
    for (uint8_t row = 0; row < DPRINT_TILE_SIDE; row++) {
        const TSLICE slice(cb, static_cast<int>(tile), {row, static_cast<uint8_t>(row + 1), 1, 0, DPRINT_TILE_SIDE, 1},
                           DPRINT_DUMP_ARGUMENTS_);
        DPRINT("{}\n", slice);
        if (slice.refusal != DPRINT_ACCEPTED || row + 1 == slice.rows) {
            break;
        }
    }
}
#endif

#endif
