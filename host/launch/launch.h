/* Programs on many cores, from loading to the last RISC's return, deadlock or fault. */
#pragma once

#include "host/launch/program.h"
#include "host/server/server.h"

struct launched_core {
    struct dprint_core core;
    uint32_t running; /* the RISCs whose end has not been seen */
    uint32_t faulted;
};

/* Set `device`, fill in the programs, add cores, and zero the rest. */
struct launch {
    struct dprint_device *device;
    struct dprint_server *server;
    struct program programs[DPRINT_CORE_TYPE_COUNT];
    VECTOR(struct launched_core) cores;
    size_t unsettled; /* cores with a RISC that is running */
    size_t cursor;    /* the core that was watched last */

    /* These two are the caller's to report. */
    bool has_deadlock; /* on some core, each unfinished RISC waits for a buffer that no other will change */
    bool has_failed_assertion;
};

bool launch_add_core(struct launch *launch, struct dprint_core core, struct dprint_error *error);

/* A chip that fails is the server's to report, and no failure here. */
bool launch_start(struct launch *launch, struct dprint_server *server, struct dprint_error *error);

/* Looks at a core or more, and reports each RISC that has halted. False once none can go on, or an assertion has
 * failed. */
bool launch_is_running(struct launch *launch);

/* Whether this core is one of the launch's. `faulted` gets a bit for each of its RISCs that the device has stopped. */
bool launch_find_core(const struct launch *launch, struct dprint_core core, uint32_t *faulted);

/* Holds all RISCs in reset, and shows what they have printed. L1 stays as it is. */
void launch_stop(struct launch *launch);

void launch_free(struct launch *launch);
