/* Sentences about waits that a core's own RISCs should end: buffers, cycles, and the co-processor. */
#pragma once

#include "decoder/hang/telling.h"

void tell_too_large(const struct telling *telling);
void tell_miscount(const struct telling *telling);
void tell_no_supplier(const struct telling *telling);
void tell_open_buffer(const struct telling *telling);
void tell_cycle(const struct telling *telling);
void tell_coprocessor(const struct telling *telling);
