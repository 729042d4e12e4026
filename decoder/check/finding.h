/* The facts of one finding of --check, as a capture stores them. docs/checks.md describes the checks. */
#pragma once

#include <dprint/record.h>
#include <dprint/wire/checks.h>

#include "decoder/events/event.h"

#define MAX_FINDING_LINES 4u

struct finding_line {
    const char *file; /* empty if it is not known */
    uint32_t line;
};

/* No text is null. */
struct finding {
    uint32_t check, action, buffer, amount, numbers[4]; /* as in struct dprint_wire_finding */
    uint32_t op, launch;
    uint64_t count; /* how often it was made, on all of its cores */
    const char *risc, *kernel;

    /* The call and its callers outside tt-metal's headers, innermost first. Of a stack: its largest variable. */
    struct finding_line lines[MAX_FINDING_LINES];
    struct finding_line earlier; /* the transfer that was not waited for */

    /* Of a stray write: the tensor that it hits, and the one that it has left. Of a stack: a variable or function. */
    const char *subject, *origin;
    uint32_t subject_op;      /* that made the tensor, or zero */
    const char *subject_call; /* likewise */

    struct cursor cores; /* see finding_add_core() */
};

#define EMPTY_FINDING \
    ((struct finding){.buffer = DPRINT_CHECK_NONE, \
                      .risc = "", \
                      .kernel = "", \
                      .lines = {{"", 0}, {"", 0}, {"", 0}, {"", 0}}, \
                      .earlier = {"", 0}, \
                      .subject = "", \
                      .origin = "", \
                      .subject_call = ""})

/* As in "early-push"; or null. */
const char *check_name(uint32_t check);

/* As in "push"; empty for none. */
const char *action_name(uint32_t action);

void finding_add_core(struct bytes *cores, struct dprint_core core);
bool finding_take_core(struct cursor *cores, struct dprint_core *core);

void finding_encode(struct bytes *data, const struct finding *finding);

/* The texts point into the data. Returns false if that is malformed. */
bool finding_decode(struct finding *finding, const void *data, size_t size);
