/* The host's side of --check: it gives findings their lines, judges writes and stacks, and reports each line once. */
#pragma once

#include <dprint/filter.h>

#include "host/check/groups.h"
#include "host/check/ignored.h"
#include "host/check/kernels.h"
#include "host/check/options.h"
#include "host/check/writes.h"
#include "host/server/server.h"

struct checked_risc;

/* It starts zeroed. Its owner sets up `kernels` before a kernel runs, and under `exec` also `writes`. */
struct checker {
    struct checked_kernels kernels;
    struct writes writes;

    struct dprint_server *server;
    const struct dprint_device *device;
    struct dprint_filter *filter;
    ignored_findings ignored;
    uint64_t ignored_count;
    VECTOR(struct checked_risc *) riscs; /* by the source's index */
    struct map overflows;                /* that have been counted */
    struct finding_groups groups;
};

/* `checker` is the caller's to close, also on failure. */
bool checker_open(struct checker *checker, const struct check_options *options, struct dprint_error *error);
void checker_start(struct checker *checker, struct dprint_server *server, const struct dprint_device *device,
                   struct dprint_filter *filter);

/* Lets each line that has been reported be reported again, as for a new test. */
void checker_begin_anew(struct checker *checker);

/* Says what came after the reports, and what was ignored. Call it after the server has finished. */
void checker_say_totals(const struct checker *checker);

void checker_close(struct checker *checker);
