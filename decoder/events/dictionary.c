#include "decoder/events/dictionary.h"

#include <stdlib.h>

#define MAX_NAMESAKES 256u /* each print searches them all */

static bool holds(const struct bytes *bytes, const struct event *event) {
    return bytes->size == event->size && (event->size == 0 || memcmp(bytes->data, event->data, event->size) == 0);
}

struct site *dictionary_choose(const struct dictionary *dictionary, struct site *found, uint32_t kernel) {
    VECTOR_FOR(namesake, &dictionary->namesakes) {
        if (namesake->site->view.id == found->view.id && (kernel == 0 || namesake->kernel == kernel)) {
            return kernel == 0 ? NULL : namesake->site;
        }
    }
    return found;
}

static struct site *site_of(const struct dictionary *dictionary, const struct event *event) {
    uint32_t id = event->type == EVENT_SITE ? site_entry_id(event->data, event->size) : (uint32_t)event->site;
    struct site *site = dictionary_find(dictionary, id);
    if (site == NULL || event->in_kernel == 0) {
        return site;
    }
    return dictionary_choose(dictionary, site, (uint32_t)event->in_kernel);
}

bool dictionary_has(const struct dictionary *dictionary, const struct event *event) {
    const struct site *site = site_of(dictionary, event);
    if (site == NULL) {
        return false;
    }
    /* An ambiguous id is never decoded, so nothing more about it matters. */
    if (site->rival != NULL) {
        return true;
    }
    if (event->type == EVENT_SITE) {
        return holds(&site->entry, event);
    }
    if (event->type == EVENT_ENUMERATORS) {
        return event->argument < site->parameter_count && holds(&site->parameters[event->argument].enumerators, event);
    }
    VECTOR_FOR(table, &site->frame_tables) {
        if (table->risc == event->risc && holds(&table->ranges, event)) {
            return true;
        }
    }
    return false;
}

static void insert(struct site **slots, uint32_t slot_count, struct site *site) {
    uint32_t slot = site->view.id >> 4;
    while (slots[slot & (slot_count - 1)] != NULL) {
        slot++;
    }
    slots[slot & (slot_count - 1)] = site;
}

static bool make_room(struct dictionary *dictionary) {
    if (2 * (dictionary->site_count + 1) <= dictionary->slot_count) {
        return true;
    }
    uint32_t slot_count = dictionary->slot_count == 0 ? 256 : 2 * dictionary->slot_count;
    struct site **slots = calloc(slot_count, sizeof(struct site *));
    if (slots == NULL) {
        return false;
    }
    for (uint32_t i = 0; i < dictionary->slot_count; i++) {
        if (dictionary->slots[i] != NULL) {
            insert(slots, slot_count, dictionary->slots[i]);
        }
    }
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = slot_count;
    return true;
}

/* Returns false if the kernel cannot tell the two sites apart. A constant string is looked up without a kernel. */
static bool add_namesake(struct dictionary *dictionary, const struct site *earlier, struct site *site,
                         uint32_t kernel) {
    if (kernel == 0 || earlier != dictionary_find(dictionary, site->view.id) || earlier->kind == DPRINT_SITE_STRING ||
        site->kind == DPRINT_SITE_STRING || dictionary->namesakes.count == MAX_NAMESAKES) {
        return false;
    }
    return VECTOR_PUSH(&dictionary->namesakes, (struct namesake){kernel, site});
}

static bool learn_site(struct dictionary *dictionary, struct site *earlier, const struct event *event,
                       struct dprint_error *error) {
    if (dictionary->site_count == MAX_SITES) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "there are more than the limit of %u print sites", MAX_SITES);
    }
    if (!make_room(dictionary)) {
        return fail_memory(error);
    }
    struct site *site = site_create(event->data, event->size);
    if (site == NULL) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "a print site is malformed, or longer than %u bytes",
                           MAX_SITE_BYTES);
    }
    if (earlier == NULL) {
        insert(dictionary->slots, dictionary->slot_count, site);
    } else if (!add_namesake(dictionary, earlier, site, (uint32_t)event->in_kernel)) {
        earlier->rival = site;
        earlier->reported = false;
    }
    dictionary->site_count++;
    return true;
}

bool dictionary_learn(struct dictionary *dictionary, const struct event *event, struct dprint_error *error) {
    if (dictionary_has(dictionary, event)) {
        return true;
    }
    dictionary->bytes += event->size;
    if (dictionary->bytes > MAX_DICTIONARY_BYTES) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "the print sites take more than the limit of %u MiB",
                           MAX_DICTIONARY_BYTES >> 20);
    }
    struct site *site = site_of(dictionary, event);
    if (event->type == EVENT_SITE) {
        return learn_site(dictionary, site, event, error);
    }
    if (site == NULL || (event->type == EVENT_ENUMERATORS && event->argument >= site->parameter_count)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "debug information names a print site that is not there");
    }
    struct bytes *target = NULL;
    if (event->type == EVENT_ENUMERATORS) {
        target = &site->parameters[event->argument].enumerators;
    } else {
        if (!VECTOR_PUSH(&site->frame_tables, (struct frame_table){.risc = (uint32_t)event->risc})) {
            return fail_memory(error);
        }
        target = &site->frame_tables.items[site->frame_tables.count - 1].ranges;
    }
    target->size = 0;
    bytes_append(target, event->data, event->size);
    return !target->failed || fail_memory(error);
}

void dictionary_free(struct dictionary *dictionary) {
    for (uint32_t i = 0; i < dictionary->slot_count; i++) {
        site_destroy(dictionary->slots[i]);
    }
    VECTOR_FOR(namesake, &dictionary->namesakes) {
        site_destroy(namesake->site);
    }
    VECTOR_FREE(&dictionary->namesakes);
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
