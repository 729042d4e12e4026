#include "host/chips/umd_lock.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/chips/driver.h"
#include "util/clock.h"

#define IS_SET_UP 0x5454554D444D5458u
#define PATIENCE_NS (2 * NS_PER_MS) /* the other chips wait meanwhile */

struct shared_mutex {
    pthread_mutex_t mutex;
    uint64_t marker;
};

/* Current UMD has two more words after ours, for the owner, and insists on its own size. */
static const struct {
    const char *prefix, *suffix;
    size_t size;
} kinds[] = {{"/TT_UMD_LOCK.NON_MMIO_", "_PCIe", sizeof(struct shared_mutex) + 8},
             {"/TT_UMD_LOCK.TT_NON_MMIO_", "", sizeof(struct shared_mutex)}};

static void set_up(struct shared_mutex *shared) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(&shared->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    shared->marker = IS_SET_UP;
}

bool umd_lock_fail_busy(const struct umd_lock *lock, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_BUSY,
                       "another process holds UMD's lock on the Ethernet queues of " NODE_FOLDER "/%u", lock->node);
}

/* Gives the file its size if it is new. Null on failure. */
static struct shared_mutex *map_file(int fd, size_t kind) {
    struct stat status;
    if (fstat(fd, &status) != 0) {
        return NULL;
    }
    if ((size_t)status.st_size < sizeof(struct shared_mutex) && ftruncate(fd, (off_t)kinds[kind].size) != 0) {
        return NULL;
    }
    void *shared = mmap(NULL, sizeof(struct shared_mutex), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return shared != MAP_FAILED ? shared : NULL;
}

/* Whoever comes first sets the mutex up, under a lock on its file. On failure it stays null. */
static void map_mutex(struct umd_lock *lock, size_t kind, struct dprint_error *error) {
    char name[64];
    snprintf(name, sizeof name, "%s%u%s", kinds[kind].prefix, lock->node, kinds[kind].suffix);
    int fd = driver_open_shared(name);
    if (fd < 0) {
        fail_system(error, "cannot open UMD's lock /dev/shm%s", name);
        return;
    }
    if (flock(fd, LOCK_EX | LOCK_NB) != 0) {
        close(fd);
        umd_lock_fail_busy(lock, error);
        return;
    }
    struct shared_mutex *shared = map_file(fd, kind);
    if (shared == NULL) {
        fail_system(error, "cannot map UMD's lock /dev/shm%s", name);
    } else if (shared->marker != IS_SET_UP) {
        set_up(shared);
    }
    flock(fd, LOCK_UN); /* the mapping would keep it past the close */
    close(fd);
    lock->mutexes[kind] = shared;
}

static bool take(struct umd_lock *lock, size_t kind, struct dprint_error *error) {
    if (lock->mutexes[kind] == NULL) {
        map_mutex(lock, kind, error);
    }
    if (lock->mutexes[kind] == NULL) {
        return false;
    }
    pthread_mutex_t *mutex = &lock->mutexes[kind]->mutex;
    struct timespec deadline = timespec_of(clock_ns(CLOCK_REALTIME) + PATIENCE_NS);
    int result = pthread_mutex_timedlock(mutex, &deadline);
    if (result == EOWNERDEAD) {
        result = pthread_mutex_consistent(mutex);
    }
    if (result == ETIMEDOUT) {
        return umd_lock_fail_busy(lock, error);
    }
    errno = result;
    return result == 0 || fail_system(error, "cannot take UMD's lock for " NODE_FOLDER "/%u", lock->node);
}

bool umd_lock_take(struct umd_lock *lock, struct dprint_error *error) {
    if (!take(lock, 0, error)) {
        return false;
    }
    if (!take(lock, 1, error)) {
        pthread_mutex_unlock(&lock->mutexes[0]->mutex);
        return false;
    }
    return true;
}

void umd_lock_release(struct umd_lock *lock) {
    pthread_mutex_unlock(&lock->mutexes[1]->mutex);
    pthread_mutex_unlock(&lock->mutexes[0]->mutex);
}

void umd_lock_close(struct umd_lock *lock) {
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        if (lock->mutexes[kind] != NULL) {
            munmap(lock->mutexes[kind], sizeof(struct shared_mutex));
        }
    }
}
