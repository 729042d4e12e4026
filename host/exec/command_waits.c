#include "host/exec/command_waits.h"

#include "host/exec/ask/waits.h"
#include "util/file.h"

static struct metal_process *owner_of(const struct process_table *table, uint32_t chip) {
    return chip < table->owners.count ? table->owners.items[chip].process : NULL;
}

static struct command_state read_waits(const struct process_table *table, const struct metal_process *process) {
    if (!metal_process_lives(process)) {
        return (struct command_state){.activity = COMMAND_WORKS};
    }
    SCOPED(bytes) path = {0};
    SCOPED(bytes) file = {0};
    struct process_waits waits;
    struct dprint_error ignored;
    if (!file_load(path_of(&path, WAITS_FILE, table->control->folder.data, process->pid), sizeof waits, &file,
                   &ignored) ||
        file.size != sizeof waits) {
        return (struct command_state){.activity = COMMAND_UNKNOWN};
    }
    memcpy(&waits, file.data, sizeof waits);
    return (struct command_state){
        .activity = waits.waiting != 0     ? COMMAND_WAITS
                    : waits.listening != 0 ? COMMAND_LISTENS
                                           : COMMAND_WORKS,
        .answered = waits.answered,
    };
}

static struct command_state read_state(void *context, uint32_t chip) {
    const struct process_table *table = context;
    const struct metal_process *process = owner_of(table, chip);
    if (process == NULL) {
        return (struct command_state){.activity = COMMAND_UNKNOWN};
    }
    struct command_state state = read_waits(table, process);
    state.has_other_ranks = process->has_other_ranks;
    return state;
}

static uint32_t next_op(void *context, uint32_t chip, uint32_t op) {
    struct metal_process *process = owner_of(context, chip);
    const uint32_t end = process != NULL ? op_names_end(&process->names) : 0;
    for (uint32_t id = end != 0 ? op_names_plain_id(&process->names, op) + 1 : 0; id < end; id++) {
        if (op_names_find_plain(&process->names, id) != NULL) {
            return id;
        }
    }
    return 0;
}

struct watched_command command_waits_of(struct process_table *table) {
    return (struct watched_command){read_state, next_op, table};
}
