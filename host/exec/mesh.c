#include "host/exec/mesh.h"

#include <limits.h>

#include "host/exec/mesh_files.h"
#include "util/file.h"
#include "util/scanner.h"

#define MAX_FILE_BYTES (16u << 20)
#define MAX_LISTED_PLACES 8u

/* tt-metal counts only the chips that the process has. */
static uint32_t metal_number(const struct process_table *table, uint32_t chip) {
    uint32_t number = 0;
    for (uint32_t other = 0; other < chip; other++) {
        number += table->owners.items[other].process == table->owners.items[chip].process;
    }
    return number;
}

static const char *load(const char *path, struct bytes *text) {
    struct dprint_error ignored;
    return file_load(path, MAX_FILE_BYTES, text, &ignored) ? bytes_string(text) : "";
}

static unsigned long number_in(const char *const *environment, const char *name, unsigned long otherwise) {
    const char *value = environment_get(environment, name);
    return value == NULL ? otherwise : strtoul(value, NULL, 10);
}

/* Each rank writes files of its own, and counts from 1 in their names. */
static void read_system_places(struct metal_process *process, bool as_nodes, mesh_place_vector *places) {
    const char *const *environment = (const char *const *)words_list(&process->environment);
    const char *logs = environment_get(environment, "TT_METAL_LOGS_PATH");
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    char host[HOST_NAME_MAX + 1] = "";
    if (logs == NULL || logs[0] != '/') {
        bytes_printf(&path, "/proc/%d/cwd/", process->pid);
    }
    bytes_printf(&path, "%s/generated/fabric/%s_%lu_of_%lu.yaml", logs != NULL ? logs : ".",
                 as_nodes ? "asic_to_fabric_node_mapping_rank" : "physical_chip_mesh_coordinate_mapping",
                 number_in(environment, "OMPI_COMM_WORLD_RANK", 0) + 1,
                 number_in(environment, "OMPI_COMM_WORLD_SIZE", 1));
    gethostname(host, sizeof host - 1);
    if (as_nodes) {
        mesh_parse_nodes(load(bytes_string(&path), &text), host, places);
    } else {
        mesh_parse_system(load(bytes_string(&path), &text), places);
    }
}

static void append_place(struct bytes *out, bool as_node, uint32_t first, uint32_t second) {
    bytes_printf(out, as_node ? "(M%u,D%u)" : "(%u,%u)", first, second);
}

/* The system's mesh may be turned against the one that a script opens, so the places that exist are worth saying. */
static void warn_of_empty_place(struct dprint_server *server, const struct dprint_selection *selection,
                                const mesh_place_vector *places) {
    VECTOR_FOR(named, &selection->mesh.rectangles) {
        bool is_found = false;
        VECTOR_FOR(place, places) {
            is_found |= place->first == named->x1 && place->second == named->y1;
        }
        if (is_found) {
            continue;
        }
        SCOPED(bytes) message = {0};
        bytes_printf(&message, "%s names ", selection->mesh_variable);
        append_place(&message, selection->by_node, named->x1, named->y1);
        bytes_append_string(&message, ", where this process has no chip. In the whole system's mesh, it has");
        for (size_t i = 0; i < places->count && i < MAX_LISTED_PLACES; i++) {
            bytes_append_string(&message, i == 0 ? " " : ", ");
            append_place(&message, selection->by_node, places->items[i].first, places->items[i].second);
        }
        bytes_append_string(&message, places->count > MAX_LISTED_PLACES ? " and more" : "");
        server_notice(server, DPRINT_WARNING, bytes_string(&message));
        return;
    }
}

void mesh_select_chips(const struct process_table *table, struct metal_process *process) {
    struct dprint_server *server = table->service->server;
    struct dprint_selection *selection = process->selection != NULL ? process->selection : table->service->selection;
    SCOPED_MEMORY mesh_place_vector places = {0};
    SCOPED(bytes) message = {0};
    if (selection->mesh_variable == NULL || selection->placed_for == process->number) {
        return;
    }
    selection->placed_for = process->number;
    read_system_places(process, selection->by_node, &places);
    if (places.count == 0) {
        bytes_printf(&message,
                     "%s is ignored: this tt-metal has not written its mesh to generated/fabric. Use " VARIABLE_PREFIX
                     "CHIPS",
                     selection->mesh_variable);
        server_notice(server, DPRINT_WARNING, bytes_string(&message));
    } else {
        warn_of_empty_place(server, selection, &places);
    }
    for (uint32_t chip = 0; chip < table->owners.count; chip++) {
        if (table->owners.items[chip].process == process) {
            const struct mesh_place *place = mesh_find_chip(&places, metal_number(table, chip));
            const bool is_named = places.count == 0 || (place != NULL && core_list_has(&selection->mesh, place->first,
                                                                                       place->second, false));
            selection->unnamed_chips = (selection->unnamed_chips & ~(1ull << chip)) | (uint64_t)!is_named << chip;
            server_select(server, chip, process->selection);
        }
    }
}

/* The log lies beside that of the ops, which is open, and so is found wherever the process has gone since. */
static bool find_place(void *context, uint32_t chip, uint32_t *row, uint32_t *column) {
    const struct process_table *table = context;
    const struct metal_process *process = chip < table->owners.count ? table->owners.items[chip].process : NULL;
    SCOPED(bytes) path = {0};
    SCOPED(bytes) text = {0};
    SCOPED_MEMORY mesh_place_vector places = {0};
    SCOPED_MEMORY char *log = process == NULL || process->names.log == NULL
                                  ? NULL
                                  : realpath(path_of(&path, "/proc/self/fd/%d", fileno(process->names.log)), NULL);
    if (log == NULL) {
        return false;
    }
    mesh_parse_opened(load(path_of(&path, "%.*s/mesh_devices_log.yaml", (int)(strrchr(log, '/') - log), log), &text),
                      &places);
    const struct mesh_place *place = mesh_find_chip(&places, metal_number(table, chip));
    if (place != NULL) {
        *row = place->first;
        *column = place->second;
    }
    return place != NULL;
}

struct mesh_source mesh_source_of(struct process_table *table) {
    return (struct mesh_source){find_place, table};
}
