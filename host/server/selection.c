#include "host/server/selection.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "util/scanner.h"
#include "util/utf8.h"

#define CHIPS_VARIABLE VARIABLE_PREFIX "CHIPS"
#define NODES_VARIABLE VARIABLE_PREFIX "NODES"
#define MESH_VARIABLE VARIABLE_PREFIX "MESH_COORDS"
#define RISCS_VARIABLE VARIABLE_PREFIX "RISCVS"
#define DRAM_VARIABLE VARIABLE_PREFIX "DRAM_CORES"
#define TENSIX_VARIABLE VARIABLE_PREFIX "CORES"
#define ETHERNET_VARIABLE VARIABLE_PREFIX "ETH_CORES"

static const char *const core_variables[] = FOR_ALL_CORE_TYPES(TENSIX_VARIABLE, ETHERNET_VARIABLE);

static const char *const known_variables[] = {
    TENSIX_VARIABLE, ETHERNET_VARIABLE, CHIPS_VARIABLE,         NODES_VARIABLE,  MESH_VARIABLE,
    RISCS_VARIABLE,  FILE_VARIABLE,     FILE_PER_RISC_VARIABLE, PREFIX_VARIABLE, DRAM_VARIABLE,
};

static void warn_if_unknown(struct bytes *warnings, const char *entry) {
    const size_t prefix_size = strlen(VARIABLE_PREFIX);
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(entry, "="), entry);
    if (strncasecmp(name, VARIABLE_PREFIX, prefix_size) != 0) {
        return;
    }
    for (size_t i = 0; i < COUNT_OF(known_variables); i++) {
        if (strcmp(name, known_variables[i]) == 0) {
            return;
        }
    }
    utf8_append_printable(warnings, name);
    bytes_append_string(warnings,
                        " is not a known variable, and has no effect. After " VARIABLE_PREFIX " comes one of");
    for (size_t i = 0; i + 1 < COUNT_OF(known_variables); i++) {
        bytes_printf(warnings, "%s %s", i == 0 ? "" : ",", known_variables[i] + prefix_size);
    }
    bytes_append_char(warnings, 0);
}

static bool read_cores(struct dprint_selection *selection, const char *const *environment, struct dprint_error *error) {
    bool named = false;
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        const char *text = environment_get(environment, core_variables[type]);
        if (text != NULL && !core_list_parse(&selection->cores[type], core_variables[type], text, error)) {
            return false;
        }
        named |= text != NULL;
    }
    selection->names_cores = named;
    selection->narrows |= named;
    for (size_t type = 0; !named && type < DPRINT_CORE_TYPE_COUNT; type++) {
        selection->cores[type].workers = selection->cores[type].dispatchers = true;
    }
    return environment_get(environment, DRAM_VARIABLE) == NULL ||
           dprint_fail(error, DPRINT_ERROR_USAGE,
                       DRAM_VARIABLE " is set, but tt-dprint serves only Tensix and Ethernet cores. Unset it");
}

static bool read_chips(struct dprint_selection *selection, const char *const *environment, struct dprint_error *error) {
    const char *chips = environment_get(environment, CHIPS_VARIABLE);
    const char *nodes = environment_get(environment, NODES_VARIABLE);
    const char *places = environment_get(environment, MESH_VARIABLE);
    if ((chips != NULL) + (nodes != NULL) + (places != NULL) > 1) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           CHIPS_VARIABLE ", " NODES_VARIABLE " and " MESH_VARIABLE
                                          " are mutually exclusive. Set one of them");
    }
    if (nodes == NULL && places == NULL) {
        return chips == NULL || number_list_parse(&selection->chips, CHIPS_VARIABLE, chips, error);
    }
    selection->by_node = nodes != NULL;
    const char *name = selection->by_node ? NODES_VARIABLE : MESH_VARIABLE;
    bool ok = mesh_list_parse(&selection->mesh, selection->by_node, name, selection->by_node ? nodes : places, error);
    selection->mesh_variable = selection->mesh.workers ? NULL : name;
    return ok;
}

struct dprint_selection *dprint_selection_create(const char *const *environment, struct dprint_error *error) {
    struct dprint_selection *selection = calloc(1, sizeof *selection);
    if (selection == NULL) {
        fail_memory(error);
        return NULL;
    }
    const char *riscs = environment_get(environment, RISCS_VARIABLE);
    selection->riscs = ALL_RISCS;
    selection->narrows = riscs != NULL || environment_get(environment, CHIPS_VARIABLE) != NULL;
    selection->slow_dispatch = environment_get(environment, "TT_METAL_SLOW_DISPATCH_MODE") != NULL;
    for (const char *const *entry = environment; entry != NULL && *entry != NULL; entry++) {
        warn_if_unknown(&selection->warnings, *entry);
    }
    if (read_cores(selection, environment, error) && read_chips(selection, environment, error) &&
        (riscs == NULL || risc_list_parse(&selection->riscs, RISCS_VARIABLE, riscs, error))) {
        return selection;
    }
    dprint_selection_destroy(selection);
    return NULL;
}

void dprint_selection_destroy(struct dprint_selection *selection) {
    if (selection == NULL) {
        return;
    }
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        VECTOR_FREE(&selection->cores[type].rectangles);
    }
    VECTOR_FREE(&selection->chips);
    VECTOR_FREE(&selection->mesh.rectangles);
    bytes_free(&selection->warnings);
    free(selection);
}

bool environment_agrees(const char *const *environment, const char *name) {
    const char *theirs = environment_get(environment, name);
    const char *ours = environment_get(own_environment(), name);
    return theirs == NULL || ours == NULL ? theirs == ours : strcmp(theirs, ours) == 0;
}

