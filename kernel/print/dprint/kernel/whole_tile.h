/*
 * DPRINT_TILE. A bfloat16 tile is 512 loads and 512 stores, and this path is there to add little to those: it builds
 * no description in memory, and sends the print as one fragment. Whatever is unusual takes the general path of tile.h.
 */
#ifndef DPRINT_KERNEL_WHOLE_TILE_H
#define DPRINT_KERNEL_WHOLE_TILE_H

#include <dprint/kernel/tile.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

#define DPRINT_TILE_WORDS_ ((uint32_t)sizeof(struct dprint_wire_tile) / 4)
#define DPRINT_PLACED_TILE_WORDS_ ((uint32_t)sizeof(struct dprint_wire_placed_tile) / 4)
#define DPRINT_LONG_RUN_ 64u /* words in a round of the copy */

/* The arguments that each step passes on. `words` says whether the site has a page. */
#define DPRINT_TILE_PARAMETERS_ uint32_t cb, uint32_t index, uint32_t page, uint32_t words
#define DPRINT_TILE_ARGUMENTS_ cb, index, page, words

DPRINT_PURE uint32_t dprint_word_of_(uint32_t first, uint32_t second, uint32_t third, uint32_t fourth) {
    return first | second << 8 | third << 16 | fourth << 24;
}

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

/* What follows the head, for a tile of whole runs. `shape` is the first word of its struct dprint_wire_tile. */
DPRINT_SHARED_ void dprint_finish_usual_tile_(DPRINT_TILE_PARAMETERS_, uint32_t shape, uint32_t bytes) {
    dprint_await_data_();
    const struct dprint_wire_buffer buffer = dprint_read_buffer_(cb, false);
    const uint32_t valid_start = dprint_platform_valid_start_();
    const uint32_t address = dprint_wrap_(&buffer, dprint_platform_current_page_(&buffer), index * bytes);
    const uint32_t count = words + bytes / 4;
    if (__builtin_expect(!dprint_has_index_(&buffer, index, bytes) ||
                             !dprint_may_read_(&buffer, valid_start, address, bytes) ||
                             dprint_cursor_ + (4 * count + 8 - DPRINT_LIMIT_BYTES) >= dprint_limit_,
                         0)) {
        dprint_finish_any_tile_(DPRINT_TILE_ARGUMENTS_);
        return;
    }
    const uint32_t flags =
        DPRINT_TILE_ROW_PER_LINE | DPRINT_TILE_UNTILIZED | DPRINT_TILE_IN_BUFFER | DPRINT_TILE_SENT_WHOLE;
    /* The members of struct dprint_wire_tile in order. Its two ranges only explain a refusal. */
    dprint_word_ *fragment = DPRINT_WORD_AT_(dprint_cursor_) + 1;
    fragment[0] = shape;
    fragment[1] = dprint_word_of_(0, DPRINT_TILE_SIDE, 1, 0);
    fragment[2] = dprint_word_of_(DPRINT_TILE_SIDE, 1, flags, 0);
    fragment[3] = cb;
    fragment[4] = index;
    fragment[5] = address;
    fragment[6] = 0;
    fragment[7] = 0;
    fragment[8] = 0;
    fragment[9] = 0;
    /* Where the site has no page, the data overwrites these. */
    fragment[DPRINT_TILE_WORDS_] = DPRINT_PLACE_PAGE;
    fragment[DPRINT_TILE_WORDS_ + 1] = page;
    fragment[count] = DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0);
    dprint_copy_runs_(fragment + words, DPRINT_WORD_AT_(address), bytes / 4, DPRINT_LONG_RUN_);
    dprint_commit_(DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, count), 4 * count + 8);
}

/* The slow path also waits for room for the rest, so that the rest can take the fast one. */
DPRINT_SMALL_ void dprint_print_usual_tile_slowly_(DPRINT_TILE_PARAMETERS_, uint32_t shape, uint32_t bytes,
                                                   uint32_t id) {
    if (dprint_spill_(id | DPRINT_LONG, 0, 0, 4 * words + bytes + 8)) {
        dprint_finish_usual_tile_(DPRINT_TILE_ARGUMENTS_, shape, bytes);
    }
}

DPRINT_SHARED_ void dprint_print_usual_tile_(DPRINT_TILE_PARAMETERS_, uint32_t shape, uint32_t bytes, uint32_t id) {
    if (__builtin_expect(dprint_cursor_ + bytes + 4 * DPRINT_PLACED_TILE_WORDS_ >= dprint_limit_, 0)) {
        dprint_print_usual_tile_slowly_(DPRINT_TILE_ARGUMENTS_, shape, bytes, id);
        return;
    }
    dprint_send_quickly_(id | DPRINT_LONG, 0, 0);
    dprint_finish_usual_tile_(DPRINT_TILE_ARGUMENTS_, shape, bytes);
}

/* A site may call this on its only path. Were it cold, GCC would take the rest of the kernel for cold too. */
DPRINT_SHARED_ void dprint_print_any_tile_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    if (dprint_send_head_(id)) {
        dprint_finish_any_tile_(DPRINT_TILE_ARGUMENTS_);
    }
}

DPRINT_INLINE_ void dprint_choose_path_(DPRINT_TILE_PARAMETERS_, uint32_t id) {
    if (dprint_check_buffer_id_(cb) == DPRINT_ACCEPTED) {
        struct dprint_wire_tile tile;
        tile.buffer = cb;
        tile.face_height = 0;
        const uint32_t stride = dprint_platform_tile_(&tile, DPRINT_IS_RISC_(DPRINT_TRISC2));
        const uint32_t bytes = dprint_bytes_of_tile_(&tile);
        if (bytes != 0 && bytes == stride && bytes % (4 * DPRINT_LONG_RUN_) == 0 && tile.face_height == 0 &&
            dprint_tile_shape_is_valid(tile.rows, tile.columns)) {
            const uint32_t shape = dprint_word_of_(DPRINT_ACCEPTED, tile.format, tile.rows, tile.columns);
            dprint_print_usual_tile_(DPRINT_TILE_ARGUMENTS_, shape, bytes, id);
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
    if (!DPRINT_HAS_RING_ || dprint_launch_is_muted_()) {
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
