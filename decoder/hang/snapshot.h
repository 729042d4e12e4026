/* What the RISCs of the unfinished ops were doing at one moment. It holds only what was read from the chips. */
#pragma once

#include "decoder/arch/arch.h"
#include "decoder/hang/place.h"

#define NO_SEMAPHORE_ID UINT32_MAX

enum risc_state {
    RISC_STARTING, /* it belongs to the launch, and has not entered its kernel yet */
    RISC_RUNNING,  /* in no marked wait */
    RISC_WAITING,
    RISC_FAILED,  /* at an assertion */
    RISC_STOPPED, /* for good, for a reason that has been given already */
    RISC_FINISHED,
};

struct hang_wait {
    enum dprint_wait_kind kind;
    uint32_t key;       /* as that kind has it */
    uint32_t semaphore; /* the id that belongs to the address, or NO_SEMAPHORE_ID */
    /* Pages that are filled or free, or a semaphore's value. For a NoC, `wanted` is the responses that are due. */
    int64_t wanted, present;
    bool is_counted;   /* `present` could be read */
    bool after_return; /* the kernel has returned, and its RISC waits for the co-processor */
};

struct hang_risc {
    uint32_t core;  /* an index into the snapshot */
    uint32_t index; /* on that core */
    const char *name;
    bool is_compute;
    enum risc_state state;
    struct hang_kernel *kernel; /* null if its ELF file was not found */
    struct hang_wait wait;      /* if it waits; a failed RISC has the line in `wanted` */

    /* Addresses as in the ELF file, or zero. */
    uint32_t address, ra, queued_address;

    /* Set by snapshot_locate(). */
    struct place place, queued_place;
    char *last_print; /* of this launch, or null */
};

struct hang_buffer {
    uint32_t pages;  /* zero if it is not configured on this core */
    uint32_t pushed; /* as far as the counter reaches */
    int32_t filled;  /* below zero or above `pages` after a kernel has popped or pushed too much */
};

struct hang_core {
    struct dprint_core core;
    uint32_t op;                     /* zero if the program numbers none */
    uint32_t first_risc, risc_count; /* in the snapshot; only those that belong to the launch */
    bool has_buffers;                /* they could be read */
    struct hang_buffer buffers[MAX_HANG_IDS];
};

/* It starts zeroed. */
struct snapshot {
    VECTOR(struct hang_core) cores; /* the busy ones first */
    VECTOR(struct hang_risc) riscs;
    uint64_t motion; /* a hash of all that changes while kernels make progress */
};

/* These two return null if memory ran out. The pointer is valid until the next such call. */
struct hang_core *snapshot_add_core(struct snapshot *snapshot, struct dprint_core core, uint32_t op);

/* To the latest core. */
struct hang_risc *snapshot_add_risc(struct snapshot *snapshot, const struct arch *arch, uint32_t index);

void snapshot_add_motion(struct snapshot *snapshot, const void *data, size_t size);

/* Sets `present` in this core's waits for circular buffers, once those have been read. */
void snapshot_count_pages(struct snapshot *snapshot, const struct hang_core *core);

/* Turns the addresses into source lines. It is slow, so it is done only for a report. */
void snapshot_locate(struct snapshot *snapshot);

void snapshot_free(struct snapshot *snapshot);

static inline const struct hang_risc *core_risc(const struct snapshot *snapshot, const struct hang_core *core,
                                                uint32_t offset) {
    return &snapshot->riscs.items[core->first_risc + offset];
}

static inline const struct hang_core *risc_core(const struct snapshot *snapshot, const struct hang_risc *risc) {
    return &snapshot->cores.items[risc->core];
}

/* By name, because one source gives a different binary for each set of compile-time arguments. */
bool riscs_share_kernel(const struct hang_risc *a, const struct hang_risc *b);

/* Whether a RISC of this core still has work to do. */
bool core_is_unfinished(const struct snapshot *snapshot, const struct hang_core *core);

/* The first such core, or null. */
const struct hang_core *snapshot_first_unfinished(const struct snapshot *snapshot);

/* The first RISC that has failed an assertion, or null. */
const struct hang_risc *snapshot_first_failure(const struct snapshot *snapshot);

static inline bool wait_is_for_buffer(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_PAGES || wait->kind == DPRINT_WAIT_ROOM;
}

static inline bool wait_is_for_semaphore(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_SEMAPHORE_EQUAL || wait->kind == DPRINT_WAIT_SEMAPHORE_LEAST;
}

/* Whether what it waits for was there when the host looked. */
bool wait_is_met(const struct hang_wait *wait);
