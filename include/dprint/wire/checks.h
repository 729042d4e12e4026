/* What a kernel that was built with --check sends. docs/checks.md says what each check finds. */
#ifndef DPRINT_WIRE_CHECKS_H
#define DPRINT_WIRE_CHECKS_H

#include <dprint/wire/records.h>

/* Captures hold these values. The comments list a finding's `numbers`. A core is a NoC's x, with its y above 6 bits. */
enum dprint_check {
    DPRINT_CHECK_UNRESERVED_PUSH = 1, /* the buffer's pages, those that it holds, and those known to be free */
    DPRINT_CHECK_UNWAITED_POP,        /* the buffer's pages, those that it holds, and those known to be there */
    DPRINT_CHECK_SPLIT_BLOCK,         /* the buffer's pages, and the page at which the block starts */
    DPRINT_CHECK_OVERSIZED_WAIT,      /* the buffer's pages */
    DPRINT_CHECK_MISSING_BUFFER,      /* of a transfer: its address */
    DPRINT_CHECK_EARLY_PUSH,
    DPRINT_CHECK_EARLY_POP,
    DPRINT_CHECK_EARLY_RETURN,
    DPRINT_CHECK_OVERRUN,     /* the buffer's bytes, the offset in it, and the next buffer that it reaches */
    DPRINT_CHECK_BAD_ADDRESS, /* the address, the start and the end of the valid ones, and the core or none */
    DPRINT_CHECK_MISALIGNED,  /* the address here, the other one, and the alignment */
    DPRINT_CHECK_ZERO_LENGTH,
    DPRINT_CHECK_MISSING_CORE,    /* the core */
    DPRINT_CHECK_MULTICAST_COUNT, /* the count, the receivers, flags, and a byte for each of x, y, x, y (logical) */
    DPRINT_CHECK_STRAY_WRITE,     /* the host's: whether it is in DRAM, the address, and its bytes past a tensor */
    DPRINT_CHECK_STACK_OVERFLOW,  /* the host's: the stack's bytes, and those of the largest frame */
    DPRINT_CHECK_TRACE_OVERWRITE, /* the host's: whether it is in DRAM, the address, and the op that reads it, or zero
                                   */
    DPRINT_CHECK_COUNT
};

/* What the kernel is about to do. */
enum dprint_action {
    DPRINT_ACTION_NONE,
    DPRINT_ACTION_RESERVE,
    DPRINT_ACTION_PUSH,
    DPRINT_ACTION_WAIT,
    DPRINT_ACTION_POP,
    DPRINT_ACTION_READ,
    DPRINT_ACTION_WRITE,
    DPRINT_ACTION_SIGNAL, /* an atomic increment, or a write of one word */
    DPRINT_ACTION_COUNT
};

#define DPRINT_CHECK_NONE 0xFFFFFFFFu /* in place of a buffer or a core */
#define DPRINT_CHECK_CORE_BITS 6

/* The flags of a multicast. */
#define DPRINT_MULTICAST_HOLDS_SENDER 1u
#define DPRINT_MULTICAST_LOOPS_BACK 2u
#define DPRINT_MULTICAST_WRAPS 4u /* its corners are in the wrong order for its NoC */

/* A place in the running code: the address after a call of ours, and where that function will return to. */
struct dprint_wire_call {
    uint32_t address, return_address;
};

#define DPRINT_FINDING_SLOTS 8u
#define DPRINT_FINDING_STACK_WORDS 30u

struct dprint_wire_finding {
    uint32_t check, action;
    uint32_t buffer, amount; /* of pages, or of bytes */
    uint32_t numbers[4];
    uint32_t slot;                   /* by which its repeats are counted; DPRINT_FINDING_SLOTS if each is sent */
    uint32_t code_shift;             /* how far the code runs from where it was linked */
    struct dprint_wire_call earlier; /* the transfer that is not waited for, or zeros */
    struct dprint_wire_call call;    /* here the return address is just the register `ra` */
    uint32_t stack_words;            /* how many follow, from the stack pointer up, for the host to find the callers */
    uint32_t unused[3];
};

/* The extremes among some of a launch's writes to other cores or to DRAM. The code's addresses are as linked. */
struct dprint_wire_writes {
    uint32_t lowest;
    struct dprint_wire_call lowest_call;
    uint32_t highest; /* the last byte */
    struct dprint_wire_call highest_call;
};

/* All this travels in short prints of one site, each with one of these and then a piece of six words. */
#define DPRINT_PIECE_WORDS (DPRINT_SHORT_WORDS - 1)
#define DPRINT_FINDING_PIECES (sizeof(struct dprint_wire_finding) / (sizeof(uint32_t) * DPRINT_PIECE_WORDS))
enum dprint_piece {
    DPRINT_PIECE_REPEATS, /* a slot, and how often its finding was made again */
    DPRINT_PIECE_L1_WRITES,
    DPRINT_PIECE_DRAM_WRITES,
    DPRINT_PIECE_FINDING, /* plus the number of the piece. Those of its stack count on */
};

DPRINT_STATIC_ASSERT(sizeof(struct dprint_wire_finding) % (sizeof(uint32_t) * DPRINT_PIECE_WORDS) == 0,
                     "a finding is whole pieces");
DPRINT_STATIC_ASSERT(sizeof(struct dprint_wire_writes) == sizeof(uint32_t) * DPRINT_PIECE_WORDS,
                     "the extremes are one piece");

#endif
