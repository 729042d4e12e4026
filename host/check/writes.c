#include "host/check/writes.h"

#include "host/check/tensor_map.h"
#include "util/file.h"

/* Where ops run outside any call of Python's, the oldest of the writes that wait are given up. */
#define MAX_WAITING 65536u

/* So many late reads wait for the first writes of their trace. */
#define MAX_LATE_READS 4096u

struct process_writes {
    uint32_t number;
    struct tensor_map map;
    bool has_read;       /* in this round */
    struct map replayed; /* struct noted_writes of traces. Each replay has the same */
    size_t judged_reads; /* the late reads that have been held against those */
};

struct verdicts {
    stray_write_sink *sink;
    void *context;
};

void writes_add(struct writes *writes, const struct noted_writes *noted) {
    if (writes->control_folder != NULL && noted->origin.launch.op != 0) {
        VECTOR_PUSH(&writes->waiting, *noted);
    }
}

static void read_news(const struct writes *writes, struct process_writes *process) {
    SCOPED(bytes) path = {0};
    if (!process->has_read) {
        process->has_read = true;
        tensor_map_read(&process->map, path_of(&path, "%s/" TENSOR_MAPS_FOLDER "/%d", writes->control_folder,
                                               writes->pid_of(writes->context, process->number)));
    }
}

/* With a late read, it asks whether a replay has overwritten that tensor. */
static bool judge_byte(const struct tensor_map *map, const struct late_read *read, const struct noted_writes *noted,
                       bool is_highest, const struct verdicts *verdicts) {
    const struct dprint_record *launch = &noted->origin.launch;
    const uint32_t chip = launch->source->core.chip;
    const uint32_t address = is_highest ? noted->writes.highest : noted->writes.lowest;
    struct finding finding = EMPTY_FINDING;
    finding.check = read != NULL ? DPRINT_CHECK_TRACE_OVERWRITE : DPRINT_CHECK_STRAY_WRITE;
    finding.action = DPRINT_ACTION_WRITE;
    if (read != NULL ? !late_read_judge(read, launch->op, chip, noted->is_dram, address, &finding)
                     : !tensor_map_judge(map, launch->op, chip, noted->is_dram, address, &finding)) {
        return false;
    }
    verdicts->sink(verdicts->context, &noted->origin, &finding,
                   is_highest ? noted->writes.highest_call : noted->writes.lowest_call);
    return true;
}

/* One line is one finding, also if both of its extremes are stray. */
static void judge_extremes(const struct tensor_map *map, const struct late_read *read, const struct noted_writes *noted,
                           const struct verdicts *verdicts) {
    const struct dprint_wire_writes *writes = &noted->writes;
    if (!judge_byte(map, read, noted, true, verdicts) ||
        memcmp(&writes->lowest_call, &writes->highest_call, sizeof writes->lowest_call) != 0) {
        judge_byte(map, read, noted, false, verdicts);
    }
}

/* A replay's writes may come before the read of what they have hit, or after it. */
static void keep_replayed(struct process_writes *process, const struct noted_writes *noted,
                          const struct verdicts *verdicts) {
    const struct dprint_record *launch = &noted->origin.launch;
    const uint32_t key[] = {launch->op, launch->source->index, noted->writes.lowest, noted->writes.highest};
    struct noted_writes *kept =
        MAP_FIND(&process->replayed, &key) == NULL ? MAP_SLOT(&process->replayed, &key, struct noted_writes) : NULL;
    if (kept != NULL) {
        *kept = *noted;
        for (size_t i = 0; i < process->judged_reads; i++) {
            judge_extremes(&process->map, &process->map.late_reads.items[i], noted, verdicts);
        }
    }
}

/* Returns false if the op's call has not returned yet. */
static bool judge_noted(struct writes *writes, const struct noted_writes *noted, const struct verdicts *verdicts) {
    const struct dprint_record *launch = &noted->origin.launch;
    struct process_writes *process = MAP_SLOT(&writes->processes, &launch->process, struct process_writes);
    if (process == NULL) {
        return true;
    }
    process->number = launch->process;
    if (launch->op >= process->map.known_ops) {
        read_news(writes, process);
    }
    if (launch->op >= process->map.known_ops) {
        return process->map.file == NULL;
    }
    judge_extremes(&process->map, NULL, noted, verdicts);
    if (tensor_map_is_traced(&process->map, launch->op)) {
        keep_replayed(process, noted, verdicts);
    }
    return true;
}

void writes_judge(struct writes *writes, bool is_thorough, stray_write_sink *sink, void *context) {
    const struct verdicts verdicts = {sink, context};
    size_t kept = 0;
    for (size_t i = 0; i < writes->waiting.count; i++) {
        const struct noted_writes *noted = &writes->waiting.items[i];
        if (!judge_noted(writes, noted, &verdicts) && writes->waiting.count - i <= MAX_WAITING) {
            writes->waiting.items[kept++] = *noted;
        }
    }
    writes->waiting.count = kept;
    MAP_FOR(struct process_writes, process, &writes->processes) {
        if (is_thorough) {
            read_news(writes, process);
        }
        for (; process->judged_reads < process->map.late_reads.count; process->judged_reads++) {
            MAP_FOR(struct noted_writes, noted, &process->replayed) {
                judge_extremes(&process->map, &process->map.late_reads.items[process->judged_reads], noted, &verdicts);
            }
        }
        tensor_map_keep_reads(&process->map, MAX_LATE_READS);
        process->judged_reads = process->map.late_reads.count;
        process->has_read = false;
    }
}

void writes_free(struct writes *writes) {
    MAP_FOR(struct process_writes, process, &writes->processes) {
        tensor_map_free(&process->map);
        map_free(&process->replayed);
    }
    map_free(&writes->processes);
    VECTOR_FREE(&writes->waiting);
}
