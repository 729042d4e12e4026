/*
 * This RISC's ring, of which it is the only writer. tests/model/ring.pml checks the protocol.
 *
 * A RISC's stores to L1 land in program order, so volatile accesses order "data, then write offset". L1 may hold
 * anything: every offset read from it is bounded before a store uses it.
 */
#ifndef DPRINT_KERNEL_RING_H
#define DPRINT_KERNEL_RING_H

#include <dprint/kernel/config.h>

/* GCC takes an address in the first page for a null pointer, and that is where the block is cheapest to reach. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

typedef volatile uint16_t __attribute__((may_alias)) dprint_half_word_;
typedef volatile uint32_t __attribute__((may_alias)) dprint_word_;

#define DPRINT_AT_(type, offset) ((type *)(uintptr_t)((DPRINT_BLOCK_ADDRESS) + (offset)))
#define DPRINT_WRITE_POSITION_ (*DPRINT_AT_(dprint_word_, 4 * DPRINT_RING_))
#define DPRINT_WRITE_OFFSET_ (*DPRINT_AT_(dprint_half_word_, 4 * DPRINT_RING_))
#define DPRINT_STATUS_ DPRINT_AT_(volatile struct dprint_ring_status, DPRINT_STATUS_OFFSET(DPRINT_RINGS_, DPRINT_RING_))
#define DPRINT_SLOT_(offset) \
    DPRINT_AT_(dprint_word_, DPRINT_RING_OFFSET((uint32_t)(DPRINT_BLOCK_BYTES), DPRINT_RINGS_, DPRINT_RING_) + (offset))
#define DPRINT_OWN_SIGNATURE_ DPRINT_SIGNATURE(DPRINT_BLOCK_BYTES, DPRINT_RISC_MASK, DPRINT_WHEN_FULL)
#define DPRINT_WAIT_LIMIT_TICKS_ \
    ((int32_t)((uint64_t)DPRINT_WAIT_LIMIT_MS * dprint_clock_mhz_() * 1000 >> DPRINT_TICK_SHIFT))

/* GCC wraps each volatile half-word access in two shifts, which would be a fifth of a print. */
#define DPRINT_LOAD_(instruction, field) \
    __extension__({ \
        uint32_t dprint_loaded_; \
        __asm__ volatile(instruction " %0, %1" : "=r"(dprint_loaded_) : "m"(field)); \
        dprint_loaded_; \
    })
#define DPRINT_STORE_HALF_(field, value) __asm__ volatile("sh %z1, %0" : "=m"(field) : "rJ"(value))

/* Hides how a value came about, where GCC would spend registers or code on deriving it again. */
#define DPRINT_OPAQUE_(value) __asm__("" : "+r"(value))

DPRINT_INLINE_ uint32_t dprint_clock_(void) {
    return *(dprint_word_ *)(uintptr_t)dprint_clock_low_address_();
}

/* Returns the write position, after starting a new generation if the ring is not sound. */
DPRINT_INLINE_ uint32_t dprint_set_up_ring_(void) {
    volatile struct dprint_ring_status *status = DPRINT_STATUS_;
    uint32_t write = DPRINT_WRITE_POSITION_;
    if (status->signature == DPRINT_OWN_SIGNATURE_ && DPRINT_OFFSET(write) < DPRINT_CAPACITY_ && write % 4 == 0) {
        return write;
    }
    /* The signature is wrong while the rest changes, so that the host takes none of it for real. */
    dprint_word_ *words = (dprint_word_ *)status;
    words[0] = words[1] = words[2] = words[3] = words[4] = 0;
    status->reported = 0;
    /* Unlike the generation of the read position, and most likely unlike any that a host remembers. */
    write = (DPRINT_GENERATION(status->read) + 1 + (dprint_clock_() >> 1 & 0x7FFF)) << 16;
    if (DPRINT_WHEN_FULL == DPRINT_OVERWRITE) {
        status->read = 0;
    }
    DPRINT_WRITE_POSITION_ = write;
    status->signature = DPRINT_OWN_SIGNATURE_;
    return write;
}

/* One word always stays free, or a full ring would look empty. */
DPRINT_INLINE_ uint32_t dprint_room_(uint32_t read, uint32_t write) {
    uint32_t gap = read - write;
    return ((int32_t)gap > 0 ? gap : gap + DPRINT_CAPACITY_) - 4;
}

