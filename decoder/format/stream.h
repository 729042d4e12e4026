/* The text of `DPRINT << ...`, which is that of a C++ iostream. */
#pragma once

#include "decoder/events/record.h"

/* The spec that gives what the stream's manipulators ask for. */
struct dprint_spec stream_spec(const struct stream_state *state, bool for_float);

/* An iostream shows a negative number in another base as its two's complement, of at least a short's size. */
void stream_format_integer(struct bytes *out, struct dprint_value value, uint32_t bits,
                           const struct stream_state *state);

/* Any argument with a plain value. Returns false for the others. */
bool stream_format_scalar(struct bytes *out, const struct argument *argument, const struct stream_state *state);
