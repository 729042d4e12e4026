/* What a RISC keeps of its ring in its own memory, where a load is fast and no stray store into L1 can reach. */
#ifndef DPRINT_KERNEL_CURSOR_H
#define DPRINT_KERNEL_CURSOR_H

#include <dprint/kernel/block.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"

/*
 * A runtime that has 16 bytes to spare in the RISC's own memory defines DPRINT_STATE_ADDRESS_. The state then outlives
 * each kernel and takes none of its data. The rings must lie in the first 64 KiB.
 */
#ifdef DPRINT_STATE_ADDRESS_
typedef uint16_t dprint_address_;
#define DPRINT_KEEPS_STATE_ true
#define DPRINT_FRAMES_ORIGIN_ dprint_local_ram_address_()
#else
typedef uint32_t dprint_address_;
#define DPRINT_KEEPS_STATE_ false
#define DPRINT_FRAMES_ORIGIN_ 0u
#endif

/* Members that change together share no word, because a load may overtake a store that starts at another address. */
struct dprint_state_ {
    uint32_t cursor;            /* the address of the next record, with the flags below */
    dprint_address_ start;      /* of the ring */
    dprint_address_ oldest;     /* the address of the oldest unread record, when the RISC last looked */
    dprint_address_ end;        /* zero until the ring is first opened */
    dprint_address_ open_frame; /* see stream.hpp */
    dprint_address_ generation;
    dprint_address_ limit; /* the fast path may write a record of DPRINT_LIMIT_BYTES while the cursor is below this */
};

/* Firmware with a state of its own, which shares its ring with the kernels that it loads, defines this. */
#ifdef DPRINT_NO_FAST_PATH_
#define DPRINT_HAS_FAST_PATH_ false
static __attribute__((unused)) struct dprint_state_ dprint_own_;
#elif defined(DPRINT_STATE_ADDRESS_)
#define DPRINT_HAS_FAST_PATH_ true
#define dprint_own_ (*(struct dprint_state_ *)(uintptr_t)(DPRINT_STATE_ADDRESS_))
DPRINT_STATIC_ASSERT(sizeof(struct dprint_state_) == 16 && DPRINT_RINGS_ADDRESS + DPRINT_RINGS_BYTES <= UINT16_MAX,
                     "the state has no room for the rings' addresses");
#else
#define DPRINT_HAS_FAST_PATH_ true
__attribute__((weak)) struct dprint_state_ dprint_own_;
#endif

/* Each flag puts the cursor above every limit, and so sends the next print down the slow path. */
#define DPRINT_CURSOR_CLOSED_ 0x40000000u
#define DPRINT_CURSOR_MUTED_ 0x80000000u /* for the rest of the launch */
#define DPRINT_CURSOR_NEW_ 0u            /* the whole cursor, until the RISC has seen a sound header */

DPRINT_INLINE_ uint32_t dprint_cursor_address_(void) {
    return (dprint_address_)(dprint_own_.cursor & (DPRINT_CURSOR_CLOSED_ - 1));
}

DPRINT_INLINE_ uint32_t dprint_capacity_(void) {
    return (uint32_t)dprint_own_.end - dprint_own_.start;
}

DPRINT_INLINE_ bool dprint_launch_is_muted_(void) {
    return (int32_t)dprint_own_.cursor < 0;
}

DPRINT_INLINE_ bool dprint_host_has_muted_(void) {
    return (int32_t)DPRINT_HEADER_->reported < 0;
}

/* True if the host wants no print now. A print that has work of its own to do asks this first. */
DPRINT_INLINE_ bool dprint_is_muted_(void) {
    return dprint_launch_is_muted_() || dprint_host_has_muted_();
}

/* An open ring has a sound cursor. The slow path leaves one open only after any mark that was due. */
DPRINT_INLINE_ bool dprint_is_open_(void) {
    return dprint_own_.cursor < dprint_own_.end;
}

DPRINT_INLINE_ void dprint_close_(void) {
    dprint_own_.cursor |= DPRINT_CURSOR_CLOSED_;
}

/* The filter may admit the next launch, even if it has muted the last. */
DPRINT_INLINE_ void dprint_close_for_launch_(void) {
    dprint_own_.cursor = dprint_cursor_address_() | DPRINT_CURSOR_CLOSED_;
}

/* Whether the fast path may write this many bytes at `cursor`, and a terminator after them. */
DPRINT_INLINE_ bool dprint_fits_at_(uint32_t cursor, uint32_t bytes) {
    return cursor + (bytes > DPRINT_LIMIT_BYTES ? bytes - DPRINT_LIMIT_BYTES : 0) < dprint_own_.limit;
}

DPRINT_INLINE_ bool dprint_fits_(uint32_t bytes) {
    return dprint_fits_at_(dprint_own_.cursor, bytes);
}

/* Notes where the ring lies, and returns its start. The fast path has no room until the next record is sent. */
DPRINT_INLINE_ uint32_t dprint_find_ring_(uint32_t placement_word) {
    const uint32_t placement = dprint_placement(placement_word, DPRINT_RINGS_BYTES, DPRINT_RINGS_, DPRINT_RING_);
    const uint32_t start = DPRINT_RINGS_ADDRESS + (placement >> 16);
    dprint_own_.start = (dprint_address_)start;
    dprint_own_.end = (dprint_address_)(start + (uint16_t)placement);
    dprint_own_.limit = 0;
    return start;
}

/* Sets the ring up anew, and leaves it open. */
DPRINT_SMALL_ void dprint_restart_(bool was_damaged) {
    const uint32_t placement = dprint_placement_word_(DPRINT_RING_);
    const uint32_t start = dprint_find_ring_(placement);
    dprint_own_.cursor = start;
    dprint_own_.generation = (dprint_address_)dprint_set_up_(DPRINT_RING_, placement, start, was_damaged);
}

/*
 * Takes the ring and the cursor from the header, or sets the ring up if any of its words is wrong. Returns the count of
 * drops as it passed that check.
 */
DPRINT_INLINE_ uint32_t dprint_open_(void) {
    struct dprint_sealed_ sealed = dprint_read_sealed_();
    const uint32_t start = dprint_find_ring_(sealed.placement);
    const uint32_t offset = (uint16_t)(sealed.write - start);
    const bool is_signed = dprint_is_signed_(DPRINT_RING_);
    const bool is_sealed = dprint_seal_holds_(&sealed, dprint_sealed_launch(sealed.launch));
    if (is_signed && is_sealed && offset < dprint_capacity_() && offset % 4 == 0 &&
        (DPRINT_WHEN_FULL == DPRINT_OVERWRITE || *DPRINT_WORD_AT_(start + offset) == DPRINT_TERMINATOR)) {
        dprint_own_.generation = (dprint_address_)DPRINT_GENERATION(sealed.write);
        dprint_own_.cursor = start + offset;
        return sealed.dropped;
    }
    /* One stray store leaves the signature or the seal as it was. Cleared memory and garbage have neither. */
    dprint_restart_(dprint_own_.cursor != DPRINT_CURSOR_NEW_ || is_signed || is_sealed);
    return 0;
}

#pragma GCC diagnostic pop

#endif
