/* Reads the value of one option. */
#pragma once

#include "host/cli/table.h"

/* A list adds to what the option has said before. Any other value replaces it. */
bool option_read_value(struct options *options, const struct option_row *option, const char *text,
                       struct dprint_error *error);

void option_free_value(struct options *options, const struct option_row *option);
