#include "host/launch/launch.h"

#include "decoder/arch/lists.h"

/* What a core's RISCs are doing, and the buffers that they wait on. */
struct core_state {
    struct dprint_launch_risc riscs[DPRINT_MAX_RISCS];
    struct dprint_launch_buffer buffers[DPRINT_MAX_RISCS];
};

static const struct program *program_of(const struct launch *launch, const struct launched_core *launched) {
    return &launch->programs[launched->core.type];
}

bool launch_add_core(struct launch *launch, struct dprint_core core, struct dprint_error *error) {
    return VECTOR_PUSH(&launch->cores, (struct launched_core){.core = core}) || fail_memory(error);
}

static struct launched_core *find_core(const struct launch *launch, struct dprint_core core) {
    VECTOR_FOR(launched, &launch->cores) {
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
    if (launched->running != 0 && (launched->running & ~riscs) == 0) {
        launch->unsettled--;
    }
    launched->running &= ~riscs;
}

/* How the emulator begins the cause of such a fault. */
#define STACK_OVERFLOW_CAUSE "stack overflow"

static void on_fault(void *context, const struct dprint_fault *fault, struct bytes *message) {
    struct launch *launch = context;
    struct launched_core *launched = find_core(launch, fault->core);
    if (launched != NULL && (launched->running >> fault->risc & 1) != 0) {
        kernel_file_describe_address(&program_of(launch, launched)->kernels[fault->risc].file, fault->pc, message);
        if (strncmp(fault->cause, STACK_OVERFLOW_CAUSE, strlen(STACK_OVERFLOW_CAUSE)) == 0) {
            server_pass_overflow(launch->server, fault->core, fault->risc);
        }
        launched->faulted |= 1u << fault->risc;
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
            server_name_kernel(server, program->core_type, risc, program->kernels[risc].name);
            if (file->section.has_layout && !server_add_kernel(server, file, error)) {
                return false;
            }
        }
    }
    VECTOR_FOR(launched, &launch->cores) {
        if (!server_chip_is_lost(server, launched->core.chip) &&
            !program_load(program_of(launch, launched), launch->device, launched->core, error) &&
            !give_up_chip(launch, launched->core.chip, error)) {
            return false;
        }
    }
    server_clear_new_blocks(server);
    /* This mutes the RISCs that are not shown before they can print. A failure comes again with the next poll. */
    dprint_server_poll(server, error);
    VECTOR_FOR(launched, &launch->cores) {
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

static bool read_state(struct launch *launch, const struct launched_core *launched, struct core_state *state) {
    const struct program *program = program_of(launch, launched);
    const uint32_t buffer_bytes = sizeof *state->buffers;
    uint32_t riscs = arch_risc_count(arch_get(program->arch), program->core_type);
    struct dprint_error error;
    memset(state, 0, sizeof *state);
    bool ok = dprint_device_read(launch->device, launched->core,
                                 DPRINT_LAUNCH_ADDRESS + offsetof(struct dprint_launch, riscs), state->riscs,
                                 riscs * (uint32_t)sizeof *state->riscs, &error);
    FOR_EACH_RISC(risc, launched->running) {
        if (ok && is_waiting(program, &state->riscs[risc])) {
            ok = dprint_device_read(launch->device, launched->core,
                                    program->record.buffers + state->riscs[risc].subject * buffer_bytes,
                                    &state->buffers[risc], buffer_bytes, &error);
        }
    }
    if (!ok) {
        server_access_failed(launch->server, launched->core.chip, &error);
    }
    return ok;
}

static void explain_halt(struct launch *launch, const struct launched_core *launched, uint32_t risc,
                         const struct dprint_launch_risc *state) {
    SCOPED(bytes) reason = {0};
    if (state->activity == DPRINT_ARGUMENT_MISSING) {
        bytes_printf(&reason, "halted: it asked for run-time argument %u, which --args does not give", state->subject);
    } else {
        bytes_printf(&reason, "halted: it used CB %u, which no --cb configures", state->subject);
    }
    server_explain(launch->server, launched->core, risc, DPRINT_RUN_FAILED, bytes_string(&reason));
}

static void settle_stopped_riscs(struct launch *launch, struct launched_core *launched,
                                 const struct core_state *state) {
    const uint32_t running = launched->running;
    FOR_EACH_RISC(risc, running) {
        uint32_t activity = state->riscs[risc].activity;
        if (activity == DPRINT_ARGUMENT_MISSING || activity == DPRINT_BUFFER_MISSING) {
            explain_halt(launch, launched, risc, &state->riscs[risc]);
        } else if (activity == DPRINT_ASSERTION_FAILED) {
            launch->has_failed_assertion = true;
        } else if (activity != DPRINT_RETURNED) {
            continue;
        }
        settle(launch, launched, 1u << risc);
    }
}

static bool all_are_blocked(const struct program *program, uint32_t running, const struct core_state *state) {
    FOR_EACH_RISC(risc, running) {
        const struct dprint_launch_risc *own = &state->riscs[risc];
        const struct dprint_launch_buffer *shared = &state->buffers[risc];
        if (!is_waiting(program, own) || dprint_launch_wait_is_over(own->activity, own->pages, shared->pages,
                                                                    (int32_t)(shared->pushed - shared->popped))) {
            return false;
        }
    }
    return running != 0;
}

/* Page counts only grow. So two equal states of blocked RISCs show a moment at which all were blocked. */
static void watch(struct launch *launch, struct launched_core *launched) {
    struct core_state first;
    struct core_state second;
    if (server_chip_is_lost(launch->server, launched->core.chip)) {
        settle(launch, launched, launched->running);
        return;
    }
    if (!read_state(launch, launched, &first)) {
        return;
    }
    settle_stopped_riscs(launch, launched, &first);
    if (all_are_blocked(program_of(launch, launched), launched->running, &first) &&
        read_state(launch, launched, &second) && memcmp(&first, &second, sizeof first) == 0) {
        launch->has_deadlock = true;
        settle(launch, launched, launched->running);
    }
}

/* A core that is still running ends the round, so that watching takes little from polling. */
bool launch_is_running(struct launch *launch) {
    while (launch->unsettled != 0 && !launch->has_failed_assertion) {
        launch->cursor = (launch->cursor + 1) % launch->cores.count;
        struct launched_core *launched = &launch->cores.items[launch->cursor];
        if (launched->running != 0) {
            watch(launch, launched);
        }
        if (launched->running != 0) {
            return !launch->has_failed_assertion;
        }
    }
    return false;
}

bool launch_find_core(const struct launch *launch, struct dprint_core core, uint32_t *faulted) {
    const struct launched_core *launched = find_core(launch, core);
    *faulted = launched != NULL ? launched->faulted : 0;
    return launched != NULL;
}

void launch_stop(struct launch *launch) {
    struct dprint_error error;
    VECTOR_FOR(launched, &launch->cores) {
        if (!server_chip_is_lost(launch->server, launched->core.chip) &&
            !device_start(launch->device, launched->core, 0, NULL, &error) && error.status != DPRINT_ERROR_USAGE) {
            server_access_failed(launch->server, launched->core.chip, &error);
        }
    }
    server_drain(launch->server);
    VECTOR_FOR(launched, &launch->cores) {
        struct core_state state;
        if (launched->running != 0 && !server_chip_is_lost(launch->server, launched->core.chip) &&
            read_state(launch, launched, &state)) {
            settle_stopped_riscs(launch, launched, &state);
        }
    }
}

void launch_free(struct launch *launch) {
    for (size_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        program_free(&launch->programs[type]);
    }
    VECTOR_FREE(&launch->cores);
}
