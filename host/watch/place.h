/* Turns addresses of kernels into source lines. */
#pragma once

#include "host/watch/kernel.h"

/* `ra` is that register's value at `address`, or zero. The place's names live as long as the kernel. */
void place_find(struct place *place, struct hang_kernel *kernel, uint32_t address, uint32_t ra);

/* Lists the kernel's uses in its facts, unless it has done so. */
void place_find_uses(struct hang_kernel *kernel);

/* Sets the places of all RISCs, and their kernels' uses. Without debug information, a place stays empty. */
void snapshot_locate(struct snapshot *snapshot);
