/* The options that only `exec` has. */
#pragma once

#include "host/live/options.h"

struct exec_options {
    struct given_numbers tapped_buffers;
    uint32_t finds; /* DPRINT_FOUND_NAN and DPRINT_FOUND_INFINITY */
};
