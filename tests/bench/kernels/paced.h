/* What the model of a card and kernels/paced.c tell each other, at a fixed place in L1. */
#pragma once

#include <dprint/arch.h>
#include <stdint.h>

#define PACE_ADDRESS 0x80000u

struct pace {
    uint32_t core;     /* chooses the values */
    uint32_t riscs;    /* a mask of those that run */
    uint32_t lines;    /* of each */
    uint32_t work;     /* rounds of two instructions between two prints */
    uint32_t wavering; /* up to this many more rounds, at random. It is one less than a power of two */
    uint32_t printed[DPRINT_MAX_RISCS];
};
