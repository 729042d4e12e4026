/* How a RISC gets room in its ring: it waits for the host, drops the print, or overwrites its oldest records. */
#ifndef DPRINT_KERNEL_ROOM_H
#define DPRINT_KERNEL_ROOM_H

#include <dprint/kernel/cursor.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define DPRINT_WAIT_LIMIT_TICKS_ \
    ((uint32_t)((uint64_t)DPRINT_WAIT_LIMIT_MS * dprint_clock_mhz_() * 1000 >> DPRINT_TICK_SHIFT))

/* The word of the terminator always stays free, or a full ring would look empty. */
DPRINT_INLINE_ uint32_t dprint_room_before_(uint32_t offset) {
    uint32_t gap = dprint_own_ring_.start + offset - dprint_cursor_;
    return ((int32_t)gap > 0 ? gap : gap + dprint_capacity_()) - 4;
}

/* A read word that is not sound gives no room, until the host mends it. */
DPRINT_SHARED_ uint32_t dprint_room_(void) {
    dprint_refresh_l1_();
    uint32_t read = dprint_read_offset(dprint_own_ring_.generation, DPRINT_HEADER_->read) & ~3u;
    return read < dprint_capacity_() ? dprint_room_before_(read) : 0;
}

/* Returns the room once `bytes` fit, or once the RISC has waited `patience` ticks or has been muted. */
DPRINT_INLINE_ uint32_t dprint_wait_(uint32_t bytes, uint32_t patience) {
    uint32_t since = dprint_clock_();
    uint32_t waited = 0;
    uint32_t room = 0;
    do {
        DPRINT_WAIT_HOOK();
        uint32_t ticks = (dprint_clock_() - since) >> DPRINT_TICK_SHIFT;
        since += ticks << DPRINT_TICK_SHIFT;
        waited += ticks;
        room = dprint_room_();
        /* No host mends the read word of a header that it does not recognise. */
        if (room == 0) {
            dprint_open_();
        }
    } while (room < bytes && waited < patience && !dprint_host_has_muted_());
    dprint_change_(&DPRINT_HEADER_->waited, 0, waited);
    return room;
}

/* Returns the room once `bytes` fit, or zero if the print is muted or has been counted as dropped. */
DPRINT_INLINE_ uint32_t dprint_await_room_(uint32_t bytes) {
    uint32_t room = dprint_room_();
    if (DPRINT_WHEN_FULL == DPRINT_WAIT) {
        if ((DPRINT_LAUNCH_WORD_ & DPRINT_GAVE_UP) == 0) {
            room = room < bytes ? dprint_wait_(bytes, DPRINT_WAIT_LIMIT_TICKS_) : room;
        } else if (room >= dprint_capacity_() / 2 + 28) {
            /* No print asks for this much, so there was less when the RISC gave up, and the host has come back. */
            dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_GAVE_UP, 0);
        }
    }
    if (room >= bytes) {
        return room;
    }
    if (room == 0) {
        dprint_open_();
    }
    if (!dprint_host_has_muted_()) {
        const uint32_t flags = DPRINT_MARK_DUE | (DPRINT_WHEN_FULL == DPRINT_WAIT ? DPRINT_GAVE_UP : 0);
        dprint_change_(&DPRINT_LAUNCH_WORD_, flags, flags);
        dprint_change_(&DPRINT_HEADER_->dropped, 0, 1);
    }
    return 0;
}

/* Frees the oldest records until `bytes` fit, and returns the room. */
DPRINT_INLINE_ uint32_t dprint_evict_(uint32_t bytes) {
    volatile struct dprint_ring_header *header = DPRINT_HEADER_;
    const uint32_t capacity = dprint_capacity_();
    uint32_t oldest = header->read & 0xFFFCu;
    if (oldest >= capacity) {
        oldest = dprint_cursor_ - dprint_own_ring_.start;
    }
    uint32_t room = dprint_room_before_(oldest);
    while (room < bytes) {
        uint32_t first_word = *DPRINT_WORD_AT_(dprint_own_ring_.start + oldest);
        uint32_t used = capacity - 4 - room;
        uint32_t freed = 4 * dprint_record_length(first_word);
        if (freed == 0 || freed > used) {
            freed = used;
        }
        uint32_t dropped = header->dropped + (dprint_is_control(first_word) ? 0 : 1);
        room += freed;
        oldest += freed;
        if (oldest >= capacity) {
            oldest -= capacity;
        }
        /* One store moves both, so the count is exact wherever this RISC is stopped. */
        header->read = dropped << 16 | oldest;
        header->dropped = dropped;
    }
    return room;
}

/* Makes room for at least `bytes`. Returns the room, or zero if nothing is to be written. */
DPRINT_INLINE_ uint32_t dprint_make_room_(uint32_t bytes) {
    return DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? dprint_evict_(bytes) : dprint_await_room_(bytes);
}

#pragma GCC diagnostic pop

#endif
