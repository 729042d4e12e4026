/* Words for sets of chips and of cores. */
#pragma once

#include "decoder/hang/groups.h"

/* How much a name must say. */
enum core_naming { NAME_CORE, NAME_CHIP, NAME_RANK };

struct chip_name {
    uint32_t rank, chip;
};

/* It starts zeroed, and keeps its chips in order, each once. */
struct chip_set {
    VECTOR(struct chip_name) chips;
};

void chip_set_add(struct chip_set *set, uint32_t rank, uint32_t chip);

static inline void chip_set_free(struct chip_set *set) {
    VECTOR_FREE(&set->chips);
}

/* Appends as in "chips 0 to 2 and 5", or "chip 1 of rank 2". The set is not empty. */
void chip_set_append(struct bytes *out, const struct chip_set *set, enum core_naming naming);

/* Appends as in "core 2,2", "4 cores (0,0 to 1,1)" or "core 0,0 of chips 0 and 1". */
void group_append_cores(struct bytes *out, const struct group *group, enum core_naming naming);

/* The same for one core. */
void core_append_name(struct bytes *out, const struct hang_core *core, enum core_naming naming);

/* What stands before the item with this index, in a list such as "a, b and c". */
static inline const char *list_separator(size_t index, size_t count) {
    return index == 0 ? "" : index + 1 == count ? " and " : ", ";
}

/* Gives the text from `start` on a capital letter. */
void capitalize(struct bytes *out, size_t start);
