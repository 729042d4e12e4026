/* Which messages the finds of all ops give, and in what order. */
#pragma once

#include "decoder/find/op_finds.h"

/* One op that held a value, on the first of the chips on which it was given and made the same. */
struct find_message {
    const struct op_finds *op;
    struct op_key key;
    struct op_values values;
    int64_t start_ns; /* if its process's ops go by time; otherwise zero */
    uint32_t other_chips;
    bool is_first; /* no earlier op of its process held a value */
};
typedef VECTOR(struct find_message) find_messages;

/* Replaces the messages with those of `ops`, a map of struct op_finds. They go by rank, process, op and chip. */
void find_messages_make(find_messages *messages, const struct map *ops);
