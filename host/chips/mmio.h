/* Accesses to a mapped window. memcpy() will not do: it may touch a byte alone, or an address twice. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Whether this host can load whole cache lines from a write-combining mapping. */
#ifdef __x86_64__
#define MMIO_STREAMS true
#else
#define MMIO_STREAMS false
#endif

/*
 * After a reset or a removal, an access raises SIGBUS. From this call on, the functions below return false instead.
 * Every other SIGBUS goes to the action that was set before.
 */
void mmio_catch_faults(void);

/*
 * Each moves whole aligned words, and stays in order with the accesses before and after it.
 * `combining` says that the mapping is write-combining. Then the words of one call are in no order among themselves,
 * and a load may also read the rest of their cache lines.
 *
 * Each load from a hung chip takes most of a second, and gives all ones. So all ones that arrive after `deadline_ns`,
 * on the monotonic clock, end the call, and the bytes that have not been read are all ones too.
 */
bool mmio_load(const void *window, bool combining, void *bytes, uint32_t size, uint64_t deadline_ns);
bool mmio_store(void *window, const void *bytes, uint32_t size);
