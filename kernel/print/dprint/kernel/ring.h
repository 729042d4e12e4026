/* Writes records into this RISC's ring, of which it is the only writer. tests/model/ring.pml checks the protocol. */
#ifndef DPRINT_KERNEL_RING_H
#define DPRINT_KERNEL_RING_H

#include <dprint/kernel/room.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* Only an `overwrite` ring counts its prints. The host checks the count of the overwritten ones against it. */
DPRINT_INLINE_ void dprint_count_sent_(uint32_t header) {
    if (DPRINT_WHEN_FULL == DPRINT_OVERWRITE && !dprint_is_control(header)) {
        DPRINT_HEADER_->sent = DPRINT_HEADER_->sent + 1;
    }
}

/* The ring goes on at its start. `end` is dprint_ring_end_, which the caller holds in a register. */
DPRINT_INLINE_ uint32_t dprint_fold_(uint32_t at, uint32_t end) {
    return __builtin_expect(at == end, 0) ? dprint_ring_start_ : at;
}

/* Completes the words from the cursor up to `at`, of which only the first is missing, and opens the fast path again. */
DPRINT_INLINE_ void dprint_commit_up_to_(uint32_t header, uint32_t at, uint32_t end) {
    *DPRINT_WORD_AT_(at) = DPRINT_TERMINATOR;
    *DPRINT_WORD_AT_(dprint_cursor_) = header;
    dprint_cursor_ = at;
    dprint_publish_(at);
    if (DPRINT_HAS_FAST_PATH_) {
        dprint_limit_ = (dprint_oldest_ > at ? dprint_oldest_ : end) - DPRINT_LIMIT_BYTES;
    }
}

/* Writes and publishes a record that may wrap around the ring's end. */
DPRINT_SHARED_ void dprint_append_(uint32_t header, const dprint_word_ *words, const dprint_word_ *words_end) {
    const uint32_t end = dprint_ring_end_;
    uint32_t at = dprint_cursor_;
    for (;; words++) {
        at = dprint_fold_(at + 4, end);
        if (words == words_end) {
            break;
        }
        *DPRINT_WORD_AT_(at) = *words;
    }
    dprint_commit_up_to_(header, at, end);
}

DPRINT_INLINE_ void dprint_append_mark_(uint32_t launch, uint32_t dropped) {
#ifdef DPRINT_OP_ID_
    const uint32_t words[] = {launch, dropped, DPRINT_OP_ID_(), DPRINT_KERNEL_ID_()};
    uint32_t header =
        DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, dprint_mark_check(words[0] + words[1] + words[2] + words[3]));
#else
    const uint32_t words[] = {launch, dropped};
    uint32_t header = DPRINT_CONTROL_WORD(DPRINT_CONTROL_LAUNCH_MARK, dprint_mark_check(words[0] + words[1]));
#endif
    __asm__ volatile("" : : "r"(words) : "memory");
    dprint_append_(header, words, words + DPRINT_MARK_WORDS_ - 1);
    dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_GAP_FLAGS_, 0);
}

/* Without a runtime that counts the launches, such a ring needs a mark too. A runtime that owns `tp` counts them. */
DPRINT_INLINE_ bool dprint_was_never_opened_(void) {
#ifdef DPRINT_OWNS_TP_
    return false;
#else
    return dprint_ring_end_ == 0;
#endif
}

/*
 * Opens the ring once it has room for a record, and sends a mark if one is due. The ring ends closed if the print is
 * muted or is counted as dropped. Each round checks the header: no host frees room in a ring that it does not
 * recognise.
 */
DPRINT_INLINE_ void dprint_prepare_(uint32_t bytes, uint32_t following) {
    const bool is_first = dprint_was_never_opened_();
    struct dprint_wait_ wait = dprint_begin_wait_();
    for (;; dprint_wait_a_round_(&wait)) {
        if (dprint_host_has_muted_()) {
            /* A new cursor must stay so, or the set-up after an unmute would tell of damage. */
            if (!dprint_was_never_opened_()) {
                dprint_close_();
            }
            break;
        }
        const uint32_t dropped = dprint_open_();
        const bool has_room = dprint_find_room_(dprint_wanted_(4 * DPRINT_MARK_WORDS_ + bytes, following));
        const uint32_t launch = DPRINT_LAUNCH_WORD_;
        /* A RISC that has given up sends nothing until an empty ring shows that the host is back. */
        const bool gave_up = DPRINT_WHEN_FULL == DPRINT_WAIT && (launch & DPRINT_GAVE_UP) != 0;
        if (has_room && (!gave_up || dprint_oldest_ == dprint_cursor_)) {
            if (is_first || (launch & DPRINT_MARK_DUE) != 0) {
                dprint_append_mark_(launch, dropped);
            }
            break;
        }
        if (DPRINT_WHEN_FULL != DPRINT_WAIT || gave_up || wait.ticks >= DPRINT_WAIT_LIMIT_TICKS_) {
            dprint_count_drop_();
            dprint_close_();
            break;
        }
    }
    if (DPRINT_WHEN_FULL == DPRINT_WAIT) {
        dprint_end_wait_(&wait);
    }
}

