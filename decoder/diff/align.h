/* Lines up two series of calls or ops, either of which may have some that the other lacks. */
#pragma once

#include <stdint.h>

#include "util/vector.h"

#define NO_PARTNER SIZE_MAX

/* Only steps of one kind become partners. The other hashes decide where there is a choice, in this order. */
struct aligned_step {
    uint64_t kind;
    uint64_t content; /* of what it made */
    uint64_t given;   /* of what it was given, such as its weights */
    uint64_t place;   /* in the script. It counts least, since an edit moves every later line */
    size_t id;        /* the caller's */
    size_t partner;   /* the result: an index in the other series, or NO_PARTNER */
};

typedef VECTOR(struct aligned_step) step_series;

/* Its time grows in step with the series. False if memory ran out, also while they were made. */
bool align_steps(step_series *a, step_series *b);
