/* The last step of a loop's wait mark, which the compiler cannot take: see <dprint/wire/waits.h>. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

/*
 * Changes a linked kernel in place, so that each mark is set while its loop blocks and cleared after it. Nothing
 * changes its size or leaves its loop. A loop of an unknown shape loses its mark, and its entry says so.
 */
bool wait_marks_move(const char *path, struct dprint_error *error);

/* The same for a file in memory. Returns whether it has any entries of waits. */
bool wait_marks_move_in(struct bytes *file);
