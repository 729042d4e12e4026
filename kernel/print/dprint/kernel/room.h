/* How a RISC gets room in its ring: it waits for the host, drops the print, or overwrites its oldest records. */
#ifndef DPRINT_KERNEL_ROOM_H
#define DPRINT_KERNEL_ROOM_H

#include <dprint/kernel/cursor.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* Rounded up, by less than 70 microseconds, to a number that one instruction loads. */
#define DPRINT_WAIT_LIMIT_TICKS_ \
    (((uint32_t)((uint64_t)DPRINT_WAIT_LIMIT_MS * dprint_clock_mhz_() * 1000 >> DPRINT_TICK_SHIFT) + 0xFFFu) & ~0xFFFu)

/* The bytes that the host has not read. A closed ring has more than it can hold. */
DPRINT_INLINE_ uint32_t dprint_unread_(void) {
    const uint32_t gap = dprint_own_.cursor - dprint_own_.oldest;
    return (int32_t)gap >= 0 ? gap : gap + dprint_capacity_();
}

/* The word of the terminator always stays free, or a full ring would look empty. */
DPRINT_INLINE_ bool dprint_has_room_(uint32_t unread, uint32_t bytes) {
    return unread + bytes < dprint_capacity_();
}

/* A read word that is not sound gives no room, until the host mends it. */
DPRINT_INLINE_ bool dprint_look_for_freed_(uint32_t bytes) {
    dprint_refresh_l1_();
    const uint32_t read = dprint_read_offset(dprint_own_.generation, DPRINT_HEADER_->read);
    if (read >= dprint_capacity_()) {
        return false;
    }
    dprint_own_.oldest = (dprint_address_)(dprint_own_.start + read);
    return dprint_has_room_(dprint_unread_(), bytes);
}

DPRINT_SHARED_ bool dprint_host_has_freed_(uint32_t bytes) {
    return dprint_look_for_freed_(bytes);
}

/* Frees the oldest records of an open ring until `bytes` fit. */
DPRINT_SHARED_ void dprint_evict_(uint32_t bytes) {
    volatile struct dprint_ring_header *header = DPRINT_HEADER_;
    const uint32_t capacity = dprint_capacity_();
    uint32_t oldest = header->read & 0xFFFCu;
    if (oldest >= capacity) {
        oldest = dprint_own_.cursor - dprint_own_.start;
    }
    dprint_own_.oldest = (dprint_address_)(dprint_own_.start + oldest);
    for (uint32_t unread = dprint_unread_(); !dprint_has_room_(unread, bytes);) {
        uint32_t first_word = *DPRINT_WORD_AT_(dprint_own_.start + oldest);
        uint32_t freed = 4 * dprint_record_length(first_word);
        if (freed == 0 || freed > unread) {
            freed = unread;
        }
        uint32_t dropped = header->dropped + (dprint_is_control(first_word) ? 0 : 1);
        unread -= freed;
        oldest += freed;
        if (oldest >= capacity) {
            oldest -= capacity;
        }
        /* One store moves both, so the count is exact wherever this RISC is stopped. */
        header->read = dropped << 16 | oldest;
        header->dropped = dropped;
    }
    dprint_own_.oldest = (dprint_address_)(dprint_own_.start + oldest);
}

/* Returns whether the ring is open, and has this much room without a wait. */
DPRINT_INLINE_ bool dprint_find_room_(uint32_t bytes) {
    if (DPRINT_WHEN_FULL != DPRINT_OVERWRITE) {
        return dprint_host_has_freed_(bytes);
    }
    /* This ring never waits, so here is where it notices that its header is gone. */
    if (!dprint_is_open_() || !dprint_is_signed_(DPRINT_RING_)) {
        return false;
    }
    dprint_evict_(bytes);
    return true;
}

/* The room to ask for: a record's, and as much for the bytes that follow it as makes half the ring. */
DPRINT_INLINE_ uint32_t dprint_wanted_(uint32_t bytes, uint32_t following) {
    const uint32_t half = dprint_capacity_() / 2;
    if (following == 0 || bytes >= half) {
        return bytes;
    }
    return bytes + following < half ? bytes + following : half;
}

/* A drop sets these flags of the launch word, and the next mark clears them. */
#define DPRINT_GAP_FLAGS_ (DPRINT_MARK_DUE | (DPRINT_WHEN_FULL == DPRINT_WAIT ? DPRINT_GAVE_UP : 0))

DPRINT_INLINE_ void dprint_count_drop_(void) {
    dprint_change_(&DPRINT_HEADER_->dropped, 0, 1);
    dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_GAP_FLAGS_, DPRINT_GAP_FLAGS_);
}

/* Counts in ticks, because a wait may be longer than the clock's low word. */
struct dprint_wait_ {
    uint32_t since, ticks;
};

DPRINT_INLINE_ struct dprint_wait_ dprint_begin_wait_(void) {
    const struct dprint_wait_ wait = {dprint_clock_(), 0};
    return wait;
}

DPRINT_INLINE_ void dprint_wait_a_round_(struct dprint_wait_ *wait) {
    DPRINT_WAIT_HOOK();
    const uint32_t ticks = (dprint_clock_() - wait->since) >> DPRINT_TICK_SHIFT;
    wait->since += ticks << DPRINT_TICK_SHIFT;
    wait->ticks += ticks;
}

DPRINT_INLINE_ void dprint_end_wait_(const struct dprint_wait_ *wait) {
    if (wait->ticks != 0) {
        dprint_change_(&DPRINT_HEADER_->waited, 0, wait->ticks);
    }
}

#pragma GCC diagnostic pop

#endif
