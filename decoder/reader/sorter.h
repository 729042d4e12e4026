/*
 * Puts records in order of time, in bounded memory: by cycle within a chip, by host time between chips.
 * A record reaches the server at most a few sweeps after its neighbours in time, so a window is enough.
 */
#pragma once

#include "decoder/events/record.h"

#define SORTER_MEMORY_BYTES (128u << 20)
#define SORTER_WINDOW_NS 1000000000

struct sorter;

struct sorter *sorter_create(size_t memory_bytes);
void sorter_destroy(struct sorter *sorter);

/* Copies the record. False if memory ran out. */
bool sorter_add(struct sorter *sorter, const struct record *record);

/* Call it when the input ends: it sorts in the gaps and notices of RISCs that never printed. False without memory. */
bool sorter_stop_waiting(struct sorter *sorter);

/*
 * The earliest record, once it has left the window, or if there is no more input; otherwise null. Valid until the
 * next call. If any record came too late for its place, the very last one is a warning that says so.
 */
const struct record *sorter_take(struct sorter *sorter, bool input_ended);
