/*
 * The facts of a hang: what the RISCs of the unfinished ops were doing at one moment. It holds only what was read, from
 * the chips and the kernels' files. Captures store it, so the numbers of its enums stay, and a new one goes at the end.
 */
#pragma once

#include <dprint/wire/section.h>
#include <dprint/wire/waits.h>

#include "decoder/arch/arch.h"
#include "decoder/events/event.h"
#include "util/map.h"

#define MAX_HANG_IDS 64u /* of circular buffers, and of semaphores */
#define MAX_PLACE_LINES 6u
#define MAX_HANG_NOCS 2u
#define MAX_HANG_ARGUMENTS 8u
#define MAX_LOGGED_OPS 64u
#define NO_SEMAPHORE_ID UINT32_MAX

/* Circular buffers or semaphores that a kernel's code names. */
struct id_set {
    uint64_t constant; /* a bit for each id */
    bool varies;       /* it also names one that is known only at run time */
};

static inline bool id_set_has(struct id_set set, uint32_t id) {
    return id < MAX_HANG_IDS && (set.constant >> id & 1) != 0;
}

#define USE_BIT(use) (1u << ((use)-DPRINT_USE_PUSH))

struct source_line {
    const char *file; /* null if unknown */
    uint32_t line;
};

/* A call by which a kernel could end another's wait. */
struct kernel_use {
    enum dprint_wait_kind kind;
    uint32_t key; /* as that kind has it, or DPRINT_WAIT_VARIES */
    struct source_line line;
    const char *subject; /* the kernel's name for the buffer or semaphore, or null */
};

/* What a kernel's ELF file says of it. */
struct kernel_facts {
    const char *name;   /* for people: the file name of its source, if that is known */
    const char *source; /* the file that defines its main function; or empty */
    bool under_metal;
    bool is_marked;         /* its waits are */
    uint32_t built_without; /* enum dprint_omission: the parts of ours that were left out, so that it would fit */

    bool is_mux; /* it forwards its clients' packets to the fabric, until one tells it to end */

    bool lists_uses; /* if not, the rest of this paragraph says nothing */
    struct id_set pushes, pops, semaphores;
    bool signals, signals_locally, signals_by_fabric, multicasts, ends_mux;
    VECTOR(struct kernel_use) uses; /* only in a snapshot that is to be reported, and as far as lines are known */

    /* Hooks that its tt-metal lacks. That such a wait or use was not seen means nothing. */
    uint32_t unmarked_waits; /* a bit for each enum dprint_wait_kind at which a RISC blocks */
    uint32_t unlisted_uses;  /* USE_BIT() of each */
};

/* Where an address of a kernel is, as its author sees it: which call, in which of their own lines. */
struct place {
    const char *call;                          /* the function of tt-metal or of the runtime; or null */
    const char *subject;                       /* the kernel's name for the buffer or semaphore of that call; or null */
    struct source_line innermost;              /* which may lie inside that function */
    struct source_line lines[MAX_PLACE_LINES]; /* outside tt-metal's headers, innermost first */
    uint32_t line_count;
    uint32_t main_line; /* index of the innermost that is in the kernel's own file, or else zero */
};

enum risc_state {
    RISC_UNKNOWN,  /* a later release has stored a state that we do not know */
    RISC_STARTING, /* it belongs to the launch, and has not entered its kernel yet */
    RISC_RUNNING,  /* in no marked wait */
    RISC_WAITING,
    RISC_FAILED,  /* at an assertion */
    RISC_STOPPED, /* for good, for a reason that has been given already */
    RISC_FINISHED,
    RISC_UNREADABLE, /* its part of the print block has been overwritten */
};
#define LAST_RISC_STATE RISC_UNREADABLE

struct hang_wait {
    enum dprint_wait_kind kind;
    uint32_t key;       /* as that kind has it */
    uint32_t semaphore; /* the id that belongs to the address, or NO_SEMAPHORE_ID */
    /* Pages that are filled or free, or a semaphore's value. For a NoC, `wanted` is the responses that are due. */
    int64_t wanted, present;
    bool is_counted;   /* `present` could be read */
    bool after_return; /* the kernel has returned, and its RISC waits for the co-processor */
};

/* A multicast that a NoC's registers still hold. */
struct hang_multicast {
    uint32_t left, top, right, bottom;
    uint32_t receivers; /* zero if none was found */
};

struct hang_risc {
    uint32_t core;  /* an index into the snapshot */
    uint32_t index; /* on that core */
    const char *name;
    bool is_compute;
    enum risc_state state;
    struct kernel_facts *kernel; /* null if its ELF file was not found */
    struct hang_wait wait;       /* if it waits; a failed RISC has the line in `wanted` */

