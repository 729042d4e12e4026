/*
 * DPRINT for kernels in C11 or C++17. docs/kernel-api.md is the manual.
 *
 * Names that end in an underscore, and the headers under dprint/kernel/, are private.
 */
#ifndef DPRINT_KERNEL_H
#define DPRINT_KERNEL_H

#include <dprint/kernel/dialect.h>
#include <dprint/kernel/ring.h>
#include <dprint/kernel/tile.h>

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
#elif DPRINT_ON_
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

/* Prints the state of a circular buffer. */
#define DPRINT_CB(id) DPRINT_AS_(DPRINT_SITE_BUFFER, "{}", dprint_buffer_(id))

/* The arguments are evaluated even when the RISC is muted, but then the tile is not looked for. */
#define DPRINT_WITH_TILE_(cb, index, page, printed) \
    __extension__({ \
        if (DPRINT_ON_) { \
            const uint32_t dprint_cb_ = (uint32_t)(cb); \
            const int32_t dprint_index_ = (int32_t)(index); \
            const struct dprint_wire_place dprint_place_ = {DPRINT_PLACE_PAGE, 0, 0, (uint32_t)(page)}; \
            if (DPRINT_HAS_RING_ && !dprint_is_muted_()) { \
                struct dprint_wire_placed_tile dprint_placed_; \
                dprint_find_whole_tile_(&dprint_placed_, dprint_cb_, dprint_index_); \
                if (sizeof(printed) == sizeof(dprint_placed_)) { \
                    dprint_placed_.place = dprint_place_; \
                } \
                DPRINT_OBJECT_(DPRINT_SITE_TILE, printed); \
            } \
        } \
    })
#define DPRINT_TILE_OF_BUFFER_(cb, index) DPRINT_WITH_TILE_(cb, index, 0, dprint_placed_.tile)
#define DPRINT_TILE_OF_PAGE_(cb, index, page) DPRINT_WITH_TILE_(cb, index, page, dprint_placed_)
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

#if DPRINT_ON_
#define DPRINT_FORCE_NOINLINE __attribute__((noinline))
#else
#define DPRINT_FORCE_NOINLINE
#endif
#define DEVICE_PRINT_FORCE_NOINLINE DPRINT_FORCE_NOINLINE

#endif
