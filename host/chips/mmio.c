#include "host/chips/mmio.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#ifdef __x86_64__
#include <smmintrin.h>
#endif

#include "util/clock.h"

#define WIDE_BYTES 16u

/* An access in progress, and where to go if it faults. */
struct guard {
    uintptr_t start, end;
    sigjmp_buf landing;
};

static _Thread_local struct guard *volatile active_guard;
static struct sigaction former_action;

static bool is_sent_by_a_process(const siginfo_t *info) {
    return info->si_code <= 0;
}

/* Does what would have happened without our handler, which stays in place unless the process is about to end. */
static void pass_on(int number, siginfo_t *info, void *context) {
    if (former_action.sa_handler == SIG_IGN && is_sent_by_a_process(info)) {
        return;
    }
    if (former_action.sa_handler == SIG_DFL || former_action.sa_handler == SIG_IGN) {
        signal(number, SIG_DFL);
        raise(number);
    } else if ((former_action.sa_flags & SA_SIGINFO) != 0) {
        former_action.sa_sigaction(number, info, context);
    } else {
        former_action.sa_handler(number);
    }
}

static void on_bus_error(int number, siginfo_t *info, void *context) {
    struct guard *guard = active_guard;
    uintptr_t address = (uintptr_t)info->si_addr;
    if (guard != NULL && !is_sent_by_a_process(info) && address >= guard->start && address < guard->end) {
        active_guard = NULL;
        siglongjmp(guard->landing, 1);
    }
    pass_on(number, info, context);
}

static void install_handler(void) {
    /* With SA_NODEFER, a jump out of the handler need not restore the signal mask, which would cost a system call. */
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO | SA_NODEFER};
    sigaction(SIGBUS, &action, &former_action);
}

void mmio_catch_faults(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
}

static void guard_begin(struct guard *guard, const void *window, uint32_t size) {
    guard->start = (uintptr_t)window / WIDE_BYTES * WIDE_BYTES;
    guard->end = (uintptr_t)window + size;
    active_guard = guard;
}

/* These two return how many bytes they have read. */
static uint32_t load_words(const char *from, char *to, uint32_t size, uint64_t deadline_ns) {
    uint32_t done = 0;
    for (bool is_hung = false; !is_hung && done < size; done += 4) {
        uint32_t word = *(const volatile uint32_t *)(const void *)(from + done);
        memcpy(to + done, &word, sizeof word);
        is_hung = word == UINT32_MAX && monotonic_ns() >= deadline_ns;
    }
    return done;
}

#ifdef __x86_64__
/* A streaming load brings in a whole cache line with one trip over PCIe, where a plain load brings one word. */
__attribute__((target("sse4.1"))) static uint32_t load_lines(const char *from, char *to, uint32_t size,
                                                             uint64_t deadline_ns) {
    uint32_t lead = (uint32_t)((uintptr_t)from % WIDE_BYTES);
    uint32_t done = 0;
    for (bool is_hung = false; !is_hung && done < size; lead = 0) {
        __m128i wide = _mm_stream_load_si128((void *)(from + done - lead));
        uint32_t step = WIDE_BYTES - lead < size - done ? WIDE_BYTES - lead : size - done;
        memcpy(to + done, (const char *)&wide + lead, step);
        done += step;
        is_hung = _mm_test_all_ones(wide) && monotonic_ns() >= deadline_ns;
    }
    return done;
}

/* It also drops a line that an earlier load has left in the CPU. */
static void fence_loads(void) {
    _mm_mfence();
}

/* Write combining holds stores back. They must have left before the window is aimed elsewhere. */
static void flush_stores(void) {
    _mm_sfence();
}
#else
#define load_lines load_words
static void fence_loads(void) {}
static void flush_stores(void) {}
#endif

bool mmio_load(const void *window, bool combining, void *bytes, uint32_t size, uint64_t deadline_ns) {
    struct guard guard;
    if (sigsetjmp(guard.landing, 0) != 0) {
        return false;
    }
    guard_begin(&guard, window, size);
    fence_loads();
    const uint32_t done = combining && size > 4 ? load_lines(window, bytes, size, deadline_ns)
                                                : load_words(window, bytes, size, deadline_ns);
    fence_loads();
    active_guard = NULL;
    memset((char *)bytes + done, 0xFF, size - done);
    return true;
}

bool mmio_store(void *window, const void *bytes, uint32_t size) {
    struct guard guard;
    if (sigsetjmp(guard.landing, 0) != 0) {
        return false;
    }
    guard_begin(&guard, window, size);
    for (uint32_t i = 0; i < size / 4; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + sizeof word * i, sizeof word);
        ((volatile uint32_t *)window)[i] = word;
    }
    flush_stores();
    active_guard = NULL;
    return true;
}
