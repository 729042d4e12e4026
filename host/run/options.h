/* The options that only `run` and `cflags` have. */
#pragma once

#include "host/live/options.h"

/* One --args. A later one replaces an earlier one for the RISCs that it names. */
struct kernel_arguments {
    struct risc_list riscs;
    struct bytes words; /* as they lie in L1 */
};
typedef VECTOR(struct kernel_arguments) kernel_arguments_vector;

struct run_options {
    struct given_cores on[DPRINT_CORE_TYPE_COUNT];
    struct given_riscs riscs;
    kernel_arguments_vector arguments;
    text_vector buffers; /* their forms depend on the chip, so buffers_add() reads them */
    text_vector macros, include_folders;
};
