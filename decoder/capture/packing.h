/*
 * How a capture stores a batch, from version 2 on. A print in a loop gives a run of records of one site, and each of
 * their words moves in nearly equal steps. Only the small deviations from those steps are stored, column by column.
 * That leaves zstd a byte or two for each print, where it would spend most of the server's time on sixteen.
 */
#pragma once

#include "decoder/capture/delta.h"
#include "util/bytes.h"

/* Appends the packed form of `size` bytes of ring words, which have BATCH_PADDING more after them. */
void batch_pack(struct delta_history *history, uint32_t source, const uint32_t *words, size_t size, struct bytes *out);

/* Replaces the contents of `out`, and pads it. False if the data is malformed, or holds more than `limit` bytes. */
bool batch_unpack(struct delta_history *history, uint32_t source, struct cursor packed, size_t limit,
                  struct bytes *out);
