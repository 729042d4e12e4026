/* What a core's NoC interfaces still hold of its latest commands. Reading that costs a kernel nothing. */
#pragma once

#include "host/watch/chip_access.h"

/* `with_signals` adds where its latest atomics went. */
void read_noc(struct chip_access *chip, struct hang_core *core, bool with_signals);
