/* Where one op held a NaN or an infinity on one chip, and whether it made that value or was given it. */
#pragma once

#include <dprint/wire/arguments.h>

#include "decoder/events/op_key.h"
#include "util/map.h"

/* Who scanned the page, and when. */
enum scan_point { READER_PUSH, PACKER_PUSH, COMPUTE_POP, WRITER_POP };

/* One kind of value in one buffer, at one scan point, on any core. */
struct find_key {
    enum scan_point point;
    uint32_t buffer;
    enum dprint_found kind;
};

/* What an op was given and what it made: each as bits of enum dprint_found, with the record to show. */
struct op_values {
    uint32_t given, made;
    const struct dprint_record *first_given, *first_made;
    const struct dprint_record *earliest; /* of either; null if the op had the value only in its scratch */
};

/* It starts zeroed. */
struct op_finds {
    struct map finds; /* by struct find_key */
    bool has_several_cores;
    bool is_repeated; /* a RISC has seen the value in two launches */
    bool is_partial;  /* a filter has left some of its finds out */
};

/* Returns false if memory ran out. */
bool op_finds_add(struct op_finds *op, struct find_key key, const struct dprint_record *record);

/* Ignores what was first seen after that cycle. The records stay the op's, until the next op_finds_add(). */
struct op_values op_finds_values_until(const struct op_finds *op, uint64_t end_cycle);

void op_finds_free(struct op_finds *op);
