/* Finds the functions of tt-metal that this library stands in for. */
#pragma once

#define EXPORT __attribute__((visibility("default")))

/* The path of this library, as it was named. */
const char *own_library_path(void);

/* Null if no other library of this process has it. */
void *real_function_find(const char *name);

/* Ends the process if there is none, since it has just been called. */
void *real_function_need(const char *name);

/* Sets the variable `real` to the function that a hook stands in for. */
#define FIND_REAL(type, name) \
    static void *_Atomic found; \
    if (found == NULL) { \
        found = real_function_need(name); \
    } \
    type *real = __extension__(type *) found
