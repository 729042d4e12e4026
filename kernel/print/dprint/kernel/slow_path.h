/* What a print does when the fast path is closed to it: the filter, the mark, the wait for room, and the ring's end. */
#ifndef DPRINT_KERNEL_SLOW_PATH_H
#define DPRINT_KERNEL_SLOW_PATH_H

#include <dprint/kernel/room.h>

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Warray-bounds"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#endif

/* The slow path takes these two as arguments, because it may lie in firmware. Either may be zero. */
#ifndef DPRINT_KERNEL_ID_
#define DPRINT_KERNEL_ID_() 0u
#endif

DPRINT_INLINE_ uint32_t dprint_own_name_hash_(void) {
#if defined(__cplusplus) && defined(DPRINT_KERNEL_NAME_)
    constexpr uint32_t name_hash = dprint_name_hash(DPRINT_KERNEL_NAME_);
    return name_hash;
#else
    return 0;
#endif
}

/* A runtime that knows ops defines DPRINT_OP_ID_(). */
#ifdef DPRINT_OP_ID_
#define DPRINT_KNOWS_OPS_ true
#define DPRINT_MARK_WORDS_ DPRINT_OP_MARK_WORDS
#else
#define DPRINT_KNOWS_OPS_ false
#define DPRINT_OP_ID_() 0u
#define DPRINT_MARK_WORDS_ DPRINT_LAUNCH_MARK_WORDS
#endif

DPRINT_INLINE_ bool dprint_filter_is_on_(void) {
    return DPRINT_KNOWS_OPS_ && DPRINT_HAS_CONTEXT_ && DPRINT_SETTINGS_->filter == DPRINT_FILTER_ON;
}

DPRINT_INLINE_ bool dprint_filter_admits_(uint32_t name_hash) {
    const uint32_t op = DPRINT_OP_ID_();
    bool has_op = false;
    bool has_kernel = name_hash == 0;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < DPRINT_FILTER_SLOTS; i++) {
        volatile struct dprint_filter_slot *slot = &DPRINT_SETTINGS_->slots[i];
        const uint32_t kernel = slot->kernel;
        has_op |= op - slot->first_op <= slot->more_ops;
        has_kernel |= kernel == 0 || kernel == name_hash;
    }
    return has_op && has_kernel;
}

/* Mutes the rest of the launch if the host has given this RISC no ring, or its filter rules the launch out. */
DPRINT_INLINE_ void dprint_apply_filter_(uint32_t name_hash) {
    if (dprint_placement_word_(DPRINT_RING_) == DPRINT_MUTED ||
        (dprint_filter_is_on_() && !dprint_filter_admits_(name_hash))) {
        dprint_own_.cursor |= DPRINT_CURSOR_MUTED_;
    }
}

/* Only an `overwrite` ring counts its prints. The host checks the count of the overwritten ones against it. */
DPRINT_INLINE_ void dprint_count_sent_(uint32_t header) {
    if (DPRINT_WHEN_FULL == DPRINT_OVERWRITE && !dprint_is_control(header)) {
        DPRINT_HEADER_->sent = DPRINT_HEADER_->sent + 1;
    }
}

/* Completes the record at `cursor`, whose other words are in place. Its first word is never seen alone. */
DPRINT_INLINE_ void dprint_commit_(uint32_t cursor, uint32_t header, uint32_t bytes) {
    if (DPRINT_WHEN_FULL != DPRINT_OVERWRITE) {
        *DPRINT_WORD_AT_(cursor + bytes) = DPRINT_TERMINATOR;
    }
    *DPRINT_WORD_AT_(cursor) = header;
    cursor += bytes;
    dprint_own_.cursor = cursor;
    dprint_publish_(cursor);
}

/* The ring goes on at its start. `end` is the ring's, which the caller holds in a register. */
DPRINT_INLINE_ uint32_t dprint_fold_(uint32_t at, uint32_t end) {
    return __builtin_expect(at == end, 0) ? dprint_own_.start : at;
}

/* Completes the words from the cursor up to `at`, of which only the first is missing, and opens the fast path again. */
DPRINT_INLINE_ void dprint_commit_up_to_(uint32_t header, uint32_t at, uint32_t end) {
    const uint32_t cursor = dprint_own_.cursor;
    dprint_own_.cursor = at;
    if (DPRINT_HAS_FAST_PATH_) {
        dprint_own_.limit =
            (dprint_address_)((dprint_own_.oldest > at ? dprint_own_.oldest : end) - DPRINT_LIMIT_BYTES);
    }
    *DPRINT_WORD_AT_(at) = DPRINT_TERMINATOR;
    *DPRINT_WORD_AT_(cursor) = header;
    dprint_publish_(at);
}

