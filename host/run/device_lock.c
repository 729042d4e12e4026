#include "host/run/device_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

#include "decoder/arch/arch.h"
#include "host/tool/say.h"
#include "util/clock.h"
#include "util/scanner.h"

#define PATH_VARIABLE "TT_DEVICE_LOCK_PATH"
#define TIMEOUT_VARIABLE "TT_DEVICE_LOCK_TIMEOUT"
#define DEFAULT_PATH P_tmpdir "/tt_device.lock"
#define DEFAULT_TIMEOUT_NS (60 * NS_PER_SECOND)
#define RETRY_NS (20 * NS_PER_MS)

static struct place_name holder_of(int lock) {
    char text[32] = "";
    struct place_name holder = {"another process"};
    long process = pread(lock, text, sizeof text - 1, 0) > 0 ? strtol(text, NULL, 10) : 0;
    if (process > 0) {
        snprintf(holder.text, sizeof holder.text, "PID %ld", process);
    }
    return holder;
}

/* In a sticky folder the kernel may refuse O_CREAT on another user's file, which can be locked all the same. */
static int open_lock(const char *path) {
    int lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock < 0 && errno == EACCES) {
        return open(path, O_RDONLY | O_CLOEXEC);
    }
    return lock;
}

static bool names_cards(const char *device) {
    struct scanner scanner;
    struct dprint_error ignored; /* opening the device reports it */
    return device != NULL && scanner_open(&scanner, "", device, "", &ignored) && scanner_take(&scanner, "pcie");
}

static bool await_lock(int lock, const char *path, uint64_t timeout_ns, struct dprint_error *error) {
    uint64_t start = monotonic_ns();
    for (bool said = false; flock(lock, LOCK_EX | LOCK_NB) != 0; said = true) {
        if (errno != EWOULDBLOCK) {
            return fail_system(error, "cannot lock %s", path);
        }
        if (monotonic_ns() - start >= timeout_ns) {
            return dprint_fail(error, DPRINT_ERROR_TIMEOUT,
                               "%s still holds the device lock %s. " TIMEOUT_VARIABLE " sets how many seconds to wait",
                               holder_of(lock).text, path);
        }
        if (!said) {
            say(DPRINT_NOTE, "%s holds the device lock %s; waiting up to %g s", holder_of(lock).text, path,
                (double)timeout_ns / NS_PER_SECOND);
        }
        sleep_ns(RETRY_NS);
    }
    return true;
}

bool device_lock_take(const char *device, int *lock, struct dprint_error *error) {
    const char *path = environment_get(own_environment(), PATH_VARIABLE);
    const char *timeout = environment_get(own_environment(), TIMEOUT_VARIABLE);
    uint64_t timeout_ns = DEFAULT_TIMEOUT_NS;
    if (path == NULL && !names_cards(device)) {
        return true;
    }
    if (path == NULL) {
        path = DEFAULT_PATH;
    }
    if (timeout != NULL && !parse_seconds(TIMEOUT_VARIABLE, timeout, &timeout_ns, error)) {
        return false;
    }
    int opened = open_lock(path);
    if (opened < 0) {
        fail_system(error, "cannot open the device lock %s", path);
        error->status = DPRINT_ERROR_USAGE;
        return false;
    }
    if (!await_lock(opened, path, timeout_ns, error)) {
        close(opened);
        return false;
    }
    *lock = opened;
    if (ftruncate(opened, 0) == 0) {
        dprintf(opened, "%d\n", (int)getpid());
    }
    return true;
}

void device_lock_release(int lock) {
    if (lock >= 0) {
        close(lock);
    }
}
