/* Times its own prints by the emulator's clock, on which an instruction is a cycle. It plays the host's part too. */
#include <dprint/kernel.h>

#include "costs.h"

#pragma GCC diagnostic ignored "-Warray-bounds"

/* The barriers keep the site's own instructions between the two readings. */
#define TIME(cost, before, ...) \
    for (uint32_t i = 0, j = 7; i < COST_ROUNDS; i++, j += 3) { \
        before; \
        uint32_t start = dprint_clock_(); \
        __asm__ volatile("" : "+r"(i), "+r"(j)::"memory"); \
        __VA_ARGS__; \
        __asm__ volatile("" ::: "memory"); \
        add(&(cost), dprint_clock_() - start - 1); \
    }

static __attribute__((noinline)) void add(struct cost *cost, uint32_t instructions) {
    cost->least = cost->total == 0 || instructions < cost->least ? instructions : cost->least;
    cost->total += instructions;
}

static __attribute__((noinline)) void empty_ring(void) {
    uint32_t write = DPRINT_WRITE_WORD_;
    uint32_t start =
        DPRINT_RINGS_ADDRESS + (dprint_placement(0, DPRINT_RINGS_BYTES, DPRINT_RINGS_, DPRINT_RING_) >> 16);
    DPRINT_HEADER_->read = dprint_read_word(DPRINT_GENERATION(write), (write - start) & 0xFFFF);
}

/* As a server does to a kernel that is already running. */
static __attribute__((noinline)) void mute(void) {
    DPRINT_HEADER_->reported = DPRINT_MUTED;
    dprint_own_.limit = 0;
}

/* As its first print does to a launch that the host's filter rules out. */
static __attribute__((noinline)) void filter_out(void) {
    dprint_own_.cursor |= DPRINT_CURSOR_MUTED_;
}

static void make_buffer(void) {
    volatile struct dprint_launch_buffer *buffer = dprint_shared_buffer_(0);
    buffer->address = 2 * COSTS_ADDRESS;
    buffer->format = DPRINT_Float16_b;
    buffer->rows = buffer->columns = DPRINT_TILE_SIDE;
    buffer->page_bytes = dprint_tile_bytes(DPRINT_Float16_b, DPRINT_TILE_SIDE, DPRINT_TILE_SIDE);
    buffer->pages = 2;
    dprint_load_buffers_();
}

void kernel_main(void) {
    struct costs *costs = (struct costs *)COSTS_ADDRESS;
    DPRINT("the first print of a launch also sends a mark\n");
    costs->record_bytes = -DPRINT_WRITE_WORD_;
    DPRINT("tile {} addr {}\n", 1, 2);
    costs->record_bytes += DPRINT_WRITE_WORD_;
    make_buffer();
    TIME(costs->two_integers, empty_ring(), DPRINT("tile {} addr {}\n", i, j))
    TIME(costs->tile, empty_ring(), DPRINT_TILE(0, 1))
#ifdef __cplusplus
    TIME(costs->stream, empty_ring(), DPRINT << "tile " << i << " addr " << j << ENDL())
#endif
    TIME(costs->muted, mute(), DPRINT("tile {} addr {}\n", i, j))
    TIME(costs->filtered, filter_out(), DPRINT("tile {} addr {}\n", i, j))
}
