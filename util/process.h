/* Other programs, and the word lists that start them. */
#pragma once

#include <sys/types.h>

#include "util/bytes.h"
#include "util/error.h"
#include "util/vector.h"

/* A command's arguments, or an environment. It starts zeroed. */
struct words {
    struct bytes text; /* each with its NUL */
    VECTOR(char *) list;
};

void words_add(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Null-terminated, and valid until the next change. Null if memory ran out. */
char **words_list(struct words *words);

/* On one line, quoted for a POSIX shell where need be. */
void words_append_quoted(struct bytes *out, const struct words *words);

void words_free(struct words *words);

/* Finds a program as the shell would: `word` itself if it has a slash, or else in the environment's PATH. */
bool process_find_program(const char *word, const char *const *environment, struct bytes *path);

/* What a shell makes of a status from waitpid(): 128 plus the signal, if one ended the process. */
int process_shell_status(int status);

/* Returns that status. */
int process_wait(pid_t process);