/*
 * The ring is open afterwards if it has room for `bytes`. `following` is how many bytes the caller will send next: it
 * also waits for those, up to half the ring.
 */
DPRINT_INLINE_ void dprint_make_room_(uint32_t bytes, uint32_t following) {
    /* Mostly the fast path has only reached the ring's end, or has not seen yet that the host has freed room. */
    const bool has_room = DPRINT_HAS_FAST_PATH_ && dprint_find_room_(dprint_wanted_(bytes, following));
    if (!has_room && !dprint_launch_is_muted_()) {
        dprint_prepare_(bytes, following);
    }
}

/* The slow path. The ring is open afterwards if the record was sent. */
DPRINT_SMALL_ void dprint_send_slowly_(uint32_t header, const dprint_word_ *words, uint32_t count, uint32_t following) {
    dprint_make_room_(4 + 4 * count, following);
    if (dprint_is_open_()) {
        dprint_append_(header, words, words + count);
        dprint_count_sent_(header);
    }
    /* For a tail call, GCC would write the epilogue twice. */
    __asm__ volatile("");
}

/* Whether the fast path may write this many bytes at the cursor, and a terminator after them. */
DPRINT_INLINE_ bool dprint_fits_(uint32_t bytes) {
    return dprint_cursor_ + (bytes > DPRINT_LIMIT_BYTES ? bytes - DPRINT_LIMIT_BYTES : 0) < dprint_limit_;
}

/* Completes the record whose other words are in place. The first word comes last, so it is never seen alone. */
DPRINT_INLINE_ void dprint_commit_(uint32_t header, uint32_t bytes) {
    if (DPRINT_WHEN_FULL != DPRINT_OVERWRITE) {
        *DPRINT_WORD_AT_(dprint_cursor_ + bytes) = DPRINT_TERMINATOR;
    }
    *DPRINT_WORD_AT_(dprint_cursor_) = header;
    /* In C, GCC would move the cursor through a second register. */
    __asm__ volatile("add %0, %0, %1" : "+r"(dprint_cursor_) : "rI"(bytes));
    dprint_publish_(dprint_cursor_);
}

/* The fast path, for a record that fits. */
DPRINT_INLINE_ void dprint_send_quickly_(uint32_t header, const uint32_t *words, uint32_t count) {
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++) {
        DPRINT_WORD_AT_(dprint_cursor_)[2 + i] = words[i];
    }
    DPRINT_WORD_AT_(dprint_cursor_)[1] = dprint_clock_();
    dprint_commit_(header, 8 + 4 * count);
    dprint_count_sent_(0);
}

DPRINT_INLINE_ bool dprint_spill_(uint32_t header, const uint32_t *words, uint32_t count) {
    dprint_word_ record[1 + DPRINT_SHORT_WORDS];
    record[0] = dprint_clock_();
#pragma GCC unroll 8
    for (uint32_t i = 0; i < count; i++) {
        record[1 + i] = words[i];
    }
    dprint_send_slowly_(header, record, 1 + count, 0);
    return dprint_is_open_();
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
        if (__builtin_expect(dprint_fits_(8 + 4 * count), 1)) { \
            dprint_send_quickly_(header, record + 1, count); \
        } else if (!dprint_host_has_muted_()) { \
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
    if (dprint_site_is_skipped_()) {
        return;
    }
    /* If a sender has only one site, GCC would build the header both here and there. */
    uint32_t header = id | count;
    DPRINT_OPAQUE_(header);
    switch (count) {
    case 0: dprint_send_0_(header); break;
    case 1: dprint_send_1_(header, w[0]); break;
    case 2: dprint_send_2_(header, w[0], w[1]); break;
    case 3: dprint_send_3_(header, w[0], w[1], w[2]); break;
    case 4: dprint_send_4_(header, w[0], w[1], w[2], w[3]); break;
    case 5: dprint_send_5_(header, w[0], w[1], w[2], w[3], w[4]); break;
    case 6: dprint_send_6_(header, w[0], w[1], w[2], w[3], w[4], w[5]); break;
    default: dprint_send_7_(header, w[0], w[1], w[2], w[3], w[4], w[5], w[6]); break;
    }
}
/* clang-format on */

#pragma GCC diagnostic pop

#include <dprint/kernel/launch.h>

#endif
