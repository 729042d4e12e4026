/* Where each tensor's NaNs and infinities come from: the script, an input, or the call itself. */
#pragma once

#include <dprint/tensor.h>
#include <dprint/wire/arguments.h>

#include "util/map.h"

/* It starts zeroed. It has an entry only for a tensor that holds such a value, or has been overwritten. */
struct origins {
    struct map tensors;
};

/* Each number is bits of enum dprint_found. */
struct origin_of_values {
    uint32_t fresh;     /* nothing before this tensor accounts for them */
    uint32_t passed_on; /* they come from a tensor in which they were fresh and wanted */
    uint32_t doubtful;  /* they may come from a mask among inputs that were not read */
    uint32_t unwritten; /* they may lie in a part of the result that the call does not write */
    uint32_t given;     /* what its inputs held */
    bool is_supplied;   /* by the script */
    bool has_unread_input, has_overwritten_input, has_uninitialized_input;
};

/* Give it each tensor in turn. If memory runs out, a later tensor may be blamed for this one's values. */
struct origin_of_values origins_trace(struct origins *origins, uint32_t process,
                                      const struct dprint_recorded_tensor *tensor);

static inline void origins_free(struct origins *origins) {
    map_free(&origins->tensors);
}
