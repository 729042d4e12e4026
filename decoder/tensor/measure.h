/* The figures of a tensor, and which of its NaNs and infinities are new. */
#pragma once

#include "decoder/tensor/storage.h"

/* A large tensor takes seconds, in which the caller may have other work. `call` may be null. */
struct interlude {
    void (*call)(void *context);
    void *context;
};

struct measures {
    struct dprint_tensor_figures figures;
    /* The same for two tensors that have the same NaNs and infinities at the same indices. Zero if there are none. */
    uint64_t pattern;
};

struct measures tensor_measure(const struct stored_tensor *tensor, struct interlude interlude);

/* Whether NumPy would broadcast the operand to the result's shape. */
bool shape_broadcasts_to(const struct shape *operand, const struct shape *result);

/* As inf - inf does. In bfloat16 that NaN reaches memory as an infinity, and looks like a mask that is passed on. */
bool call_makes_nan_of_infinities(const char *call, bool have_one_sign);

/* Sets the members that compare a result with its operands, which must broadcast to it. */
void tensor_find_new_elements(struct dprint_recorded_tensor *facts, const struct stored_tensor *result,
                              const struct stored_tensor *operands, uint32_t operand_count, struct interlude interlude);
