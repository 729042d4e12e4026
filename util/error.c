#include "util/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool dprint_fail(struct dprint_error *error, enum dprint_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    error->system_error = 0;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}

bool fail_system(struct dprint_error *error, const char *format, ...) {
    int cause = errno;
    char operation[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(operation, sizeof operation, format, arguments);
    va_end(arguments);
    dprint_fail(error, DPRINT_ERROR_SYSTEM, "%s: %s", operation, strerror(cause));
    error->system_error = cause;
    return false;
}

bool fail_memory(struct dprint_error *error) {
    errno = ENOMEM;
    return fail_system(error, "cannot go on");
}

bool fail_within(struct dprint_error *error, const char *format, ...) {
    struct dprint_error inner = *error;
    char context[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    dprint_fail(error, inner.status, "%s: %s", context, inner.message);
    error->system_error = inner.system_error;
    return false;
}

bool options_copy(void *ours, size_t our_size, const void *theirs, struct dprint_error *error) {
    memset(ours, 0, our_size);
    if (theirs == NULL) {
        return true;
    }
    if (*(const size_t *)theirs != our_size) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "the `size` member of an option struct is not its size in libdprint %s. Set it to the "
                           "struct's sizeof, and build with that release's headers",
                           dprint_version());
    }
    memcpy(ours, theirs, our_size);
    return true;
}

const char *dprint_version(void) {
    return DPRINT_VERSION;
}
