/* What the server needs of a filter beyond its public calls. */
#pragma once

#include <dprint/filter.h>

#include "decoder/events/event.h"
#include "decoder/wire/context.h"

typedef bool source_test(const void *context, const struct dprint_source *source);

/* Also leaves out the sources for which the test returns false. */
void filter_set_source_test(struct dprint_filter *filter, source_test *test, const void *context);

/* Whether the conditions on `kernel` let this name pass. A null name passes only if there are none. */
bool filter_keeps_kernel(const struct dprint_filter *filter, const char *name);

/* Whether the conditions on `op` let pass an op with these texts, and with any id from `first` to `last`. */
bool filter_keeps_ops(struct dprint_filter *filter, uint32_t first, uint32_t last, struct op_texts texts);

/* Whether those conditions need more than an op's id. */
bool filter_names_ops(const struct dprint_filter *filter);

/* Whether it has conditions on chips; on ops; and on anything that a tensor lacks, such as a core or a buffer. */
bool filter_chooses_chips(const struct dprint_filter *filter);
bool filter_chooses_ops(const struct dprint_filter *filter);
bool filter_looks_inside_ops(const struct dprint_filter *filter);

/* Whether it keeps a tensor's rank, process and chip. */
bool filter_keeps_place_of_tensor(const struct dprint_filter *filter, const struct dprint_record *record);

/* Makes it fit for the records of another reader. */
void filter_forget_records(struct dprint_filter *filter);

/* The conditions that a kernel can apply by itself. They stay the filter's. */
struct launch_filter filter_launches(const struct dprint_filter *filter);
