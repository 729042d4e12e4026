/* What the build chose (see `tt-dprint cflags`), and all that follows from it. */
#ifndef DPRINT_KERNEL_CONFIG_H
#define DPRINT_KERNEL_CONFIG_H

#include <dprint/arch.h>
#include <dprint/wire.h>

#if !defined(DPRINT_ARCH) || !defined(DPRINT_RISC) || !defined(DPRINT_BLOCK_ADDRESS) || !defined(DPRINT_BLOCK_BYTES)
#error "DPRINT_ARCH, DPRINT_RISC, DPRINT_BLOCK_ADDRESS and DPRINT_BLOCK_BYTES are needed: see `tt-dprint cflags`"
#endif

#include <dprint/kernel/chip.h>

#ifndef DPRINT_CORE_TYPE
#define DPRINT_CORE_TYPE DPRINT_TENSIX
#endif

#ifndef DPRINT_WHEN_FULL
#define DPRINT_WHEN_FULL DPRINT_DEFAULT_WHEN_FULL(DPRINT_CORE_TYPE)
#endif

#ifndef DPRINT_WAIT_LIMIT_MS
#define DPRINT_WAIT_LIMIT_MS DPRINT_DEFAULT_WAIT_LIMIT_MS
#endif

/* Runs in every round of a wait. Firmware that must keep serving its link yields here. */
#ifndef DPRINT_WAIT_HOOK
#define DPRINT_WAIT_HOOK() (void)0
#endif

/* A runtime that watches a kernel, whether or not that may print, defines DPRINT_IS_WATCHED_. */
#if defined(DPRINT_OFF) || (defined(FORCE_DPRINT_OFF) && !defined(DPRINT_IS_WATCHED_))
#define DPRINT_ON_ 0
#else
#define DPRINT_ON_ 1
#endif

/* Bits of enum dprint_omission. A kernel without prints still has its ring, for taps and for the log of launches. */
#ifndef DPRINT_WITHOUT_
#define DPRINT_WITHOUT_ 0
#endif
#if DPRINT_ON_ && !defined(FORCE_DPRINT_OFF) && (DPRINT_WITHOUT_ & 2) == 0
#define DPRINT_PRINTS_ 1
#else
#define DPRINT_PRINTS_ 0
#endif

#define DPRINT_INLINE_ static inline __attribute__((always_inline, unused))
#define DPRINT_SHARED_ static __attribute__((noinline, unused))
/* Compiled for size. So is all that follows a call of one, so only a rare path may call it. */
#define DPRINT_SMALL_ static __attribute__((noinline, unused, cold))

/* Hides how a value came about, where GCC would spend registers or code on deriving it again. */
#define DPRINT_OPAQUE_(value) __asm__("" : "+r"(value))

/* In firmware, for its kernels. tt-metal lets them link only against a function whose name starts with __fw_export_. */
#define DPRINT_EXPORTED_ extern "C" __attribute__((used, noinline))

#define DPRINT_IS_RISC_(risc) (DPRINT_CORE_TYPE == DPRINT_TENSIX && DPRINT_RISC == (risc))
#define DPRINT_IS_DATA_MOVEMENT_ (DPRINT_IS_RISC_(DPRINT_BRISC) || DPRINT_IS_RISC_(DPRINT_NCRISC))
#define DPRINT_IS_COMPUTE_ (DPRINT_CORE_TYPE == DPRINT_TENSIX && !DPRINT_IS_DATA_MOVEMENT_)

#ifndef DPRINT_NOC_INDEX_
#define DPRINT_NOC_INDEX_ DPRINT_RISC
#endif

/* The RISCs that share the block. */
#ifndef DPRINT_RISC_MASK
#define DPRINT_RISC_MASK (1u << DPRINT_RISC)
#endif

/* Without a log, the block has no context: its rings have equal sizes, and nothing but prints is recorded. */
#ifndef DPRINT_LOG_DEPTH
#define DPRINT_LOG_DEPTH 0u
#endif

