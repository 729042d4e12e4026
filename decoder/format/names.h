/* Values that print as names from the kernel's debug information. */
#pragma once

#include "decoder/events/record.h"

/* Enumerators are kept as unsigned numbers of their enum's size. */
uint64_t enumerator_bits(const struct parameter *parameter, uint64_t value);

void format_enum(struct bytes *out, const struct argument *argument, const struct dprint_spec *spec);
void format_call_stack(struct bytes *out, const struct record *record, const struct argument *argument);
