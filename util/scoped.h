/* Locals that are released when their block ends, on every path. Each needs an initializer. */
#pragma once

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For a `struct type` that has a type_free(), as in `SCOPED(bytes) path = {0};`. */
#define SCOPED(type) __attribute__((cleanup(type##_free))) struct type

/* For any other release call, which gets the variable's address. */
#define SCOPED_BY(release) __attribute__((cleanup(release)))

/* In front of a VECTOR, whose storage is its first member, or of a pointer from malloc(). */
#define SCOPED_MEMORY SCOPED_BY(free_pointed_to)

/* In front of a descriptor, which may be -1. */
#define SCOPED_FD SCOPED_BY(close_pointed_to)

static inline void free_pointed_to(void *variable) {
    void *memory = NULL;
    memcpy(&memory, variable, sizeof memory);
    free(memory);
}

static inline void close_pointed_to(const int *fd) {
    if (*fd >= 0) {
        close(*fd);
    }
}