    /* Addresses as in the ELF file, or zero. */
    uint32_t address, ra, queued_address; /* a running RISC's `address` is its program counter */
    uint32_t displacement;                /* from there to where the kernel runs. It is not stored */

    /* Where the launch has its runtime arguments, and how many words there is room for. They are not stored. */
    uint32_t arguments_address, argument_room;

    /* These are slow to find, so only a snapshot that is to be reported has them. */
    struct place place, queued_place;
    const char *last_print;                                 /* of this launch, or null */
    const char *condition;                                  /* of a failed assertion, or null */
    struct hang_multicast multicast;                        /* if it waits for responses */
    uint32_t arguments[MAX_HANG_ARGUMENTS], argument_count; /* if it has finished. Padding may be among them */
};

struct hang_buffer {
    uint32_t pages;  /* zero if it is not configured on this core */
    uint32_t pushed; /* as far as the counter reaches */
    int32_t filled;  /* below zero or above `pages` after a kernel has popped or pushed too much */
};

/* What a core has sent on one NoC. */
struct hang_noc {
    uint32_t atomics;        /* responses since the chip's reset */
    uint32_t signal_address; /* where its latest atomic went; zero if that is not known */
    uint32_t signal_x, signal_y;
    bool is_busy; /* a command buffer has not taken its command */
};

struct hang_core {
    uint32_t rank;
    struct dprint_core core;
    uint32_t process, op; /* zero if the program numbers none */
    struct op_texts op_texts;
    uint32_t first_risc, risc_count; /* in the snapshot; only those that belong to the launch */
    bool has_buffers;                /* they could be read */
    struct hang_buffer buffers[MAX_HANG_IDS];
    struct hang_noc nocs[MAX_HANG_NOCS];

    bool is_moving;       /* it makes progress, so it is no part of the hang */
    bool is_polling;      /* its NoC reads keep completing, and nothing else changes */
    bool is_overwritten;  /* its print block is, so `op` and the kernels are the last that were seen */
    bool op_may_be_later; /* an overwritten core was in that op, or in a later one */
};

/* How far a chip has come. Only a snapshot that is to be reported has these. */
struct hang_chip {
    uint32_t rank, chip, process;
    bool has_place; /* in the mesh that the process has opened */
    uint32_t row, column;

    /* From its RISCs' logs. Bit n is set if one has finished `highest_op - n`; the first `logged_ops` bits are sure. */
    uint32_t highest_op, logged_ops;
    uint64_t finished_ops;
    uint64_t launches; /* of all its RISCs. They order chips when a trace's replay repeats ids */
    uint32_t last_op;  /* the one that it has started last, or zero */
    const char *last_op_name;
};

/* A word at the address of a semaphore that some RISC waits for, on any Tensix core. */
struct hang_word {
    uint32_t chip; /* an index into the snapshot */
    uint32_t x, y, address, value;
};

enum link_state { LINK_UNUSED, LINK_OPEN, LINK_CLOSING }; /* as tt-metal numbers them */

/* A fabric router, and the connection by which its chip's kernels send. */
struct hang_link {
    uint32_t chip; /* an index into the snapshot */
    uint32_t channel;
    bool has_ended;
    enum link_state state;
    bool has_client; /* the core that has opened it last */
    uint32_t client_x, client_y;
    uint32_t queued; /* packets that it has not sent on */
};

enum hang_reason {
    HANG_OTHER, /* it was not stored, or we do not know it */
    HANG_NO_PROGRESS,
    HANG_DEADLOCK, /* the runtime's own buffers prove it, so there is no need to wait */
    HANG_ASSERTION,
    HANG_TIMEOUT,
    HANG_INTERRUPT,
    HANG_TERMINATION,
    HANG_EXIT, /* the command has ended with work outstanding */
    HANG_DUMP,
    HANG_POLLING, /* kernels have only polled */
    HANG_OVERDUE, /* an op has not ended, while other work goes on */
    HANG_SIMULATOR_STOPPED,
    HANG_LONG_OP, /* an op has not ended, but moves data. Its waits may be passing ones */
    HANG_NONE,    /* in a report for several captures: this one has no hang at that point */
};
#define LAST_HANG_REASON HANG_NONE

/* Why one rank's server read its chips. */
struct hang_rank {
    uint32_t rank;
    enum hang_reason reason;
    uint64_t still_ns; /* for how long nothing had moved; zero if that was not seen */
};

