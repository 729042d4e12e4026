/*
 * A model of Wormholes whose RISCs print the integer lines. Their records are made beforehand, so a read costs the
 * host a copy and no more. Time is the model's own: only a read takes any.
 */
#pragma once

#include <dprint/device.h>

#include "util/bytes.h"

#define MODEL_READ_NS 750u

struct busy_ring {
    uint32_t *records;
    uint64_t written, consumed; /* bytes since the start */
    uint64_t next_print_ns;
};

struct busy_core {
    uint64_t visited_ns;
    struct busy_ring rings[DPRINT_MAX_RISCS];
};

struct busy_chip {
    /* The caller sets these, and zeroes the rest. */
    uint32_t chips;
    uint32_t busy_cores;      /* the first ones; the others never print */
    uint32_t lines;           /* of each busy RISC */
    uint32_t stamp_noise;     /* the most cycles by which a stamp is late, at random */
    uint32_t print_period_ns; /* zero: a ring is full again at once */

    struct dprint_layout layout;
    uint32_t ring_count, capacity;
    struct busy_core *cores;
    uint32_t unfinished_rings;
    uint64_t now_ns, reads;
    uint64_t waited_ns;      /* all RISCs together, on full rings */
    uint64_t longest_gap_ns; /* between two reads of one core */
};

/* `elf` is a build of kernels/workloads.c. Closing the device frees the model's memory. */
struct dprint_device *busy_chip_open(struct busy_chip *model, const char *elf);
