#include "host/launch/launch.h"

#include "decoder/arch/lists.h"
#include "decoder/tile/buffer_text.h"

struct launched_core {
    struct dprint_core core;
    uint32_t running; /* the RISCs whose end has not been seen */
};

/* What a core's RISCs are doing, and the buffers that they wait on. */
struct snapshot {
    struct dprint_launch_risc riscs[DPRINT_MAX_RISCS];
    struct dprint_launch_buffer buffers[DPRINT_MAX_RISCS];
};

static const struct program *program_of(const struct launch *launch, const struct launched_core *launched) {
    return &launch->programs[launched->core.type];
}

bool launch_add_core(struct launch *launch, struct dprint_core core, struct dprint_error *error) {
    bytes_append(&launch->cores, &(struct launched_core){core, 0}, sizeof(struct launched_core));
    return !launch->cores.failed || fail_memory(error);
}

static struct launched_core *find_core(const struct launch *launch, struct dprint_core core) {
    ARRAY_FOR(struct launched_core, launched, &launch->cores) {
        if (core_equals(launched->core, core)) {
            return launched;
        }
    }
    return NULL;
}

static enum presence presence(void *context, struct dprint_core core) {
    return find_core(context, core) != NULL ? BLOCK_RESERVED : BLOCK_ABSENT;
}

static void settle(struct launch *launch, struct launched_core *launched, uint32_t riscs) {
    launch->unsettled -= launched->running != 0 && (launched->running & ~riscs) == 0;
    launched->running &= ~riscs;
}

static void on_fault(void *context, const struct dprint_fault *fault, struct bytes *message) {
    struct launch *launch = context;
    struct launched_core *launched = find_core(launch, fault->core);
    if (launched != NULL && (launched->running >> fault->risc & 1) != 0) {
        kernel_file_describe_address(&program_of(launch, launched)->kernels[fault->risc].file, fault->pc, message);
        settle(launch, launched, 1u << fault->risc);
    }
}

/* Returns false if the fault is the user's. */
static bool give_up_chip(struct launch *launch, uint32_t chip, struct dprint_error *error) {
    if (error->status == DPRINT_ERROR_USAGE) {
        return false;
    }
    error->status = DPRINT_ERROR_DEVICE; /* half a launch cannot be tried again */
    server_access_failed(launch->server, chip, error);
    return true;
}

bool launch_start(struct launch *launch, struct dprint_server *server, struct dprint_error *error) {
    launch->server = server;
    server_set_hooks(server, &(struct server_hooks){.presence = presence, .on_fault = on_fault, .context = launch});
    for (const struct program *program = launch->programs; program < launch->programs + DPRINT_CORE_TYPE_COUNT;
         program++) {
        FOR_EACH_RISC(risc, program->riscs) {
            const struct kernel_file *file = &program->kernels[risc].file;
            if (file->section.has_layout && !server_add_kernel(server, file, error)) {
                return false;
            }
        }
    }
    ARRAY_FOR(struct launched_core, launched, &launch->cores) {
        if (!server_chip_is_lost(server, launched->core.chip) &&
            !program_load(program_of(launch, launched), launch->device, launched->core, error) &&
            !give_up_chip(launch, launched->core.chip, error)) {
            return false;
        }
    }
    server_clear_new_blocks(server);
    /* This mutes the RISCs that are not shown before they can print. A failure comes again with the next poll. */
    dprint_server_poll(server, error);
    ARRAY_FOR(struct launched_core, launched, &launch->cores) {
        if (server_chip_is_lost(server, launched->core.chip)) {
            continue;
        }
        if (program_start(program_of(launch, launched), launch->device, launched->core, error)) {
            launched->running = program_of(launch, launched)->riscs;
            launch->unsettled++;
        } else if (!give_up_chip(launch, launched->core.chip, error)) {
            return false;
        }
    }
    return true;
}

static bool is_waiting(const struct program *program, const struct dprint_launch_risc *risc) {
    return (risc->activity == DPRINT_AWAITING_PAGES || risc->activity == DPRINT_AWAITING_ROOM) &&
           risc->subject < arch_get(program->arch)->circular_buffers;
}

static bool take_snapshot(struct launch *launch, const struct launched_core *launched, struct snapshot *snapshot) {
    const struct program *program = program_of(launch, launched);
    uint32_t riscs = arch_risc_count(arch_get(program->arch), program->core_type);
    struct dprint_error error;
    memset(snapshot, 0, sizeof *snapshot);
    bool ok = dprint_device_read(launch->device, launched->core,
                                 DPRINT_LAUNCH_ADDRESS + offsetof(struct dprint_launch, riscs), snapshot->riscs,
                                 riscs * (uint32_t)sizeof *snapshot->riscs, &error);
    FOR_EACH_RISC(risc, launched->running) {
        const uint32_t size = sizeof *snapshot->buffers;
        ok = ok && (!is_waiting(program, &snapshot->riscs[risc]) ||
                    dprint_device_read(launch->device, launched->core,
                                       program->record.buffers + snapshot->riscs[risc].subject * size,
                                       &snapshot->buffers[risc], size, &error));
    }
    if (!ok) {
        server_access_failed(launch->server, launched->core.chip, &error);
    }
    return ok;
}

