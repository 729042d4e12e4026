/*
 * This RISC's words in the print block, and how it keeps them sound.
 *
 * A RISC's stores to L1 land in program order, so volatile accesses are all the ordering that it needs. L1 may hold
 * anything: every offset that is read from it is bounded before a store uses it.
 */
#ifndef DPRINT_KERNEL_BLOCK_H
#define DPRINT_KERNEL_BLOCK_H

#include <dprint/kernel/config.h>

/* GCC takes an address in the first page for a null pointer, and that is where the block is cheapest to reach. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

typedef volatile uint32_t __attribute__((may_alias)) dprint_word_;

#define DPRINT_WORD_AT_(address) ((dprint_word_ *)(uintptr_t)(address))
#define DPRINT_AT_(type, offset) ((type *)(uintptr_t)((DPRINT_BLOCK_ADDRESS) + (offset)))

#define DPRINT_WRITE_WORD_OF_(ring) (*DPRINT_AT_(dprint_word_, DPRINT_WRITE_WORD_OFFSET(DPRINT_RINGS_, ring)))
#define DPRINT_LAUNCH_WORD_OF_(ring) (*DPRINT_AT_(dprint_word_, DPRINT_LAUNCH_WORD_OFFSET(DPRINT_RINGS_, ring)))
#define DPRINT_HEADER_OF_(ring) \
    DPRINT_AT_(volatile struct dprint_ring_header, DPRINT_RING_HEADER_OFFSET(DPRINT_RINGS_, ring))

DPRINT_CONSTANT_(write_word, (DPRINT_BLOCK_ADDRESS) + DPRINT_WRITE_WORD_OFFSET(DPRINT_RINGS_, DPRINT_RING_));
DPRINT_CONSTANT_(launch_word, (DPRINT_BLOCK_ADDRESS) + DPRINT_LAUNCH_WORD_OFFSET(DPRINT_RINGS_, DPRINT_RING_));
DPRINT_CONSTANT_(header, (DPRINT_BLOCK_ADDRESS) + DPRINT_RING_HEADER_OFFSET(DPRINT_RINGS_, DPRINT_RING_));
#define DPRINT_WRITE_WORD_ (*DPRINT_WORD_AT_(dprint_constant_write_word_))
#define DPRINT_LAUNCH_WORD_ (*DPRINT_WORD_AT_(dprint_constant_launch_word_))
#define DPRINT_HEADER_ ((volatile struct dprint_ring_header *)(uintptr_t)dprint_constant_header_)

/* These three exist only if DPRINT_HAS_CONTEXT_. */
DPRINT_CONSTANT_(wait_slot, (DPRINT_BLOCK_ADDRESS) + DPRINT_WAIT_SLOT_OFFSET(DPRINT_RINGS_, DPRINT_RING_));
#define DPRINT_SETTINGS_ DPRINT_AT_(volatile struct dprint_settings, DPRINT_SETTINGS_OFFSET(DPRINT_RINGS_))
#define DPRINT_WAIT_SLOT_ADDRESS_ DPRINT_VALUE_(wait_slot)
#define DPRINT_LOG_ \
    DPRINT_AT_(volatile struct dprint_log_entry, DPRINT_LOG_OFFSET(DPRINT_RINGS_, DPRINT_RING_, DPRINT_LOG_DEPTH))

DPRINT_CONSTANT_(signature, DPRINT_BLOCK_SIGNATURE(DPRINT_RISC_MASK, DPRINT_WHEN_FULL, DPRINT_LOG_DEPTH,
                                                   DPRINT_RINGS_ADDRESS, DPRINT_RINGS_BYTES));
#define DPRINT_OWN_SIGNATURE_ DPRINT_VALUE_(signature)

/*
 * Before Blackhole, a load may overtake a store to the same bytes, unless both start at one address. Three more stores
 * push that one out. Call this between filling a struct's members and copying it in words. tt-metal's compiler knows.
 */
DPRINT_INLINE_ void dprint_drain_stores_(__attribute__((unused)) const void *filled) {
#if DPRINT_ARCH != DPRINT_BLACKHOLE && !defined(DPRINT_UNDER_TT_METAL_)
    uint32_t unused;
    __asm__ volatile("sw zero, %0\nsw zero, %0\nsw zero, %0" : "=m"(unused) : "r"(filled) : "memory");
#endif
}

DPRINT_INLINE_ uint32_t dprint_clock_(void) {
    return *DPRINT_WORD_AT_(dprint_clock_low_address_());
}

