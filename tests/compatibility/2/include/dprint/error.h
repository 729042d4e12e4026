/*
 * How the library reports failure. It never prints, exits or starts a thread.
 *
 * A call that can fail takes a `struct dprint_error *` as its last argument, which must not be null. When the call
 * fails, it returns false or null and fills in the error. When it succeeds, it leaves the error alone.
 */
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

/* The kind of failure, which tells who must act. The numbers are fixed. Later versions may add more. */
enum dprint_status {
    DPRINT_OK = 0,
    DPRINT_ERROR_USAGE = 1,   /* the user or the caller gave a wrong option, variable or kernel file */
    DPRINT_ERROR_DATA = 2,    /* a capture is damaged, too new or beyond a limit */
    DPRINT_ERROR_SYSTEM = 3,  /* the operating system refused; see `system_error` */
    DPRINT_ERROR_DEVICE = 4,  /* the chip cannot be used any more */
    DPRINT_ERROR_TIMEOUT = 5, /* the chip did not answer in time, and may do so later */
    DPRINT_ERROR_GROWING = 6, /* a capture has no end yet, because its server is still writing it */
    DPRINT_ERROR_BUSY = 7,    /* the chip cannot be reached just now, and nothing was done; this may last long */
};

/* The caller owns it, usually on the stack. It points at nothing, so it can be copied. */
struct dprint_error {
    enum dprint_status status;
    int system_error;   /* an errno value, or zero */
    char message[1024]; /* for the user: it names the cause, and has no line end */
};

/* Fills in an error, as printf() would, and returns false. Use it to fail in a callback of your own. */
DPRINT_API bool dprint_fail(struct dprint_error *error, enum dprint_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Returns the library's version, as in "1.0.0". The string is static. */
DPRINT_API const char *dprint_version(void);

#endif
