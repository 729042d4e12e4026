#include "host/watch/reader.h"

#include "host/watch/blocks.h"
#include "host/watch/read_metal.h"
#include "host/watch/read_runtime.h"

/* A model has hundreds of kernels, and a sample meets other ones each time. */
#define MAX_OPENED_KERNELS 64u

/* One core, as its print block has it. */
struct core_launches {
    struct dprint_core core;
    struct risc_launch riscs[DPRINT_MAX_RISCS];
    uint32_t risc_count;
};

void hang_reader_start(struct hang_reader *reader, struct dprint_device *device, struct dprint_server *server) {
    reader->device = device;
    reader->server = server;
}

/* Cards come and go under `exec`. */
static void list_cores(struct hang_reader *reader) {
    reader->cores.count = 0;
    for (uint32_t type = 0; type < DPRINT_CORE_TYPE_COUNT; type++) {
        device_list_cores(reader->device, type, &reader->cores);
    }
}

static void close_kernels(struct hang_reader *reader) {
    MAP_FOR(struct opened_kernel, opened, &reader->opened) {
        hang_kernel_free(&opened->kernel);
        kernel_file_close(&opened->file);
    }
    map_free(&reader->opened);
}

/* `key` is a kernel's id, or kernel_key_of_risc(). Null if memory ran out. */
static struct opened_kernel *opened_slot(struct hang_reader *reader, uint64_t key) {
    return MAP_SLOT(&reader->opened, &key, struct opened_kernel);
}

struct hang_kernel *hang_reader_kernel(struct hang_reader *reader, uint32_t id) {
    struct opened_kernel *opened = opened_slot(reader, id);
    if (opened != NULL && !opened->was_sought) {
        const char *path = server_kernel_path(reader->server, id);
        const char *name = server_kernel_name(reader->server, id);
        struct dprint_error ignored;
        opened->was_sought = true;
        opened->is_usable = path != NULL && kernel_file_open(&opened->file, path, &ignored);
        if (opened->is_usable) {
            hang_kernel_init(&opened->kernel, &opened->file, name != NULL ? name : basename(path));
        }
    }
    return opened != NULL && opened->is_usable ? &opened->kernel : NULL;
}

static struct hang_kernel *own_kernel(struct hang_reader *reader, uint32_t core_type, uint32_t risc) {
    const struct kernel_file *file = reader->own.files[core_type][risc];
    struct opened_kernel *opened = file == NULL ? NULL : opened_slot(reader, kernel_key_of_risc(core_type, risc));
    if (opened != NULL && !opened->is_usable) {
        opened->is_usable = true;
        hang_kernel_init(&opened->kernel, file, "its kernel");
    }
    return opened != NULL ? &opened->kernel : NULL;
}

static struct risc_launch launch_of(const struct risc_report *report) {
    struct risc_launch launch = {.op = report->op, .kernel_id = report->kernel};
    memcpy(&launch.slot, report->wait_slot, sizeof launch.slot);
    if (launch.slot.address == DPRINT_WAIT_BARE_RUNNING || launch.slot.address == DPRINT_WAIT_BARE_ENDED) {
        launch.state = launch.slot.address == DPRINT_WAIT_BARE_RUNNING ? LAUNCH_RUNNING : LAUNCH_ENDED;
        launch.op = launch.slot.bare.op;
        launch.kernel_id = launch.slot.bare.kernel;
    } else if (report->state == DPRINT_RISC_HALTED) {
        launch.state = LAUNCH_HALTED;
    } else if (report->launch != 0) {
        launch.state = report->state == DPRINT_RISC_RUNNING ? LAUNCH_RUNNING : LAUNCH_ENDED;
    }
    return launch;
}

static void take_launches(const struct hang_reader *reader, const struct core_report *report,
                          struct core_launches *launches) {
    *launches = (struct core_launches){.core = report->core};
    launches->risc_count = arch_risc_count(device_arch(reader->device, report->core.chip), report->core.type);
    for (uint32_t risc = 0; risc < launches->risc_count; risc++) {
        launches->riscs[risc] = launch_of(&report->reports[risc]);
    }
}

/* A kernel on our own runtime has no id. */
static struct hang_kernel *kernel_of(struct hang_reader *reader, const struct core_launches *launches, uint32_t risc) {
    uint32_t id = launches->riscs[risc].kernel_id;
    return id != 0 ? hang_reader_kernel(reader, id) : own_kernel(reader, launches->core.type, risc);
}

static bool is_busy(const struct risc_launch *launch) {
    return launch->state == LAUNCH_RUNNING || launch->state == LAUNCH_HALTED;
}

/* A mux is an op's work only if an op has launched it. */
static bool waits_by_design(const struct risc_launch *launch) {
    const struct hang_kernel *kernel = launch->kernel;
    return kernel != NULL && launch->state != LAUNCH_HALTED &&
           (kernel->is_service || (kernel->facts.is_mux && launch->op == 0));
}

/* The first RISC with work outstanding whose kernel is known, or else the first at all. Null if there is none. */
static const struct risc_launch *find_busy(struct hang_reader *reader, struct core_launches *launches) {
    const struct risc_launch *busy = NULL;
    for (struct risc_launch *launch = launches->riscs; launch < launches->riscs + launches->risc_count; launch++) {
        if (!is_busy(launch)) {
            continue;
        }
        launch->kernel = kernel_of(reader, launches, (uint32_t)(launch - launches->riscs));
        if (!waits_by_design(launch) && (busy == NULL || (busy->kernel == NULL && launch->kernel != NULL))) {
            busy = launch;
        }
    }
    return busy;
}

