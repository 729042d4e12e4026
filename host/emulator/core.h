/* One emulated core: its L1, its registers and its RISCs. There is no Tensix co-processor and no NoC. */
#pragma once

#include "host/device/registers.h"
#include "host/emulator/instruction.h"

#define MAX_CACHE_LINES 4u
#define MAX_CACHE_LINE_BYTES 16u

enum hart_state {
    HART_HELD, /* in reset */
    HART_RUNNING,
    HART_PARKED, /* in a jump to itself */
    HART_FAULTED,
};

/* Stores of the host and of other RISCs do not reach it. */
struct l1_cache {
    uint32_t tags[MAX_CACHE_LINES]; /* a line's address plus one; zero if empty */
    uint32_t next_victim;
    uint8_t lines[MAX_CACHE_LINES][MAX_CACHE_LINE_BYTES];
};

/* Before Blackhole, a load waits only for a queued store that starts at the same address. See interpreter.c. */
#define STORE_QUEUE_ENTRIES 4u

struct queued_store {
    uint32_t address, bytes;
    uint64_t instruction; /* the count of the hart's instructions at the store */
};

struct store_queue {
    struct queued_store stores[STORE_QUEUE_ENTRIES];
    uint32_t count;       /* of all stores so far; the latest is at (count - 1) % STORE_QUEUE_ENTRIES */
    bool has_inner_store; /* one may start inside a word */
};

/* One RISC. */
struct hart {
    uint32_t x[DISCARD_REGISTER + 1];
    uint32_t pc;
    enum hart_state state;
    uint64_t instructions;
    uint8_t *ram;
    uint32_t ram_bytes;
    uint32_t override_pc;
    bool override_enabled;
    struct l1_cache cache;
    struct store_queue queue;
};

/* What all cores of an emulator have in common. */
struct emulator_shared {
    VECTOR(struct dprint_fault) faults;
    struct decoded_code code;
};

struct emulated_core {
    struct dprint_core id;
    const struct arch *arch;
    struct emulator_shared *shared;
    uint8_t *l1;
    uint32_t l1_bytes;
    uint64_t clock; /* one cycle for each instruction of any of its RISCs */
    uint32_t latched_clock_high;
    uint32_t debug_bus; /* its control register */
    uint32_t running;   /* a mask of harts */
    bool scheduled;
    uint32_t hart_count;
    struct hart harts[];
};

/* Memory costs nothing until it is touched. Null if there is none. */
struct emulated_core *emulated_core_create(struct dprint_core id, uint32_t arch, struct emulator_shared *shared);
void emulated_core_destroy(struct emulated_core *core);

void hart_set_state(struct emulated_core *core, struct hart *hart, enum hart_state state);
void hart_start(struct emulated_core *core, struct hart *hart, uint32_t pc);
void hart_fault(struct emulated_core *core, struct hart *hart, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));

/* False if there is no such register. */
bool emulated_core_load_register(struct emulated_core *core, uint32_t address, uint32_t *value);
bool emulated_core_store_register(struct emulated_core *core, uint32_t address, uint32_t value);

/* Runs a running hart for that many instructions, or until it stops. */
void hart_run(struct emulated_core *core, struct hart *hart, uint32_t instructions);
