/* The options that only `exec` has. */
#pragma once

#include "host/live/options.h"

#define TENSORS_CHOICES "stats|values"
enum { TENSORS_STATS, TENSORS_VALUES };

struct exec_options {
    struct chosen tensors;
    struct given_numbers tapped_buffers;
    uint32_t finds; /* DPRINT_FOUND_NAN and DPRINT_FOUND_INFINITY */
};
