#include "host/exec/process_table.h"

#include "host/device/visible.h"
#include "util/processes.h"

struct metal_process *process_table_find_by_pid(const struct process_table *table, pid_t pid) {
    VECTOR_FOR(process, &table->processes) {
        if ((*process)->pid == pid && !(*process)->was_replaced) {
            return *process;
        }
    }
    return NULL;
}

/* A process that lacks the preloaded library is known only by the compilers that it starts. */
static pid_t find_builder(const struct process_table *table, pid_t compiler) {
    SCOPED(bytes) library = {0};
    for (pid_t pid = compiler; pid > 1 && pid != getpid(); pid = processes_parent(pid)) {
        if (process_table_find_by_pid(table, pid) != NULL || processes_find_library(pid, METAL_LIBRARY, &library)) {
            return pid;
        }
    }
    return processes_parent(compiler);
}

struct metal_process *process_table_find(struct process_table *table, const struct process_request *request) {
    const bool is_build = request->kind == REQUEST_BUILD;
    const pid_t pid = is_build ? find_builder(table, request->sender) : request->sender;
    struct metal_process *process = process_table_find_by_pid(table, pid);
    if (process != NULL && !is_build && request->text[0] == FIRST_REQUEST) {
        process->was_replaced = true;
        process = NULL;
    }
    const bool is_new = process == NULL;
    if (is_new) {
        process = calloc(1, sizeof *process);
        if (process == NULL || !VECTOR_PUSH(&table->processes, process)) {
            free(process);
            return NULL;
        }
        process->pid = pid;
    }
    process->has_asked |= !is_build;
    if (is_new || (request->kind == REQUEST_VARIABLES && process->number == 0)) {
        metal_process_take_variables(process, request->environment, table->builds, table->service);
    }
    return process;
}

/* A simulator has nothing to open. */
static uint64_t simulated_chips_of(const struct dprint_device *device, struct metal_process *process) {
    const uint32_t count = min_u32(dprint_device_chip_count(device), MAX_PCI_CHIPS);
    const char *const *environment = (const char *const *)words_list(&process->environment);
    struct dprint_error ignored;
    uint64_t chips = 0;
    if (environment_get(own_environment(), VISIBLE_VARIABLE) == NULL &&
        visible_parse(environment_get(environment, VISIBLE_VARIABLE), NULL, count, &chips, &ignored)) {
        return chips;
    }
    return UINT64_MAX >> (MAX_PCI_CHIPS - count);
}

static const struct dprint_selection *selection_of(const struct metal_process *process) {
    return process == NULL ? NULL : process->selection;
}

static void route_output(struct process_table *table, uint32_t chip, struct output *output) {
    struct dprint_error error;
    if (!show_route_chip(&table->service->show, chip, output, &error)) {
        service_fail(table->service, &error);
    }
}

static void take_chip_away(struct process_table *table, uint32_t chip) {
    route_output(table, chip, NULL);
    server_set_chip_used(table->service->server, chip, false);
    table->owners.items[chip].process = NULL;
}

static void give_chip(struct process_table *table, uint32_t chip, struct metal_process *process, bool before_firmware) {
    struct dprint_server *server = table->service->server;
    struct chip_owner *owner = &table->owners.items[chip];
    if (owner->process != process) {
        owner->process = process;
        server_set_process(server, chip, process->number, (uint32_t)process->pid);
        route_output(table, chip, process->output);
    }
    if (before_firmware) {
        if (selection_of(owner->selector) != process->selection) {
            server_select(server, chip, process->selection);
        }
        owner->selector = process;
    }
    server_set_chip_used(server, chip, true);
}

static bool is_needed(const struct process_table *table, const struct metal_process *process) {
    VECTOR_FOR(owner, &table->owners) {
        if (owner->process == process || owner->selector == process) {
            return true;
        }
    }
    return metal_process_lives(process);
}

static void forget_ended(struct process_table *table, const struct metal_process *kept) {
    for (size_t i = table->processes.count; i-- > 0;) {
        struct metal_process *process = table->processes.items[i];
        if (process != kept && !is_needed(table, process)) {
            table->processes.items[i] = table->processes.items[--table->processes.count];
            metal_process_destroy(process, table->service);
        }
    }
}

bool process_table_give_chips(struct process_table *table, struct metal_process *process, bool before_firmware) {
    const struct dprint_device *device = table->service->device;
    const uint64_t chips =
        table->cards->are_used ? cards_take(table->cards, process->pid) : simulated_chips_of(device, process);
    const uint32_t count = min_u32(dprint_device_chip_count(device), MAX_PCI_CHIPS);
    if (VECTOR_SLOT(&table->owners, count - 1) == NULL) {
        return false;
    }
    if (!table->cards->are_used) {
        server_flush(table->service->server); /* a card is emptied as it changes hands */
    }
    for (uint32_t chip = 0; chip < count; chip++) {
        const struct metal_process *owner = table->owners.items[chip].process;
        if (owner != process && ((chips >> chip & 1) != 0 || owner == NULL || !metal_process_lives(owner))) {
            take_chip_away(table, chip);
        }
    }
    if (process->number == 0) {
        process->number = ++table->opened_count;
        metal_process_begin(process, chips, table->control->folder.data, table->service);
    }
    for (uint32_t chip = 0; chip < count; chip++) {
        if ((chips >> chip & 1) != 0) {
            give_chip(table, chip, process, before_firmware);
        }
    }
    forget_ended(table, process);
    return chips != 0;
}

void process_table_name_op(struct process_table *table, uint32_t number, uint32_t op) {
    VECTOR_FOR(process, &table->processes) {
        if (number != 0 && (*process)->number == number) {
            metal_process_name_op(*process, op, table->service->server);
        }
    }
}

pid_t process_table_find_living(const struct process_table *table) {
    VECTOR_FOR(process, &table->processes) {
        if (metal_process_lives(*process)) {
            return (*process)->pid;
        }
    }
    return 0;
}

void process_table_clear(struct process_table *table) {
    for (uint32_t chip = 0; chip < table->owners.count; chip++) {
        route_output(table, chip, NULL);
    }
    VECTOR_FOR(process, &table->processes) {
        metal_process_destroy(*process, table->service);
    }
    VECTOR_FREE(&table->processes);
    VECTOR_FREE(&table->owners);
}
