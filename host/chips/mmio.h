/* Accesses to a mapped window. memcpy() will not do: it may touch a byte alone, or an address twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* After a reset or a removal, an access raises SIGBUS. From this call on, the two below return false instead. */
void mmio_catch_faults(void);

/* Whole aligned words. `combining` maps the same bytes write-combined, for wide loads; or it is null. */
bool mmio_load(const void *uncached, const void *combining, void *bytes, uint32_t size);
bool mmio_store(void *uncached, const void *bytes, uint32_t size);
