/* The filter that the options ask for. */
#pragma once

#include <dprint/filter.h>

#include "host/show/options.h"

/* The caller destroys it. `selection` is null where a server applies the variables itself. Null on failure. */
struct dprint_filter *filter_from_terms(const filter_terms *terms, const struct dprint_selection *selection,
                                        struct dprint_error *error);

/* Then what it leaves out is never sent, and is not in a capture. */
bool filter_term_acts_on_device(const struct filter_term *term);

/* After the last record: a mistyped name would look like an op with nothing to show. */
void say_unmatched_ops(const struct dprint_filter *filter);

void say_selection_warnings(const struct dprint_selection *selection);

/* Whether the variables leave any RISC out. */
bool variables_narrow(const struct dprint_selection *selection);