/* Frees the oldest records until `bytes` fit, and returns the room. */
DPRINT_INLINE_ uint32_t dprint_evict_(uint32_t write, uint32_t bytes) {
    volatile struct dprint_ring_status *status = DPRINT_STATUS_;
    uint32_t oldest = DPRINT_OFFSET(status->read) & ~3u;
    oldest = oldest < DPRINT_CAPACITY_ ? oldest : write;
    uint32_t room = dprint_room_(oldest, write);
    while (room < bytes) {
        uint32_t header = *DPRINT_SLOT_(oldest);
        uint32_t used = DPRINT_CAPACITY_ - 4 - room;
        uint32_t freed = 4 * dprint_record_words(header);
        freed = freed - 1 < used ? freed : used;
        uint32_t dropped = status->dropped + ((header & DPRINT_LENGTH_MASK) != DPRINT_CONTROL);
        room += freed;
        oldest += freed - (oldest + freed < DPRINT_CAPACITY_ ? 0 : DPRINT_CAPACITY_);
        /* One store moves both, so the count is exact wherever this RISC is stopped. */
        status->read = dropped << 16 | oldest;
        status->dropped = dropped;
    }
    return room;
}

/* Returns the whole ticks since `*since`, and moves it on by as many. */
DPRINT_INLINE_ uint32_t dprint_take_ticks_(uint32_t *since) {
    uint32_t ticks = (dprint_clock_() - *since) >> DPRINT_TICK_SHIFT;
    *since += ticks << DPRINT_TICK_SHIFT;
    return ticks;
}

/* `start` is this generation's first position. The host has read nothing of it until its own position names it. */
DPRINT_INLINE_ uint32_t dprint_read_offset_(uint32_t read, uint32_t start) {
    uint32_t offset = read - start;
    return offset & -(uint32_t)(offset < DPRINT_CAPACITY_);
}

/* Returns the room once `bytes` fit, or zero if the print is muted or has been counted as dropped. */
DPRINT_INLINE_ uint32_t dprint_await_room_(uint32_t start, uint32_t write, uint32_t bytes) {
    volatile struct dprint_ring_status *status = DPRINT_STATUS_;
    uint32_t since = dprint_clock_();
    for (int32_t patience = DPRINT_WAIT_LIMIT_TICKS_;;) {
        dprint_refresh_l1_();
        uint32_t read = status->read;
        if (read == DPRINT_MUTED) {
            return 0;
        }
        read = dprint_read_offset_(read, start);
        bool given_up =
            DPRINT_WHEN_FULL == DPRINT_DROP || patience < 0 || DPRINT_LOAD_("lhu", status->stalled_at) == read + 1;
        uint32_t stalled_at = given_up ? read + 1 : 0;
        DPRINT_OPAQUE_(stalled_at);
        DPRINT_STORE_HALF_(status->stalled_at, stalled_at);
        uint32_t room = dprint_room_(read, write);
        if (room >= bytes) {
            return room;
        }
        if (stalled_at != 0) {
            status->mark_due = 1;
            status->dropped = status->dropped + 1;
            return 0;
        }
        DPRINT_WAIT_HOOK();
        uint32_t elapsed = dprint_take_ticks_(&since);
        patience -= (int32_t)elapsed;
        status->waited = status->waited + elapsed;
    }
}

/* Closes the fast path and makes room for at least `bytes`. Returns the room, or zero if nothing is to be written. */
DPRINT_INLINE_ uint32_t dprint_make_room_(uint32_t start, uint32_t write, uint32_t bytes) {
    DPRINT_STATUS_->limit = 0;
    return DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? dprint_evict_(write, bytes) : dprint_await_room_(start, write, bytes);
}

/* Stores a word without publishing it, and returns the next offset. */
DPRINT_INLINE_ uint32_t dprint_put_(uint32_t offset, uint32_t word) {
    *DPRINT_SLOT_(offset) = word;
    offset += 4;
    DPRINT_OPAQUE_(offset);
    return offset != DPRINT_CAPACITY_ ? offset : 0;
}

/* A record for the slow path, which fills in the stamp, and the mark if one is due. */
enum { DPRINT_MARK_WORD_, DPRINT_DROPPED_WORD_, DPRINT_HEADER_WORD_, DPRINT_STAMP_WORD_, DPRINT_ARGUMENT_WORD_ };

