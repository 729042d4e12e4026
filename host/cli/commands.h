/* The commands. Each returns its exit status. */
#pragma once

#include "host/cli/arguments.h"

enum { STATUS_DONE = 0, STATUS_FAILED = 1, STATUS_USAGE = 2 };

int command_run(const struct arguments *arguments);
int command_exec(const struct arguments *arguments);
int command_attach(const struct arguments *arguments);
int command_dump(const struct arguments *arguments);
int command_decode(const struct arguments *arguments);
int command_diff(const struct arguments *arguments);
int command_info(const struct arguments *arguments);
int command_cflags(const struct arguments *arguments);
