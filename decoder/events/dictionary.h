/* Every known site, by id. */
#pragma once

#include "decoder/events/event.h"
#include "decoder/events/site.h"
#include "util/error.h"
#include "util/vector.h"

#define MAX_SITES 100000u
#define MAX_DICTIONARY_BYTES (64u << 20)

/* A site whose id another site had first. The kernel that is running tells the two apart. */
struct namesake {
    uint32_t kernel;
    struct site *site;
};

struct dictionary {
    struct site **slots; /* open addressing; at most half are in use */
    uint32_t slot_count, site_count;
    VECTOR(struct namesake) namesakes;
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

/* The site that a kernel means by the id of `found`. Null if there are several and the kernel is not known. */
struct site *dictionary_choose(const struct dictionary *dictionary, struct site *found, uint32_t kernel);

/* Whether this site, enumerator or frame event would change nothing. */
bool dictionary_has(const struct dictionary *dictionary, const struct event *event);

bool dictionary_learn(struct dictionary *dictionary, const struct event *event, struct dprint_error *error);
void dictionary_free(struct dictionary *dictionary);
