/* Programs on many cores, from loading to the last RISC's return, deadlock or fault. */
#pragma once

#include "host/launch/program.h"
#include "host/server/server.h"

/* Set `device`, fill in the programs, add cores, and zero the rest. */
struct launch {
    struct dprint_device *device;
    struct dprint_server *server;
    struct program programs[DPRINT_CORE_TYPE_COUNT];
    struct bytes cores; /* struct launched_core */
    size_t unsettled, cursor;
};

bool launch_add_core(struct launch *launch, struct dprint_core core, struct dprint_error *error);

/* A chip that fails is the server's to report, and no failure here. */
bool launch_start(struct launch *launch, struct dprint_server *server, struct dprint_error *error);

/* Looks at a core or more, and reports each RISC that has stopped. Returns false once none can go on. */
bool launch_is_running(struct launch *launch);

/* Holds all RISCs, and reports those that have not returned. `occasion` is as in "timed out", or null not to. */
void launch_stop(struct launch *launch, const char *occasion);

void launch_free(struct launch *launch);
