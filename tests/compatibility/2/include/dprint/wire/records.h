/* The records in a ring. The low four bits of a record's first word tell its length. */
#ifndef DPRINT_WIRE_RECORDS_H
#define DPRINT_WIRE_RECORDS_H

#include <dprint/wire/sites.h>

#define DPRINT_SHORT_WORDS 7u /* up to this: site id, stamp and that many words of arguments */
#define DPRINT_CONTROL 14u    /* value << 16 | 0xC << 12 | enum dprint_control << 4 | 14 */
#define DPRINT_LONG 15u       /* site id and stamp; fragments and an end follow */

/* The word after the last record. It shows a host whether a write position is true. */
#define DPRINT_TERMINATOR 0u

/* A mark comes before the first print of a launch, and before the first print after a gap. */
enum dprint_control {
    DPRINT_CONTROL_MARK = 1,        /* the mark of version 1 */
    DPRINT_CONTROL_FRAGMENT = 2,    /* value: how many words follow */
    DPRINT_CONTROL_END = 3,         /* the long print is whole */
    DPRINT_CONTROL_LAUNCH_MARK = 4, /* value: a check. Two words follow: the launch word and `dropped` */
    DPRINT_CONTROL_OP_MARK = 5,     /* the same, and two more words: the op's id and the kernel's id */
};

#define DPRINT_CONTROL_WORD(control, value) \
    ((uint32_t)(value) << 16 | 0xC000u | (uint32_t)(control) << 4 | DPRINT_CONTROL)

#define DPRINT_LAUNCH_MARK_WORDS 3u
#define DPRINT_OP_MARK_WORDS 5u

/* Multiplying by this spreads a small change over the whole word. Multiplying by the second undoes it. */
#define DPRINT_SCRAMBLE 0x0E8B2F51u
#define DPRINT_UNSCRAMBLE 0x9E3779B1u
DPRINT_STATIC_ASSERT(DPRINT_SCRAMBLE *DPRINT_UNSCRAMBLE == 1, "the two factors are inverses");

/* A mark's value, from the sum of the words that follow it. */
DPRINT_PURE uint32_t dprint_mark_check(uint32_t sum) {
    return sum * DPRINT_UNSCRAMBLE >> 16;
}

DPRINT_PURE bool dprint_is_control(uint32_t header) {
    return (header & DPRINT_LENGTH_MASK) == DPRINT_CONTROL;
}

/* The length in words of the record that starts with this word, or zero if no record does. */
DPRINT_PURE uint32_t dprint_record_length(uint32_t header) {
    uint32_t length = header & DPRINT_LENGTH_MASK;
    if (length != DPRINT_CONTROL) {
        if (header == length) {
            return 0; /* no site has the id 0 */
        }
        if (length <= DPRINT_SHORT_WORDS) {
            return 2 + length;
        }
        return length == DPRINT_LONG ? 2 : 0;
    }
    switch (header & 0xFFFFu) {
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, 0):
        return 1 + (header >> 16);
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_LAUNCH_MARK, 0):
        return DPRINT_LAUNCH_MARK_WORDS;
    case DPRINT_CONTROL_WORD(DPRINT_CONTROL_OP_MARK, 0):
        return DPRINT_OP_MARK_WORDS;
    default:
        return header == DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0) ? 1 : 0;
    }
}

#endif
