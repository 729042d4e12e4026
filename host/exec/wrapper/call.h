/* One call of the compiler by tt-metal, which works in the folder kernels/NAME/HASH/RISC or firmware/RISC. */
#pragma once

#include "util/process.h"

enum action {
    ACTION_OTHER,
    ACTION_VERSION,
    ACTION_PREPROCESS,
    ACTION_COMPILE,
    ACTION_LINK_KERNEL,
    ACTION_LINK_FIRMWARE
};

struct call {
    enum action action;
    struct bytes cache;       /* the overlay's folder: see host/exec/build/cache.h */
    struct words command;     /* the real compiler and tt-metal's arguments, without those for the two files below */
    const char *output;       /* or null */
    const char *dependencies; /* the file in which a compilation lists what it has read, or null */
};

/* `argv[0]` must be the wrapper's place in an overlay. `call` starts zeroed, and is the caller's to free. */
bool call_parse(struct call *call, char *const *argv, struct dprint_error *error);

/* Whether an argument begins like this. */
bool call_has(const struct call *call, const char *start);

void call_free(struct call *call);

static inline bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static inline bool ends_with(const char *text, const char *end) {
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

/* `word` is each word in turn. */
#define WORDS_FOR(word, words) \
    for (const char *word = (words)->text.data; (word) != NULL && (word) < (words)->text.data + (words)->text.size; \
         (word) += strlen(word) + 1)

static inline void words_add_all(struct words *words, const struct words *more) {
    bytes_append(&words->text, more->text.data, more->text.size);
}