/* Lets the host read up to this address. GCC would add shifts or a load to a half-word store that it can see. */
DPRINT_INLINE_ void dprint_publish_(uint32_t address) {
    __asm__ volatile("sh %1, %0" : "=m"(DPRINT_WRITE_WORD_) : "r"(address));
}

DPRINT_INLINE_ uint32_t dprint_placement_word_(uint32_t ring) {
    return DPRINT_HAS_CONTEXT_ ? *DPRINT_AT_(dprint_word_, DPRINT_PLACEMENT_OFFSET(DPRINT_RINGS_, ring)) : 0;
}

DPRINT_INLINE_ bool dprint_is_signed_(uint32_t ring) {
    return DPRINT_HEADER_OF_(ring)->signature == DPRINT_OWN_SIGNATURE_;
}

/* The words that the seal covers, each read once. */
struct dprint_sealed_ {
    uint32_t placement, write, launch, dropped, waited, seal;
};

DPRINT_INLINE_ struct dprint_sealed_ dprint_read_sealed_(void) {
    const bool counts = DPRINT_WHEN_FULL != DPRINT_OVERWRITE;
    struct dprint_sealed_ sealed = {dprint_placement_word_(DPRINT_RING_),
                                    DPRINT_WRITE_WORD_,
                                    DPRINT_LAUNCH_WORD_,
                                    counts ? DPRINT_HEADER_->dropped : 0,
                                    counts ? DPRINT_HEADER_->waited : 0,
                                    DPRINT_HEADER_->seal};
    return sealed;
}

DPRINT_INLINE_ bool dprint_seal_holds_(const struct dprint_sealed_ *sealed, uint32_t launch) {
    return sealed->seal == dprint_seal(DPRINT_OWN_SIGNATURE_, sealed->placement, sealed->write, launch,
                                       sealed->dropped + sealed->waited);
}

DPRINT_INLINE_ void dprint_store_sealed_(dprint_word_ *word, uint32_t value, uint32_t seal) {
    DPRINT_HEADER_->seal = DPRINT_SEAL_OPEN;
    *word = value;
    DPRINT_HEADER_->seal = seal;
}

/*
 * Clears some bits of a sealed word, and then adds to it. The seal moves by the same amount, so a stray store before or
 * after this still shows.
 */
DPRINT_SHARED_ void dprint_change_(dprint_word_ *word, uint32_t cleared, uint32_t added) {
    const uint32_t before = *word;
    const uint32_t after = (before & ~cleared) + added;
    dprint_store_sealed_(word, after, DPRINT_HEADER_->seal + (after - before));
}

/*
 * A generation is odd, so it is never that of cleared memory. The step from the one before is at least 2, and at most
 * half of the 16 bits' range, so it is never that one either. The clock makes it unlike any that a host remembers.
 */
DPRINT_INLINE_ uint32_t dprint_next_generation_(uint32_t old_write) {
    const uint32_t step = 2 + dprint_clock_() % 0x8000;
    return (uint16_t)(DPRINT_GENERATION(old_write) + step) | 1;
}

/* Starts a new generation of the ring at `start`, and returns it. Another RISC's ring must be out of use. */
DPRINT_SMALL_ uint32_t dprint_set_up_(uint32_t ring, uint32_t placement, uint32_t start, bool was_damaged) {
    volatile struct dprint_ring_header *header = DPRINT_HEADER_OF_(ring);
    uint32_t launch = DPRINT_MARK_DUE + (was_damaged ? DPRINT_WAS_DAMAGED : 0);
    uint32_t generation = dprint_next_generation_(DPRINT_WRITE_WORD_OF_(ring));
    uint32_t write = generation << 16 | (start & 0xFFFF);

    header->seal = DPRINT_SEAL_OPEN;
    header->signature = 0;
    DPRINT_WRITE_WORD_OF_(ring) = write;
    DPRINT_LAUNCH_WORD_OF_(ring) = launch;
    header->dropped = 0;
    header->waited = 0;
    header->read = DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? 0 : dprint_read_word(generation, 0);
    if (header->reported != DPRINT_MUTED) {
        header->reported = 0;
    }
    if (placement != DPRINT_MUTED) {
        *DPRINT_WORD_AT_(start) = DPRINT_TERMINATOR;
    }
    header->signature = DPRINT_OWN_SIGNATURE_;
    header->seal = dprint_seal(DPRINT_OWN_SIGNATURE_, placement, write, launch, 0);
    return generation;
}

#pragma GCC diagnostic pop

#endif
