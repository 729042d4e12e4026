/* As much of C++ as it takes to find a function's definition in a header. */
#pragma once

#include "util/bytes.h"

struct span {
    size_t start, end;
};

/* Appends the text with a blank for each character of a comment, other than a line end. */
void source_blank_comments(const char *text, struct bytes *code);

/*
 * Finds the next definition after `span`, which starts zeroed. The new span reaches from the function's name to its
 * last brace. `name` is a pattern for fnmatch() with FNM_EXTMATCH, and `code` has no comments.
 */
bool source_find_function(const char *code, const char *name, struct span *span);
