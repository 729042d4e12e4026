/* What the kernel costs.c leaves in L1. */
#pragma once

#include <stdint.h>

#define COSTS_ADDRESS 0x80000u
#define COST_ROUNDS 1000u

/* Instructions, from the loads of a print's arguments to its end. */
struct cost {
    uint32_t least, total; /* of COST_ROUNDS; the total has the slow path's share */
};

struct costs {
    struct cost two_integers, muted, filtered, stream, tile;
    uint32_t record_bytes;
};
