/*
 * Turns the cycles of one clock into the host's time, for a trace.
 *
 * Within an op, cycles count, so that durations and the order among cores are exact. But a clock stands still while it
 * is gated, runs slower while its card idles, and starts anew at a reset. So an op whose own sample of the clock puts
 * it elsewhere begins a new stretch.
 */
#pragma once

#include "decoder/events/record.h"
#include "util/vector.h"

/* It starts zeroed. */
struct trace_clock {
    VECTOR(struct stretch {
        uint64_t first_cycle;
        double zero_us; /* where cycle zero would lie */
    }) stretches;
    uint64_t last_cycle; /* the highest so far */
    uint64_t work;       /* the op or the launch that has it */
    struct clock_sample sample;
};

static inline double source_microseconds(const struct dprint_source *source, uint64_t cycles) {
    return (double)cycles * 1e6 / (double)source->clock_hz;
}

/* Gives the record's time in microseconds after `start_ns`. False if memory ran out. */
bool trace_clock_place(struct trace_clock *clock, const struct record *record, int64_t start_ns, double *time_us);
