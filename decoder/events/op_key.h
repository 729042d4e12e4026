/* Which op is meant. An id alone does not say: each process of each rank numbers its own, and runs one on many chips.
 */
#pragma once

#include "decoder/events/record.h"

#define ALL_CHIPS UINT32_MAX

/* It has no padding, so it can be a map's key. */
struct op_key {
    uint32_t rank, process, chip, op;
};

static inline struct op_key op_key_of(const struct dprint_record *record) {
    if (record->source == NULL) {
        return (struct op_key){record_of(record)->rank, record->process, record_of(record)->chip, record->op};
    }
    return (struct op_key){record->source->rank, record->process, record->source->core.chip, record->op};
}

/* The op as its process sees it: one launch on a whole mesh. */
static inline struct op_key op_key_on_all_chips(struct op_key key) {
    key.chip = ALL_CHIPS;
    return key;
}

/* Orders by rank, process, op and chip. */
int op_key_compare(struct op_key a, struct op_key b);

static inline bool op_keys_equal(struct op_key a, struct op_key b) {
    return op_key_compare(a, b) == 0;
}

/* How much of a name such as "MatmulDeviceOperation" is left without the ending that all have. */
size_t op_name_stem_size(const char *name, size_t size);

/* Appends as in "op 12 (Add, ttnn.add at model.py:41)", or nothing for an op of zero. */
void op_append(struct bytes *out, uint32_t process, uint32_t op, struct op_texts texts);
