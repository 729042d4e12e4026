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
 * The last column is the count that a wait goes into. The end of a socket's does not show that the chip works: a
 * profiler reads one in the background, and may go on in a hang.
 */
#define WAIT_FUNCTIONS(X) \
    X(queue_room, "_ZN" QUEUE_CLASS "24fetch_queue_reserve_backEh", waiting) \
    X(completion, "_ZNK" QUEUE_CLASS "27completion_queue_wait_frontEhRSt6atomicIbE", waiting) \
    X(cores_done, \
      SLOW_DISPATCH "21wait_until_cores_doneERNS_8tt_metal12MetalContextEiiRSt13unordered_setINS_7xy_pairESt4hashIS6_" \
                    "ESt8equal_toIS6_ESaIS6_EEi", \
      waiting) \
    X(cores_idle, \
      SLOW_DISPATCH "13wait_for_idleERNS_8tt_metal12MetalContextEiRKSt6vectorIS5_INS_7xy_pairESaIS6_EESaIS8_EE", \
      waiting) \
    X(socket_room, SOCKETS "9H2DSocket13reserve_bytesEj", listening) \
    X(socket_bytes, SOCKETS "9D2HSocket14wait_for_bytesEj", listening) \
    X(socket_sent, SOCKETS "9H2DSocket7barrierESt8optionalIjE", listening) \
    X(socket_received, SOCKETS "9D2HSocket7barrierESt8optionalIjE", listening)

/* The names give the parameters. Those of each fit these registers, and so does its result. */
typedef uintptr_t wait_function(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

static struct process_waits unshared;
static struct process_waits *waits = &unshared;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static pthread_key_t counted; /* the count that this thread is in */

/* With one of them unseen, the process would seem to work while it hangs. */
static bool knows_every_wait(void) {
#define IS_FOUND(hook, name, count) real_function_find(name) != NULL &&
    return WAIT_FUNCTIONS(IS_FOUND) true;
}

static void stop_sharing(void) {
    waits = &unshared;
    pthread_setspecific(counted, NULL);
}

static void leave_count(void *count) {
    __atomic_fetch_sub((uint32_t *)count, 1, __ATOMIC_RELAXED);
}

/* An exception skips the end of a wait. The thread's next wait, or its own end, makes up for that. */
static void count_thread_in(uint32_t *count) {
    uint32_t *before = pthread_getspecific(counted);
    pthread_setspecific(counted, count);
    if (count != NULL) {
        __atomic_fetch_add(count, 1, __ATOMIC_RELAXED);
    }
    if (before != NULL) {
        leave_count(before);
    }
}

/* The bytes are written first, so that a full disk fails here, and not at a store. */
static void start_sharing(void) {
    const int cause = errno;
    const char *folder = find_variable(environ, CONTROL_VARIABLE);
    char path[PATH_MAX];
    pthread_key_create(&counted, leave_count);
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

#define DEFINE_HOOK(hook, name, count) \
    EXPORT wait_function hook_##hook __asm__(name); \
    uintptr_t hook_##hook(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, uintptr_t f) { \
        FIND_REAL(wait_function, name); \
        pthread_once(&once, start_sharing); \
        count_thread_in(&waits->count); \
        const uintptr_t result = real(a, b, c, d, e, f); \
        __atomic_fetch_add(&waits->answered, &waits->count == &waits->waiting, __ATOMIC_RELAXED); \
        count_thread_in(NULL); \
        return result; \
    }

WAIT_FUNCTIONS(DEFINE_HOOK)
