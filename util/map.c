#include "util/map.h"

#include <string.h>

#include "util/hash.h"

#define FIRST_TABLE_SIZE 16u

/* One allocation holds this, the value, and the key. */
struct entry {
    uint64_t hash;
    size_t index, key_size, value_size;
    max_align_t value[];
};

static struct entry *entry_of(const void *value) {
    return (struct entry *)((char *)value - offsetof(struct entry, value));
}

const void *map_key(const void *value) {
    return (const char *)value + entry_of(value)->value_size;
}

/* The place that holds this key, or the free one that is to hold it. */
static void **place_of(const struct map *map, uint64_t hash, const void *key, size_t key_size) {
    /* FNV's low bits depend only on the low bits of the key's bytes. */
    for (size_t i = hash ^ hash >> 32;; i++) {
        void **place = &map->table[i & (map->table_size - 1)];
        if (*place == NULL) {
            return place;
        }
        const struct entry *entry = entry_of(*place);
        if (entry->hash == hash && entry->key_size == key_size && memcmp(map_key(*place), key, key_size) == 0) {
            return place;
        }
    }
}

/* The table stays at most half full. */
static bool make_room(struct map *map) {
    if (2 * (map_count(map) + 1) <= map->table_size) {
        return true;
    }
    size_t size = map->table_size == 0 ? FIRST_TABLE_SIZE : 2 * map->table_size;
    void **table = calloc(size, sizeof *table);
    if (table == NULL) {
        return false;
    }
    free(map->table);
    map->table = table;
    map->table_size = size;
    VECTOR_FOR(value, &map->values) {
        const struct entry *entry = entry_of(*value);
        *place_of(map, entry->hash, map_key(*value), entry->key_size) = *value;
    }
    return true;
}

void *map_find(const struct map *map, const void *key, size_t key_size) {
    return map->table_size == 0 ? NULL : *place_of(map, hash_bytes(HASH_START, key, key_size), key, key_size);
}

void *map_slot(struct map *map, const void *key, size_t key_size, size_t value_size) {
    if (!make_room(map)) {
        return NULL;
    }
    uint64_t hash = hash_bytes(HASH_START, key, key_size);
    void **place = place_of(map, hash, key, key_size);
    if (*place != NULL) {
        return *place;
    }
    struct entry *entry = calloc(1, sizeof *entry + value_size + key_size);
    if (entry == NULL || !VECTOR_PUSH(&map->values, entry->value)) {
        free(entry);
        return NULL;
    }
    *entry = (struct entry){hash, map_count(map) - 1, key_size, value_size};
    memcpy((char *)entry->value + value_size, key, key_size);
    *place = entry->value;
    return entry->value;
}

void *map_next(const struct map *map, const void *value) {
    size_t index = value == NULL ? 0 : entry_of(value)->index + 1;
    return index < map_count(map) ? map->values.items[index] : NULL;
}

void map_free(struct map *map) {
    VECTOR_FOR(value, &map->values) {
        free(entry_of(*value));
    }
    VECTOR_FREE(&map->values);
    free(map->table);
    *map = (struct map){0};
}
