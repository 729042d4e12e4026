/* What a report leads with: the likeliest cause, and the cores that it is about. */
#pragma once

#include "decoder/hang/causes.h"
#include "decoder/hang/place_text.h"

/* It starts zeroed. */
struct verdict {
    struct causes causes;
    enum core_naming naming;
    bool has_chip_table;
    const struct cause *lead; /* null if no core is stuck */
    struct group group;       /* the cores of that cause, and of those like it */
    struct bytes sentences;   /* each with a line end. There are none unless the chips were seen to stand still */
};

void verdict_make(struct verdict *verdict, const struct snapshot *snapshot, bool with_ranks);
void verdict_free(struct verdict *verdict);
