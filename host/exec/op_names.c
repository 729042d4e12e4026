#include "host/exec/op_names.h"

#include "util/scanner.h"

#define ENTRIES_VARIABLE "TT_METAL_INSPECTOR_LOG_RUNTIME_ENTRIES"
#define SPECS_VARIABLE "TT_METAL_INSPECTOR_CAPTURE_TENSOR_SPECS"
#define WORKLOAD_ENTRY "- mesh_workload_" /* which some releases write too */
#define ID_KEY "    runtime_id: "
#define NAME_KEY "    name: "
#define MAX_OP (1u << 26)

/* A tt-metal that was built with Tracy may send `id << CHIP_BITS | chip`. */
#define CHIP_BITS 10u

void op_names_add_variables(const char *const *inherited, struct words *environment) {
    if (environment_get(inherited, ENTRIES_VARIABLE) != NULL) {
        return;
    }
    words_add(environment, ENTRIES_VARIABLE "=1");
    /* They would make the log six times as large. */
    if (environment_get(inherited, SPECS_VARIABLE) == NULL) {
        words_add(environment, SPECS_VARIABLE "=0");
    }
}

static const char *keep_name(struct op_names *names, const char *name) {
    const void *slot = map_slot(&names->names, name, strlen(name) + 1, 1);
    return slot == NULL ? NULL : map_key(slot);
}

static bool starts_with(const char *line, const char *start) {
    return strncmp(line, start, strlen(start)) == 0;
}

static void take_line(struct op_names *names, const char *line) {
    if (line[0] != ' ') {
        names->entry_op = 0;
        names->has_op_entries |= !starts_with(line, WORKLOAD_ENTRY);
    } else if (starts_with(line, ID_KEY)) {
        names->entry_op = (uint32_t)min_u64(strtoull(line + strlen(ID_KEY), NULL, 10), MAX_OP);
    } else if (starts_with(line, NAME_KEY) && names->entry_op != 0 && names->entry_op < MAX_OP) {
        const char **slot = VECTOR_SLOT(&names->ops, names->entry_op);
        if (slot != NULL) {
            *slot = keep_name(names, line + strlen(NAME_KEY));
        }
    }
}

static void read_new_entries(struct op_names *names) {
    SCOPED_MEMORY char *line = NULL;
    size_t capacity = 0;
    if (names->log == NULL || fseeko(names->log, names->offset, SEEK_SET) != 0) {
        return;
    }
    for (ssize_t length = 0; (length = getline(&line, &capacity, names->log)) > 0 && line[length - 1] == '\n';) {
        names->offset += length;
        line[length - 1] = 0;
        take_line(names, line);
    }
}

void op_names_follow(struct op_names *names, const char *path) {
    read_new_entries(names);
    if (names->log != NULL) {
        fclose(names->log);
    }
    names->log = fopen(path, "re");
    names->offset = 0;
}

static const char *name_of(const struct op_names *names, uint32_t id) {
    return id < names->ops.count ? names->ops.items[id] : NULL;
}

uint32_t op_names_plain_id(const struct op_names *names, uint32_t op) {
    return names->numbering == OPS_WITH_CHIP ? op >> CHIP_BITS : op;
}

struct number_range op_names_marks(const struct op_names *names, uint32_t first_id, uint32_t last_id) {
    const uint32_t bits = names->numbering == OPS_WITH_CHIP ? CHIP_BITS : 0;
    return (struct number_range){first_id << bits, ((last_id + 1) << bits) - 1};
}

bool op_names_knows_marks(const struct op_names *names, uint32_t last_id) {
    return names->numbering != OPS_UNSEEN || last_id >> CHIP_BITS == 0;
}

const char *op_names_find_plain(struct op_names *names, uint32_t id) {
    if (name_of(names, id) == NULL) {
        read_new_entries(names);
    }
    return name_of(names, id);
}

uint32_t op_names_end(struct op_names *names) {
    read_new_entries(names);
    return (uint32_t)names->ops.count;
}

const char *op_names_find(struct op_names *names, uint32_t op) {
    op_names_find_plain(names, op_names_plain_id(names, op));
    /* The first op tells the two forms apart: later, a number can be valid in both. */
    if (names->numbering == OPS_UNSEEN && name_of(names, op) != NULL) {
        names->numbering = OPS_PLAIN;
    } else if (names->numbering == OPS_UNSEEN && name_of(names, op >> CHIP_BITS) != NULL) {
        names->numbering = OPS_WITH_CHIP;
    }
    return name_of(names, op_names_plain_id(names, op));
}

bool op_names_are_unreadable(const struct op_names *names) {
    return names->has_op_entries && map_count(&names->names) == 0;
}

void op_names_free(struct op_names *names) {
    map_free(&names->names);
    VECTOR_FREE(&names->ops);
    if (names->log != NULL) {
        fclose(names->log);
    }
}
