/* Every change that `exec` makes to its copies of tt-metal's headers. Each puts in a call of one of our hooks. */
#pragma once

#include <stddef.h>

#include <dprint/wire/waits.h>

enum { ANY_TREE = 0, OLD_TREE = 59, NEW_TREE = 2026 };

/* What a patch gives: one of these, or a kind of wait or use (enum dprint_wait_kind). */
enum {
    HOOK_PUSH_SITE = DPRINT_USE_END, /* a push knows the line that has called it */
    HOOK_START_UP,
    HOOK_CHECKS,       /* these two are applied only for --check */
    HOOK_EARLY_CHECKS, /* in a header that the print header includes */
    HOOK_COUNT
};

/* A patch only inserts text, and no line ends. So patches need no order, and each line keeps its number. */
struct patch {
    uint32_t hook;
    uint32_t tree;     /* the number of the only kind of tree that has this code, or zero */
    const char *files; /* a glob pattern under the root. It may have {a,b}, and %s for the chip's name */

    /*
     * The functions to change, as a pattern for fnmatch() that starts with a letter. There must be one, and each
     * definition must match. With `in_whole_file`, one match anywhere will do, and this is only a name for messages.
     */
    const char *function;
    bool in_whole_file;
    bool is_optional; /* some releases lack these files, and so the calls */

    /* The texts go around this group of each match. In them, \1 to \9 stand for the groups. */
    uint32_t group;
    const char *before, *after;

    /* A POSIX extended regular expression, for the text from the function's name to its end, without comments. */
    const char *pattern;
};

extern const struct patch patch_table[];
extern const size_t patch_count;

/* The header that defines the hook's macros. */
const char *hook_header(uint32_t hook);
