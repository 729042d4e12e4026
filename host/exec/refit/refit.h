/*
 * Lets a command go on when tt-metal refuses a program as too large for the kernel config buffer.
 *
 * tt-metal adds up a program's kernels in finalize_offsets(), and throws. This library catches that, has the compiler
 * wrapper build the program's kernels with less of ours, puts those in their place, and calls it again. Other programs
 * keep the whole kernels, and so does tt-metal's cache.
 *
 * It needs libstdc++, which must not be forced on every process. So preload/fit_hooks.c loads it when a process loads
 * its first binary, and hands it tt-metal's calls together with the real functions.
 */
#pragma once

#include <stddef.h>

#define REFIT_LIBRARY "librefit.so"
#define REFIT_SYMBOL "dprint_refit"

/* tt-metal's functions, with each reference to a C++ object as a pointer. A load returns the binary's image. */
typedef const void *load_function(const void *path, int manner, const void *callback);
typedef const void *old_load_function(size_t path_size, const char *path, int manner); /* in tt-metal 0.59 */
typedef void finalize_function(void *program, void *device);

struct refit {
    const void *(*load)(load_function *real, const void *path, int manner, const void *callback);
    const void *(*old_load)(old_load_function *real, size_t path_size, const char *path, int manner);
    void (*finalize)(finalize_function *real, void *program, void *device);

    /* Takes the vector of a kernel's images, whenever tt-metal looks at it. */
    void (*see_images)(void *images);
};
