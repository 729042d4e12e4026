/*
 * A model of tt-metal's own server as it polls L1, on the card of card_model.h. That is what it does in slow dispatch;
 * in fast dispatch a dispatch core gathers the prints, which is not modelled.
 */
#pragma once

#include "tests/bench/card_model.h"

#define HOST_NS_PER_PRINT 60u /* a bare {fmt} loop. The models charge both servers this much for the text */

struct outcome {
    uint64_t elapsed_ns; /* from the start of the kernels until the host has the last print */
    uint64_t stall_ns;   /* of all RISCs together, on full rings */
    uint64_t reads, writes;
};

/* For a load in which one RISC of each busy core prints. */
struct outcome stock_serve(const struct load *load);
