/* A command line, parsed. Each part of the product declares the struct for its own options. */
#pragma once

#include "host/exec/options.h"
#include "host/run/options.h"

struct decode_options {
    bool follow;
    struct chosen sort;
};

struct diff_options {
    struct given_real pcc, atol, rtol;
};

struct options {
    struct show_options show;
    struct live_options live;
    struct exec_options exec;
    struct run_options run;
    struct decode_options decode;
    struct diff_options diff;
    const char *image; /* for `dump`, or null */
    bool help;

    char *const *operands; /* null-terminated */
    size_t operand_count;
};