bool environment_selects_as_ours(const char *const *environment) {
    static const char *const names[] = {TENSIX_VARIABLE, ETHERNET_VARIABLE, DRAM_VARIABLE, CHIPS_VARIABLE,
                                        NODES_VARIABLE,  MESH_VARIABLE,     RISCS_VARIABLE};
    bool agrees = true;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        agrees &= environment_agrees(environment, names[i]);
    }
    return agrees;
}

static uint32_t riscs_of(const struct dprint_selection *selection, struct dprint_core core, bool dispatch) {
    uint32_t chip = core.chip;
    if (selection->hidden_chips != 0) {
        chip -= (uint32_t)__builtin_popcountll(selection->hidden_chips & ((1ull << chip % 64) - 1));
    }
    bool included = number_list_has(&selection->chips, chip) &&
                    core_list_has(&selection->cores[core.type], core.x, core.y, dispatch);
    return included ? selection->riscs.masks[core.type] : 0;
}

bool dprint_selection_includes(const struct dprint_selection *selection, const struct dprint_source *source) {
    return (riscs_of(selection, source->core, source->dispatch) >> source->risc & 1) != 0;
}

/* A chip's place as the mesh variable names it. The chips of one mesh count row by row. */
static bool find_place(const struct dprint_selection *selection, const struct dprint_device *device, uint32_t index,
                       uint32_t place[2]) {
    const struct dprint_chip *chip = dprint_device_chip(device, index);
    uint32_t columns = 1;
    VECTOR_FOR(other, &device->chips) {
        columns = other->mesh_column < columns ? columns : other->mesh_column + 1;
    }
    place[0] = selection->by_node ? 0 : chip->mesh_row;
    place[1] = chip->mesh_column + (selection->by_node ? chip->mesh_row * columns : 0);
    return chip->in_mesh || dprint_device_chip_count(device) == 1;
}

static bool mesh_has_chip(const struct dprint_selection *selection, const struct dprint_device *device, uint32_t chip) {
    uint32_t place[2];
    if (selection->is_placed_by_metal) {
        return (selection->unnamed_chips >> chip % 64 & 1) == 0;
    }
    return find_place(selection, device, chip, place) && core_list_has(&selection->mesh, place[0], place[1], false);
}

bool selection_core_dispatches(const struct dprint_selection *selection, const struct dprint_device *device,
                               struct dprint_core core) {
    return (selection == NULL || !selection->slow_dispatch) && device_core_dispatches(device, core);
}

uint32_t selection_riscs(const struct dprint_selection *selection, const struct dprint_device *device,
                         struct dprint_core core) {
    uint32_t present = arch_risc_mask(device_arch(device, core.chip), core.type);
    if (selection == NULL) {
        return present;
    }
    if (selection->mesh_variable != NULL && !mesh_has_chip(selection, device, core.chip)) {
        return 0;
    }
    return present & riscs_of(selection, core, selection_core_dispatches(selection, device, core));
}

static bool check_mesh(const struct dprint_selection *selection, const struct dprint_device *device,
                       struct dprint_error *error) {
    VECTOR_FOR(named, &selection->mesh.rectangles) {
        bool found = false;
        for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
            uint32_t place[2];
            if (!find_place(selection, device, chip, place)) {
                return dprint_fail(error, DPRINT_ERROR_USAGE,
                                   "%s cannot be applied: only tt-metal knows where in its mesh it puts these chips, "
                                   "and it tells only `exec`. Use " CHIPS_VARIABLE,
                                   selection->mesh_variable);
            }
            found |= place[0] == named->x1 && place[1] == named->y1;
        }
        if (!found) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               selection->by_node
                                   ? "%s names (M%u,D%u), where there is no chip. `tt-dprint info` lists the chips"
                                   : "%s names (%u,%u), where there is no chip. `tt-dprint info` lists the chips",
                               selection->mesh_variable, named->x1, named->y1);
        }
    }
    return true;
}

static void warn_of_missing_core(const struct dprint_selection *selection, const struct dprint_device *device,
                                 uint32_t type, struct bytes *warnings) {
    for (uint32_t chip = 0; chip < dprint_device_chip_count(device); chip++) {
        VECTOR_FOR(named, &selection->cores[type].rectangles) {
            if (number_list_has(&selection->chips, chip) && chip_is_usable(dprint_device_chip(device, chip)) &&
                !device_has_core(device, (struct dprint_core){chip, type, named->x1, named->y1})) {
                bytes_printf(
                    warnings,
                    "%s names (%u,%u), but chip %u has %s, counted from (0,0). Cores that it lacks are skipped%c",
                    core_variables[type], named->x1, named->y1, chip,
                    chip_grid_name(dprint_device_chip(device, chip), type).text, 0);
                return;
            }
        }
    }
}

bool selection_check(const struct dprint_selection *selection, const struct dprint_device *device,
                     struct bytes *warnings, struct dprint_error *error) {
    if (selection == NULL) {
        return true;
    }
    uint32_t chips = dprint_device_chip_count(device);
    bytes_append(warnings, selection->warnings.data, selection->warnings.size);
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        warn_of_missing_core(selection, device, type, warnings);
    }
    VECTOR_FOR(range, &selection->chips) {
        if (range->last >= chips) {
            bytes_printf(warnings, CHIPS_VARIABLE " names chip %u, but the device has %u chip%s, counted from 0%c",
                         range->last, chips, plural(chips), 0);
            break;
        }
    }
    return (selection->is_placed_by_metal || check_mesh(selection, device, error)) &&
           (!warnings->failed || fail_memory(error));
}
