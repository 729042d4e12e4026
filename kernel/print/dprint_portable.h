/*
 * tt-dprint's own macros, for a kernel that must also build with tt-metal alone. Copy this file next to the kernel,
 * and include it in place of tt-metal's print header.
 *
 * Under tt-dprint it adds nothing. Without it, each macro is the nearest stock print, or nothing while tt-metal's
 * printing is off. The stream style of tt-metal 0.59 has no formats, so there they are all nothing.
 */
#pragma once

#if __has_include("api/debug/dprint.h")
#include "api/debug/dprint.h"
#else
#include "debug/dprint.h"
#endif

#ifndef DPRINT_KERNEL_H
#if defined(DEVICE_PRINT) && defined(DEBUG_PRINT_ENABLED) && !defined(FORCE_DPRINT_OFF)

#define DPRINT_EVERY(n, ...) \
    do { \
        static uint32_t dprint_passes_left_; \
        if (dprint_passes_left_-- == 0) { \
            dprint_passes_left_ = uint32_t(n) - 1; \
            DEVICE_PRINT(__VA_ARGS__); \
        } \
    } while (0)

#define DPRINT_ASSERT(condition, ...) \
    do { \
        if (!(condition)) { \
            DEVICE_PRINT(__VA_ARGS__); \
            DEVICE_PRINT("\n"); \
            for (;;) { \
                __asm__ volatile(""); \
            } \
        } \
    } while (0)

#if defined(COMPILE_FOR_BRISC) || defined(COMPILE_FOR_NCRISC) || defined(UCK_CHLKC_UNPACK) || defined(UCK_CHLKC_PACK)
/* At the pointer that TSLICE takes by default: NCRISC's and the packer's write pointer, the others' read pointer. */
inline void dprint_portable_tile_(uint32_t cb, int index) {
    DEVICE_PRINT("CB {} tile {}:\n", cb, index);
    for (uint8_t row = 0; row < 32; row++) {
        const SliceRange range = {row, uint8_t(row + 1), 1, 0, 32, 1};
#ifdef COMPILE_FOR_TRISC
        const TileSlice<128> slice(cb, index, range);
#else
        const TileSlice<128> slice(cb, index, range, TSLICE_INPUT_CB);
#endif
        DEVICE_PRINT("{}", slice);
    }
}

inline void dprint_portable_buffer_(uint32_t cb) {
    DEVICE_PRINT("CB {}: page size {}, read {:#x}, write {:#x}\n", cb, CB_PAGE_SIZE(cb), CB_RD_PTR(cb), CB_WR_PTR(cb));
}

#define DPRINT_TILE(cb, index, ...) dprint_portable_tile_(cb, index)
#define DPRINT_CB(id) dprint_portable_buffer_(id)
#endif

#else
#define DPRINT_EVERY(...) ((void)0)
#define DPRINT_ASSERT(...) ((void)0)
#endif

#ifndef DPRINT_TILE
#define DPRINT_TILE(...) ((void)0)
#define DPRINT_CB(...) ((void)0)
#endif

#define DPRINT_ONCE(...) DPRINT_EVERY(0, __VA_ARGS__)
#define DPRINT_SPAN(...) ((void)0)
#define DPRINT_TILE_AT(...) ((void)0)
#define DPRINT_PAGES(...) ((void)0)
#endif
