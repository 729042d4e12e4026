/* What the text of a call in a kernel's source says: its name for a buffer or a semaphore. */
#pragma once

#include "decoder/hang/snapshot.h"

#define MAX_SUBJECT_BYTES 64u

struct source_call {
    char subject[MAX_SUBJECT_BYTES]; /* empty unless it is a plain name */
    bool subtracts;                  /* its second argument starts with a minus sign */
};

/* `line` is the line of the call, or its last. Gives nothing unless `function` is called there. */
struct source_call source_call_parse(const char *text, uint32_t line, const char *function);

/* The same, from the file. */
struct source_call source_call_read(struct source_line line, const char *function);
