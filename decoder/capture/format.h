/* The container of a capture. docs/capture-format.md specifies it. */
#pragma once

#include "decoder/values/event.h"

/* A reader takes every version from 1 up to this. Version 2 may hold the records of wire version 2. */
#define CAPTURE_VERSION 2u

/* A skippable zstd frame, so that `zstd -d` reads the file: its magic, its size, our name, and then the version. */
#define CAPTURE_MAGIC "\x5D\x2A\x4D\x18\x0C\x00\x00\x00TTDPRINT"
#define CAPTURE_MAGIC_BYTES 16u
#define CAPTURE_HEADER_BYTES 20u

#define MAX_FRAME_BYTES (4u << 20) /* decompressed, and so also the largest zstd window */

/*
 * Stamps and most arguments change by about the same amount from one print of a site to the next. Stored as those
 * differences they compress to a fraction. The change is exact for any words, so damaged batches survive it too.
 */
#define DELTA_SLOT_BITS 13
struct delta_history {
    uint32_t wire_version; /* whose framing finds the records. It equals the capture's version */
    uint32_t slots[1u << DELTA_SLOT_BITS][8];
};

/* Both places need BATCH_PADDING more bytes. */
void delta_encode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);
void delta_decode(struct delta_history *history, uint32_t source, const void *from, void *to, size_t size);
