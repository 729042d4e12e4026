/*
 * A hash map from a run of bytes to a value. A value starts zeroed, and keeps its address until the map is freed.
 * A key that is a struct must have no padding.
 *
 *     struct map ops = {0};
 *     struct op *op = MAP_SLOT(&ops, &id, struct op);
 *     MAP_FOR(struct op, each, &ops) { ... }
 *     map_free(&ops);
 */
#pragma once

#include <stdint.h>

#include "util/vector.h"

struct map {
    VECTOR(void *) values; /* in the order in which they were added */
    void **table;          /* the same values by hash, with null for a free place */
    size_t table_size;     /* zero, or a power of two */
};

/* Null if there is none. */
void *map_find(const struct map *map, const void *key, size_t key_size);

/* The key's value, which is added if there is none. Null if memory ran out. */
void *map_slot(struct map *map, const void *key, size_t key_size, size_t value_size);

/* The map's own copy of a value's key. It is not aligned. */
const void *map_key(const void *value);

/* It does not free what the values point to. */
void map_free(struct map *map);

static inline size_t map_count(const struct map *map) {
    return map->values.count;
}

/* These take a pointer to the key. */
#define MAP_FIND(map, key) map_find(map, key, sizeof *(key))
#define MAP_SLOT(map, key, type) ((type *)map_slot(map, key, sizeof *(key), sizeof(type)))

/* `value` points to each value in turn, oldest first. The map must not grow meanwhile. */
#define MAP_FOR(type, value, map) \
    for (type *value = map_next(map, NULL); (value) != NULL; (value) = map_next(map, value))

/* The value that was added after this one, or with null the first. Null at the end. */
void *map_next(const struct map *map, const void *value);
