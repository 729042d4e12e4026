/* Reads what changes on the chips while kernels get on, and makes a sample of each chip from it. */
#pragma once

#include "host/device/device.h"
#include "host/watch/reader.h"
#include "host/watch/standstill.h"

/* What the looks at one core have shown. */
struct core_motion {
    struct dprint_core core;
    uint64_t prints, waits; /* hashes of what its RISCs say of themselves */
    uint32_t reads;         /* that have completed */
    bool polls;             /* they have grown since the look before */

    /* For a core whose block is written over. */
    bool is_overwritten;
    bool is_read, shows_firmware, has_shown_firmware, holds_garbage;
    uint32_t process, op, kernels[DPRINT_MAX_RISCS]; /* the last that were seen */
    bool was_busy;                                   /* with those */
};

/* It starts zeroed. */
struct motion {
    VECTOR(struct chip_sample) chips; /* of the latest look */
    VECTOR(struct dprint_core) clock_cores;
    struct map cores;          /* of struct core_motion */
    struct chip_range leaving; /* unless it is empty, the other chips are passed over */
};

/*
 * Starts a look with the print blocks alone, which costs far less than a snapshot. Returns whether a snapshot has to
 * follow, since a chip has a kernel running, and none has started or ended there.
 */
bool motion_glance(struct motion *motion, struct hang_reader *reader);

/* Ends the look. The snapshot may be empty. */
void motion_add_snapshot(struct motion *motion, struct hang_reader *reader, const struct snapshot *snapshot);

/* Whether the latest look has said nothing of some chip. */
bool motion_has_passed_over(const struct motion *motion);

void motion_forget_leaving(struct motion *motion);

/* Marks the cores that poll. The wait in which such a one happens to be is a passing one. */
void motion_mark_polling(const struct motion *motion, struct snapshot *snapshot, uint32_t chip);

void motion_free(struct motion *motion);
