/* The filter that the options ask for. */
#pragma once

#include <dprint/filter.h>

#include "host/cli/arguments.h"

/* The caller destroys it. `selection` is null where a server applies the variables itself. Null on failure. */
struct dprint_filter *filter_from_arguments(const struct arguments *arguments, const struct dprint_selection *selection,
                                            struct dprint_error *error);

void say_selection_warnings(const struct dprint_selection *selection);

/* Whether the variables leave any RISC out. */
bool variables_narrow(const struct dprint_selection *selection);
