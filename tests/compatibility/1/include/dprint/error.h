/* How the library reports failure. It never prints, exits or starts a thread. */
#ifndef DPRINT_ERROR_H
#define DPRINT_ERROR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define DPRINT_API extern "C" __attribute__((visibility("default")))
#else
#define DPRINT_API __attribute__((visibility("default")))
#endif

/* Who must act. The numbers are fixed. */
enum dprint_status {
    DPRINT_OK = 0,
    DPRINT_ERROR_USAGE = 1,   /* the user or the caller: an option, a variable, a kernel file */
    DPRINT_ERROR_DATA = 2,    /* a capture is damaged, too new or beyond a limit */
    DPRINT_ERROR_SYSTEM = 3,  /* the operating system refused; see `system_error` */
    DPRINT_ERROR_DEVICE = 4,  /* the chip cannot be used any more */
    DPRINT_ERROR_TIMEOUT = 5, /* the chip did not answer in time, and may do so later */
};

/* A function that takes one of these fills it in when it fails, and leaves it alone otherwise. It must not be null. */
struct dprint_error {
    enum dprint_status status;
    int system_error;   /* an errno value, or zero */
    char message[1024]; /* names the cause; no line end */
};

/* Fills in an error and returns false. For the callbacks that an embedder writes. */
DPRINT_API bool dprint_fail(struct dprint_error *error, enum dprint_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The library's version, as in "1.0.0". The string is static. */
DPRINT_API const char *dprint_version(void);

#endif
