/* Finds the cores whose print block something has written over, so that they cannot say what they run. */
#pragma once

#include "host/watch/motion.h"

/* Adds each to the snapshot, with what is known of its last op and kernels. Call it after motion_glance(). */
void overwritten_add_cores(struct snapshot *snapshot, const struct motion *motion, struct hang_reader *reader,
                           const struct watched_command *command);
