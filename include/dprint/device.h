/*
 * A device is the set of chips that a server reads. There are two ways to get one:
 *
 *     dprint_device_open("pcie", NULL, &error)        a built-in back end: cards, ttsim or the emulator
 *     dprint_device_create(&ops, context, &error)     your own way of reaching L1, as a table of callbacks
 *
 * One thread at a time may use a device. Coordinates are logical, as in TT_METAL_DPRINT_CORES.
 */
#ifndef DPRINT_DEVICE_H
#define DPRINT_DEVICE_H

#include <dprint/record.h>

struct dprint_device;

/* What is known of one chip. The library zeroes it before `describe` fills it in. */
struct dprint_chip {
    uint32_t arch;                    /* DPRINT_WORMHOLE and so on */
    uint32_t grid_width, grid_height; /* working Tensix cores */
    uint32_t ethernet_cores;          /* working ones; their coordinates are (0,0), (0,1) and so on */
    uint32_t clock_mhz;               /* zero: the architecture's nominal rate */
    bool in_mesh;                     /* whether `mesh_row` and `mesh_column` are known */
    uint32_t mesh_row, mesh_column;
    char place[64]; /* for people: a PCI address, a board */
    bool is_remote; /* each access goes through a queue that tt-metal needs too, so an idle server polls it seldom */

    /* A chip that is not served keeps its number, and has no cores. */
    bool left_out;   /* that is no failure: the place is empty, or the chip cannot be shared */
    char fault[256]; /* why it cannot be used; or empty */
};

/* What stopped a RISC, on a device that can tell. */
struct dprint_fault {
    struct dprint_core core;
    uint32_t risc;
    uint32_t pc;
    bool whole_device; /* a simulator has stopped for good, though L1 can still be read; only `cause` is set */
    char cause[256];
};

/*
 * The callbacks of a device. Set `size` to sizeof. `describe`, `read` and `write` are required; the others may be null.
 *
 * Every call must return in bounded time. Addresses and sizes are multiples of four, and each word must be accessed as
 * a whole. The words of one call may be accessed in any order, but each call must take effect before the next.
 *
 * A callback fails by `return dprint_fail(error, status, ...)`. The status tells the server what to do:
 *
 *     DPRINT_ERROR_BUSY       nothing was done; it tries again in a later poll, for as long as it takes
 *     DPRINT_ERROR_TIMEOUT    it tries again, a few times
 *     any other, or none      it gives up that chip, with a notice, and goes on serving the others
 */
struct dprint_device_ops {
    size_t size;

    /* Describes one chip. Chips count from zero. Returns false past the last. */
    bool (*describe)(void *context, uint32_t chip, struct dprint_chip *description);
    /* These two copy bytes from and to a core's L1. */
    bool (*read)(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                 struct dprint_error *error);
    bool (*write)(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                  struct dprint_error *error);

    /* The core's 64-bit cycle count. Without it, a silence longer than the 32-bit stamp's range goes unnoticed. */
    bool (*read_clock)(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error);

    /* Holds all of a core's RISCs in reset, then starts those in `riscs`, each at entries[its index]. */
    bool (*start)(void *context, struct dprint_core core, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error);
    /* Gives each fault once. Returns false if there is no new one. */
    bool (*next_fault)(void *context, struct dprint_fault *fault);

    /* For a simulator: runs it for a moment, and returns false if nothing is running. */
    bool (*advance)(void *context);
    /* For a simulator: its time. The default is the host's monotonic clock. */
    uint64_t (*now_ns)(void *context);

    /* A server is about to write to this chip. Fail if another process's server already does. */
    bool (*claim)(void *context, uint32_t chip, struct dprint_error *error);

    /* Frees the context. It is the last call. */
    void (*close)(void *context);
};

/* Set `size` to sizeof; zero is every other member's default. */
struct dprint_device_options {
    size_t size;
    uint64_t seed;       /* of the emulator's scheduler */
    bool observe;        /* another process has the chips: only keep their L1 readable, and stay out of its way */
    const char *visible; /* as TT_VISIBLE_DEVICES: which PCIe chips to use */
};

/*
 * Opens a built-in back end: "emu:SYSTEM" such as "emu:wormhole", "ttsim:PATH", "pcie", or "pcie:N" for one card.
 * `options` may be null. The caller closes the device. A chip that cannot be used is listed with its `fault`.
 *
 * Returns null with DPRINT_ERROR_USAGE for a bad name, or a missing card or driver, and with DPRINT_ERROR_DEVICE if no
 * chip can be used. Opening cards installs a handler for SIGBUS, which passes on every signal that is not its own.
 */
DPRINT_API struct dprint_device *dprint_device_open(const char *name, const struct dprint_device_options *options,
                                                    struct dprint_error *error);

/*
 * Makes a device of your callbacks. It copies `ops`, and calls `describe` for each chip. The caller closes the device.
 * From this call on the device owns `context`: `close` is called exactly once, even if this fails.
 *
 * Returns null with DPRINT_ERROR_USAGE if a required callback is missing, if `ops` sets a member that this version does
 * not know, or if there is no chip or one has more cores than its architecture.
 */
DPRINT_API struct dprint_device *dprint_device_create(const struct dprint_device_ops *ops, void *context,
                                                      struct dprint_error *error);

/* Returns the number of chips, with those that are left out or have a fault. It is at least 1. */
DPRINT_API uint32_t dprint_device_chip_count(const struct dprint_device *device);

/* Returns a chip's description, which the device owns, or null past the last chip. */
DPRINT_API const struct dprint_chip *dprint_device_chip(const struct dprint_device *device, uint32_t chip);

/*
 * These two copy bytes from and to a core's L1. They fail with DPRINT_ERROR_USAGE for a core that the chip lacks, or
 * for anything but whole words inside its L1. Otherwise they fail as the callbacks do.
 */
DPRINT_API bool dprint_device_read(struct dprint_device *device, struct dprint_core core, uint32_t address, void *bytes,
                                   uint32_t size, struct dprint_error *error);
DPRINT_API bool dprint_device_write(struct dprint_device *device, struct dprint_core core, uint32_t address,
                                    const void *bytes, uint32_t size, struct dprint_error *error);

/*
 * Loads kernels that were built with `tt-dprint cflags`, each for another RISC, and starts them on one core.
 * It stops whatever ran there, empties the print block, and does not wait for the kernels.
 * It fails with DPRINT_ERROR_USAGE if a file is no such kernel, the files do not fit together, or the device has no
 * `start`.
 */
DPRINT_API bool dprint_device_launch(struct dprint_device *device, struct dprint_core core,
                                     const char *const *elf_paths, size_t count, struct dprint_error *error);

/* Runs a simulator for a moment. Returns false if nothing ran, as on a real chip: then a caller may sleep. */
DPRINT_API bool dprint_device_advance(struct dprint_device *device);

/* Closes the device, after any server that uses it has been destroyed. It takes null. */
DPRINT_API void dprint_device_close(struct dprint_device *device);

/* Returns `core_type` as JSON has it, as in "tensix", or null for a number that is no type of core. It is static. */
DPRINT_API const char *dprint_core_type_name(uint32_t type);

#endif
