/*
 * DPRINT_TILE. A bfloat16 tile is 512 loads and 512 stores, and this path is there to add little to those: it builds
 * no description in memory, and sends the print as one fragment, which may wrap around the ring's end. Whatever is
 * unusual takes the general path of tile.h.
 */
#ifndef DPRINT_KERNEL_WHOLE_TILE_H
#define DPRINT_KERNEL_WHOLE_TILE_H

#include <dprint/kernel/copy.h>
#include <dprint/kernel/tile.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

#define DPRINT_TILE_WORDS_ ((uint32_t)sizeof(struct dprint_wire_tile) / 4)
#define DPRINT_PLACED_TILE_WORDS_ ((uint32_t)sizeof(struct dprint_wire_placed_tile) / 4)

/* The arguments that each step passes on. `words` says whether the site has a page. */
#define DPRINT_TILE_PARAMETERS_ uint32_t cb, uint32_t index, uint32_t page, uint32_t words
#define DPRINT_TILE_ARGUMENTS_ cb, index, page, words

/* What follows the head, in general. */
DPRINT_SMALL_ void dprint_finish_any_tile_(DPRINT_TILE_PARAMETERS_) {
    struct dprint_wire_placed_tile placed = {
        dprint_blank_tile_(DPRINT_WHOLE_TILE_, true, true),
        {DPRINT_PLACE_PAGE, 0, 0, 0, page},
    };
    dprint_find_tile_(&placed.tile, cb, (int32_t)index, DPRINT_CURRENT_POINTER_, DPRINT_IS_RISC_(DPRINT_TRISC2));
    if (dprint_send_fragments_((const dprint_word_ *)&placed, words) && dprint_send_tile_(&placed.tile)) {
        dprint_end_long_();
    }
}

/* A site may call this on its only path. Were it cold, GCC would take the rest of the kernel for cold too. */
DPRINT_SHARED_ void dprint_print_any_tile_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    if (dprint_send_head_(id)) {
        dprint_finish_any_tile_(DPRINT_TILE_ARGUMENTS_);
    }
}

/* The bytes of the head, of the fragment's first word and of the description. */
DPRINT_PURE uint32_t dprint_bytes_before_tile_(uint32_t words) {
    return 8 + 4 + 4 * words;
}

/* The same with the data and the end. */
DPRINT_PURE uint32_t dprint_bytes_of_print_(uint32_t words, uint32_t bytes) {
    return dprint_bytes_before_tile_(words) + bytes + 4;
}

/* The bytes of empty fragments after the head, with which the ring's end cuts neither the description nor a group. */
DPRINT_INLINE_ uint32_t dprint_padding_(uint32_t words) {
    const uint32_t left = dprint_own_.end - dprint_own_.cursor;
    if (__builtin_expect(left >= dprint_bytes_before_tile_(words), 1)) {
        return (left - dprint_bytes_before_tile_(words)) % DPRINT_GROUP_BYTES_;
    }
    return left > 8 ? left - 8 : 0;
}

/* The ring must have room for the print and its padding. `shape` is the first word of a struct dprint_wire_tile. */
DPRINT_SHARED_ void dprint_send_usual_tile_(DPRINT_TILE_PARAMETERS_, uint32_t id, uint32_t shape, uint32_t bytes,
                                            uint32_t padding) {
    dprint_await_data_();
    const struct dprint_wire_buffer buffer = dprint_read_buffer_(cb, false);
    const uint32_t address = dprint_wrap_(&buffer, dprint_platform_current_page_(&buffer), index * bytes);
    if (__builtin_expect(!dprint_has_index_(&buffer, index, bytes) ||
                             !dprint_may_read_(&buffer, dprint_platform_valid_start_(), address, bytes),
                         0)) {
        dprint_print_any_tile_(DPRINT_TILE_ARGUMENTS_, id);
        return;
    }
    const uint32_t end = dprint_own_.end;
    uint32_t at = dprint_fold_(dprint_own_.cursor + 4, end);
    *DPRINT_WORD_AT_(at) = dprint_clock_();
    for (const uint32_t last = at + padding; at != last;) {
        at += 4;
        *DPRINT_WORD_AT_(at) = DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, 0);
    }
    at = dprint_fold_(at + 4, end);
    dprint_word_ *fragment = DPRINT_WORD_AT_(at);
    fragment[0] = DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, words + bytes / 4);
    const uint32_t flags =
        DPRINT_TILE_ROW_PER_LINE | DPRINT_TILE_UNTILIZED | DPRINT_TILE_IN_BUFFER | DPRINT_TILE_SENT_WHOLE;
    /* The members of struct dprint_wire_tile in order. Its two ranges only explain a refusal. */
    fragment[1] = shape;
    fragment[2] = dprint_word_of_(0, DPRINT_TILE_SIDE, 1, 0);
    fragment[3] = dprint_word_of_(DPRINT_TILE_SIDE, 1, flags, 0);
    fragment[4] = cb;
    fragment[5] = index;
    fragment[6] = address;
    fragment[7] = 0;
    fragment[8] = 0;
    fragment[9] = 0;
    fragment[10] = 0;
    if (words == DPRINT_PLACED_TILE_WORDS_) {
        fragment[11] = DPRINT_PLACE_PAGE;
        fragment[12] = page;
    }
    at = dprint_copy_into_ring_(at + 4 + 4 * words, address, bytes, end);
    *DPRINT_WORD_AT_(at) = DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0);
    dprint_commit_up_to_(id | DPRINT_LONG, dprint_fold_(at + 4, end), end);
    dprint_count_sent_(0);
}

