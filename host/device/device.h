/* A device as the library sees it. */
#pragma once

#include <dprint/device.h>

#include "decoder/arch/arch.h"
#include "util/bytes.h"
#include "util/error.h"

struct device_read {
    struct dprint_core core;
    uint32_t address;
    void *bytes;
    uint32_t size;
};

struct dprint_device {
    struct dprint_device_ops ops;
    void *context;
    VECTOR(struct dprint_chip) chips;
    bool served;
    bool shows_program_counters;                     /* its Tensix cores have the registers of pc_registers.h */
    bool runs_kernels;                               /* so no tt-metal shares its chips */
    bool (*is_jammed)(void *context, uint32_t chip); /* whether it is reached over NoC 1; may be null */
    /* Whether an access to a remote chip waits while tt-metal has the queue, or says "later"; may be null. */
    void (*set_patient)(void *context, bool is_patient);
    /* Makes a shared simulator wait for the server more often and more patiently; may be null. */
    void (*keep_in_step)(void *context);
    /* Null unless that is much faster than one read after another. After a failure, no bytes are of use. */
    bool (*read_together)(void *context, const struct device_read *reads, size_t count);
};

/* As dprint_device_create(), for a built-in back end, whose callbacks need no checking. It must have `close`. */
struct dprint_device *device_create(const struct dprint_device_ops *ops, void *context, struct dprint_error *error);

/* Asks the back end again, after its chips have changed. Their number never falls. */
bool device_describe_chips(struct dprint_device *device, struct dprint_error *error);

struct chip_range {
    uint32_t first, count;
};

static inline bool chip_range_has(struct chip_range range, uint32_t chip) {
    return chip >= range.first && chip - range.first < range.count;
}

const struct arch *device_arch(const struct dprint_device *device, uint32_t chip);

static inline bool chip_is_usable(const struct dprint_chip *chip) {
    return !chip->left_out && chip->fault[0] == 0;
}

/* The logical coordinates of a chip's cores of one type. Both are zero for a number that is no core type. */
struct grid {
    uint32_t width, height;
};
struct grid chip_grid(const struct dprint_chip *chip, uint32_t type);

bool device_has_core(const struct dprint_device *device, struct dprint_core core);

/* Whether tt-metal's fast dispatch, by default, takes this core. */
bool device_core_dispatches(const struct dprint_device *device, struct dprint_core core);

/* Appends each core of this type: chip by chip, and row by row. */
void device_list_cores(const struct dprint_device *device, uint32_t type, core_vector *cores);

/* As in "8 x 10 Tensix cores" or "16 Ethernet cores". */
struct place_name chip_grid_name(const struct dprint_chip *chip, uint32_t type);

uint64_t device_now_ns(const struct dprint_device *device);
bool device_next_fault(struct dprint_device *device, struct dprint_fault *fault);

/* See dprint_device_ops.start. With no RISCs it stops the core. */
bool device_start(struct dprint_device *device, struct dprint_core core, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error);
