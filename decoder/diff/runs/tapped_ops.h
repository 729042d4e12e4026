/*
 * The named ops of two tapped runs. Pages can be compared only between ops of one kind that use the same buffers on the
 * same cores, so the others are set aside.
 */
#pragma once

#include "decoder/diff/input.h"
#include "decoder/events/elements.h"
#include "util/map.h"

/* It starts zeroed. */
struct tapped_ops {
    struct map ops[2], streams[2];
    size_t set_aside;
    bool ends_aside; /* no op that is compared follows one that is set aside */
    struct bytes report;
};

bool tapped_ops_take(struct tapped_ops *ops, enum side side, const struct record *tap, const struct elements *page,
                     struct dprint_error *error);

/* After both runs. */
bool tapped_ops_line_up(struct tapped_ops *ops, struct dprint_error *error);

bool tapped_ops_is_set_aside(const struct tapped_ops *ops, enum side side, const struct record *tap);

void tapped_ops_free(struct tapped_ops *ops);
