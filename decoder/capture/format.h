/* The container of a capture. docs/capture-format.md specifies it. */
#pragma once

#include "decoder/events/event.h"

/*
 * A reader takes every version from 1 up to this. It rises when an older reader would lose or misread something in
 * silence. The wire's version is another matter: each ring's event gives it.
 */
#define CAPTURE_VERSION 3u

/* A skippable zstd frame, so that `zstd -d` reads the file: its magic, its size, our name, and then the version. */
#define CAPTURE_MAGIC "\x5D\x2A\x4D\x18\x0C\x00\x00\x00TTDPRINT"
#define CAPTURE_MAGIC_BYTES 16u
#define CAPTURE_HEADER_BYTES 20u

#define MAX_FRAME_BYTES (4u << 20) /* decompressed, and so also the largest zstd window */
