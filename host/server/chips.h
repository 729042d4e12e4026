/* For a device whose chips come and go while it is served. */
#pragma once

#include "host/device/device.h"
#include "host/server/server.h"

/* The device has a chip in this place now, perhaps another than before. It starts unused, with blocks to be cleared. */
void server_begin_chip(struct dprint_server *server, uint32_t chip);

/* Shows all that they hold, as at the end of a run. They are unused afterwards, and may leave the device. */
void server_end_chips(struct dprint_server *server, struct chip_range chips);

/* While tt-metal loads its firmware, a chip is polled seldom, and a remote one not at all. */
void server_set_loading(struct dprint_server *server, uint32_t chip, bool is_loading);

/* Warns of what the variables name and the device lacks. A server that starts with chips has done so itself. */
void server_check_selection(struct dprint_server *server);

/* Gives a warning for each field. */
void server_warn_all(struct dprint_server *server, const struct bytes *warnings);

/* Tells the decoder of the chip, and the user if it cannot be served. */
void server_announce_chip(struct dprint_server *server, uint32_t index);

/* Gives each core the blocks of the known layouts. */
bool server_add_missing_blocks(struct dprint_server *server, struct dprint_error *error);
