/* The commands that are more than one call. Each returns its exit status. */
#pragma once

#include "host/cli/options.h"

int command_attach(const struct options *options);
int command_dump(const struct options *options);
int command_decode(const struct options *options);
int command_diff(const struct options *options);
int command_info(const struct options *options);
int command_cflags(const struct options *options);