/* Writes and publishes a record that may wrap around the ring's end. */
DPRINT_SHARED_ void dprint_append_(uint32_t header, const dprint_word_ *words, const dprint_word_ *words_end) {
    const uint32_t end = dprint_own_.end;
    uint32_t at = dprint_own_.cursor;
    for (;; words++) {
        at = dprint_fold_(at + 4, end);
        if (words == words_end) {
            break;
        }
        *DPRINT_WORD_AT_(at) = *words;
    }
    dprint_commit_up_to_(header, at, end);
}

/* Stores the words that follow a mark's first, and returns the first. */
DPRINT_INLINE_ uint32_t dprint_make_mark_(dprint_word_ *words, uint32_t launch, uint32_t dropped, uint32_t kernel_id) {
    words[0] = launch;
    words[1] = dropped;
    if (!DPRINT_KNOWS_OPS_) {
        return DPRINT_CONTROL_WORD(DPRINT_CONTROL_LAUNCH_MARK, dprint_mark_check(launch + dropped));
    }
    const uint32_t op = DPRINT_OP_ID_();
    words[2] = op;
    words[3] = kernel_id;
    return DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, dprint_mark_check(launch + dropped + op + kernel_id));
}

DPRINT_INLINE_ void dprint_append_mark_(uint32_t launch, uint32_t dropped, uint32_t kernel_id) {
    dprint_word_ words[DPRINT_OP_MARK_WORDS - 1];
    dprint_append_(dprint_make_mark_(words, launch, dropped, kernel_id), words, words + DPRINT_MARK_WORDS_ - 1);
    dprint_change_(&DPRINT_LAUNCH_WORD_, DPRINT_GAP_FLAGS_, 0);
}

/*
 * The usual start of a launch's prints, where the state has outlived the last kernel: the room that the fast path had
 * then is still there. Returns whether it has sent the mark, and left the fast path open for a record of `bytes`.
 */
DPRINT_INLINE_ bool dprint_reopen_(uint32_t bytes, uint32_t kernel_id) {
    const uint32_t cursor = dprint_cursor_address_();
    if (!dprint_fits_at_(cursor + 4 * DPRINT_MARK_WORDS_ + bytes, 0) || dprint_filter_is_on_()) {
        return false;
    }
    struct dprint_sealed_ sealed = dprint_read_sealed_();
    if (sealed.write != ((uint32_t)dprint_own_.generation << 16 | cursor) ||
        (sealed.launch & DPRINT_GAP_FLAGS_) != DPRINT_MARK_DUE || !dprint_seal_holds_(&sealed, sealed.launch)) {
        return false;
    }
    const uint32_t mark = dprint_make_mark_(DPRINT_WORD_AT_(cursor) + 1, sealed.launch, sealed.dropped, kernel_id);
    dprint_commit_(cursor, mark, 4 * DPRINT_MARK_WORDS_);
    dprint_store_sealed_(&DPRINT_LAUNCH_WORD_, sealed.launch - DPRINT_MARK_DUE, sealed.seal - DPRINT_MARK_DUE);
    return true;
}

/* Where every host makes a plan, a ring that does not lie as planned has no host to wait for. Open the ring first. */
DPRINT_INLINE_ bool dprint_may_have_host_(void) {
#ifdef DPRINT_HOST_PLANS_
    return !DPRINT_HAS_CONTEXT_ || dprint_placement_word_(DPRINT_RING_) ==
                                       DPRINT_PLACEMENT(dprint_own_.start - DPRINT_RINGS_ADDRESS, dprint_capacity_());
#else
    return true;
#endif
}

/*
 * Opens the ring once it has room for `bytes`, and sends a mark if one is due. The ring ends closed if the print is
 * muted or is counted as dropped. Each round checks the header: no host frees room in a ring that it does not
 * recognise.
 */
