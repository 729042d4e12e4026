/*
 * DPRINT for kernels in C11 or C++17. docs/kernel-api.md is the manual.
 *
 * Names that end in an underscore, and the headers under dprint/kernel/, are private.
 */
#ifndef DPRINT_KERNEL_H
#define DPRINT_KERNEL_H

#include <dprint/kernel/dialect.h>
#include <dprint/kernel/ring.h>
#include <dprint/kernel/whole_tile.h>

#ifndef __cplusplus
#include <dprint/kernel/print.h>
#else
#include <dprint/kernel/print.hpp>
#include <dprint/kernel/slice.hpp>
#if DPRINT_DIALECT != DPRINT_STREAMS
#include <dprint/kernel/values.hpp>
#endif
#if DPRINT_DIALECT != DPRINT_FORMATS
#include <dprint/kernel/stream.hpp>
#elif DPRINT_PRINTS_
#define DPRINT(...) \
    { DPRINT_CALL_(DPRINT_SITE_PRINT, __VA_ARGS__); }
#else
#define DPRINT(...)
#endif
#endif

#include <dprint/kernel/wrappers.h>

#define DEVICE_PRINT DPRINT

/* Prints the message and halts this RISC unless the condition holds. Like assert(), it is gone when printing is. */
#define DPRINT_ASSERT(condition, ...) \
    do { \
        if (DPRINT_CHECKS_ASSERTIONS_ && !(condition)) { \
            dprint_await_empty_ring_(); \
            DPRINT_AS_(DPRINT_SITE_ASSERT, __VA_ARGS__); \
            dprint_halt_(__LINE__); \
        } \
    } while (0)

/* What a site remembers to print only now and then. */
struct dprint_throttle_ {
    uint32_t launch, passes_left;
};

/* True on the first pass of each launch, and on each nth after it. For zero, n is 2^32. */
DPRINT_INLINE_ bool dprint_is_due_(struct dprint_throttle_ *throttle, uint32_t n) {
    const uint32_t launch = dprint_launch_number_();
    const bool is_due = throttle->passes_left == 0 || throttle->launch != launch;
    if (is_due) {
        throttle->launch = launch;
        throttle->passes_left = n;
    }
    throttle->passes_left--;
    return is_due;
}

/* Prints on the first pass of each launch, and on each nth after it. Only a pass that prints evaluates the rest. */
#define DPRINT_EVERY(n, ...) \
    __extension__({ \
        static struct dprint_throttle_ dprint_throttle_state_; \
        if (DPRINT_SENDS_ && dprint_is_due_(&dprint_throttle_state_, (uint32_t)(n))) { \
            DPRINT_AS_(DPRINT_SITE_PRINT, __VA_ARGS__); \
        } \
    })
#define DPRINT_ONCE(...) DPRINT_EVERY(0, __VA_ARGS__)

/* Prints the state of a circular buffer. */
#define DPRINT_CB(id) DPRINT_AS_(DPRINT_SITE_BUFFER, "{}", dprint_buffer_(id))

#define DPRINT_TILE_AS_(type, cb, index, page) \
    (DPRINT_PRINTS_ ? dprint_print_tile_((uint32_t)(cb), (uint32_t)(index), (uint32_t)(page), sizeof(type) / 4, \
                                         DPRINT_ID_FOR_(DPRINT_SITE_TILE, type)) \
                    : (void)0)
#define DPRINT_TILE_OF_BUFFER_(cb, index) DPRINT_TILE_AS_(struct dprint_wire_tile, cb, index, 0)
#define DPRINT_TILE_OF_PAGE_(cb, index, page) DPRINT_TILE_AS_(struct dprint_wire_placed_tile, cb, index, page)
#define DPRINT_FOURTH_(first, second, third, fourth, ...) fourth

/* DPRINT_TILE(cb, index), or DPRINT_TILE(cb, index, page) with the tile's number in its tensor. */
#define DPRINT_TILE(...) DPRINT_FOURTH_(__VA_ARGS__, DPRINT_TILE_OF_PAGE_, DPRINT_TILE_OF_BUFFER_, ~)(__VA_ARGS__)

#define DPRINT_TILE_AT(address, format, rows, columns) \
    DPRINT_AS_(DPRINT_SITE_TILE, "{}", \
               dprint_tile_slice_at((uintptr_t)(address), (uint32_t)(format), rows, columns, DPRINT_WHOLE_TILE_))
#define DPRINT_PAGES(address, format, elements_per_page, count) \
    DPRINT_AS_(DPRINT_SITE_PRINT, "{}", \
               dprint_pages_((uintptr_t)(address), (uint32_t)(format), elements_per_page, count, 0))

#define DPRINT_PASTE_NOW_(a, b) a##b
#define DPRINT_PASTE_(a, b) DPRINT_PASTE_NOW_(a, b)

/* One end for all spans: the host pairs it with the innermost open one. */
DPRINT_INLINE_ void dprint_span_end_(const char *unused) {
    (void)unused;
    DPRINT_NOWHERE_(DPRINT_SITE_SPAN_END);
}

/* Times the rest of the enclosing scope. The name is a format, and may have arguments. */
#define DPRINT_SPAN(...) \
    __attribute__((cleanup(dprint_span_end_), unused)) const char DPRINT_PASTE_(dprint_span_, __COUNTER__) = \
        __extension__({ \
            DPRINT_AS_(DPRINT_SITE_SPAN_BEGIN, __VA_ARGS__); \
            (char)0; \
        })

#if DPRINT_PRINTS_
#define DPRINT_FORCE_NOINLINE __attribute__((noinline))
#else
#define DPRINT_FORCE_NOINLINE
#endif
#define DEVICE_PRINT_FORCE_NOINLINE DPRINT_FORCE_NOINLINE

#endif
