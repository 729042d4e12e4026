#include "host/watch/read_logs.h"

#include "host/device/device.h"
#include "host/watch/blocks.h"

/* A tt-metal that was built with Tracy may give kernels `id << CHIP_BITS | chip`. */
#define CHIP_BITS 10u

struct logged_launch {
    uint32_t op, kernel;
    bool has_ended;
};

struct outstanding_op {
    uint32_t process, op;
};

struct logs {
    struct hang_reader *reader;
    struct snapshot *snapshot;
    report_vector reports;
    uint32_t shift; /* from an id in a log to ttnn's own */
    VECTOR(struct outstanding_op) outstanding;
};

static void logs_free(struct logs *logs) {
    VECTOR_FREE(&logs->reports);
    VECTOR_FREE(&logs->outstanding);
}

/* Age 0 is the latest. Past the oldest, and for one of tt-metal's own kernels, the op is zero. */
static struct logged_launch launch_at(const struct risc_report *report, uint32_t age) {
    if (age == 0) {
        const bool is_busy = report->state == DPRINT_RISC_RUNNING || report->state == DPRINT_RISC_HALTED;
        return (struct logged_launch){report->op, report->kernel, !is_busy};
    }
    return age > report->earlier_count
               ? (struct logged_launch){0}
               : (struct logged_launch){report->earlier[age - 1].op, report->earlier[age - 1].kernel, true};
}

/* Plain ids could not all end in their chip's number, on two chips or in two launches. */
static bool ids_hold_chips(const struct logs *logs) {
    uint32_t first = 0;
    bool has_several = false;
    VECTOR_FOR(report, &logs->reports) {
        FOR_EACH_RISC_REPORT(log, report) {
            for (uint32_t age = 0; age <= log->earlier_count; age++) {
                const uint32_t op = launch_at(log, age).op;
                if (op != 0 && (op >> CHIP_BITS == 0 || op % (1u << CHIP_BITS) != report->core.chip)) {
                    return false;
                }
                first = first == 0 ? op : first;
                has_several |= op != 0 && op != first;
            }
        }
    }
    return has_several;
}

static void note_highest(const struct logs *logs, struct hang_chip *chip, const struct risc_report *log) {
    chip->launches += log->op != 0 ? log->launch : 0;
    chip->last_op = max_u32(chip->last_op, log->op);
    for (uint32_t age = 0; age <= log->earlier_count; age++) {
        chip->highest_op = max_u32(chip->highest_op, launch_at(log, age).op >> logs->shift);
    }
}

/* A log that has dropped launches says nothing of the ops before its oldest. */
static void note_finished(const struct logs *logs, struct hang_chip *chip, const struct risc_report *log) {
    for (uint32_t age = 0; age <= log->earlier_count; age++) {
        const struct logged_launch launch = launch_at(log, age);
        const uint32_t distance = chip->highest_op - (launch.op >> logs->shift);
        if (launch.op != 0 && launch.has_ended && distance < MAX_LOGGED_OPS) {
            chip->finished_ops |= 1ull << distance;
        }
        if (launch.op != 0 && age == log->earlier_count && log->launch > age + 1) {
            chip->logged_ops = min_u32(chip->logged_ops, distance + 1);
        }
    }
}

typedef void log_visitor(const struct logs *logs, struct hang_chip *chip, const struct risc_report *log);

/* Returns whether any block of the chip could be read. */
static bool visit_logs(const struct logs *logs, struct hang_chip *chip, log_visitor *visit) {
    bool is_seen = false;
    VECTOR_FOR(report, &logs->reports) {
        if (report->core.chip == chip->chip) {
            is_seen = true;
            FOR_EACH_RISC_REPORT(log, report) {
                visit(logs, chip, log);
            }
        }
    }
    return is_seen;
}

static void add_chip(const struct logs *logs, uint32_t number) {
    const struct hang_reader *reader = logs->reader;
    struct hang_chip chip = {
        .chip = number, .process = server_process(reader->server, number), .logged_ops = MAX_LOGGED_OPS};
    if (!visit_logs(logs, &chip, note_highest)) {
        return;
    }
    visit_logs(logs, &chip, note_finished);
    chip.last_op_name = server_op_texts(reader->server, number, chip.last_op).name;
    chip.last_op >>= logs->shift;
    chip.has_place = reader->mesh.find_place != NULL &&
                     reader->mesh.find_place(reader->mesh.context, number, &chip.row, &chip.column);
    VECTOR_PUSH(&logs->snapshot->chips, chip);
}

static void list_outstanding_ops(struct logs *logs) {
    VECTOR_FOR(core, &logs->snapshot->cores) {
        const struct outstanding_op op = {server_process(logs->reader->server, core->core.chip),
                                          core->op >> logs->shift};
        bool is_new = op.op != 0 && core_is_stuck(logs->snapshot, core);
        VECTOR_FOR(known, &logs->outstanding) {
            is_new &= known->process != op.process || known->op != op.op;
        }
        if (is_new) {
            VECTOR_PUSH(&logs->outstanding, op);
        }
    }
}

static bool is_listed(const struct logs *logs, struct dprint_core core, uint32_t op) {
    VECTOR_FOR(known, &logs->snapshot->cores) {
        if (known->op >> logs->shift == op && memcmp(&known->core, &core, sizeof core) == 0) {
            return true;
        }
    }
    return false;
}

/* Only later ops are passed over: behind an earlier one, the log has this op from a trace's round before. */
static void add_finished_core(struct logs *logs, const struct core_report *report, uint32_t op) {
    const struct arch *arch = device_arch(logs->reader->device, report->core.chip);
    const struct hang_core *core = NULL;
    FOR_EACH_RISC_REPORT(log, report) {
        uint32_t age = 0;
        while (age < log->earlier_count && launch_at(log, age).op >> logs->shift > op) {
            age++;
        }
        const struct logged_launch launch = launch_at(log, age);
        if (launch.op >> logs->shift != op || !launch.has_ended) {
            continue;
        }
        core = core != NULL ? core : snapshot_add_core(logs->snapshot, report->core, launch.op);
        struct hang_risc *risc =
            core != NULL ? snapshot_add_risc(logs->snapshot, arch, (uint32_t)(log - report->reports)) : NULL;
        if (risc != NULL) {
            risc->state = RISC_FINISHED;
            risc->kernel = hang_kernel_facts(hang_reader_kernel(logs->reader, launch.kernel));
        }
    }
}

void read_logs(struct hang_reader *reader, struct snapshot *snapshot) {
    SCOPED(logs) logs = {.reader = reader, .snapshot = snapshot};
    blocks_read_reports(reader->server, &logs.reports);
    logs.shift = ids_hold_chips(&logs) ? CHIP_BITS : 0;
    for (uint32_t chip = 0; chip < dprint_device_chip_count(reader->device); chip++) {
        add_chip(&logs, chip);
    }
    list_outstanding_ops(&logs);
    VECTOR_FOR(op, &logs.outstanding) {
        VECTOR_FOR(report, &logs.reports) {
            if (server_process(reader->server, report->core.chip) == op->process &&
                !is_listed(&logs, report->core, op->op)) {
                add_finished_core(&logs, report, op->op);
            }
        }
    }
    VECTOR_FOR(core, &snapshot->cores) {
        core->process = server_process(reader->server, core->core.chip);
        core->op_texts = server_op_texts(reader->server, core->core.chip, core->op);
        core->op >>= logs.shift;
    }
}
