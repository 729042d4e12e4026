#include "decoder/values/dictionary.h"

#include <stdlib.h>

static bool holds(const struct bytes *bytes, const struct event *event) {
    return bytes->size == event->size && (event->size == 0 || memcmp(bytes->data, event->data, event->size) == 0);
}

static struct site *site_of(const struct dictionary *dictionary, const struct event *event) {
    return dictionary_find(dictionary, event->type == EVENT_SITE ? site_entry_id(event->data, event->size)
                                                                 : (uint32_t)event->subject);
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
        return event->a < site->parameter_count && holds(&site->parameters[event->a].enumerators, event);
    }
    ARRAY_FOR(const struct frame_table, table, &site->frame_tables) {
        if (table->risc == event->a && holds(&table->ranges, event)) {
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

static bool learn_site(struct dictionary *dictionary, struct site *namesake, const struct event *event,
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
    if (namesake != NULL) {
        namesake->rival = site;
        namesake->reported = false;
    } else {
        insert(dictionary->slots, dictionary->slot_count, site);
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
    if (site == NULL || (event->type == EVENT_ENUMERATORS && event->a >= site->parameter_count)) {
        return dprint_fail(error, DPRINT_ERROR_DATA, "debug information names a print site that is not there");
    }
    struct bytes *target = NULL;
    if (event->type == EVENT_ENUMERATORS) {
        target = &site->parameters[event->a].enumerators;
    } else {
        struct frame_table *table = ARRAY_PUSH(&site->frame_tables, struct frame_table);
        if (table == NULL) {
            return fail_memory(error);
        }
        table->risc = (uint32_t)event->a;
        target = &table->ranges;
    }
    target->size = 0;
    bytes_append(target, event->data, event->size);
    return !target->failed || fail_memory(error);
}

void dictionary_free(struct dictionary *dictionary) {
    for (uint32_t i = 0; i < dictionary->slot_count; i++) {
        site_destroy(dictionary->slots[i]);
    }
    free(dictionary->slots);
    *dictionary = (struct dictionary){0};
}
