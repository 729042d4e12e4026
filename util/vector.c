#include "util/vector.h"

#include <string.h>

void *vector_grow(void *items, size_t *capacity, bool *failed, size_t needed, size_t item_size) {
    size_t wanted = needed > 2 * *capacity ? needed : 2 * *capacity;
    void *grown = reallocarray(items, wanted, item_size);
    if (grown == NULL) {
        *failed = true;
        return items;
    }
    *capacity = wanted;
    return grown;
}

void vector_fill(void *items, size_t *count, size_t wanted, size_t item_size) {
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
}

void *vector_last(void *items, size_t count, size_t item_size) {
    return count == 0 ? NULL : (char *)items + (count - 1) * item_size;
}
