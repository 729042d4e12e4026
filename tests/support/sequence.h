/* A kernel that counts, and a check that each number is shown once and in order, or is counted in its gap. */
#pragma once

#include "tests/support/rig.h"
#include "util/vector.h"

/* Three lengths of record in turn, one of them in fragments. -DCOUNT says how many. */
#define COUNTING_KERNEL \
    CODE({ \
        for (uint32_t i = 0; i < COUNT; i++) { \
            if (i % 7 == 3) { \
                DPRINT("{} {}\n", i, "a string that takes fragments"); \
            } else if (i % 2 == 0) { \
                DPRINT("{} {} {}\n", i, ~i, (uint64_t)i); \
            } else { \
                DPRINT("{}\n", i); \
            } \
        } \
    })

struct counted_risc {
    struct dprint_core core;
    uint64_t next, cycle, lost;
};

/* Set the rig's `on_record` to sequence_take, and its `context` to one of these. It starts zeroed. */
struct sequence {
    VECTOR(struct counted_risc) riscs; /* by source */
    uint64_t shown, faults;
};

void sequence_take(struct rig *rig, const struct dprint_record *record);

/* How many RISCs of the chip have reached exactly that count. */
size_t sequence_count_complete(const struct sequence *sequence, uint32_t chip, uint64_t count);

void sequence_clear(struct sequence *sequence);
