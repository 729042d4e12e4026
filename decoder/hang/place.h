/* Where an address of a kernel is, as its author sees it: which call, in which of their own lines. */
#pragma once

#include "decoder/hang/kernel.h"

#define MAX_PLACE_LINES 6u

struct source_line {
    const char *file; /* null if unknown */
    uint32_t line;
};

/* The names live as long as the kernel. */
struct place {
    const char *call;                          /* the function of tt-metal or of the runtime; or null */
    struct source_line innermost;              /* which may lie inside that function */
    struct source_line lines[MAX_PLACE_LINES]; /* outside tt-metal's headers, innermost first */
    uint32_t line_count;
    uint32_t main_line; /* index of the innermost that is in the kernel's own file, or else zero */
};

/* `ra` is that register's value at `address`, or zero. Without debug information the place stays empty. */
void place_find(struct place *place, struct hang_kernel *kernel, uint32_t address, uint32_t ra);

bool places_equal(const struct place *a, const struct place *b);
