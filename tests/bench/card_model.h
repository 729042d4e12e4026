/*
 * Wormholes of 8 x 8 cores behind PCIe. The kernels are real, and run on the emulator. Time is the model's own: each
 * access of the host takes what it does on a card, and meanwhile every RISC runs one instruction a nanosecond.
 */
#pragma once

#include <dprint/device.h>

#include "tests/bench/kernels/paced.h"

/* From Tenstorrent's ISA documentation, WormholeB0/PCIExpressTile: one desktop host, on PCIe 4 x16. */
#define PCIE_READ_NS 781u
#define PCIE_WRITE_NS 180u
#define STREAMING_BYTES_PER_US 1340u /* loads as ours are */
#define MEMCPY_BYTES_PER_US 90u

/* Our own guess, for the system call that aims a window at another core. */
#define AIM_NS 1000u

#define CARD_CORES 64u

struct load {
    uint32_t selected_cores; /* the first ones, on as many chips as that takes */
    uint32_t busy_cores;     /* the first ones; the others run no kernel */
    bool only_brisc_is_selected;
    struct pace pace; /* but for `core` and `printed` */
};

struct card_model {
    struct load load;
    uint64_t now_ns;
    uint64_t reads, writes;

    struct dprint_device *emulator;
    struct modelled_core *cores;
    const struct modelled_core *aimed_at;
    bool has_started;
};

/* The ELF file of kernels/paced.c for one RISC, with the block of `exec`. */
const char *paced_kernel(uint32_t risc);

/* The kernels are loaded, but wait for card_model_start(). Closing the device frees the model's memory. */
struct dprint_device *card_model_open(struct card_model *model, struct load load);

/* Starts the kernels, and the counts. */
void card_model_start(struct card_model *model);

uint32_t load_chips(const struct load *load);
uint64_t load_prints(const struct load *load);
