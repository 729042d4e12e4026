/* Reads a value as people type it: in any letter case, with spaces anywhere between its parts. */
#pragma once

#include <unistd.h>

#include "util/error.h"

#define MAX_VALUE_BYTES 65536u

struct scanner {
    const char *name;  /* of the variable or flag */
    const char *forms; /* the valid ones, for a refusal */
    const char *text, *at, *end;
    struct dprint_error *error;
};

/* Leaves out quotes or brackets around the whole. Refuses a text beyond the limit. */
bool scanner_open(struct scanner *scanner, const char *name, const char *text, const char *forms,
                  struct dprint_error *error);

/* The next character after any spaces, or NUL at the end. */
char scanner_peek(struct scanner *scanner);

/* Each takes the next part only if it matches. */
bool scanner_take(struct scanner *scanner, const char *word);
bool scanner_take_any(struct scanner *scanner, const char *characters);

/* These refuse anything else. A number is decimal, or hexadecimal after 0x. */
bool scanner_expect(struct scanner *scanner, const char *word);
bool scanner_expect_number(struct scanner *scanner, uint64_t maximum, uint64_t *number);
bool scanner_expect_u32(struct scanner *scanner, uint32_t *number);
bool scanner_expect_end(struct scanner *scanner);

/* Names the value, the position, what was expected there and the valid forms. Returns false. */
bool scanner_refuse(struct scanner *scanner, const char *expected);

/* Whole values of one part. */
bool parse_switch(const char *name, const char *text, bool *on, struct dprint_error *error);
bool parse_number(const char *name, const char *text, uint64_t maximum, uint64_t *number, struct dprint_error *error);
bool parse_real(const char *name, const char *text, double maximum, double *number, struct dprint_error *error);
bool parse_seconds(const char *name, const char *text, uint64_t *ns, struct dprint_error *error);

/* `choices` is as "wait|drop|overwrite", and `index` counts in it. */
bool parse_choice(const char *name, const char *text, const char *choices, uint32_t *index, struct dprint_error *error);

static inline const char *const *own_environment(void) {
    return (const char *const *)environ;
}

/* A variable in a list such as `environ`. Null if it is unset or blank. */
const char *environment_get(const char *const *environment, const char *name);
