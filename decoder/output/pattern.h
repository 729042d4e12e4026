/* A user's regular expression, compiled only if that is known to take little time and memory. */
#pragma once

#include <regex.h>

#include "util/error.h"

#define MAX_PATTERN_PARTS 1024u

/* On success the caller frees `compiled` with regfree(). */
bool pattern_compile(regex_t *compiled, const char *pattern, struct dprint_error *error);
