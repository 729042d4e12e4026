/* Reads the condition of a failed assertion from its source file, since a kernel's code holds only the line. */
#pragma once

#include "decoder/hang/snapshot.h"

/* Appends the first argument of the assertion that includes this line of `source`, on one line. False if none does. */
bool assertion_find_condition(const char *source, uint32_t line, struct bytes *condition);

/* For each RISC that has failed one, once the snapshot has its places. */
void assertion_add_conditions(struct snapshot *snapshot);
