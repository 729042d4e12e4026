/* The container of a capture. docs/capture-format.md specifies it. */
#pragma once

#include "decoder/events/event.h"

/* A reader takes every version from 1 up to this. Version 2 may hold the records of wire version 2. */
#define CAPTURE_VERSION 2u

/* A skippable zstd frame, so that `zstd -d` reads the file: its magic, its size, our name, and then the version. */
#define CAPTURE_MAGIC "\x5D\x2A\x4D\x18\x0C\x00\x00\x00TTDPRINT"
#define CAPTURE_MAGIC_BYTES 16u
#define CAPTURE_HEADER_BYTES 20u

#define MAX_FRAME_BYTES (4u << 20) /* decompressed, and so also the largest zstd window */