DPRINT_CONSTANT_(has_ring, DPRINT_ON_ && ((DPRINT_RISC_MASK) >> DPRINT_RISC & 1) != 0);
DPRINT_CONSTANT_(rings, (DPRINT_RISC_MASK) == 0 ? 1 : __builtin_popcount(DPRINT_RISC_MASK));
DPRINT_CONSTANT_(ring, __builtin_popcount((DPRINT_RISC_MASK) & ((1u << DPRINT_RISC) - 1)));
#define DPRINT_HAS_RING_ (DPRINT_VALUE_(has_ring) != 0)
#define DPRINT_RINGS_ DPRINT_VALUE_(rings)
#define DPRINT_RING_ DPRINT_VALUE_(ring)
#define DPRINT_SENDS_ (DPRINT_PRINTS_ && DPRINT_HAS_RING_)
#define DPRINT_HAS_CONTEXT_ (DPRINT_HAS_RING_ && (DPRINT_LOG_DEPTH) != 0)
#define DPRINT_FRONT_BYTES_ DPRINT_FRONT_BYTES(DPRINT_RINGS_, (uint32_t)(DPRINT_LOG_DEPTH))

#ifndef DPRINT_RINGS_ADDRESS
#define DPRINT_RINGS_ADDRESS ((DPRINT_BLOCK_ADDRESS) + DPRINT_FRONT_BYTES_)
#define DPRINT_RINGS_BYTES ((DPRINT_BLOCK_BYTES)-DPRINT_FRONT_BYTES_)
#endif

DPRINT_STATIC_ASSERT(((DPRINT_BLOCK_ADDRESS) | (DPRINT_RINGS_ADDRESS)) % 4 == 0,
                     "the print block must be aligned to a word");
DPRINT_STATIC_ASSERT((DPRINT_BLOCK_BYTES) >= DPRINT_FRONT_BYTES_ &&
                         (DPRINT_RINGS_BYTES) / DPRINT_RINGS_ >= DPRINT_RING_MIN_BYTES,
                     "the print block is too small for this many RISCs");
DPRINT_STATIC_ASSERT((DPRINT_BLOCK_BYTES) < DPRINT_FRONT_BYTES_ ||
                         (DPRINT_RINGS_BYTES) + DPRINT_RING_HEADER_BYTES * DPRINT_RINGS_ <= DPRINT_BLOCK_MAX_BYTES,
                     "the print block is too large");
DPRINT_STATIC_ASSERT((DPRINT_LOG_DEPTH) != 1 && (DPRINT_LOG_DEPTH) <= DPRINT_MAX_LOG_DEPTH &&
                         ((DPRINT_LOG_DEPTH) & ((DPRINT_LOG_DEPTH)-1)) == 0,
                     "DPRINT_LOG_DEPTH must be 0, 2, 4 or 8");
DPRINT_STATIC_ASSERT(DPRINT_WAIT_LIMIT_MS > 0 && DPRINT_WAIT_LIMIT_MS <= DPRINT_MAX_WAIT_LIMIT_MS,
                     "DPRINT_WAIT_LIMIT_MS is out of range");

/* The quotes give the section no flags, and the '#' turns the flags that the compiler appends into a comment. */
#define DPRINT_IN_SECTION_ __attribute__((used, aligned(4), section(DPRINT_SECTION ",\"\",@progbits #")))

#if DPRINT_ON_
DPRINT_IN_SECTION_ static const struct {
    uint32_t tag, size;
    struct dprint_layout layout;
} dprint_layout_entry_ = {
    DPRINT_ENTRY_LAYOUT,
    sizeof(struct dprint_layout),
    {DPRINT_WIRE_VERSION, DPRINT_ARCH, DPRINT_CORE_TYPE, DPRINT_RISC, DPRINT_RISC_MASK, DPRINT_BLOCK_ADDRESS,
     DPRINT_BLOCK_BYTES, DPRINT_WHEN_FULL, DPRINT_LOG_DEPTH, DPRINT_RINGS_ADDRESS, DPRINT_RINGS_BYTES},
};
#endif

#if DPRINT_ON_ && defined(DPRINT_KERNEL_NAME_)
DPRINT_IN_SECTION_ static const struct {
    uint32_t tag, size;
    char name[(sizeof DPRINT_KERNEL_NAME_ + 3) & ~3u];
} dprint_name_entry_ = {DPRINT_ENTRY_NAME, sizeof DPRINT_KERNEL_NAME_, DPRINT_KERNEL_NAME_};
#endif

/* Makes the next load see what the host or another RISC wrote. A chip without a cache must not run `fence`. */
DPRINT_INLINE_ void dprint_refresh_l1_(void) {
    if (dprint_l1_cache_lines_() != 0) {
        __asm__ volatile("fence" ::: "memory");
    }
}

#endif
