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

typedef volatile uint16_t __attribute__((may_alias)) dprint_half_word_;
typedef volatile uint32_t __attribute__((may_alias)) dprint_word_;

#define DPRINT_WORD_AT_(address) ((dprint_word_ *)(uintptr_t)(address))
#define DPRINT_AT_(type, offset) ((type *)(uintptr_t)((DPRINT_BLOCK_ADDRESS) + (offset)))

#define DPRINT_WRITE_WORD_ (*DPRINT_AT_(dprint_word_, DPRINT_WRITE_WORD_OFFSET(DPRINT_RINGS_, DPRINT_RING_)))
#define DPRINT_LAUNCH_WORD_ (*DPRINT_AT_(dprint_word_, DPRINT_LAUNCH_WORD_OFFSET(DPRINT_RINGS_, DPRINT_RING_)))
#define DPRINT_HEADER_ \
    DPRINT_AT_(volatile struct dprint_ring_header, DPRINT_RING_HEADER_OFFSET(DPRINT_RINGS_, DPRINT_RING_))

/* These three exist only if DPRINT_HAS_CONTEXT_. */
#define DPRINT_SETTINGS_ DPRINT_AT_(volatile struct dprint_settings, DPRINT_SETTINGS_OFFSET(DPRINT_RINGS_))
#define DPRINT_WAIT_SLOT_ADDRESS_ ((DPRINT_BLOCK_ADDRESS) + DPRINT_WAIT_SLOT_OFFSET(DPRINT_RINGS_, DPRINT_RING_))
#define DPRINT_LOG_ \
    DPRINT_AT_(volatile struct dprint_log_entry, DPRINT_LOG_OFFSET(DPRINT_RINGS_, DPRINT_RING_, DPRINT_LOG_DEPTH))

#define DPRINT_OWN_SIGNATURE_ \
    DPRINT_BLOCK_SIGNATURE(DPRINT_RISC_MASK, DPRINT_WHEN_FULL, DPRINT_LOG_DEPTH, DPRINT_RINGS_ADDRESS, \
                           DPRINT_RINGS_BYTES)

/* Hides how a value came about, where GCC would spend registers or code on deriving it again. */
#define DPRINT_OPAQUE_(value) __asm__("" : "+r"(value))

DPRINT_INLINE_ uint32_t dprint_clock_(void) {
    return *DPRINT_WORD_AT_(dprint_clock_low_address_());
}

/* Lets the host read up to this address. GCC would wrap a volatile half-word store in two shifts. */
DPRINT_INLINE_ void dprint_publish_(uint32_t address) {
    __asm__ volatile("sh %1, %0" : "=m"(*(dprint_half_word_ *)&DPRINT_WRITE_WORD_) : "r"(address));
}

DPRINT_INLINE_ uint32_t dprint_placement_word_(void) {
    return DPRINT_HAS_CONTEXT_ ? *DPRINT_AT_(dprint_word_, DPRINT_PLACEMENT_OFFSET(DPRINT_RINGS_, DPRINT_RING_)) : 0;
}

DPRINT_INLINE_ bool dprint_is_signed_(void) {
    return DPRINT_HEADER_->signature == DPRINT_OWN_SIGNATURE_;
}

DPRINT_INLINE_ bool dprint_is_sealed_(uint32_t placement, uint32_t write, uint32_t launch, uint32_t dropped) {
    uint32_t counts = DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? 0 : dropped + DPRINT_HEADER_->waited;
    return DPRINT_HEADER_->seal == dprint_seal(DPRINT_OWN_SIGNATURE_, placement, write, launch, counts);
}

/*
 * Clears some bits of a sealed word, and then adds to it. The seal moves by the same amount, so a stray store before or
 * after this still shows.
 */
DPRINT_SHARED_ void dprint_change_(dprint_word_ *word, uint32_t cleared, uint32_t added) {
    uint32_t seal = DPRINT_HEADER_->seal;
    uint32_t before = *word;
    uint32_t after = (before & ~cleared) + added;
    DPRINT_HEADER_->seal = DPRINT_SEAL_OPEN;
    *word = after;
    DPRINT_HEADER_->seal = seal + (after - before);
}

/* Starts a new generation of the ring at `start`, and returns its write word. */
DPRINT_INLINE_ uint32_t dprint_set_up_(uint32_t placement, uint32_t start, uint32_t old_write, bool was_damaged) {
    volatile struct dprint_ring_header *header = DPRINT_HEADER_;
    uint32_t launch = DPRINT_MARK_DUE + (was_damaged ? DPRINT_WAS_DAMAGED : 0);
    /* Never zero or the last one, and most likely unlike any that a host remembers. */
    uint32_t generation = ((DPRINT_GENERATION(old_write) + 2 + (dprint_clock_() & 0x7FFE)) | 1) & 0xFFFF;
    uint32_t write = generation << 16 | (start & 0xFFFF);

    header->seal = DPRINT_SEAL_OPEN;
    header->signature = 0;
    DPRINT_WRITE_WORD_ = write;
    DPRINT_LAUNCH_WORD_ = launch;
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
    return write;
}

#pragma GCC diagnostic pop

#endif
