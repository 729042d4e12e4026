/* The chips that a server reads: a built-in back end, or an embedder's callbacks. One thread at a time. */
#ifndef DPRINT_DEVICE_H
#define DPRINT_DEVICE_H

#include <dprint/record.h>

struct dprint_device;

/* The library zeroes this before `describe` fills it in. */
struct dprint_chip {
    uint32_t arch;                    /* DPRINT_WORMHOLE and so on */
    uint32_t grid_width, grid_height; /* working Tensix cores */
    uint32_t ethernet_cores;          /* working ones; their coordinates are (0,0), (0,1) and so on */
    uint32_t clock_mhz;               /* zero: the architecture's nominal rate */
    bool in_mesh;                     /* the next two are known */
    uint32_t mesh_row, mesh_column;
    char place[64]; /* for people: a PCI address, a board */

    /* A chip that is not served keeps its number, and has no cores. */
    bool left_out;   /* it is remote, and `observe_remote` is off */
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
 * Set `size` to sizeof, and the first three functions. The others may be null.
 *
 * Every call must return in bounded time. A failure with DPRINT_ERROR_TIMEOUT is tried again; any other ends the
 * server's use of that chip. Addresses and sizes are multiples of four, and each word must be accessed as a whole.
 */
struct dprint_device_ops {
    size_t size;

    /* Chips count from zero. Returns false past the last. */
    bool (*describe)(void *context, uint32_t chip, struct dprint_chip *description);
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

    /* A server is about to write to this chip. Refuse if another process's already does. */
    bool (*claim)(void *context, uint32_t chip, struct dprint_error *error);

    void (*close)(void *context);
};

/* Set `size` to sizeof; zero is every other member's default. */
struct dprint_device_options {
    size_t size;
    uint64_t seed;       /* of the emulator's scheduler */
    bool observe;        /* another process has the chips: ask for no power, and stay out of its way */
    bool observe_remote; /* when observing, reach remote chips too, under UMD's lock */
    const char *visible; /* as TT_VISIBLE_DEVICES: which PCIe chips to use */
};

/* `name` is as for --device, such as "emu:wormhole" or "pcie". `options` may be null. Returns null on failure. */
DPRINT_API struct dprint_device *dprint_device_open(const char *name, const struct dprint_device_options *options,
                                                    struct dprint_error *error);

/* Copies `ops`. The device owns `context`, through `close`, even if this fails and returns null. */
DPRINT_API struct dprint_device *dprint_device_create(const struct dprint_device_ops *ops, void *context,
                                                      struct dprint_error *error);

DPRINT_API uint32_t dprint_device_chip_count(const struct dprint_device *device);

/* Lives as long as the device. Null past the last chip. */
DPRINT_API const struct dprint_chip *dprint_device_chip(const struct dprint_device *device, uint32_t chip);

/* These two refuse a core that the chip lacks, and anything but whole words inside its L1. */
DPRINT_API bool dprint_device_read(struct dprint_device *device, struct dprint_core core, uint32_t address, void *bytes,
                                   uint32_t size, struct dprint_error *error);
DPRINT_API bool dprint_device_write(struct dprint_device *device, struct dprint_core core, uint32_t address,
                                    const void *bytes, uint32_t size, struct dprint_error *error);

/*
 * Loads kernels that were built with `tt-dprint cflags`, each for another RISC, and starts them on one core.
 * It stops whatever ran there, and empties the print block.
 */
DPRINT_API bool dprint_device_launch(struct dprint_device *device, struct dprint_core core,
                                     const char *const *elf_paths, size_t count, struct dprint_error *error);

/* Runs a simulator for a moment. Returns false if nothing ran, as on a real chip: then a caller may sleep. */
DPRINT_API bool dprint_device_advance(struct dprint_device *device);

/* Takes null. */
DPRINT_API void dprint_device_close(struct dprint_device *device);

#endif
