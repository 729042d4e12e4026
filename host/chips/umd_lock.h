/* The lock in /dev/shm that UMD holds while it uses a chip's Ethernet queues. It has had two names; both are taken. */
#pragma once

#include "util/error.h"

/* Set `node`, and zero the rest. */
struct umd_lock {
    uint32_t node;
    struct shared_mutex *mutexes[2];
};

/* Waits for a few milliseconds at most. If another process has the lock, the status is DPRINT_ERROR_BUSY. */
bool umd_lock_take(struct umd_lock *lock, struct dprint_error *error);
bool umd_lock_fail_busy(const struct umd_lock *lock, struct dprint_error *error);
void umd_lock_release(struct umd_lock *lock);
void umd_lock_close(struct umd_lock *lock);
