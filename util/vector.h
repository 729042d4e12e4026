/*
 * A growing array of one type. It starts zeroed:
 *
 *     SCOPED_MEMORY VECTOR(uint32_t) ids = {0};
 *     VECTOR_PUSH(&ids, 7);
 *     VECTOR_FOR(id, &ids) { ... *id ... }
 *
 * A failed allocation sets `failed` for good, so a caller may push many items and check once.
 * The macros evaluate `vector` more than once.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#include "util/scoped.h"

#define VECTOR(type) \
    struct { \
        type *items; \
        size_t count, capacity; \
        bool failed; \
    }

/* Returns the storage, moved if it had to grow. If memory ran out, it is unchanged and `*failed` is set. */
void *vector_grow(void *items, size_t *capacity, bool *failed, size_t needed, size_t item_size);

/* Zeroes the items from `*count` up to `wanted`, and counts them. There must be room. */
void vector_fill(void *items, size_t *count, size_t wanted, size_t item_size);

#define VECTOR_ITEM_SIZE(vector) sizeof(__typeof__(*(vector)->items))

/* Makes room for `needed` items in all. False if memory ran out. */
#define VECTOR_RESERVE(vector, needed) \
    ((needed) <= (vector)->capacity || \
     ((vector)->items = \
          vector_grow((vector)->items, &(vector)->capacity, &(vector)->failed, (needed), VECTOR_ITEM_SIZE(vector)), \
      (needed) <= (vector)->capacity))

static inline bool vector_outcome(bool ok) {
    return ok; /* a call, so that a caller may ignore the value without a warning */
}

/* Appends a copy of the value. False if memory ran out. */
#define VECTOR_PUSH(vector, ...) \
    vector_outcome(VECTOR_RESERVE(vector, (vector)->count + 1) && \
                   ((vector)->items[(vector)->count] = (__VA_ARGS__), ++(vector)->count != 0))

/* A pointer to the item with this index, after adding zeroed items up to it. Null if memory ran out. */
#define VECTOR_SLOT(vector, index) \
    ((index) < (vector)->count ? &(vector)->items[index] \
     : VECTOR_RESERVE(vector, (size_t)(index) + 1) \
         ? (vector_fill((vector)->items, &(vector)->count, (size_t)(index) + 1, VECTOR_ITEM_SIZE(vector)), \
            &(vector)->items[(vector)->count - 1]) \
         : NULL)

void *vector_last(void *items, size_t count, size_t item_size);

/* A pointer to the last item, or null if there is none. */
#define VECTOR_LAST(vector) \
    ((__typeof__((vector)->items))vector_last((vector)->items, (vector)->count, VECTOR_ITEM_SIZE(vector)))

/* `item` is a pointer to each item in turn. */
#define VECTOR_FOR(item, vector) \
    for (__typeof__(*(vector)->items) *item = (vector)->items; \
         item != NULL && item < (vector)->items + (vector)->count; item++)

#define VECTOR_FREE(vector) \
    do { \
        free((void *)(vector)->items); \
        *(vector) = (__typeof__(*(vector))){0}; \
    } while (0)
