/* From a command line to its options. */
#pragma once

#include "host/cli/table.h"

/* `argv` starts with the command's name. `options` is the caller's to free, also on failure, and must not move. */
bool options_parse(struct options *options, enum command command, int argc, char **argv, struct dprint_error *error);
void options_free(struct options *options);
