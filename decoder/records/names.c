#include "decoder/records/names.h"

#include <search.h>
#include <stdlib.h>

#define TREE_NODE_BYTES 64u /* about what a node and its allocations take */

struct named {
    uint64_t key;
    const char *texts[OP_PART_COUNT]; /* a kernel has only the first */
};

static int compare_entries(const void *a, const void *b) {
    const struct named *left = a;
    const struct named *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(a, b);
}

/* Returns the tree's item that equals `wanted`, after adding a copy if there was none. Null if memory ran out. */
static void *find_or_add(struct names *names, void **tree, const void *wanted, size_t size, __compar_fn_t compare) {
    void **node = tfind(wanted, tree, compare);
    if (node != NULL) {
        return *node;
    }
    void *copy = malloc(size);
    if (copy == NULL || tsearch(memcpy(copy, wanted, size), tree, compare) == NULL) {
        free(copy);
        return NULL;
    }
    names->bytes += size + TREE_NODE_BYTES;
    return copy;
}

bool names_learn(struct names *names, const struct event *event, struct dprint_error *error) {
    uint64_t part = event->type == EVENT_OP ? event->part : 0;
    if (part >= OP_PART_COUNT || names->bytes > MAX_NAMES_BYTES) {
        return true;
    }
    char text[MAX_NAME_BYTES + 1] = "";
    if (event->size != 0) {
        memcpy(text, event->data, min_u64(event->size, MAX_NAME_BYTES));
    }
    struct named *entry = find_or_add(names, event->type == EVENT_OP ? &names->ops : &names->kernels,
                                      &(struct named){.key = event->subject}, sizeof *entry, compare_entries);
    const char *kept = find_or_add(names, &names->strings, text, strlen(text) + 1, compare_strings);
    if (entry == NULL || kept == NULL) {
        return fail_memory(error);
    }
    entry->texts[part] = *kept == 0 ? NULL : kept;
    return true;
}

static const char *find_text(void *const *tree, uint64_t key, size_t index) {
    struct named *const *node = tfind(&(struct named){.key = key}, tree, compare_entries);
    return node == NULL ? NULL : (*node)->texts[index];
}

const char *names_kernel(const struct names *names, uint64_t key) {
    return find_text(&names->kernels, key, 0);
}

const char *names_op(const struct names *names, uint64_t op, enum op_part part) {
    return find_text(&names->ops, op, part);
}

void names_free(struct names *names) {
    tdestroy(names->kernels, free);
    tdestroy(names->ops, free);
    tdestroy(names->strings, free);
    *names = (struct names){0};
}
