// What a kernel's prints learn from tt-metal's own structures: valid addresses, circular buffers, and where it runs.
#ifndef DPRINT_TT_METAL_KERNEL_HPP
#define DPRINT_TT_METAL_KERNEL_HPP

#include "llk_io.h"
#include "stream_io_map.h"
#if DPRINT_METAL_TREE_ == 59
#include "debug/ring_buffer.h"
#else
#include "api/debug/ring_buffer.h"
#endif

#define DPRINT_PLATFORM_

DPRINT_INLINE_ uint32_t dprint_platform_valid_start_() {
    return *GET_MAILBOX_ADDRESS_DEV(core_info.l1_unreserved_start);
}

#if DPRINT_ON_ && DPRINT_CORE_TYPE == DPRINT_TENSIX && !DPRINT_IS_RISC_(DPRINT_TRISC1)

// tt-metal writes these for each kernel.
#if DPRINT_METAL_TREE_ == 59
#include "chlkc_pack_data_format.h"
#include "chlkc_pack_tile_dims.h"
#include "chlkc_unpack_data_format.h"
#include "chlkc_unpack_tile_dims.h"
#else
#include "chlkc_descriptors.h"
#endif

#define DPRINT_PLATFORM_TILES_

// The packer has only the tables for outputs, and the unpacker only those for inputs.
#if DPRINT_IS_RISC_(DPRINT_TRISC0)
#define DPRINT_FROM_TABLE_(input, output, id) (input[id])
#elif DPRINT_IS_RISC_(DPRINT_TRISC2)
#define DPRINT_FROM_TABLE_(input, output, id) (output[id])
#else
#define DPRINT_FROM_TABLE_(input, output, id) (as_output ? output[id] : input[id])
#endif

// What the tables say of one buffer, in a form that two registers hold.
DPRINT_PURE uint64_t dprint_tiles_of_(uint32_t id, [[maybe_unused]] bool as_output) {
    return uint64_t{uint8_t(DPRINT_FROM_TABLE_(unpack_src_format, pack_dst_format, id))} |
           uint64_t{DPRINT_FROM_TABLE_(unpack_tile_r_dim, pack_tile_r_dim, id)} << 8 |
           uint64_t{DPRINT_FROM_TABLE_(unpack_tile_c_dim, pack_tile_c_dim, id)} << 16 |
           uint64_t{DPRINT_FROM_TABLE_(unpack_tile_face_r_dim, pack_tile_face_r_dim, id)} << 24 |
           uint64_t{DPRINT_FROM_TABLE_(unpack_tile_num_faces, pack_tile_num_faces, id)} << 32 |
           uint64_t{DPRINT_FROM_TABLE_(unpack_tile_size, pack_tile_size, id)} << 40;
}

// A table that is indexed at run time would be copied into the RISC's own memory. So this is a chain of comparisons,
// with one for each buffer that the program has. The barrier keeps GCC from making a table of it again.
template <bool as_output, uint32_t candidate = 0>
DPRINT_INLINE_ uint64_t dprint_compare_ids_(uint32_t id) {
    if constexpr (candidate == NUM_CIRCULAR_BUFFERS) {
        return DPRINT_NO_FORMAT;
    } else {
        constexpr uint64_t tiles = dprint_tiles_of_(candidate, as_output);
        if constexpr (uint8_t(tiles) != DPRINT_NO_FORMAT) {
            DPRINT_OPAQUE_(id);
            if (id == candidate) {
                return tiles;
            }
        }
        return dprint_compare_ids_<as_output, candidate + 1>(id);
    }
}

template <bool as_output>
DPRINT_SHARED_ uint64_t dprint_look_up_tiles_(uint32_t id) {
    return dprint_compare_ids_<as_output>(id);
}