/* Opens the ring, and waits for up to half of it. A tile that still lacks room goes in parts. */
DPRINT_SMALL_ void dprint_print_usual_tile_slowly_(DPRINT_TILE_PARAMETERS_, uint32_t id, uint32_t shape,
                                                   uint32_t bytes) {
    dprint_make_room_(dprint_bytes_of_print_(words, bytes));
    if (!dprint_is_open_()) {
        return;
    }
    const uint32_t padding = dprint_padding_(words);
    if (dprint_has_room_(dprint_unread_(), padding + dprint_bytes_of_print_(words, bytes))) {
        dprint_send_usual_tile_(DPRINT_TILE_ARGUMENTS_, id, shape, bytes, padding);
    } else {
        dprint_print_any_tile_(DPRINT_TILE_ARGUMENTS_, id);
    }
}

/* Where a ring holds one tile, nearly every tile wraps or passes the fast path's limit. So that case has no frame. */
DPRINT_SHARED_ void dprint_print_usual_tile_(DPRINT_TILE_PARAMETERS_, uint32_t id, uint32_t shape, uint32_t bytes) {
    const uint32_t all_bytes = dprint_bytes_of_print_(words, bytes);
    uint32_t padding = 0;
    if (!dprint_fits_(all_bytes)) {
        padding = dprint_padding_(words);
        const bool host_frees = DPRINT_HAS_FAST_PATH_ && DPRINT_WHEN_FULL != DPRINT_OVERWRITE;
        if (__builtin_expect(!host_frees || !dprint_look_for_freed_(padding + all_bytes), 0)) {
            dprint_print_usual_tile_slowly_(DPRINT_TILE_ARGUMENTS_, id, shape, bytes);
            return;
        }
    }
    dprint_send_usual_tile_(DPRINT_TILE_ARGUMENTS_, id, shape, bytes, padding);
}

DPRINT_INLINE_ void dprint_choose_path_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    if (dprint_check_buffer_id_(cb) == DPRINT_ACCEPTED) {
        struct dprint_wire_tile tile;
        tile.buffer = cb;
        tile.face_height = 0;
        const uint32_t stride = dprint_platform_tile_(&tile, DPRINT_IS_RISC_(DPRINT_TRISC2));
        const uint32_t bytes = dprint_bytes_of_tile_(&tile);
        if (bytes != 0 && bytes < DPRINT_RINGS_BYTES && bytes == stride && bytes % DPRINT_GROUP_BYTES_ == 0 &&
            tile.face_height == 0 && dprint_tile_shape_is_valid(tile.rows, tile.columns)) {
            const uint32_t shape = dprint_word_of_(DPRINT_ACCEPTED, tile.format, tile.rows, tile.columns);
            dprint_print_usual_tile_(DPRINT_TILE_ARGUMENTS_, id, shape, bytes);
            return;
        }
    }
    dprint_print_any_tile_(DPRINT_TILE_ARGUMENTS_, id);
}

DPRINT_SHARED_ void dprint_choose_path_at_run_time_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    dprint_choose_path_(DPRINT_TILE_ARGUMENTS_, id);
}

/* Where the buffer's tiles are known while the kernel compiles, so is the path. */
DPRINT_INLINE_ void dprint_print_tile_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    if (!DPRINT_SENDS_ || dprint_launch_is_muted_()) {
        return;
    }
#ifdef DPRINT_PLATFORM_TILES_
    if (__builtin_constant_p(cb)) {
        dprint_choose_path_(DPRINT_TILE_ARGUMENTS_, id);
        return;
    }
#endif
    dprint_choose_path_at_run_time_(DPRINT_TILE_ARGUMENTS_, id);
}

#pragma GCC diagnostic pop

#endif
