/* What `tt-dprint run` and the bare-metal runtime tell each other through L1. */
#ifndef DPRINT_LAUNCH_H
#define DPRINT_LAUNCH_H

#include <dprint/arch.h>
#include <dprint/wire.h>

/* L1 from the bottom: boot code, struct dprint_launch, the print block, kernels, buffer table, arguments. */
#define DPRINT_LAUNCH_ADDRESS 0x100u
#define DPRINT_LAUNCH_BLOCK_ADDRESS 0x400u /* below 2048, where a load needs no base register */

enum dprint_activity {
    DPRINT_NOT_LAUNCHED,
    DPRINT_WORKING,
    DPRINT_AWAITING_PAGES, /* in cb_wait_front */
    DPRINT_AWAITING_ROOM,  /* in cb_reserve_back */
    /* The RISC has stopped for good in the rest. */
    DPRINT_RETURNED,
    DPRINT_ASSERTION_FAILED,
    DPRINT_ARGUMENT_MISSING,
    DPRINT_BUFFER_MISSING,
};

struct dprint_launch_risc {
    uint32_t activity;  /* enum dprint_activity */
    uint32_t subject;   /* the buffer, the missing argument or the assertion's line */
    uint32_t pages;     /* awaited */
    uint32_t arguments; /* address of a count, followed by that many words */
};

struct dprint_launch {
    uint32_t chip, x, y;
    uint32_t valid_start; /* the end of all that is listed above */
    uint32_t buffers;     /* address of one struct dprint_launch_buffer for each id of the architecture */
    struct dprint_launch_risc riscs[DPRINT_MAX_RISCS];
    uint32_t return_addresses[DPRINT_MAX_RISCS]; /* of the call in which each RISC waits, or has failed an assertion */
};
DPRINT_STATIC_ASSERT(DPRINT_LAUNCH_ADDRESS + sizeof(struct dprint_launch) <= DPRINT_LAUNCH_BLOCK_ADDRESS,
                     "the launch record ends before the print block");

struct dprint_launch_buffer {
    uint32_t address, page_bytes, pages; /* no pages: not configured */
    uint8_t format, rows, columns, unused;
    uint32_t preloaded;      /* pages that the host filled */
    uint32_t pushed, popped; /* the producer's and the consumer's page counts */
};

/* `filled` is negative, or above `capacity`, after a kernel has popped or pushed too much. */
DPRINT_PURE bool dprint_launch_wait_is_over(uint32_t activity, uint32_t pages, uint32_t capacity, int32_t filled) {
    return (activity == DPRINT_AWAITING_PAGES ? filled : (int64_t)capacity - filled) >= (int64_t)pages;
}

#endif
