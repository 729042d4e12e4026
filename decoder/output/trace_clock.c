#include "decoder/output/trace_clock.h"

#include <math.h>

#define TOLERANCE_US 1000.0 /* well above the error of a sample */

static double zero_by_own_sample(const struct record *record, int64_t start_ns) {
    return (double)(int64_t)((uint64_t)record->clock.time_ns - (uint64_t)start_ns) / 1e3 -
           source_microseconds(record->view.source, record->clock.cycle);
}

static uint64_t work_of(const struct dprint_record *record) {
    return record->op != 0 ? (uint64_t)record->process << 32 | record->op : 1ull << 63 | record->launch;
}

/* Other records only borrow the cycle of an earlier one. */
static bool has_own_stamp(const struct dprint_record *record) {
    return record->site != NULL || record->type == DPRINT_RECORD_LAUNCH;
}

static void follow_op(struct trace_clock *clock, const struct record *record, int64_t start_ns) {
    const struct dprint_record *view = &record->view;
    const double zero_us = clock->stretches.items[clock->stretches.count - 1].zero_us;
    const double own_zero_us = zero_by_own_sample(record, start_ns);
    if (view->cycle > clock->last_cycle && work_of(view) != clock->work && fabs(own_zero_us - zero_us) > TOLERANCE_US) {
        const double gap_us = source_microseconds(view->source, view->cycle - clock->last_cycle);
        /* Other cores may have begun this op a little earlier. */
        VECTOR_PUSH(&clock->stretches, ((struct stretch){clock->last_cycle + 1, fmax(own_zero_us, zero_us - gap_us)}));
    }
    const bool is_slice = view->type == DPRINT_RECORD_SPAN || view->type == DPRINT_RECORD_LAUNCH;
    const uint64_t end_cycle = view->cycle + (is_slice ? view->count : 0);
    if (end_cycle >= clock->last_cycle) {
        clock->last_cycle = end_cycle;
        clock->work = work_of(view);
    }
}

bool trace_clock_place(struct trace_clock *clock, const struct record *record, int64_t start_ns, double *time_us) {
    if (record->clock.time_ns > clock->sample.time_ns) {
        if (record->clock.cycle < clock->sample.cycle) {
            clock->stretches.count = clock->last_cycle = 0; /* the chip has been reset */
        }
        clock->sample = record->clock;
    }
    if (clock->stretches.count == 0) {
        VECTOR_PUSH(&clock->stretches, (struct stretch){.zero_us = zero_by_own_sample(record, start_ns)});
    }
    if (clock->stretches.failed) {
        return false;
    }
    if (has_own_stamp(&record->view)) {
        follow_op(clock, record, start_ns);
    }
    const struct stretch *stretch = &clock->stretches.items[clock->stretches.count - 1];
    while (stretch->first_cycle > record->view.cycle) {
        stretch--;
    }
    *time_us = stretch->zero_us + source_microseconds(record->view.source, record->view.cycle);
    return !clock->stretches.failed;
}
