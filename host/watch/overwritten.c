#include "host/watch/overwritten.h"

#include "host/device/device.h"
#include "host/watch/kernel.h"

static uint32_t next_op(const struct watched_command *command, uint32_t chip, uint32_t op) {
    return command->next_op != NULL ? command->next_op(command->context, chip, op) : 0;
}

static uint32_t latest_op_of_chip(const struct motion *motion, const struct core_motion *lost) {
    uint32_t op = 0;
    MAP_FOR(struct core_motion, core, &motion->cores) {
        if (core->core.chip == lost->core.chip && core->process == lost->process) {
            op = max_u32(op, core->op);
        }
    }
    return op;
}

static bool is_running_op(const struct snapshot *snapshot, uint32_t chip, uint32_t op) {
    VECTOR_FOR(core, &snapshot->cores) {
        if (core->core.chip == chip && core->op == op && !core->is_overwritten && core_is_unfinished(snapshot, core)) {
            return true;
        }
    }
    return false;
}

/* Ops run in order, so it is the latest that any core has logged, or one that has run only on cores like this one. */
static void choose_op(struct hang_core *core, bool is_running, uint32_t latest, const struct core_motion *lost,
                      const struct watched_command *command) {
    const uint32_t next = next_op(command, core->core.chip, latest);
    const bool is_past_it = latest == 0 || (lost->op == latest && !lost->was_busy);
    core->op = !is_running && is_past_it && next != 0 ? next : latest;
    core->op_may_be_later = !is_running && next_op(command, core->core.chip, core->op) != 0;
}

static struct hang_core *find_core(struct snapshot *snapshot, struct dprint_core wanted) {
    VECTOR_FOR(core, &snapshot->cores) {
        if (core_equals(core->core, wanted)) {
            return core;
        }
    }
    return NULL;
}

static void add_core(struct snapshot *snapshot, const struct motion *motion, const struct core_motion *lost,
                     struct hang_reader *reader, const struct watched_command *command) {
    const struct arch *arch = device_arch(reader->device, lost->core.chip);
    const uint32_t latest = latest_op_of_chip(motion, lost);
    const bool is_running = is_running_op(snapshot, lost->core.chip, latest);
    struct hang_core *core = snapshot_add_core(snapshot, lost->core, 0);
    if (core == NULL) {
        return;
    }
    core->is_overwritten = true;
    choose_op(core, is_running, latest, lost, command);
    for (uint32_t index = 0; core->op == lost->op && index < arch_risc_count(arch, lost->core.type); index++) {
        struct hang_risc *risc = lost->kernels[index] != 0 ? snapshot_add_risc(snapshot, arch, index) : NULL;
        if (risc != NULL) {
            risc->state = RISC_UNREADABLE;
            risc->kernel = hang_kernel_facts(hang_reader_kernel(reader, lost->kernels[index]));
        }
    }
}

void overwritten_add_cores(struct snapshot *snapshot, const struct motion *motion, struct hang_reader *reader,
                           const struct watched_command *command) {
    MAP_FOR(struct core_motion, lost, &motion->cores) {
        struct hang_core *known = lost->is_overwritten ? find_core(snapshot, lost->core) : NULL;
        if (known != NULL) {
            known->is_overwritten = true; /* a part of its block is left */
        } else if (lost->is_overwritten) {
            add_core(snapshot, motion, lost, reader, command);
        }
    }
}
