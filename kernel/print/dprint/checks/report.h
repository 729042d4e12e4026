/*
 * How a check leaves the kernel's code, and sends a finding.
 *
 * A hook only tests whether all is plainly well. If not, it asks a judge: a function that runs on a stack of its own
 * in L1, and keeps the kernel's registers. A runtime defines DPRINT_REPORTER_ADDRESS_ before this header.
 */
#ifndef DPRINT_CHECKS_REPORT_H
#define DPRINT_CHECKS_REPORT_H

#include <dprint/wire/checks.h>

#include <dprint/kernel/ring.h>

#ifndef DPRINT_CODE_SHIFT_
#define DPRINT_CODE_SHIFT_() 0u
#endif

#define DPRINT_JUDGE_STACK_BYTES_ 448

struct dprint_reporter_ {
    uint32_t stack[DPRINT_JUDGE_STACK_BYTES_ / 4];
    struct {
        uint32_t sp, ra, link, others[14];
    } saved;
    uint32_t slots_used;
    struct {
        uint32_t key, repeats;
    } slots[DPRINT_FINDING_SLOTS];
    struct dprint_wire_finding finding;
};

#define DPRINT_REPORTER_ ((volatile struct dprint_reporter_ *)(DPRINT_REPORTER_ADDRESS_))
#define DPRINT_FINDING_ (&DPRINT_REPORTER_->finding)

/* clang-format off */
#define DPRINT_EACH_SAVED_(instruction) \
    ".set .Ldprint_at, 8\n" \
    ".irp saved, t2, t0, t1, t3, t4, t5, t6, a0, a1, a2, a3, a4, a5, a6, a7\n" \
    instruction " \\saved, .Ldprint_at(tp)\n" \
    ".set .Ldprint_at, .Ldprint_at + 4\n" \
    ".endr\n"
#define DPRINT_FIND_SAVED_ "lui tp, %%hi(%[saved])\naddi tp, tp, %%lo(%[saved])\n"
#define DPRINT_SAVED_OPERAND_ [saved] "i"(DPRINT_REPORTER_ADDRESS_ + DPRINT_JUDGE_STACK_BYTES_)

/* Without optimisation a judge's frames are too large for its own stack, so it stays on the kernel's. */
#ifdef __OPTIMIZE__
#define DPRINT_CHANGE_STACK_ "mv sp, tp\n"
#else
#define DPRINT_CHANGE_STACK_
#endif

/* Calls the judge in ra with t0 and t1, and returns to t2. */
DPRINT_SHARED_ __attribute__((naked)) void dprint_call_judge_(void) {
    __asm__ volatile("sw sp, 0(tp)\n"
                     DPRINT_EACH_SAVED_("sw")
                     DPRINT_CHANGE_STACK_
                     "mv a0, t0\n"
                     "mv a1, t1\n"
                     "jalr ra\n"
                     DPRINT_FIND_SAVED_
                     DPRINT_EACH_SAVED_("lw")
                     "lw ra, 4(tp)\n"
                     "lw sp, 0(tp)\n"
                     "jr t2"
                     : : DPRINT_SAVED_OPERAND_);
}

/* Declares a judge, which takes two words. A kernel has the code only of those that it asks. */
#define DPRINT_DECLARE_JUDGE_(judge) \
    DPRINT_SMALL_ void judge(uint32_t first, uint32_t second); \
    DPRINT_SHARED_ __attribute__((naked)) void judge##entry_(void) { \
        __asm__ volatile(DPRINT_FIND_SAVED_ "sw ra, 4(tp)\nlla ra, %[function]\nj %[call]" \
                         : : DPRINT_SAVED_OPERAND_, [function] "i"(judge), [call] "i"(dprint_call_judge_)); \
    }