static void describe_wait(const struct program *program, const struct dprint_launch_risc *risc,
                          const struct dprint_launch_buffer *shared, struct bytes *reason) {
    struct dprint_wire_buffer state = {
        .format = shared->format,
        .rows = shared->rows,
        .columns = shared->columns,
        .id = risc->subject,
        .fifo = {shared->address, shared->address + shared->pages * shared->page_bytes},
        .page_bytes = shared->page_bytes,
        .pages = shared->pages,
        .read = shared->address,
        .write = shared->address,
        .pushed = shared->pushed,
        .popped = shared->popped,
        .valid = {program->record.valid_start, arch_l1_end(arch_get(program->arch), program->core_type)},
    };
    bool for_pages = risc->activity == DPRINT_AWAITING_PAGES;
    bytes_printf(reason, "it waits in %s for %u %s page%s (", for_pages ? "cb_wait_front" : "cb_reserve_back",
                 risc->pages, for_pages ? "filled" : "free", plural(risc->pages));
    buffer_append_text(reason, &state);
    bytes_append_char(reason, ')');
}

/* Returns false if the RISC has not stopped. One that has returned needs no reason. */
static bool describe_stop(const struct dprint_launch_risc *risc, struct bytes *reason) {
    if (risc->activity == DPRINT_ASSERTION_FAILED) {
        bytes_printf(reason, "halted by the failed assertion in line %u", risc->subject);
    } else if (risc->activity == DPRINT_ARGUMENT_MISSING) {
        bytes_printf(reason, "halted: it asked for run-time argument %u, which --args does not give", risc->subject);
    } else if (risc->activity == DPRINT_BUFFER_MISSING) {
        bytes_printf(reason, "halted: it used CB %u, which no --cb configures", risc->subject);
    }
    return reason->size != 0 || risc->activity == DPRINT_RETURNED;
}

/* Reports the RISCs that have stopped, and with an occasion the others too. */
static void report(struct launch *launch, struct launched_core *launched, const struct snapshot *snapshot,
                   const char *occasion) {
    const struct program *program = program_of(launch, launched);
    struct bytes reason = {0};
    FOR_EACH_RISC(risc, program->riscs) {
        const struct dprint_launch_risc *state = &snapshot->riscs[risc];
        reason.size = 0;
        if ((launched->running >> risc & 1) == 0 || (!describe_stop(state, &reason) && occasion == NULL)) {
            continue;
        }
        if (reason.size == 0 && state->activity != DPRINT_RETURNED) {
            bytes_printf(&reason, "%s: ", occasion);
            if (is_waiting(program, state)) {
                describe_wait(program, state, &snapshot->buffers[risc], &reason);
            } else {
                bytes_append_string(&reason, "its kernel has not returned");
            }
        }
        if (reason.size != 0) {
            server_explain(launch->server, launched->core, risc, DPRINT_RUN_FAILED, bytes_string(&reason));
        }
        settle(launch, launched, 1u << risc);
    }
    bytes_free(&reason);
}

static bool all_are_blocked(const struct program *program, uint32_t running, const struct snapshot *snapshot) {
    FOR_EACH_RISC(risc, running) {
        const struct dprint_launch_risc *state = &snapshot->riscs[risc];
        const struct dprint_launch_buffer *shared = &snapshot->buffers[risc];
        if (!is_waiting(program, state) || dprint_launch_wait_is_over(state->activity, state->pages, shared->pages,
                                                                      (int32_t)(shared->pushed - shared->popped))) {
            return false;
        }
    }
    return running != 0;
}

/* Page counts only grow. So two equal snapshots of blocked RISCs show a moment at which all were blocked. */
static void watch(struct launch *launch, struct launched_core *launched) {
    struct snapshot first;
    struct snapshot second;
    if (server_chip_is_lost(launch->server, launched->core.chip)) {
        settle(launch, launched, launched->running);
    } else if (take_snapshot(launch, launched, &first)) {
        report(launch, launched, &first, NULL);
        if (all_are_blocked(program_of(launch, launched), launched->running, &first) &&
            take_snapshot(launch, launched, &second) && memcmp(&first, &second, sizeof first) == 0) {
            report(launch, launched, &second, "deadlock");
        }
    }
}

bool launch_is_running(struct launch *launch) {
    while (launch->unsettled != 0) {
        launch->cursor = (launch->cursor + 1) % ARRAY_COUNT(&launch->cores, struct launched_core);
        struct launched_core *launched = &ARRAY_ITEMS(&launch->cores, struct launched_core)[launch->cursor];
        if (launched->running != 0) {
            watch(launch, launched);
        }
        if (launched->running != 0) {
            return true;
        }
    }
    return false;
}

void launch_stop(struct launch *launch, const char *occasion) {
    struct dprint_error error;
    ARRAY_FOR(const struct launched_core, launched, &launch->cores) {
        if (!server_chip_is_lost(launch->server, launched->core.chip) &&
            !device_start(launch->device, launched->core, 0, NULL, &error) && error.status != DPRINT_ERROR_USAGE) {
            server_access_failed(launch->server, launched->core.chip, &error);
        }
    }
    server_drain(launch->server);
    ARRAY_FOR(struct launched_core, launched, &launch->cores) {
        struct snapshot snapshot;
        if (launched->running != 0 && !server_chip_is_lost(launch->server, launched->core.chip) &&
            take_snapshot(launch, launched, &snapshot)) {
            report(launch, launched, &snapshot, occasion);
        }
    }
}

void launch_free(struct launch *launch) {
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        program_free(&launch->programs[type]);
    }
    bytes_free(&launch->cores);
}
