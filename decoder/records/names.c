#include "decoder/records/names.h"

#define MAP_ENTRY_BYTES 96u /* about what an entry takes beside its text */

struct process_op {
    uint64_t process, op;
};

const char *names_keep_text(struct names *names, const void *bytes, size_t count) {
    char text[MAX_NAME_BYTES + 1] = "";
    if (count != 0) {
        memcpy(text, bytes, min_u64(count, MAX_NAME_BYTES));
    }
    const size_t size = strlen(text) + 1;
    bool *is_counted = map_slot(&names->strings, text, size, sizeof *is_counted);
    if (is_counted == NULL) {
        return NULL;
    }
    if (!*is_counted) {
        *is_counted = true;
        names->bytes += size + MAP_ENTRY_BYTES;
    }
    return map_key(is_counted);
}

/* Where the event's text belongs. Null if memory ran out. */
static const char **find_slot(struct names *names, const struct event *event) {
    if (event->type == EVENT_KERNEL) {
        return MAP_SLOT(&names->kernels, &event->kernel, const char *);
    }
    const struct process_op key = {event->process, event->op};
    struct op_texts *texts = MAP_SLOT(&names->ops, &key, struct op_texts);
    return texts == NULL ? NULL : &texts->parts[event->part];
}

static bool is_full(const struct names *names) {
    const size_t entries = map_count(&names->kernels) + map_count(&names->ops) + map_count(&names->left_out);
    return names->bytes + entries * MAP_ENTRY_BYTES > MAX_NAMES_BYTES;
}

bool names_learn(struct names *names, const struct event *event, struct dprint_error *error) {
    if ((event->type == EVENT_OP && event->part >= OP_PART_COUNT) || is_full(names)) {
        return true;
    }
    const char **slot = find_slot(names, event);
    const char *text = names_keep_text(names, event->data, event->size);
    if (slot == NULL || text == NULL) {
        return fail_memory(error);
    }
    *slot = *text == 0 ? NULL : text;
    return true;
}

const char *names_kernel(const struct names *names, uint64_t key) {
    const char *const *name = MAP_FIND(&names->kernels, &key);
    return name == NULL ? NULL : *name;
}

struct op_texts names_op(const struct names *names, uint64_t process, uint64_t op) {
    const struct process_op key = {process, op};
    const struct op_texts *texts = op == 0 ? NULL : MAP_FIND(&names->ops, &key);
    return texts == NULL ? (struct op_texts){0} : *texts;
}

bool names_leave_out(struct names *names, const struct event *event, struct dprint_error *error) {
    const struct process_op key = {event->process, event->op};
    return is_full(names) || map_slot(&names->left_out, &key, sizeof key, 0) != NULL || fail_memory(error);
}

bool names_is_left_out(const struct names *names, uint64_t process, uint64_t op) {
    const struct process_op key = {process, op};
    return MAP_FIND(&names->left_out, &key) != NULL;
}

void names_free(struct names *names) {
    map_free(&names->left_out);
    map_free(&names->kernels);
    map_free(&names->ops);
    map_free(&names->strings);
    names->bytes = 0;
}
