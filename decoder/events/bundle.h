/*
 * A bundle is a series of prints of one RISC and one launch, each of them a whole line of plain numbers. It travels
 * as one record, so that the usual print costs no record and no call of its own.
 */
#pragma once

#include "decoder/events/site.h"

#define MAX_BUNDLE_GROUPS 64u
#define MAX_BUNDLE_LINE_ROOM 1024u /* bounds the text of a bundle, which is made in one piece */

/* Neighbouring prints of one site. Each print's stamp is the word before its arguments. */
struct print_group {
    const struct site *site;
    const uint32_t *arguments; /* of the first print */
    uint32_t count;
    uint32_t stride; /* in words, from one print to the next */
};

struct bundle {
    uint64_t earliest_cycle; /* a stamp means the first cycle from here on that ends in it */
    uint32_t group_count;
    struct print_group groups[MAX_BUNDLE_GROUPS];
};

static inline bool bundle_takes(const struct site *site) {
    return site->line_room != 0 && site->line_room <= MAX_BUNDLE_LINE_ROOM && site->rival == NULL;
}

static inline const uint32_t *group_arguments(const struct print_group *group, uint32_t index) {
    return group->arguments + (size_t)index * group->stride;
}

static inline uint64_t bundle_cycle(const struct bundle *bundle, const uint32_t *arguments) {
    return bundle->earliest_cycle + (uint32_t)(arguments[-1] - bundle->earliest_cycle);
}
