/* The compiler flags of a kernel for the bare-metal runtime. */
#pragma once

#include <dprint/wire.h>

#include "host/live/options.h"
#include "host/tool/workspace.h"
#include "util/process.h"

/* Fills in the layout's address, bytes and when_full from the options. The rest must be set. */
bool layout_choose(struct dprint_layout *layout, const struct live_options *options, struct dprint_error *error);

void flags_add_target(struct words *flags);
void flags_add_compile(struct words *flags, const struct resources *resources, const struct dprint_layout *layout);
void flags_add_link(struct words *flags, const struct resources *resources, uint32_t load_address);
