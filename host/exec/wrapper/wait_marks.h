/* The last step of a loop's wait mark, which the compiler cannot take: see <dprint/wire/waits.h>. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

/*
 * Changes a linked kernel in place, so that a wait that does not block makes no call. Nothing changes its size or
 * leaves its loop. A loop of an unknown shape stays as it is, which is right too, only slower.
 */
bool wait_marks_move(const char *path, struct dprint_error *error);

/* The same for a file in memory. Returns whether it has changed. */
bool wait_marks_move_in(struct bytes *file);
