/* A hang report: a snapshot, why it was taken, and what its ops are called. */
#pragma once

#include "decoder/events/event.h"
#include "decoder/hang/snapshot.h"

enum hang_reason {
    HANG_NO_PROGRESS,
    HANG_DEADLOCK, /* the runtime's own buffers prove it, so there is no need to wait */
    HANG_ASSERTION,
    HANG_TIMEOUT,
    HANG_INTERRUPT,
    HANG_TERMINATION,
    HANG_EXIT, /* the command has ended with work outstanding */
    HANG_DUMP,
};

struct hang_report {
    const struct snapshot *snapshot; /* located, and with an unfinished core */
    enum hang_reason reason;
    uint64_t still_ns; /* for how long nothing has moved; zero if that was not seen */
    struct op_texts (*name_op)(void *context, uint32_t op); /* may be null */
    void *context;
};

static inline struct op_texts report_op_texts(const struct hang_report *report, uint32_t op) {
    return op != 0 && report->name_op != NULL ? report->name_op(report->context, op) : (struct op_texts){0};
}

/* Appends lines for a terminal, with no line end after the last. */
void report_append_text(struct bytes *out, const struct hang_report *report);

/* Appends one JSON object, which has every core. docs/hangs.md lists the members. */
void report_append_json(struct bytes *out, const struct hang_report *report);
