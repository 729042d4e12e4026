/* How far each chip has come, from the launches that its RISCs have logged. */
#pragma once

#include "host/watch/reader.h"

/*
 * Adds the chips, and each core that has finished an outstanding op and that the snapshot lacks for it. It gives all
 * cores their process, their op's texts, and an id for it that is the same on all chips.
 */
void read_logs(struct hang_reader *reader, struct snapshot *snapshot);