DPRINT_SMALL_ void dprint_prepare_(uint32_t bytes, uint32_t following, uint32_t kernel_id, uint32_t name_hash) {
    dprint_apply_filter_(name_hash);
    if (dprint_launch_is_muted_()) {
        return;
    }
    /* Without a runtime that counts the launches, no mark is due at a kernel's first print. */
    const bool is_first = !DPRINT_KEEPS_STATE_ && dprint_own_.end == 0;
    struct dprint_wait_ wait = dprint_begin_wait_();
    for (;; dprint_wait_a_round_(&wait)) {
        if (dprint_host_has_muted_()) {
            /* A new cursor must stay so, or the set-up after an unmute would tell of damage. */
            if (dprint_own_.cursor != DPRINT_CURSOR_NEW_) {
                dprint_close_();
            }
            break;
        }
        const uint32_t dropped = dprint_open_();
        const bool has_room = dprint_find_room_(dprint_wanted_(4 * DPRINT_MARK_WORDS_ + bytes, following));
        const uint32_t launch = DPRINT_LAUNCH_WORD_;
        /* A RISC that has given up sends nothing until an empty ring shows that the host is back. */
        const bool gave_up = DPRINT_WHEN_FULL == DPRINT_WAIT && (launch & DPRINT_GAVE_UP) != 0;
        if (has_room && (!gave_up || dprint_own_.oldest == dprint_own_.cursor)) {
            if (is_first || (launch & DPRINT_MARK_DUE) != 0) {
                dprint_append_mark_(launch, dropped, kernel_id);
            }
            break;
        }
        if (DPRINT_WHEN_FULL != DPRINT_WAIT || gave_up || wait.ticks >= DPRINT_WAIT_LIMIT_TICKS_ ||
            !dprint_may_have_host_()) {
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
 * The slow path has two entries. Firmware that has room for them defines DPRINT_EXPORTS_SLOW_PATH_, and its kernels
 * DPRINT_IMPORTS_SLOW_PATH_.
 */
#ifdef DPRINT_EXPORTS_SLOW_PATH_
#define DPRINT_ENTRY_ DPRINT_EXPORTED_
#elif defined(DPRINT_IMPORTS_SLOW_PATH_)
#define DPRINT_ENTRY_ extern "C"
#else
#define DPRINT_ENTRY_ DPRINT_SMALL_
#endif
#if defined(DPRINT_EXPORTS_SLOW_PATH_) || defined(DPRINT_IMPORTS_SLOW_PATH_)
#define dprint_send_slowly_for_ __fw_export_dprint_send_slowly
#define dprint_spill_for_ __fw_export_dprint_spill
#endif

/*
 * Sends a record, or with a header of zero only makes room for one. The ring is open afterwards unless the record was
 * lost. `following` is how many bytes the caller will send next: it also waits for those, up to half the ring.
 */
DPRINT_ENTRY_ void dprint_send_slowly_for_(uint32_t header, const dprint_word_ *words, uint32_t count,
                                           uint32_t following, uint32_t kernel_id, uint32_t name_hash);

/*
 * For a short print, or the head of a long one. Returns true if the caller is to take the fast path after all.
 * `record` has a word for the stamp, and then the arguments.
 */
DPRINT_ENTRY_ bool dprint_spill_for_(uint32_t header, dprint_word_ *record, uint32_t count, uint32_t kernel_id,
                                     uint32_t name_hash);

#ifndef DPRINT_IMPORTS_SLOW_PATH_
DPRINT_ENTRY_ void dprint_send_slowly_for_(uint32_t header, const dprint_word_ *words, uint32_t count,
                                           uint32_t following, uint32_t kernel_id, uint32_t name_hash) {
    const uint32_t bytes = 4 + 4 * count;
    /* Mostly the fast path has only reached the ring's end, or has not seen yet that the host has freed room. */
    if (!DPRINT_HAS_FAST_PATH_ || !dprint_find_room_(dprint_wanted_(bytes, following))) {
        dprint_prepare_(bytes, following, kernel_id, name_hash);
    }
    if (header != 0 && dprint_is_open_()) {
        dprint_append_(header, words, words + count);
        dprint_count_sent_(header);
    }
    /* For a tail call, GCC would write the epilogue twice. */
    __asm__ volatile("");
}

DPRINT_ENTRY_ bool dprint_spill_for_(uint32_t header, dprint_word_ *record, uint32_t count, uint32_t kernel_id,
                                     uint32_t name_hash) {
    if (DPRINT_KEEPS_STATE_ && dprint_reopen_(8 + 4 * count, kernel_id)) {
        return true;
    }
    record[0] = dprint_clock_();
    dprint_send_slowly_for_(header, record, 1 + count, 0, kernel_id, name_hash);
    return false;
}
#define DPRINT_REACH_(entry) entry
#else
/* A kernel runs away from where it was linked, so a jump by distance would miss the firmware. */
#define DPRINT_REACH_(entry) \
    __extension__({ \
        __typeof__(&entry) dprint_entry_ = entry; \
        DPRINT_OPAQUE_(dprint_entry_); \
        dprint_entry_; \
    })
#endif

DPRINT_SMALL_ void dprint_send_slowly_(uint32_t header, const dprint_word_ *words, uint32_t count, uint32_t following) {
    DPRINT_REACH_(dprint_send_slowly_for_)
    (header, words, count, following, DPRINT_KERNEL_ID_(), dprint_own_name_hash_());
}

DPRINT_SMALL_ bool dprint_spill_(uint32_t header, dprint_word_ *record, uint32_t count) {
    return DPRINT_REACH_(dprint_spill_for_)(header, record, count, DPRINT_KERNEL_ID_(), dprint_own_name_hash_());
}

/* The ring is open afterwards if it has room for the head of a long print. */
DPRINT_INLINE_ void dprint_make_room_(uint32_t following) {
    dprint_send_slowly_(0, 0, 1, following);
}

#pragma GCC diagnostic pop

#endif
