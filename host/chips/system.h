/* A device made of ports, and of the remote chips behind them. Cards and ttsim share all of this. */
#pragma once

#include "host/chips/port.h"
#include "host/device/device.h"

/* ---- Where a chip says what it lacks. Both ways only read. ---- */

/* Wormhole: each core's router has a bit for each NoC row that takes no broadcast. */
#define WORMHOLE_SILENT_ROWS 0xFFB20110u
#define WORMHOLE_ETHERNET_ROWS 0x41u
#define WORMHOLE_ALL_ROWS 0xFFFu

/* Blackhole: the firmware's telemetry, a table of tag | index << 16 after a version and a count. */
#define BLACKHOLE_ARC ((struct tile){8, 0})
#define TELEMETRY_VALUES_POINTER 0x80030430u
#define TELEMETRY_TABLE_POINTER 0x80030434u
#define ARC_MEMORY 0x10000000u
#define ARC_MEMORY_BYTES 0x80000u
enum { TAG_TENSIX_COLUMNS = 34, TAG_ETHERNET_CORES = 35 };

/* What only a simulator has. */
struct simulation {
    bool (*advance)(void *context);
    uint64_t (*now_ns)(void *context);
    bool (*next_fault)(void *context, struct dprint_fault *fault);
    void (*close)(void *context);
    void *context;
};

/*
 * Takes over the ports, an array of struct port in PCI order, and the simulation, which may be null; also on failure.
 * A chip that fails is listed with its fault, unless all do.
 */
struct dprint_device *system_open(struct bytes *ports, const struct simulation *simulation, bool with_remote,
                                  struct dprint_error *error);

void ports_close(struct bytes *ports);
