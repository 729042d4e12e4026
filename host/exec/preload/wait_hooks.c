/*
 * The functions in which tt-metal waits for a chip. From the chip alone, a resident kernel that waits for the command
 * looks like a hang. It is none unless the command waits too.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/exec/ask/ask.h"
#include "host/exec/ask/waits.h"
#include "host/exec/preload/real_function.h"

#define QUEUE_CLASS "2tt8tt_metal19SystemMemoryManager"
#define SLOW_DISPATCH "_ZN2tt4llrt9internal_"
#define SOCKETS "_ZN2tt8tt_metal11distributed"

/*
 * The last column says whether a return shows that the chip works. A socket's does not: a profiler reads one in the
 * background, and may go on in a hang.
 */
#define WAIT_FUNCTIONS(X) \
    X(queue_room, "_ZN" QUEUE_CLASS "24fetch_queue_reserve_backEh", true) \
    X(completion, "_ZNK" QUEUE_CLASS "27completion_queue_wait_frontEhRSt6atomicIbE", true) \
    X(cores_done, \
      SLOW_DISPATCH "21wait_until_cores_doneERNS_8tt_metal12MetalContextEiiRSt13unordered_setINS_7xy_pairESt4hashIS6_" \
                    "ESt8equal_toIS6_ESaIS6_EEi", \
      true) \
    X(cores_idle, \
      SLOW_DISPATCH "13wait_for_idleERNS_8tt_metal12MetalContextEiRKSt6vectorIS5_INS_7xy_pairESaIS6_EESaIS8_EE", true) \
    X(socket_room, SOCKETS "9H2DSocket13reserve_bytesEj", false) \
    X(socket_bytes, SOCKETS "9D2HSocket14wait_for_bytesEj", false) \
    X(socket_sent, SOCKETS "9H2DSocket7barrierESt8optionalIjE", false) \
    X(socket_received, SOCKETS "9D2HSocket7barrierESt8optionalIjE", false)

/* The names give the parameters. Those of each fit these registers, and so does its result. */
typedef uintptr_t wait_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static struct process_waits unshared;
static struct process_waits *waits = &unshared;
static pthread_once_t once = PTHREAD_ONCE_INIT;

/* With one of them unseen, the process would seem to work while it hangs. */
static bool knows_every_wait(void) {
#define IS_FOUND(hook, name, is_answer) real_function_find(name) != NULL &&
    return WAIT_FUNCTIONS(IS_FOUND) true;
}

static void stop_sharing(void) {
    waits = &unshared;
}

/* The bytes are written first, so that a full disk fails here, and not at a store. */
static void start_sharing(void) {
    const int cause = errno;
    const char *folder = find_variable(environ, CONTROL_VARIABLE);
    char path[PATH_MAX];
    if (folder != NULL && knows_every_wait() &&
        snprintf(path, sizeof path, WAITS_FILE, folder, getpid()) < (int)sizeof path) {
        const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
        void *shared = write(file, &unshared, sizeof unshared) == sizeof unshared
                           ? mmap(NULL, sizeof unshared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                           : MAP_FAILED;
        close(file);
        if (shared == MAP_FAILED) {
            unlink(path);
        } else {
            waits = shared;
            pthread_atfork(NULL, NULL, stop_sharing);
        }
    }
    errno = cause;
}

/* An exception skips the end. The process then always seems to wait, and the server judges by the chip alone. */
#define DEFINE_HOOK(hook, name, is_answer) \
    EXPORT wait_function hook_##hook __asm__(name); \
    uintptr_t hook_##hook(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) { \
        FIND_REAL(wait_function, name); \
        pthread_once(&once, start_sharing); \
        __atomic_fetch_add(&waits->waiting, 1, __ATOMIC_RELAXED); \
        const uintptr_t result = real(a, b, c, d, e, f); \
        __atomic_fetch_add(&waits->answered, is_answer, __ATOMIC_RELAXED); \
        __atomic_fetch_sub(&waits->waiting, 1, __ATOMIC_RELAXED); \
        return result; \
    }

WAIT_FUNCTIONS(DEFINE_HOOK)
