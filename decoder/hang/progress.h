/* Who is behind: among the chips by their ops, and among an op's cores by their buffers. */
#pragma once

#include "decoder/hang/groups.h"

/* Null if the snapshot lacks it. */
const struct hang_chip *core_chip(const struct snapshot *snapshot, const struct hang_core *core);

static inline bool core_is_on(const struct hang_core *core, const struct hang_chip *chip) {
    return core->rank == chip->rank && core->core.chip == chip->chip;
}

/* Below zero if the op of `a` was launched before that of `b`. Ops of different processes have no order. */
int compare_ops(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b);

/* The chip's stuck core with the oldest op, or else one that is at work. Null if the chip is idle. */
const struct hang_core *chip_busy_core(const struct snapshot *snapshot, const struct hang_chip *chip);

/* Whether the chip works for the same process as this core, and is in its mesh as far as that is known. */
bool chip_is_peer(const struct snapshot *snapshot, const struct hang_chip *chip, const struct hang_core *core);

/* What a chip has done of some op. The ones that explain most come first. */
enum standing {
    STANDING_BEHIND,       /* it is still in an earlier op */
    STANDING_NOT_LAUNCHED, /* it is idle, and has run no later op */
    STANDING_SKIPPED,      /* it has started a later op, and its logs show that it never ran this one */
    STANDING_OTHER_OP,     /* its op has the same id, and another name */
    STANDING_FINISHED,
    STANDING_PAST, /* it has started a later op, and its logs no longer tell whether it ran this one */
    STANDING_IN_OP,
};

enum standing chip_standing(const struct snapshot *snapshot, const struct hang_chip *chip, const struct hang_core *op);

/* The few cores of an op that have moved the fewest pages. It starts zeroed. */
struct laggards {
    struct group group; /* empty if the cores have come equally far, or if most are behind */
    size_t others;      /* cores that run the same kernel, and have come further */
    int64_t lead;       /* in pages, of the nearest of them */
};

void laggards_find(const struct snapshot *snapshot, const struct hang_core *op, struct laggards *laggards);

static inline void laggards_free(struct laggards *laggards) {
    group_free(&laggards->group);
}
