/* The host's side of --check: it gives findings their lines, judges writes and stacks, and reports each line once. */
#pragma once

#include <dprint/filter.h>

#include "host/check/groups.h"
#include "host/check/ignored.h"
#include "host/check/kernels.h"
#include "host/check/options.h"
#include "host/server/server.h"

/* With --check, the control folder of `exec` has a folder of this name. Each process may make its file PID there. */
#define TENSOR_MAPS_FOLDER "checks"

struct checked_risc;

/* What a launch has written, until its call has returned and has told its tensors. */
struct noted_writes {
    struct check_origin origin;
    struct dprint_wire_writes writes;
    bool is_dram;
};

/* It starts zeroed. Its owner sets `kernels` before a kernel runs, and under `exec` the next two members. */
struct checker {
    struct checked_kernels kernels;
    const char *control_folder;
    pid_t (*pid_of)(void *context, uint32_t process); /* or zero. It gets `kernels.context` */

    struct dprint_server *server;
    const struct dprint_device *device;
    struct dprint_filter *filter;
    ignored_findings ignored;
    uint64_t ignored_count;
    VECTOR(struct checked_risc *) riscs; /* by the source's index */
    VECTOR(struct noted_writes) writes;
    struct map tensor_maps; /* by process */
    struct map overflows;   /* that have been counted */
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