/* A chip that its server has lost, so that nothing is known of its cores. */
struct unseen_chip {
    uint32_t rank, chip;
};

/* It starts zeroed. A server's has one rank, and a reader joins those of several captures. */
struct snapshot {
    VECTOR(struct hang_rank) ranks;
    VECTOR(struct hang_core) cores; /* rank by rank, the busy ones first */
    VECTOR(struct hang_risc) riscs;
    VECTOR(struct unseen_chip) unseen_chips;
    VECTOR(struct hang_chip) chips;
    VECTOR(struct hang_word) words; /* chip by chip */
    VECTOR(struct hang_link) links; /* the same */

    /* What the members above may point at. */
    struct map texts;
    VECTOR(struct kernel_facts *) kernels;
};

/* These two return null if memory ran out. The pointer is valid until the next such call. */
struct hang_core *snapshot_add_core(struct snapshot *snapshot, struct dprint_core core, uint32_t op);

/* To the latest core. */
struct hang_risc *snapshot_add_risc(struct snapshot *snapshot, const struct arch *arch, uint32_t index);

/* A copy that lives as long as the snapshot. Null if memory ran out. */
const char *snapshot_keep_text(struct snapshot *snapshot, const char *text);

/* Sets `present` in this core's waits for circular buffers, once those have been read. */
void snapshot_count_pages(struct snapshot *snapshot, const struct hang_core *core);

void snapshot_free(struct snapshot *snapshot);

static inline const struct hang_risc *core_risc(const struct snapshot *snapshot, const struct hang_core *core,
                                                uint32_t offset) {
    return &snapshot->riscs.items[core->first_risc + offset];
}

static inline const struct hang_core *risc_core(const struct snapshot *snapshot, const struct hang_risc *risc) {
    return &snapshot->cores.items[risc->core];
}

/* Why this core was read. */
enum hang_reason core_reason(const struct snapshot *snapshot, const struct hang_core *core);

static inline bool cores_share_chip(const struct hang_core *a, const struct hang_core *b) {
    return a->rank == b->rank && a->core.chip == b->core.chip;
}

/* On whatever chips. Ranks that run one program give an op the same id, and other ranks another name. */
bool cores_share_op(const struct hang_core *a, const struct hang_core *b);

/* By name, because one source gives a different binary for each set of compile-time arguments. */
bool riscs_share_kernel(const struct hang_risc *a, const struct hang_risc *b);

/* Whether a RISC that is in no marked wait is in none of tt-metal's waits. */
static inline bool risc_marks_every_wait(const struct hang_risc *risc) {
    return risc->kernel != NULL && risc->kernel->is_marked && risc->kernel->unmarked_waits == 0;
}

bool places_equal(const struct place *a, const struct place *b);

/* Whether a RISC of this core still has work to do. */
bool core_is_unfinished(const struct snapshot *snapshot, const struct hang_core *core);

/* The same, unless the core is known to make progress. */
static inline bool core_is_stuck(const struct snapshot *snapshot, const struct hang_core *core) {
    return !core->is_moving && core_is_unfinished(snapshot, core);
}

/* The first unfinished core, or null. */
const struct hang_core *snapshot_first_unfinished(const struct snapshot *snapshot);

/* The first RISC that has failed an assertion, or null. */
const struct hang_risc *snapshot_first_failure(const struct snapshot *snapshot);

static inline bool wait_is_for_buffer(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_PAGES || wait->kind == DPRINT_WAIT_ROOM;
}

static inline bool wait_is_for_remote_buffer(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_REMOTE_PAGES || wait->kind == DPRINT_WAIT_REMOTE_ROOM;
}

static inline bool wait_is_for_semaphore(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_SEMAPHORE_EQUAL || wait->kind == DPRINT_WAIT_SEMAPHORE_LEAST;
}

static inline bool wait_is_for_noc(const struct hang_wait *wait) {
    return wait->kind >= DPRINT_WAIT_NOC_READS && wait->kind <= DPRINT_WAIT_NOC;
}

static inline bool wait_is_for_fabric(const struct hang_wait *wait) {
    return wait->kind == DPRINT_WAIT_FABRIC || wait->kind == DPRINT_WAIT_FABRIC_CLOSE ||
           wait->kind == DPRINT_WAIT_FABRIC_READY;
}

/* Whether what it waits for was there when the host looked. */
bool wait_is_met(const struct hang_wait *wait);

/* The first of the ranks whose reason says most, as a standstill says more than a signal. Null if there is none. */
const struct hang_rank *find_leading_rank(const struct snapshot *snapshot, bool with_assertions);
