/* A device made of ports, and of the remote chips behind them. Cards and ttsim share all of this. */
#pragma once

#include "host/chips/port.h"
#include "host/device/device.h"

/* What only a simulator has. */
struct simulation {
    bool (*advance)(void *context);
    uint64_t (*now_ns)(void *context);
    bool (*next_fault)(void *context, struct dprint_fault *fault);
    /* May be null. Between these two, a read of a port returns at once, and its bytes arrive by the end. */
    void (*begin_batch)(void *context);
    bool (*end_batch)(void *context);
    void (*keep_in_step)(void *context); /* may be null */
    void (*close)(void *context);
    void *context;
};

/*
 * Takes over the ports, which are in PCI order, and the simulation, which may be null; also on failure.
 * A chip that fails is listed with its fault, unless all do.
 */
struct dprint_device *system_create(port_vector *ports, const struct simulation *simulation,
                                    struct dprint_error *error);

/* A device whose chips come and go. A place without a chip is `left_out`; it starts with one such. */
struct dprint_device *system_create_empty(uint32_t arch, struct dprint_error *error);

/* Takes over the ports, also on failure. Their chips get the first free places that lie together. */
bool system_add(struct dprint_device *device, port_vector *ports, struct chip_range *added, struct dprint_error *error);

/* Closes the ports of what one system_add() has added. */
void system_remove(struct dprint_device *device, struct chip_range chips);
