/* What a RISC keeps of its ring in its own memory, where a load is fast and no stray store into L1 can reach. */
#ifndef DPRINT_KERNEL_CURSOR_H
#define DPRINT_KERNEL_CURSOR_H

#include <dprint/kernel/block.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

/*
 * Firmware that shares its ring with the kernels that it loads defines DPRINT_NO_FAST_PATH_. A runtime that has no
 * thread-local storage defines DPRINT_OWNS_TP_, which keeps the cursor in the register that such storage would use.
 */
#ifdef DPRINT_NO_FAST_PATH_
#define DPRINT_HAS_FAST_PATH_ false
#define DPRINT_STATE_ static __attribute__((unused))
#else
#define DPRINT_HAS_FAST_PATH_ true
#define DPRINT_STATE_ __attribute__((weak))
#endif

/* The address of the next record, or one of these values. The last two lie above every limit. */
#define DPRINT_CURSOR_NEW_ 0u /* the RISC has not seen a sound header yet */
#define DPRINT_CURSOR_CLOSED_ 0x40000000u
#define DPRINT_CURSOR_MUTED_ 0x80000000u
#ifdef DPRINT_OWNS_TP_
register uint32_t dprint_cursor_ __asm__("tp");
#else
DPRINT_STATE_ uint32_t dprint_cursor_;
#endif

/* The fast path may write a record of up to DPRINT_LIMIT_BYTES while the cursor is below this. */
DPRINT_STATE_ uint32_t dprint_limit_;

/* The ring's addresses, and its generation. All are zero until the ring is first opened. */
DPRINT_STATE_ uint32_t dprint_ring_start_;
DPRINT_STATE_ uint32_t dprint_ring_end_;
DPRINT_STATE_ uint32_t dprint_generation_;

/* The address of the oldest unread record, when the RISC last looked. */
DPRINT_STATE_ uint32_t dprint_oldest_;

DPRINT_INLINE_ uint32_t dprint_capacity_(void) {
    return dprint_ring_end_ - dprint_ring_start_;
}

DPRINT_INLINE_ bool dprint_launch_is_muted_(void) {
    return (int32_t)dprint_cursor_ < 0;
}

/*
 * The same as one branch at a site, where the cursor is a register: a launch that is filtered out does not even load a
 * print's arguments. Given this in C, GCC moves the print out of line.
 */
DPRINT_INLINE_ bool dprint_site_is_skipped_(void) {
#ifdef DPRINT_OWNS_TP_
    __asm__ goto("bltz %0, %l1" : : "r"(dprint_cursor_) : : muted);
    return false;
muted:
    return true;
#else
    return false;
#endif
}

DPRINT_INLINE_ bool dprint_host_has_muted_(void) {
    return (int32_t)DPRINT_HEADER_->reported < 0;
}

/* True if the host wants no print now. A print that has work of its own to do asks this first. */
DPRINT_INLINE_ bool dprint_is_muted_(void) {
    return dprint_launch_is_muted_() || dprint_host_has_muted_();
}

/* An open ring has a sound cursor. Only dprint_prepare_() leaves one open, after any mark that was due. */
DPRINT_INLINE_ bool dprint_is_open_(void) {
    return dprint_cursor_ < dprint_ring_end_;
}

DPRINT_INLINE_ void dprint_close_(void) {
    dprint_cursor_ = DPRINT_CURSOR_CLOSED_;
}

/*
 * Takes the ring and the cursor from the header, after setting it up if any of its words is wrong. Returns the count of
 * drops as it passed that check.
 */
DPRINT_SMALL_ uint32_t dprint_open_(void) {
    const uint32_t placement = dprint_placement_word_();
    const uint32_t own = dprint_placement(placement, DPRINT_RINGS_BYTES, DPRINT_RINGS_, DPRINT_RING_);
    const uint32_t start = DPRINT_RINGS_ADDRESS + (own >> 16);
    const uint32_t capacity = (uint16_t)own;
    uint32_t write = DPRINT_WRITE_WORD_;
    uint32_t offset = (uint16_t)(write - start);
    uint32_t dropped = DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? 0 : DPRINT_HEADER_->dropped;
    const bool is_signed = dprint_is_signed_();
    const bool is_sealed = dprint_is_sealed_(placement, write, DPRINT_LAUNCH_WORD_, dropped);
    const bool is_sound =
        is_signed && is_sealed && offset < capacity && offset % 4 == 0 &&
        (DPRINT_WHEN_FULL == DPRINT_OVERWRITE || *DPRINT_WORD_AT_(start + offset) == DPRINT_TERMINATOR);
    if (!is_sound) {
        /* One stray store leaves the signature or the seal as it was. Cleared memory and garbage have neither. */
        const bool was_damaged = dprint_cursor_ != DPRINT_CURSOR_NEW_ || is_signed || is_sealed;
        write = dprint_set_up_(placement, start, write, was_damaged);
        offset = 0;
        dropped = 0;
    }
    dprint_ring_start_ = start;
    dprint_ring_end_ = start + capacity;
    dprint_generation_ = DPRINT_GENERATION(write);
    dprint_cursor_ = start + offset;
    return dropped;
}

#pragma GCC diagnostic pop

#endif
