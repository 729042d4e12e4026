// Taps: the pages that a kernel is about to push into a circular buffer are shown, with no print in it.
// A page is complete at its push, and has only one, so each is seen once and whole.
#ifndef DPRINT_KERNEL_TAP_HPP
#define DPRINT_KERNEL_TAP_HPP

#include <dprint/kernel/print.hpp>

namespace dprint_ {

// A tap's site is the line that calls the push. Only a default argument can learn that, and no template can take a
// default argument's value. So the compiler folds this entry, and the optimiser carries it to the assembler.
constexpr uint32_t push_site_bytes = 4 * DPRINT_CHUNK_BYTES;
using push_site = entry<push_site_bytes>;

// Of a path that is too long, the end is kept.
constexpr push_site make_push_site(const char *path, uint32_t line) {
    constexpr text format = literal("{}");
    constexpr uint32_t room = push_site_bytes - entry_overhead - 1 - format.size;
    text file = until_nul(path);
    if (file.size > room) {
        file = {file.bytes + file.size - room, room};
    }
    return make_entry<push_site_bytes>({DPRINT_SITE_TILE, file, line, format}, type_code{DPRINT_TYPE_PLACED_TILE});
}

#define DPRINT_CALLERS_SITE_ ::dprint_::make_push_site(__builtin_FILE(), __builtin_LINE())

template <uint32_t Chunk>
DPRINT_ALWAYS_ void store_push_chunk([[maybe_unused]] const push_site &site) {
#if defined(__OPTIMIZE__) && !defined(__clang__)
    if (Chunk * DPRINT_CHUNK_BYTES < site.size) {
#define DPRINT_WORD_(i) site.words[Chunk * words_per_chunk + (i)]
        DPRINT_STORE_CHUNK_(site.hash, site.key, site.size, Chunk * DPRINT_CHUNK_BYTES, DPRINT_WORD_);
#undef DPRINT_WORD_
    }
#endif
}

DPRINT_ALWAYS_ uint32_t register_site_without_place() {
    return register_site<dprint_wire_placed_tile>([] { return origin{DPRINT_SITE_TILE, {"", 0}, 0, literal("{}")}; });
}

template <uint32_t... Chunk>
DPRINT_ALWAYS_ uint32_t register_push_site(const push_site &site, indices<Chunk...>) {
    if (!__builtin_constant_p(site.hash)) {
        return register_site_without_place();
    }
    (store_push_chunk<Chunk>(site), ...);
    return dprint_site_id(site.hash);
}

// A buffer's pages as a tap sends them. Every kernel that pushes has this code, and an NCRISC may have only 16 KiB for
// all of its code, so it does without the general checks of slices.
struct tapped_pages {
    dprint_wire_placed_tile head;
    uint32_t format, elements, bytes; // of one page
    uint32_t address, stride;
    dprint_address_range fifo;

    // A page is a tile if it has the size of one, and else a row of elements.
    DPRINT_ALWAYS_ explicit tapped_pages(uint32_t cb) {
        dprint_wire_tile &tile = head.tile;
        tile = dprint_blank_tile_(DPRINT_WHOLE_TILE_, true, true);
        tile.flags |= DPRINT_TILE_IN_BUFFER;
        tile.buffer = cb;
        const uint32_t tile_stride = dprint_platform_tile_(&tile, false);
        dprint_wire_buffer buffer = dprint_read_buffer_(cb, false);
        const uint32_t bits = dprint_format_bits(tile.format);
        const bool is_tile = buffer.page_bytes == tile_stride && bits != 0;
        const bool has_elements = bits != 0 && !dprint_format_is_block(tile.format);
        format = is_tile || has_elements ? tile.format : uint32_t{DPRINT_UInt8};
        elements = is_tile ? tile.rows * tile.columns : buffer.page_bytes * 8 / (has_elements ? bits : 8);
        bytes = is_tile ? dprint_bytes_of_tile_(&tile) : buffer.page_bytes;
        address = buffer.write;
        stride = buffer.page_bytes;
        fifo = buffer.fifo;
        head.place = {DPRINT_PLACE_TAP, static_cast<uint8_t>(cb), 0, !is_tile, 0};
    }

    // A kernel that pushes more than it may goes past the buffer's end, and is told so.
    DPRINT_ALWAYS_ bool is_readable() const {
        return dprint_range_holds_(fifo, address, bytes) && fifo.end <= dprint_l1_end_();
    }

    DPRINT_ALWAYS_ void send(uint32_t id) {
        const uint8_t refusal = is_readable() ? DPRINT_ACCEPTED : DPRINT_OUTSIDE_BUFFER;
        if (head.place.is_row_major) {
            const dprint_wire_pages row = {refusal, static_cast<uint8_t>(format), 0, 0, address, elements, 1, 0, fifo};
            __builtin_memcpy(&head.tile, &row, sizeof row);
        } else {
            head.tile.refusal = refusal;
            head.tile.address = address;
            head.tile.fifo = fifo;
            head.tile.valid = dprint_valid_range_();
        }
        if (dprint_begin_long_(id, reinterpret_cast<const dprint_plain_word_ *>(&head), sizeof head / 4) &&
            (refusal != DPRINT_ACCEPTED || dprint_send_bytes_(address, bytes))) {
            dprint_end_long_();
        }
    }
};

// A buffer's count of pushed pages has 16 bits. These are the higher ones of a launch.
struct tap_counts {
    uint32_t launch;
    uint32_t wraps[dprint_circular_buffers_() / 4]; // a byte for each buffer

    // Returns the number of the first of these pages.
    DPRINT_ALWAYS_ uint32_t count(uint32_t cb, uint32_t pages, uint16_t pushed) volatile {
        if (launch != dprint_launch_number_()) {
            launch = dprint_launch_number_();
#pragma GCC unroll 1
            for (volatile uint32_t &word : wraps) {
                word = 0;
            }
        }
        const uint32_t shift = cb % 4 * 8;
        const uint32_t word = wraps[cb / 4];
        const uint32_t first = (word >> shift & UINT8_MAX) << 16 | pushed;
        wraps[cb / 4] = (word & ~(uint32_t{UINT8_MAX} << shift)) | ((first + pages) >> 16 & UINT8_MAX) << shift;
        return first;
    }
};

// Call it before the push. `pushed` is the buffer's count so far.
DPRINT_INLINE_ void tap_pages(uint32_t id, uint32_t cb, uint32_t pages, uint16_t pushed, volatile tap_counts &counts) {
    dprint_apply_filter_(dprint_own_name_hash_());
    if (dprint_is_muted_()) {
        return;
    }
    const uint32_t first_number = counts.count(cb, pages, pushed);
    dprint_await_data_();
    tapped_pages page(cb);
#pragma GCC unroll 1
    for (uint32_t index = 0; index < pages; index++, page.address += page.stride) {
        page.head.place.number = first_number + index;
        page.send(id);
    }
}

} // namespace dprint_

#endif
