/* Where one op held a NaN or an infinity, and whether it made that value or was given it. */
#pragma once

#include <dprint/record.h>
#include <dprint/wire/arguments.h>

#include "util/vector.h"

/* Who saw the value. */
enum witness { READER_PUSH, PACKER_PUSH, COMPUTE_POP, WRITER_POP };

/* One kind of value in one buffer, on any core. The records are copies. */
struct sighting {
    enum witness witness;
    uint32_t buffer;
    enum dprint_found kind;
    struct dprint_record *first;    /* of the first core in row order */
    struct dprint_record *earliest; /* by the chip's clock */
};

/* What an op was given and what it made: each as bits of enum dprint_found, with the record to show. */
struct verdict {
    uint32_t given, made;
    const struct dprint_record *first_given, *first_made;
    const struct dprint_record *earliest; /* of either; null if the op had the value only in its scratch */
};

/* Set `op`, and zero the rest. */
struct op_finds {
    uint32_t op;
    VECTOR(struct sighting) sightings;
    bool has_several_cores;
    bool is_repeated; /* a RISC has seen the value in two launches */
    bool is_partial;  /* a filter has left some of its finds out */
    struct verdict verdict;
};

/* `seen` has no records yet. Returns false if memory ran out. */
bool op_finds_add(struct op_finds *entry, struct sighting seen, const struct dprint_record *record);

/* These set the verdict, which holds until the next op_finds_add(). The second one ignores what came later. */
void op_finds_judge(struct op_finds *entry);
void op_finds_judge_until(struct op_finds *entry, uint64_t end_cycle);

bool records_are_of_one_chip(const struct dprint_record *a, const struct dprint_record *b);

void op_finds_free(struct op_finds *entry);
