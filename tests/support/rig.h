/* The library in this process: an emulator, seen through a device that a test can watch and break, and a server. */
#pragma once

#include <dprint/dprint.h>
#include <dprint/launch.h>

#include "host/emulator/emulator.h"
#include "tests/support/shell.h"

#define CORE(chip, x, y) ((struct dprint_core){chip, DPRINT_TENSIX, x, y})
#define FIRST_CORE CORE(0, 0, 0)

struct access {
    struct dprint_core core;
    uint32_t address, size;
    void *bytes; /* null for a write; a read has already filled them */
};

/* It starts zeroed. The first group may be set before rig_open() or rig_serve(). */
struct rig {
    uint64_t seed;
    bool corner_only;     /* the server sees one core on each chip */
    const char *variable; /* one NAME=VALUE */
    struct dprint_server_options options;
    enum dprint_status (*on_access)(struct rig *rig, struct access access);
    void (*on_record)(struct rig *rig, const struct dprint_record *record); /* instead of the text */
    void *context;

    struct dprint_device *emulator, *device;
    struct dprint_selection *selection;
    struct dprint_server *server;
    struct dprint_printer *printer;
    struct bytes text, notices;
    uint64_t reads, writes, lost, waited;
};

/* Builds a kernel with this body, in C unless the name says otherwise. Returns the ELF file's name. */
const char *build_kernel(const char *source_name, const char *cflags_arguments, const char *body);

void rig_open(struct rig *rig, const char *system);

/* Starts a server, in place of any earlier one. `elf` may be null. */
void rig_serve(struct rig *rig, const char *elf);
void rig_launch(struct rig *rig, struct dprint_core core, const char *elf);

/* Until nothing runs, or for that many rounds. The server polls only if there is one. */
void rig_run(struct rig *rig, uint64_t rounds);
#define UNTIL_DONE UINT64_MAX

/* Finishes and destroys the server. Returns its text. */
const char *rig_finish(struct rig *rig);
const char *rig_notices(struct rig *rig);

/* As a kill would: nothing is drained, and nothing written. */
void rig_drop_server(struct rig *rig);

uint32_t *rig_l1(struct rig *rig, struct dprint_core core, uint32_t address);
void rig_close(struct rig *rig);
