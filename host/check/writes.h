/* Judges what launches have written to DRAM and to other cores, once their process has told where its tensors lie. */
#pragma once

#include <sys/types.h>

#include "decoder/check/finding.h"
#include "decoder/records/decoder.h"
#include "util/map.h"

/* With --check, the control folder of `exec` has a folder of this name. Each process may make its file PID there. */
#define TENSOR_MAPS_FOLDER "checks"

struct noted_writes {
    struct check_origin origin;
    struct dprint_wire_writes writes;
    bool is_dram;
};

/* It starts zeroed, and judges nothing unless the first three members are set. */
struct writes {
    const char *control_folder;
    pid_t (*pid_of)(void *context, uint32_t process); /* or zero */
    void *context;

    VECTOR(struct noted_writes) waiting; /* for their call to return */
    struct map processes;
};

void writes_add(struct writes *writes, const struct noted_writes *noted);

/* Takes a finding that lacks its launch and its line. `call` is the write. */
typedef void stray_write_sink(void *context, const struct check_origin *origin, struct finding *finding,
                              struct dprint_wire_call call);

/* Unless it is thorough, it reads a process's file only for writes that wait. */
void writes_judge(struct writes *writes, bool is_thorough, stray_write_sink *sink, void *context);

void writes_free(struct writes *writes);
