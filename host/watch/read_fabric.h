/* The fabric's routers of a chip, found through the table that tt-metal gives each Tensix core. */
#pragma once

#include "host/watch/chip_access.h"

/* Where the members lie in tt-metal's structs. */
struct fabric_layout {
    struct member_place connections, mask;                 /* of the table */
    struct member_place state, client_info, slots, stream; /* of a connection in it */
    struct member_place x, y;                              /* the same */
    struct member_place client;                            /* of the router's information on its client */
};

/* From the DWARF of a kernel that uses the fabric. False if the snapshot has none. */
bool fabric_layout_find(struct fabric_layout *layout, const struct snapshot *snapshot);

void read_links(struct chip_access *chip, const struct fabric_layout *layout);