/* The slow path: sends the words from the header up to `end`, and opens the fast path for the room that is left. */
DPRINT_SMALL_ bool dprint_send_slowly_(uint32_t *record, uint32_t *end) {
    volatile struct dprint_ring_status *status = DPRINT_STATUS_;
    uint32_t write = dprint_set_up_ring_();
    const uint32_t *word =
        record + DPRINT_HEADER_WORD_ - DPRINT_LOAD_("lbu", status->mark_due) % 2u * DPRINT_HEADER_WORD_;
    uint32_t bytes = (uint32_t)((uintptr_t)end - (uintptr_t)word);
    DPRINT_OPAQUE_(bytes);
    uint32_t offset = DPRINT_OFFSET(write);
    DPRINT_OPAQUE_(offset);
    uint32_t room = dprint_make_room_(write - offset, offset, bytes);
    if (room == 0) {
        return false;
    }
    record[DPRINT_MARK_WORD_] = DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, DPRINT_LOAD_("lhu", status->launch));
    record[DPRINT_DROPPED_WORD_] = DPRINT_WHEN_FULL == DPRINT_OVERWRITE ? 0 : status->dropped;
    record[DPRINT_STAMP_WORD_] = dprint_clock_();
    do {
        offset = dprint_put_(offset, *word);
    } while (++word != end);
    status->mark_due = 0;
    DPRINT_STORE_HALF_(DPRINT_WRITE_OFFSET_, offset);
    /* The limit may lie beyond the ring's end, which the fast path checks anyway, but it must fit its field. */
    uint32_t limit = offset + (room - bytes) + 4 - DPRINT_LIMIT_BYTES;
    DPRINT_STORE_HALF_(status->limit,
                       2 * DPRINT_CAPACITY_ > INT16_MAX && (int32_t)limit > INT16_MAX ? INT16_MAX : limit);
    return true;
}

DPRINT_INLINE_ bool dprint_spill_(uint32_t header, const uint32_t *words, uint32_t count) {
    uint32_t record[DPRINT_ARGUMENT_WORD_ + DPRINT_SHORT_WORDS];
    record[DPRINT_HEADER_WORD_] = header;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++) {
        record[DPRINT_ARGUMENT_WORD_ + i] = words[i];
    }
    return dprint_send_slowly_(record, record + DPRINT_ARGUMENT_WORD_ + count);
}

/* The fast path. Returns false if the slow one must take the print. */
DPRINT_INLINE_ bool dprint_send_quickly_(uint32_t header, const uint32_t *words, uint32_t count) {
    const int32_t bytes = (int32_t)(8 + 4 * count);
    int32_t offset = (int32_t)DPRINT_LOAD_("lhu", DPRINT_WRITE_OFFSET_);
    int32_t limit = (int32_t)DPRINT_LOAD_("lh", DPRINT_STATUS_->limit);
    if (__builtin_expect(offset + (bytes > DPRINT_LIMIT_BYTES ? bytes - DPRINT_LIMIT_BYTES : 0) >= limit, 0)) {
        return DPRINT_STATUS_->read == DPRINT_MUTED;
    }
    offset &= ~3;
    if (__builtin_expect(offset >= (int32_t)DPRINT_CAPACITY_ - bytes, 0)) {
        return false;
    }
    *DPRINT_SLOT_((uint32_t)offset) = header;
    *DPRINT_SLOT_((uint32_t)offset + 4) = dprint_clock_();
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++) {
        *DPRINT_SLOT_((uint32_t)offset + 8 + 4 * i) = words[i];
    }
    DPRINT_STORE_HALF_(DPRINT_WRITE_OFFSET_, offset + bytes);
    return true;
}

/* Two functions for each record length: a site only loads registers and calls, and the fast path has no frame. */
#define DPRINT_LIST_(...) __VA_ARGS__
#define DPRINT_DEFINE_SENDER_(count, parameters, arguments) \
    DPRINT_SMALL_ DPRINT_NO_CLONE_ void dprint_spill_##count##_ parameters { \
        const uint32_t record[] = {DPRINT_LIST_ arguments}; \
        dprint_spill_(header, record + 1, count); \
    } \
    DPRINT_SHARED_ DPRINT_NO_CLONE_ void dprint_send_##count##_ parameters { \
        const uint32_t record[] = {DPRINT_LIST_ arguments}; \
        if (!dprint_send_quickly_(header, record + 1, count)) { \
            dprint_spill_##count##_ arguments; \
        } \
    }
#if __has_attribute(noclone)
#define DPRINT_NO_CLONE_ __attribute__((noclone))
#else
#define DPRINT_NO_CLONE_
#endif

/* clang-format off */
#define DPRINT_U_ uint32_t
DPRINT_DEFINE_SENDER_(0, (DPRINT_U_ header), (header))
DPRINT_DEFINE_SENDER_(1, (DPRINT_U_ header, DPRINT_U_ a), (header, a))
DPRINT_DEFINE_SENDER_(2, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b), (header, a, b))
DPRINT_DEFINE_SENDER_(3, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b, DPRINT_U_ c), (header, a, b, c))
DPRINT_DEFINE_SENDER_(4, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b, DPRINT_U_ c, DPRINT_U_ d), (header, a, b, c, d))
DPRINT_DEFINE_SENDER_(5, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b, DPRINT_U_ c, DPRINT_U_ d, DPRINT_U_ e),
                      (header, a, b, c, d, e))