/* The compiler sees no call. So the function around it needs no frame for one. */
#define DPRINT_ASK_(judge, first, second) \
    do { \
        const uint32_t dprint_first = (first), dprint_second = (second); \
        register uint32_t dprint_t0 __asm__("t0") = dprint_first; \
        register uint32_t dprint_t1 __asm__("t1") = dprint_second; \
        __asm__ volatile("jal t2, %0" : : "i"(judge##entry_), "r"(dprint_t0), "r"(dprint_t1) : "t2", "tp", "memory"); \
    } while (0)
/* clang-format on */

DPRINT_IN_SECTION_ static const struct {
    uint32_t tag, size, line;
    char kind, types[8], text[16];
} dprint_check_site_ = {DPRINT_ENTRY_SITE, 28, 0, DPRINT_SITE_CHECK, "IIIIIII", "\0{}{}{}{}{}{}{}"};
#define DPRINT_CHECK_SITE_ID_ 0x031084B0u /* the hash of that */

DPRINT_SHARED_ void dprint_send_piece_(uint32_t piece, const volatile void *from) {
    const dprint_word_ *data = (const dprint_word_ *)from;
    const uint32_t words[DPRINT_SHORT_WORDS] = {piece, data[0], data[1], data[2], data[3], data[4], data[5]};
    dprint_send_short_(DPRINT_CHECK_SITE_ID_, words, DPRINT_SHORT_WORDS);
}

/* Starts a finding, whose numbers the caller may then fill in. */
DPRINT_INLINE_ void dprint_begin_finding_(uint32_t action, uint32_t buffer, uint32_t amount) {
    DPRINT_FINDING_->action = action;
    DPRINT_FINDING_->buffer = buffer;
    DPRINT_FINDING_->amount = amount;
    DPRINT_FINDING_->earlier.address = 0;
}

/* Sends the finding's pieces, and then as many of the kernel's stack as lie in the RISC's memory. */
DPRINT_INLINE_ void dprint_send_finding_(void) {
    const uint32_t ram_bytes = DPRINT_IS_COMPUTE_ ? dprint_compute_ram_bytes_() : dprint_data_movement_ram_bytes_();
    const uint32_t sp = DPRINT_REPORTER_->saved.sp;
    const uint32_t offset = sp - dprint_local_ram_address_();
    const uint32_t above = offset < ram_bytes ? (ram_bytes - offset) / 4 : 0;
    const uint32_t pieces =
        (above < DPRINT_FINDING_STACK_WORDS ? above : DPRINT_FINDING_STACK_WORDS) / DPRINT_PIECE_WORDS;
    const dprint_word_ *from = (const dprint_word_ *)DPRINT_FINDING_;
    DPRINT_FINDING_->stack_words = pieces * DPRINT_PIECE_WORDS;
#pragma GCC unroll 1
    for (uint32_t piece = 0; piece < DPRINT_FINDING_PIECES + pieces; piece++, from += DPRINT_PIECE_WORDS) {
        from = piece == DPRINT_FINDING_PIECES ? DPRINT_WORD_AT_(sp) : from;
        dprint_send_piece_(DPRINT_PIECE_FINDING + piece, from);
    }
}

DPRINT_INLINE_ uint32_t dprint_slots_used_(void) {
    const uint32_t used = DPRINT_REPORTER_->slots_used;
    return used < DPRINT_FINDING_SLOTS ? used : DPRINT_FINDING_SLOTS;
}

/* Sends the finding, or only counts it if this launch has made it at the same place. Returns whether it was sent. */
DPRINT_SMALL_ bool dprint_report_(uint32_t check) {
    volatile struct dprint_reporter_ *own = DPRINT_REPORTER_;
    const uint32_t key = DPRINT_MIX(DPRINT_MIX(DPRINT_MIX(check, own->saved.link), own->saved.ra), own->finding.action);
    const uint32_t used = dprint_slots_used_();
#pragma GCC unroll 1
    for (uint32_t slot = 0; slot < used; slot++) {
        if (own->slots[slot].key == key) {
            own->slots[slot].repeats = own->slots[slot].repeats + 1;
            return false;
        }
    }
    if (used < DPRINT_FINDING_SLOTS) {
        own->slots[used].key = key;
        own->slots[used].repeats = 0;
        own->slots_used = used + 1;
    }
    own->finding.check = check;
    own->finding.slot = used;
    own->finding.code_shift = DPRINT_CODE_SHIFT_();
    own->finding.call.address = own->saved.link;
    own->finding.call.return_address = own->saved.ra;
    dprint_send_finding_();
    return true;
}

/* For a call that may destroy the ring or stop the chip: it runs only when the host has the finding. */
DPRINT_SMALL_ void dprint_report_and_wait_(uint32_t check) {
    if (dprint_report_(check) && dprint_is_open_() && dprint_may_have_host_()) {
        struct dprint_wait_ wait = dprint_begin_wait_();
        while (!dprint_host_has_freed_(dprint_capacity_() - 4) && wait.ticks < DPRINT_WAIT_LIMIT_TICKS_) {
            dprint_wait_a_round_(&wait);
        }
    }
}

/* At the end of a launch. */
DPRINT_INLINE_ void dprint_report_repeats_(void) {
    const uint32_t used = dprint_slots_used_();
#pragma GCC unroll 1
    for (uint32_t slot = 0; slot < used; slot++) {
        if (DPRINT_REPORTER_->slots[slot].repeats != 0) {
            DPRINT_REPORTER_->slots[slot].key = slot;
            dprint_send_piece_(DPRINT_PIECE_REPEATS, &DPRINT_REPORTER_->slots[slot]);
        }
    }
}

#endif
