#include "host/exec/op_names.h"

#include "util/clock.h"
#include "util/file.h"
#include "util/scanner.h"

#define ENTRIES_VARIABLE "TT_METAL_INSPECTOR_LOG_RUNTIME_ENTRIES"
#define SPECS_VARIABLE "TT_METAL_INSPECTOR_CAPTURE_TENSOR_SPECS"
#define LOG_NAME "mesh_workloads_log.yaml"
#define ID_KEY "    runtime_id: "
#define NAME_KEY "    name: "
#define MAX_OP (1u << 26)
#define REOPEN_PERIOD_NS (200 * NS_PER_MS)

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

/* Keeps the log that it has, if the process has ended. */
static void open_latest_log(struct op_names *names) {
    struct bytes path = {0};
    FILE *log = NULL;
    if (names->process != 0 && processes_find_open_file(names->process, LOG_NAME, &path)) {
        log = fopen(bytes_string(&path), "re");
    }
    if (log != NULL) {
        if (names->log != NULL) {
            fclose(names->log);
        }
        names->log = log;
    }
    names->opened_ns = monotonic_ns();
    bytes_free(&path);
}

void op_names_follow(struct op_names *names, const process_vector *processes) {
    struct bytes first = {0};
    struct bytes found = {0};
    op_names_free(names);
    VECTOR_FOR(process, processes) {
        if (!processes_find_open_file(*process, LOG_NAME, &found)) {
            continue;
        }
        if (names->process == 0) {
            names->process = *process;
            path_of(&first, "%s", bytes_string(&found));
        } else if (!file_is_same(bytes_string(&first), bytes_string(&found))) {
            names->process = 0;
            break;
        }
    }
    open_latest_log(names);
    bytes_free(&first);
    bytes_free(&found);
}

void op_names_step(struct op_names *names) {
    if (monotonic_ns() - names->opened_ns >= REOPEN_PERIOD_NS) {
        open_latest_log(names);
    }
}

static const char *keep_name(struct op_names *names, const char *name) {
    VECTOR_FOR(known, &names->names) {
        if (strcmp(*known, name) == 0) {
            return *known;
        }
    }
    char *copy = strdup(name);
    if (copy == NULL || !VECTOR_PUSH(&names->names, copy)) {
        free(copy);
        return NULL;
    }
    return copy;
}

static void take_line(struct op_names *names, const char *line) {
    if (line[0] == '-') {
        names->entry_op = 0;
    } else if (strncmp(line, ID_KEY, strlen(ID_KEY)) == 0) {
        names->entry_op = (uint32_t)min_u64(strtoull(line + strlen(ID_KEY), NULL, 10), MAX_OP);
    } else if (strncmp(line, NAME_KEY, strlen(NAME_KEY)) == 0 && names->entry_op != 0 && names->entry_op < MAX_OP) {
        const char **slot = VECTOR_SLOT(&names->ops, names->entry_op);
        if (slot != NULL) {
            *slot = keep_name(names, line + strlen(NAME_KEY));
        }
    }
}

/* tt-metal starts the log anew when it opens its chips again. An entry's last line has the time, and so is unique. */
static void seek_to_unread(struct op_names *names, FILE *log) {
    bool same = fseeko(log, (off_t)(names->offset - names->tail.size), SEEK_SET) == 0;
    for (size_t i = 0; same && i < names->tail.size; i++) {
        same = fgetc(log) == (uint8_t)names->tail.data[i];
    }
    if (!same) {
        names->offset = 0;
        names->tail.size = 0;
        fseeko(log, 0, SEEK_SET);
    }
}

static void read_new_entries(struct op_names *names) {
    open_latest_log(names);
    FILE *log = names->log;
    if (log == NULL) {
        return;
    }
    char *line = NULL;
    size_t capacity = 0;
    seek_to_unread(names, log);
    for (ssize_t length = 0; (length = getline(&line, &capacity, log)) > 0 && line[length - 1] == '\n';) {
        names->offset += (uint64_t)length;
        names->tail.size = 0;
        bytes_append(&names->tail, line, (size_t)length);
        line[length - 1] = 0;
        take_line(names, line);
    }
    free(line);
}

static const char *name_of(const struct op_names *names, uint32_t id) {
    return id < names->ops.count ? names->ops.items[id] : NULL;
}

uint32_t op_names_plain_id(const struct op_names *names, uint32_t op) {
    return names->numbering == OPS_WITH_CHIP ? op >> CHIP_BITS : op;
}

const char *op_names_find(struct op_names *names, uint32_t op) {
    if (name_of(names, op_names_plain_id(names, op)) == NULL) {
        read_new_entries(names);
    }
    /* The first op tells the two forms apart: later, a number can be valid in both. */
    if (names->numbering == OPS_UNSEEN && name_of(names, op) != NULL) {
        names->numbering = OPS_PLAIN;
    } else if (names->numbering == OPS_UNSEEN && name_of(names, op >> CHIP_BITS) != NULL) {
        names->numbering = OPS_WITH_CHIP;
    }
    return name_of(names, op_names_plain_id(names, op));
}

void op_names_free(struct op_names *names) {
    VECTOR_FOR(name, &names->names) {
        free(*name);
    }
    VECTOR_FREE(&names->names);
    VECTOR_FREE(&names->ops);
    if (names->log != NULL) {
        fclose(names->log);
    }
    bytes_free(&names->tail);
    *names = (struct op_names){0};
}