DPRINT_DEFINE_SENDER_(6, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b, DPRINT_U_ c, DPRINT_U_ d, DPRINT_U_ e,
                          DPRINT_U_ f), (header, a, b, c, d, e, f))
DPRINT_DEFINE_SENDER_(7, (DPRINT_U_ header, DPRINT_U_ a, DPRINT_U_ b, DPRINT_U_ c, DPRINT_U_ d, DPRINT_U_ e,
                          DPRINT_U_ f, DPRINT_U_ g), (header, a, b, c, d, e, f, g))
#undef DPRINT_U_

/* `count` is a constant, so one call remains. */
DPRINT_INLINE_ void dprint_send_short_(uint32_t id, const uint32_t *w, uint32_t count) {
    switch (count) {
    case 0: dprint_send_0_(id); break;
    case 1: dprint_send_1_(id | 1, w[0]); break;
    case 2: dprint_send_2_(id | 2, w[0], w[1]); break;
    case 3: dprint_send_3_(id | 3, w[0], w[1], w[2]); break;
    case 4: dprint_send_4_(id | 4, w[0], w[1], w[2], w[3]); break;
    case 5: dprint_send_5_(id | 5, w[0], w[1], w[2], w[3], w[4]); break;
    case 6: dprint_send_6_(id | 6, w[0], w[1], w[2], w[3], w[4], w[5]); break;
    default: dprint_send_7_(id | 7, w[0], w[1], w[2], w[3], w[4], w[5], w[6]); break;
    }
}
/* clang-format on */

/* True if the host wants no print of this launch. A site asks this before it does any work of its own. */
DPRINT_INLINE_ bool dprint_is_muted_(void) {
    return DPRINT_STATUS_->read == DPRINT_MUTED;
}

/* A runtime calls these two around each kernel. They number the launches and tell a hung RISC from a finished one. */
DPRINT_INLINE_ void dprint_kernel_begin(void) {
    if (DPRINT_HAS_RING_) {
        volatile struct dprint_ring_status *status = DPRINT_STATUS_;
        dprint_refresh_l1_();
        dprint_set_up_ring_();
        status->limit = 0;
        status->mark_due = 1;
        status->launch = (uint16_t)(status->launch + 1);
        status->state = DPRINT_RISC_RUNNING;
    }
}

DPRINT_INLINE_ void dprint_kernel_end(void) {
    if (DPRINT_HAS_RING_) {
        DPRINT_STATUS_->state = DPRINT_RISC_IDLE;
    }
}

/* A RISC about to halt has time, so even in `drop` mode its last words wait for the host. */
DPRINT_INLINE_ void dprint_await_empty_ring_(void) {
    if (DPRINT_HAS_RING_ && DPRINT_WHEN_FULL == DPRINT_DROP) {
        uint32_t write = dprint_set_up_ring_();
        uint32_t since = dprint_clock_();
        for (int32_t patience = DPRINT_WAIT_LIMIT_TICKS_; patience >= 0;) {
            dprint_refresh_l1_();
            uint32_t read = DPRINT_STATUS_->read;
            if (read == DPRINT_MUTED ||
                dprint_read_offset_(read, write - DPRINT_OFFSET(write)) == DPRINT_OFFSET(write)) {
                return;
            }
            DPRINT_WAIT_HOOK();
            patience -= (int32_t)dprint_take_ticks_(&since);
        }
    }
}

/* Without a ring or a runtime's help, nobody would learn why the RISC stopped. */
#ifdef DPRINT_HALT_HOOK_
#define DPRINT_CHECKS_ASSERTIONS_ DPRINT_ON_
#else
#define DPRINT_HALT_HOOK_(line) (void)(line)
#define DPRINT_CHECKS_ASSERTIONS_ DPRINT_HAS_RING_
#endif

__attribute__((noreturn)) DPRINT_INLINE_ void dprint_halt_(uint32_t line) {
    if (DPRINT_HAS_RING_) {
        DPRINT_STATUS_->state = DPRINT_RISC_HALTED;
    }
    DPRINT_HALT_HOOK_(line);
    for (;;) {
        __asm__ volatile("");
        DPRINT_WAIT_HOOK();
    }
}

#pragma GCC diagnostic pop

#endif