DPRINT_INLINE_ uint32_t dprint_platform_tile_(dprint_wire_tile *tile, bool as_output) {
    const uint32_t id = tile->buffer;
    const uint64_t tiles = __builtin_constant_p(id) && id < NUM_CIRCULAR_BUFFERS ? dprint_tiles_of_(id, as_output)
                           : DPRINT_IS_DATA_MOVEMENT_ && as_output               ? dprint_look_up_tiles_<true>(id)
                                                                                 : dprint_look_up_tiles_<false>(id);
    tile->format = uint8_t(tiles);
    tile->rows = uint8_t(tiles >> 8);
    tile->columns = uint8_t(tiles >> 16);
    dprint_wire_tile_set_faces(tile, uint8_t(tiles >> 24), uint8_t(tiles >> 32));
    return uint32_t(tiles >> 40);
}

#if DPRINT_IS_RISC_(DPRINT_TRISC2)
namespace ckernel {
inline void tensix_sync();
}
#endif

// pack_tile() only queues its work.
DPRINT_INLINE_ void dprint_platform_await_writes_() {
#if DPRINT_IS_RISC_(DPRINT_TRISC2)
    ckernel::tensix_sync();
#endif
}

// The interface of a buffer that this program lacks is whatever an earlier one left. Its format tells.
DPRINT_INLINE_ void dprint_platform_buffer_(dprint_wire_buffer *buffer, bool as_output) {
    const int id = static_cast<int>(buffer->id);
    const auto &own = get_local_cb_interface(id);
    dprint_wire_tile tile = {};
    tile.buffer = buffer->id;
    dprint_platform_tile_(&tile, as_output);
    buffer->format = tile.format;
    buffer->rows = tile.rows;
    buffer->columns = tile.columns;
    buffer->fifo = {(own.fifo_limit - own.fifo_size) << cb_addr_shift, own.fifo_limit << cb_addr_shift};
    buffer->page_bytes = own.fifo_page_size << cb_addr_shift;
    buffer->pages = own.fifo_page_size != 0 ? own.fifo_size / own.fifo_page_size : 0;
    // A TRISC keeps only its own end, and its count reaches the shared register late.
    buffer->read = DPRINT_IS_RISC_(DPRINT_TRISC2) ? buffer->fifo.start : own.fifo_rd_ptr << cb_addr_shift;
    buffer->write = DPRINT_IS_RISC_(DPRINT_TRISC0) ? buffer->fifo.start : own.fifo_wr_ptr << cb_addr_shift;
    buffer->popped = DPRINT_IS_RISC_(DPRINT_TRISC0) ? own.tiles_acked : *get_cb_tiles_acked_ptr(id);
    buffer->pushed = DPRINT_IS_RISC_(DPRINT_TRISC2) ? own.tiles_received : *get_cb_tiles_received_ptr(id);
}
#else
DPRINT_INLINE_ void dprint_platform_buffer_(dprint_wire_buffer *, bool) {}
#endif

// tt-metal does not record a reservation. A pointer that has moved tells which end of the buffer this RISC has.
DPRINT_INLINE_ uint32_t dprint_platform_current_page_(const dprint_wire_buffer *buffer) {
    if (DPRINT_IS_COMPUTE_) {
        return DPRINT_IS_RISC_(DPRINT_TRISC2) ? buffer->write : buffer->read;
    }
    const bool consumes = buffer->read != buffer->fifo.start;
    const bool produces = buffer->write != buffer->fifo.start;
    if (!produces) {
        return buffer->read;
    }
    if (__builtin_expect(!consumes, 1)) {
        return buffer->write;
    }
    const bool is_empty = static_cast<uint16_t>(buffer->pushed - buffer->popped) == 0;
    return is_empty ? buffer->write : buffer->read;
}

// A kernel is linked to follow its firmware, and runs wherever there was room. Wormhole's NCRISC has a fixed place.
#if DPRINT_CORE_TYPE == DPRINT_TENSIX && !(DPRINT_ARCH == DPRINT_WORMHOLE && DPRINT_RISC == DPRINT_NCRISC)
DPRINT_INLINE_ uint32_t dprint_code_shift_() {
    uint32_t running = 0;
    uint32_t linked = 0;
    __asm__("lla %0, _start\n"
            "lui %1, %%hi(__fw_export_text_end)\n"
            "addi %1, %1, %%lo(__fw_export_text_end)"
            : "=r"(running), "=r"(linked));
    return running - linked;
}
#define DPRINT_CODE_SHIFT_() dprint_code_shift_()
#endif

#endif