static bool read_busy_core(struct hang_reader *reader, struct snapshot *snapshot, struct core_launches *launches,
                           const struct risc_launch *busy) {
    struct core_access access = {.device = reader->device, .core = launches->core, .snapshot = snapshot};
    struct hang_kernel *kernels[DPRINT_MAX_RISCS] = {0};
    for (uint32_t risc = 0; risc < launches->risc_count; risc++) {
        struct risc_launch *launch = &launches->riscs[risc];
        if (launch->state != LAUNCH_NONE && launch->op == busy->op) {
            launch->kernel = kernels[risc] = kernel_of(reader, launches, risc);
        }
    }
    if (busy->kernel != NULL && busy->kernel->facts.lists_uses && !busy->kernel->facts.under_metal) {
        read_runtime_core(&access, kernels, 0);
    } else {
        read_metal_core(&access, launches->riscs, busy);
    }
    return !access.failed;
}

/* Without an op's number, a kernel that an unfinished core has too is the only sign of the same launch. */
static bool belongs_to_outstanding_op(const struct hang_reader *reader, const struct snapshot *snapshot,
                                      size_t busy_cores, struct dprint_core core, const struct risc_launch *launch) {
    const uint64_t key = launch->kernel_id;
    const struct opened_kernel *opened = launch->op == 0 ? MAP_FIND(&reader->opened, &key) : NULL;
    for (size_t i = 0; launch->state == LAUNCH_ENDED && i < busy_cores; i++) {
        const struct hang_core *busy = &snapshot->cores.items[i];
        if (busy->op != launch->op || busy->core.chip != core.chip) {
            continue;
        }
        if (launch->op != 0) {
            return true;
        }
        for (uint32_t offset = 0; opened != NULL && offset < busy->risc_count; offset++) {
            if (core_risc(snapshot, busy, offset)->kernel == &opened->kernel.facts) {
                return true;
            }
        }
    }
    return false;
}

static void add_finished_core(struct hang_reader *reader, struct snapshot *snapshot, size_t busy_cores,
                              const struct core_launches *launches) {
    const struct dprint_core core = launches->core;
    const struct hang_core *added = NULL;
    for (uint32_t index = 0; index < launches->risc_count; index++) {
        const struct risc_launch *launch = &launches->riscs[index];
        if (!belongs_to_outstanding_op(reader, snapshot, busy_cores, core, launch)) {
            continue;
        }
        if (added == NULL) {
            added = snapshot_add_core(snapshot, core, launch->op);
        }
        struct hang_risc *risc =
            added != NULL ? snapshot_add_risc(snapshot, device_arch(reader->device, core.chip), index) : NULL;
        if (risc != NULL) {
            risc->state = RISC_FINISHED;
            risc->kernel = hang_kernel_facts(kernel_of(reader, launches, index));
        }
    }
}

/* A block that cannot be read now is passed over. */
static bool take_from_blocks(struct hang_reader *reader, struct snapshot *snapshot) {
    SCOPED_MEMORY VECTOR(struct core_launches) idle_cores = {0};
    bool is_whole = true;
    SCOPED_MEMORY report_vector reports = {0};
    blocks_read_reports(reader->server, &reports);
    VECTOR_FOR(report, &reports) {
        struct core_launches launches;
        take_launches(reader, report, &launches);
        const struct risc_launch *busy = find_busy(reader, &launches);
        if (busy == NULL) {
            VECTOR_PUSH(&idle_cores, launches);
            continue;
        }
        is_whole &= read_busy_core(reader, snapshot, &launches, busy);
    }
    size_t busy_cores = snapshot->cores.count;
    VECTOR_FOR(idle, &idle_cores) {
        add_finished_core(reader, snapshot, busy_cores, idle);
    }
    return is_whole;
}

static bool take_from_own_launch(struct hang_reader *reader, struct snapshot *snapshot) {
    bool is_whole = true;
    VECTOR_FOR(core, &reader->cores) {
        struct core_access access = {.device = reader->device, .core = *core, .snapshot = snapshot};
        struct hang_kernel *kernels[DPRINT_MAX_RISCS];
        uint32_t faulted = 0;
        if (!reader->own.find_core(reader->own.context, *core, &faulted) ||
            server_chip_is_lost(reader->server, core->chip)) {
            continue;
        }
        for (uint32_t risc = 0; risc < DPRINT_MAX_RISCS; risc++) {
            kernels[risc] = own_kernel(reader, core->type, risc);
        }
        read_runtime_core(&access, kernels, faulted);
        is_whole &= !access.failed;
    }
    return is_whole;
}

bool hang_reader_take(struct hang_reader *reader, struct snapshot *snapshot) {
    if (map_count(&reader->opened) > MAX_OPENED_KERNELS) {
        close_kernels(reader);
    }
    list_cores(reader);
    bool is_whole =
        reader->own.find_core != NULL ? take_from_own_launch(reader, snapshot) : take_from_blocks(reader, snapshot);
    return is_whole && !snapshot->cores.failed && !snapshot->riscs.failed;
}

void hang_reader_free(struct hang_reader *reader) {
    close_kernels(reader);
    VECTOR_FREE(&reader->cores);
}
