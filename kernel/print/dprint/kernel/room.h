/* How a RISC gets room in its ring: it waits for the host, drops the print, or overwrites its oldest records. */
#ifndef DPRINT_KERNEL_ROOM_H
#define DPRINT_KERNEL_ROOM_H

#include <dprint/kernel/block.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

#define DPRINT_WAIT_LIMIT_TICKS_ \
    ((uint32_t)((uint64_t)DPRINT_WAIT_LIMIT_MS * dprint_clock_mhz_() * 1000 >> DPRINT_TICK_SHIFT))

/* The word of the terminator always stays free, or a full ring would look empty. */
DPRINT_INLINE_ uint32_t dprint_room_before_(uint32_t read, uint32_t write, uint32_t capacity) {
    uint32_t gap = read - write;
    return ((int32_t)gap > 0 ? gap : gap + capacity) - 4;
}

/* A read word that is not sound gives no room, until the host mends it. */
DPRINT_INLINE_ uint32_t dprint_room_(uint32_t generation, uint32_t write, uint32_t capacity) {
    dprint_refresh_l1_();
    uint32_t read = dprint_read_offset(generation, DPRINT_HEADER_->read) & ~3u;
    return read < capacity ? dprint_room_before_(read, write, capacity) : 0;
}

DPRINT_INLINE_ bool dprint_host_has_muted_(void) {
    return (int32_t)DPRINT_HEADER_->reported < 0;
}

/* Returns the whole ticks since `*since`, and moves it on by as many. */
DPRINT_INLINE_ uint32_t dprint_take_ticks_(uint32_t *since) {
    uint32_t ticks = (dprint_clock_() - *since) >> DPRINT_TICK_SHIFT;
    *since += ticks << DPRINT_TICK_SHIFT;
    return ticks;
}

/* Returns the room once `bytes` fit, or once the RISC has waited `patience` ticks or has been muted. */
DPRINT_INLINE_ uint32_t dprint_wait_(uint32_t generation, uint32_t write, uint32_t capacity, uint32_t bytes,
                                     uint32_t patience) {
    uint32_t since = dprint_clock_();
    uint32_t waited = 0;
    uint32_t room = 0;
    while ((room = dprint_room_(generation, write, capacity)) < bytes && waited < patience &&
           !dprint_host_has_muted_()) {
        DPRINT_WAIT_HOOK();
        waited += dprint_take_ticks_(&since);
    }
    dprint_add_(&DPRINT_HEADER_->waited, waited);
    return room;
}

/* For a ring that is full, or has been. Returns the room once `bytes` fit, or zero if the print is not to be sent. */
DPRINT_SMALL_ uint32_t dprint_await_room_(uint32_t generation, uint32_t write, uint32_t capacity, uint32_t bytes) {
    bool waits = DPRINT_WHEN_FULL == DPRINT_WAIT && (DPRINT_LAUNCH_WORD_ & DPRINT_GAVE_UP) == 0;
    uint32_t room = dprint_wait_(generation, write, capacity, bytes, waits ? DPRINT_WAIT_LIMIT_TICKS_ : 0);
    if (room >= bytes) {
        /* No print asks for this much, so there was less when the RISC gave up, and the host has come back. */
        if (DPRINT_WHEN_FULL == DPRINT_WAIT && room >= capacity / 2 + 28) {
            dprint_change_launch_(DPRINT_GAVE_UP, 0);
        }
        return room;
    }
    if (!dprint_host_has_muted_()) {
        const uint32_t flags = DPRINT_MARK_DUE | (DPRINT_WHEN_FULL == DPRINT_WAIT ? DPRINT_GAVE_UP : 0);
        dprint_change_launch_(flags, flags);
        dprint_add_(&DPRINT_HEADER_->dropped, 1);
    }
    return 0;
}

/* Frees the oldest records until `bytes` fit, and returns the room. */
DPRINT_INLINE_ uint32_t dprint_evict_(const struct dprint_ring_ *ring, uint32_t bytes) {
    volatile struct dprint_ring_header *header = DPRINT_HEADER_;
    uint32_t oldest = header->read & 0xFFFCu;
    if (oldest >= ring->capacity) {
        oldest = ring->offset;
    }
    uint32_t room = dprint_room_before_(oldest, ring->offset, ring->capacity);
    while (room < bytes) {
        uint32_t first_word = *DPRINT_WORD_AT_(ring->start + oldest);
        uint32_t used = ring->capacity - 4 - room;
        uint32_t freed = 4 * dprint_record_length(first_word);
        if (freed == 0 || freed > used) {
            freed = used;
        }
        uint32_t dropped = header->dropped + (dprint_is_control(first_word) ? 0 : 1);
        room += freed;
        oldest += freed;
        if (oldest >= ring->capacity) {
            oldest -= ring->capacity;
        }
        /* One store moves both, so the count is exact wherever this RISC is stopped. */
        header->read = dropped << 16 | oldest;
        header->dropped = dropped;
    }
    return room;
}

/* Makes room for at least `bytes`. Returns the room, or zero if nothing is to be written. */
DPRINT_INLINE_ uint32_t dprint_make_room_(const struct dprint_ring_ *ring, uint32_t bytes) {
    if (DPRINT_WHEN_FULL == DPRINT_OVERWRITE) {
        return dprint_evict_(ring, bytes);
    }
    uint32_t room = dprint_room_(ring->generation, ring->offset, ring->capacity);
    if (room >= bytes && (ring->launch & DPRINT_GAVE_UP) == 0) {
        return room;
    }
    return dprint_await_room_(ring->generation, ring->offset, ring->capacity, bytes);
}

#pragma GCC diagnostic pop

#endif
