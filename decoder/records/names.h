/* The names of kernels and ops. A string stays until the table is freed, because records point at it. */
#pragma once

#include "decoder/events/event.h"
#include "util/error.h"
#include "util/map.h"

#define MAX_NAME_BYTES 1024u
#define MAX_NAMES_BYTES (256u << 20) /* later names are left out */

/* It starts zeroed. */
struct names {
    struct map kernels, ops;
    struct map left_out; /* ops, as keys */
    struct map strings;  /* each text once, as a key */
    size_t bytes;
};

/* Takes a kernel event or an op event. A later text for the same id replaces the earlier one. */
bool names_learn(struct names *names, const struct event *event, struct dprint_error *error);

/* The table's copy of a text, cut to MAX_NAME_BYTES. Null if memory ran out. */
const char *names_keep_text(struct names *names, const void *bytes, size_t count);

/* Null if there is none. */
const char *names_kernel(const struct names *names, uint64_t key);

struct op_texts names_op(const struct names *names, uint64_t process, uint64_t op);

/* Takes the event of an op that is left out. */
bool names_leave_out(struct names *names, const struct event *event, struct dprint_error *error);
bool names_is_left_out(const struct names *names, uint64_t process, uint64_t op);

void names_free(struct names *names);
