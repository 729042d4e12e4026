#include "host/chips/mmio.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>

#ifdef __x86_64__
#include <smmintrin.h>
#endif

#define WIDE_BYTES 16u
#define FEWEST_WIDE_BYTES 32u

static _Thread_local sigjmp_buf *volatile escape;
static struct sigaction former_action;

static void on_bus_error(int number) {
    if (escape != NULL) {
        siglongjmp(*escape, 1);
    }
    /* Not ours. The access is made again on return, and then meets the former action. */
    sigaction(number, &former_action, NULL);
}

static void install_handler(void) {
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_bus_error, .sa_flags = SA_NODEFER}, &former_action);
}

void mmio_catch_faults(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_handler);
}

static void load_words(const char *from, char *to, uint32_t size) {
    for (uint32_t done = 0; done < size; done += 4) {
        memcpy(to + done, &(uint32_t){*(const volatile uint32_t *)(const void *)(from + done)}, 4);
    }
}

#ifdef __x86_64__
/* Streaming loads are fifteen times as fast, and unordered. The fences keep them between the reads around them. */
__attribute__((target("sse4.1"))) static void load_wide(const char *uncached, const char *combining, char *to,
                                                        uint32_t size) {
    uint32_t done = (uint32_t)(-(uintptr_t)combining % WIDE_BYTES);
    load_words(uncached, to, done);
    _mm_mfence();
    for (; done + WIDE_BYTES <= size; done += WIDE_BYTES) {
        _mm_storeu_si128((void *)(to + done), _mm_stream_load_si128((void *)(combining + done)));
    }
    _mm_mfence();
    load_words(uncached + done, to + done, size - done);
}
#else
#define load_wide(uncached, combining, to, size) load_words(uncached, to, size)
#endif

bool mmio_load(const void *uncached, const void *combining, void *bytes, uint32_t size) {
    sigjmp_buf landing;
    if (sigsetjmp(landing, 0) != 0) {
        escape = NULL;
        return false;
    }
    escape = &landing;
    if (combining != NULL && size >= FEWEST_WIDE_BYTES) {
        load_wide(uncached, combining, bytes, size);
    } else {
        load_words(uncached, bytes, size);
    }
    escape = NULL;
    return true;
}

bool mmio_store(void *uncached, const void *bytes, uint32_t size) {
    sigjmp_buf landing;
    if (sigsetjmp(landing, 0) != 0) {
        escape = NULL;
        return false;
    }
    escape = &landing;
    for (uint32_t i = 0; i < size / 4; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)bytes + sizeof word * i, sizeof word);
        ((volatile uint32_t *)uncached)[i] = word;
    }
    escape = NULL;
    return true;
}
