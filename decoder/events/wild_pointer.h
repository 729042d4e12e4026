/* A string or an array that the kernel did not read, because it lies outside the RISC's memories. */
#pragma once

#include "decoder/events/record.h"

/* If the argument's data is the report of a wild pointer, takes that, sets `argument->wild` and returns true. */
bool wild_pointer_skip(struct argument *argument, struct cursor *data);

/* As in "the valid range: L1 [0x0, 0x16e000) or local RAM [...)". */
void wild_pointer_append_ranges(struct bytes *out, const struct dprint_wire_wild_pointer *wild);

/* Appends a message for the user about a print's first wild string, and returns whether it has one. */
bool wild_pointers_describe(const struct site *site, const struct argument *arguments, struct bytes *message);
