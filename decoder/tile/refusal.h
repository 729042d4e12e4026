/* Why a kernel did not read a tile, pages or a buffer. Each is one line, without its end. */
#pragma once

#include <dprint/wire.h>

#include "util/bytes.h"

void refusal_append_tile(struct bytes *out, const struct dprint_wire_tile *tile);
void refusal_append_pages(struct bytes *out, const struct dprint_wire_pages *pages);

/* The causes that lie with the buffer or the RISC. */
void refusal_append_buffer(struct bytes *out, uint8_t refusal);
