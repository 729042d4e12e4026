/*
 * DPRINT for kernels in C11 or C++17. docs/kernel-api.md is the manual.
 *
 * Names that end in an underscore, and the headers under dprint/kernel/, are private.
 */
#ifndef DPRINT_KERNEL_H
#define DPRINT_KERNEL_H

#include <dprint/kernel/ring.h>
#include <dprint/kernel/tile.h>

#ifdef __cplusplus
#include <dprint/kernel/print.hpp>
#include <dprint/kernel/stream.hpp>
#include <dprint/kernel/values.hpp>
#else
#include <dprint/kernel/print.h>
#endif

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

#define DPRINT_CB(id) DPRINT_AS_(DPRINT_SITE_BUFFER, "{}", dprint_buffer_(id))

/* DPRINT_TILE(cb, index), or DPRINT_TILE(cb, index, page) with the tile's number in its tensor. */
#define DPRINT_TILE(...) DPRINT_FOURTH_(__VA_ARGS__, DPRINT_TILE_OF_PAGE_, DPRINT_TILE_OF_BUFFER_, ~)(__VA_ARGS__)
#define DPRINT_FOURTH_(first, second, third, fourth, ...) fourth
#define DPRINT_TILE_OF_BUFFER_(cb, index) DPRINT_AS_(DPRINT_SITE_TILE, "{}", dprint_tile_(cb, index))
#define DPRINT_TILE_OF_PAGE_(cb, index, page) \
    DPRINT_AS_(DPRINT_SITE_TILE, "{}", dprint_at_page_(dprint_tile_(cb, index), (uint32_t)(page)))

#define DPRINT_TILE_AT(address, format, rows, columns) \
    DPRINT_AS_(DPRINT_SITE_TILE, "{}", dprint_tile_at_((uintptr_t)(address), (uint32_t)(format), rows, columns))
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

/* tt-metal removes another RISC's print unseen, so its kernels may use names there that only that RISC has. */
#ifdef DPRINT_UNDER_TT_METAL_
#define DPRINT_ELSEWHERE_(...) (void)0
#else
#define DPRINT_ELSEWHERE_(...) DPRINT_IF_(false, __VA_ARGS__)
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC0)
#define DPRINT_UNPACK(...) DPRINT_IF_(true, __VA_ARGS__)
#else
#define DPRINT_UNPACK DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC1)
#define DPRINT_MATH(...) DPRINT_IF_(true, __VA_ARGS__)
#else
#define DPRINT_MATH DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC2)
#define DPRINT_PACK(...) DPRINT_IF_(true, __VA_ARGS__)
#else
#define DPRINT_PACK DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_DATA_MOVEMENT_
#define DPRINT_DATA0(...) DPRINT_IF_(DPRINT_NOC_INDEX_ == 0, __VA_ARGS__)
#define DPRINT_DATA1(...) DPRINT_IF_(DPRINT_NOC_INDEX_ == 1, __VA_ARGS__)
#else
#define DPRINT_DATA0 DPRINT_ELSEWHERE_
#define DPRINT_DATA1 DPRINT_ELSEWHERE_
#endif

#define DEVICE_PRINT_UNPACK DPRINT_UNPACK
#define DEVICE_PRINT_MATH DPRINT_MATH
#define DEVICE_PRINT_PACK DPRINT_PACK
#define DEVICE_PRINT_DATA0 DPRINT_DATA0
#define DEVICE_PRINT_DATA1 DPRINT_DATA1

#if DPRINT_ON_
#define DPRINT_FORCE_NOINLINE __attribute__((noinline))
#else
#define DPRINT_FORCE_NOINLINE
#endif

#endif
