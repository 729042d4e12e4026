#include "host/exec/op_labels.h"

#include <fcntl.h>
#include <unistd.h>

#include "util/file.h"
#include "util/processes.h"

enum field { FIELD_OP, FIELD_CALL, FIELD_LABEL, FIELD_CALLERS, FIELD_INPUTS, FIELD_RESULTS, FIELD_COUNT };
_Static_assert(FIELD_COUNT == LABEL_FIELD_COUNT, "room for each field");

/* A file that the process does not have open was left by an earlier one with its id. */
void op_labels_open(struct op_labels *labels, const char *folder, pid_t process) {
    SCOPED_FD int file = open(path_of(&labels->path, "%s/labels.%d", folder, process), O_RDONLY | O_CLOEXEC);
    if (file >= 0 && !processes_has_open(process, file)) {
        unlink(bytes_string(&labels->path));
    }
}

/* Returns false if the next entry is not whole yet. */
static bool read_entry(struct op_labels *labels) {
    for (enum field field = FIELD_OP; field < FIELD_COUNT; field++) {
        ssize_t size = getdelim(&labels->fields[field], &labels->capacities[field], 0, labels->file);
        if (size <= 0 || labels->fields[field][size - 1] != 0) {
            return false;
        }
    }
    return true;
}

static void read_new_entries(struct op_labels *labels) {
    fseek(labels->file, labels->end, SEEK_SET);
    while (read_entry(labels)) {
        struct op_range range = {(uint32_t)strtoul(labels->fields[FIELD_OP], NULL, 10), labels->end, 0};
        if (*labels->fields[FIELD_RESULTS] != 0 && labels->ranges.count != 0) {
            labels->ranges.items[labels->ranges.count - 1].results_offset = labels->end;
        }
        /* An equal id follows a call that launched nothing. */
        while (labels->ranges.count != 0 && labels->ranges.items[labels->ranges.count - 1].first_op >= range.first_op) {
            labels->ranges.count--;
        }
        VECTOR_PUSH(&labels->ranges, range);
        labels->end = ftell(labels->file);
    }
}

/* How many ranges begin at or before the op. */
static size_t count_ranges_up_to(const struct op_labels *labels, uint32_t op) {
    size_t low = 0;
    for (size_t high = labels->ranges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (labels->ranges.items[middle].first_op <= op) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static const char *null_if_empty(const char *text) {
    return *text == 0 ? NULL : text;
}

static bool read_entry_at(struct op_labels *labels, long offset) {
    return fseek(labels->file, offset, SEEK_SET) == 0 && read_entry(labels);
}

struct op_texts op_labels_find(struct op_labels *labels, uint32_t op) {
    if (labels->file == NULL && (labels->file = fopen(bytes_string(&labels->path), "re")) == NULL) {
        return (struct op_texts){0};
    }
    read_new_entries(labels);
    const size_t count = count_ranges_up_to(labels, op);
    if (count == 0) {
        return (struct op_texts){0};
    }
    const struct op_range range = labels->ranges.items[count - 1];
    labels->results.size = 0;
    if (range.results_offset != 0 && read_entry_at(labels, range.results_offset)) {
        bytes_append_string(&labels->results, labels->fields[FIELD_RESULTS]);
    }
    if (!read_entry_at(labels, range.offset)) {
        return (struct op_texts){0};
    }
    return (struct op_texts){.call = null_if_empty(labels->fields[FIELD_CALL]),
                             .label = null_if_empty(labels->fields[FIELD_LABEL]),
                             .callers = null_if_empty(labels->fields[FIELD_CALLERS]),
                             .inputs = null_if_empty(labels->fields[FIELD_INPUTS]),
                             .results = null_if_empty(bytes_string(&labels->results))};
}

void op_labels_close(struct op_labels *labels) {
    if (labels->file != NULL) {
        fclose(labels->file);
    }
    for (enum field field = FIELD_OP; field < FIELD_COUNT; field++) {
        free(labels->fields[field]);
    }
    VECTOR_FREE(&labels->ranges);
    bytes_free(&labels->path);
    bytes_free(&labels->results);
}
