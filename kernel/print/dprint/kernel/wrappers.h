/* DPRINT_UNPACK and its like, which print on one RISC only. What their argument is depends on the dialect. */
#ifndef DPRINT_KERNEL_WRAPPERS_H
#define DPRINT_KERNEL_WRAPPERS_H

#include <dprint/kernel/config.h>
#include <dprint/kernel/dialect.h>

#ifndef __cplusplus
#define DPRINT_WHEN_(condition, ...) \
    do { \
        if (condition) { \
            DPRINT(__VA_ARGS__); \
        } \
    } while (0)
#define DPRINT_HERE_ DPRINT
#define DPRINT_ELSEWHERE_(...) DPRINT_WHEN_(false, __VA_ARGS__)

#elif DPRINT_DIALECT == DPRINT_FORMATS
#define DPRINT_WHEN_(condition, ...) \
    if (condition) { \
        DPRINT(__VA_ARGS__); \
    }
#define DPRINT_HERE_ DPRINT
#define DPRINT_ELSEWHERE_(...)

#else
/* Expands to `several` if there is more than one argument, which only a format can be. */
#define DPRINT_SECOND_(first, second, ...) second
#define DPRINT_BY_COUNT_(one, several, first, ...) DPRINT_SECOND_(~, __VA_OPT__(several, ) one, ~)
#define DPRINT_FORMAT_(...) DPRINT_AS_(DPRINT_SITE_PRINT, __VA_ARGS__)

#if DPRINT_DIALECT == DPRINT_STREAMS
/* A lone format would be a statement that does nothing. tt-metal 0.59 makes that an error too. */
#pragma GCC diagnostic error "-Wunused-value"
#define DPRINT_BARE_(statement) statement
#define DPRINT_HERE_(...) DPRINT_BY_COUNT_(DPRINT_BARE_, DPRINT_FORMAT_, __VA_ARGS__)(__VA_ARGS__)
#define DPRINT_WHEN_(condition, ...) \
    if (condition) { \
        DPRINT_HERE_(__VA_ARGS__); \
    }
#define DPRINT_ELSEWHERE_(...)

#else
#include <dprint/kernel/spelling.hpp>
#define DPRINT_WHEN_(condition, ...) \
    (DPRINT_PRINTS_ && (condition) \
         ? DPRINT_BY_COUNT_(DPRINT_FORMAT_OR_STATEMENT_, DPRINT_FORMAT_, __VA_ARGS__)(__VA_ARGS__) \
         : (void)0)
#define DPRINT_HERE_(...) DPRINT_WHEN_(true, __VA_ARGS__)
/* tt-metal removes another RISC's print unseen, so its kernels may use names there that only that RISC has. */
#ifdef DPRINT_UNDER_TT_METAL_
#define DPRINT_ELSEWHERE_(...) (void)0
#else
#define DPRINT_ELSEWHERE_(...) DPRINT_WHEN_(false, __VA_ARGS__)
#endif
#endif
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC0)
#define DPRINT_UNPACK DPRINT_HERE_
#else
#define DPRINT_UNPACK DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC1)
#define DPRINT_MATH DPRINT_HERE_
#else
#define DPRINT_MATH DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_RISC_(DPRINT_TRISC2)
#define DPRINT_PACK DPRINT_HERE_
#else
#define DPRINT_PACK DPRINT_ELSEWHERE_
#endif

#if DPRINT_IS_DATA_MOVEMENT_
#define DPRINT_DATA0(...) DPRINT_WHEN_(DPRINT_NOC_INDEX_ == 0, __VA_ARGS__)
#define DPRINT_DATA1(...) DPRINT_WHEN_(DPRINT_NOC_INDEX_ == 1, __VA_ARGS__)
#else
#define DPRINT_DATA0 DPRINT_ELSEWHERE_
#define DPRINT_DATA1 DPRINT_ELSEWHERE_
#endif

#define DEVICE_PRINT_UNPACK DPRINT_UNPACK
#define DEVICE_PRINT_MATH DPRINT_MATH
#define DEVICE_PRINT_PACK DPRINT_PACK
#define DEVICE_PRINT_DATA0 DPRINT_DATA0
#define DEVICE_PRINT_DATA1 DPRINT_DATA1

#endif
