/* Every known site, by id. */
#pragma once

#include "decoder/values/event.h"
#include "decoder/values/site.h"
#include "util/error.h"

#define MAX_SITES 100000u
#define MAX_DICTIONARY_BYTES (64u << 20)

struct dictionary {
    struct site **slots; /* open addressing; at most half are in use */
    uint32_t slot_count, site_count;
    size_t bytes;
};

/* Ignores the length bits, so a record's first word will do. Null if there is no such site. */
static inline struct site *dictionary_find(const struct dictionary *dictionary, uint32_t id) {
    id &= ~DPRINT_LENGTH_MASK;
    for (uint32_t slot = id >> 4; dictionary->slot_count != 0; slot++) {
        struct site *site = dictionary->slots[slot & (dictionary->slot_count - 1)];
        if (site == NULL || site->view.id == id) {
            return site;
        }
    }
    return NULL;
}

/* Whether this site, enumerator or frame event would change nothing. */
bool dictionary_has(const struct dictionary *dictionary, const struct event *event);

bool dictionary_learn(struct dictionary *dictionary, const struct event *event, struct dprint_error *error);
void dictionary_free(struct dictionary *dictionary);
