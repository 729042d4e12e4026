/* The lock file by which tt-metal's tests take turns on a machine's cards. */
#pragma once

#include "util/error.h"

/* Only for a card, unless TT_DEVICE_LOCK_PATH asks for it. `lock` starts at -1. The lock ends with the process. */
bool device_lock_take(const char *device, int *lock, struct dprint_error *error);
void device_lock_release(int lock);
