/* The commands and their options. Parsing, the help, the man page and the completion all follow from these tables. */
#pragma once

#include "host/cli/options.h"

enum command {
    COMMAND_EXEC,
    COMMAND_RUN,
    COMMAND_ATTACH,
    COMMAND_DUMP,
    COMMAND_DECODE,
    COMMAND_DIFF,
    COMMAND_INFO,
    COMMAND_CFLAGS,
    COMMAND_COUNT,
};

struct command_row {
    const char *name, *operands;
    size_t fewest_operands, most_operands;
    const char *summary, *details;
};

extern const struct command_row command_rows[COMMAND_COUNT];

/* How a value is read, and so the type of the member that takes it: see table.c. */
enum option_kind {
    OPTION_SWITCH,
    OPTION_TEXT,
    OPTION_TEXTS,
    OPTION_CHOICE,
    OPTION_NUMBER,
    OPTION_REAL,
    OPTION_SECONDS,
    OPTION_WAIT_LIMIT,
    OPTION_CORES,
    OPTION_NUMBERS,
    OPTION_RISCS,
    OPTION_FINDS,
    OPTION_KERNEL_ARGUMENTS,
    OPTION_FILTER,
    OPTION_PATTERN,
};

struct option_row {
    const char *name;  /* as in "--device" */
    const char *value; /* as in "NAME" or "text|json"; null for a switch */
    uint32_t commands; /* a bit for each enum command */
    enum option_kind kind;
    size_t member;           /* its offset in struct options */
    const char *help;        /* one line */
    const char *details;     /* whole sentences that the man page adds; or null */
    const char *heading;     /* of the man page's section that starts with this option; or null */
    const char *suggestions; /* for the completion, as "a|b", if `value` does not list them; or null */
    double maximum;          /* of a real */
    char letter;             /* or zero */
};

extern const struct option_row option_rows[];
extern const size_t option_count;

static inline bool option_is_for(const struct option_row *option, enum command command) {
    return (option->commands >> command & 1) != 0;
}

#define FOR_EACH_OPTION(option) \
    for (const struct option_row *option = option_rows; (option) < option_rows + option_count; (option)++)
