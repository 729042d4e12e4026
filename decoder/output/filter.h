/* What the server needs of a filter beyond its public calls. */
#pragma once

#include <dprint/filter.h>

#include "decoder/wire/context.h"

typedef bool source_test(const void *context, const struct dprint_source *source);

/* Also leaves out the sources for which the test returns false. */
void filter_set_source_test(struct dprint_filter *filter, source_test *test, const void *context);

/* Whether the conditions on `kernel` let this name pass. A null name passes only if there are none. */
bool filter_keeps_kernel(const struct dprint_filter *filter, const char *name);

/* The conditions that a kernel can apply by itself. They stay the filter's. */
struct launch_filter filter_launches(const struct dprint_filter *filter);
