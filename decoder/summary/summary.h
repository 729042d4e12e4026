/* What a capture holds, for people: where it comes from, how its run ended, and its ops and kernels. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

/*
 * Reads the capture, and appends its summary. One that is still being written is no failure. For one that is damaged,
 * it appends what could be read, and fails.
 */
bool summary_append(struct bytes *out, const char *path, struct dprint_error *error);
