/* RV32IM. What the chip would get wrong in silence, or hang on, is a fault here. */
#include "host/emulator/core.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(condition, 0)
#define EBREAK 0x00100073u

/* A hart while it runs. The compiler keeps these in registers; publish() stores what others may need to see. */
struct run {
    struct emulated_core *core;
    struct hart *hart;
    uint8_t *l1;
    uint32_t l1_bytes;
    bool cached;
    size_t pc; /* as wide as an index, which saves a step between one instruction and the next */
    uint64_t end_clock, end_instruction;
    uint32_t left; /* instructions, after this one */
};

ALWAYS_INLINE void publish(const struct run *run) {
    run->core->clock = run->end_clock - run->left;
    run->hart->pc = (uint32_t)run->pc;
}

static const uint8_t *through_cache(struct l1_cache *cache, const uint8_t *l1, uint32_t address) {
    uint32_t offset = address % MAX_CACHE_LINE_BYTES;
    for (uint32_t line = 0; line < MAX_CACHE_LINES; line++) {
        if (cache->tags[line] == address - offset + 1) {
            return cache->lines[line] + offset;
        }
    }
    /* An empty line first. Otherwise a loop's own stores would flush the stale line that it is meant to meet. */
    uint32_t line = 0;
    while (line < MAX_CACHE_LINES && cache->tags[line] != 0) {
        line++;
    }
    if (line == MAX_CACHE_LINES) {
        line = cache->next_victim++ % MAX_CACHE_LINES;
    }
    cache->tags[line] = address - offset + 1;
    memcpy(cache->lines[line], l1 + address - offset, MAX_CACHE_LINE_BYTES);
    return cache->lines[line] + offset;
}

ALWAYS_INLINE void forget_line(struct l1_cache *cache, uint32_t address) {
    for (uint32_t line = 0; line < MAX_CACHE_LINES; line++) {
        if (cache->tags[line] == address - address % MAX_CACHE_LINE_BYTES + 1) {
            cache->tags[line] = 0;
        }
    }
}

static void bad_access(struct emulated_core *core, struct hart *hart, const char *kind, uint32_t address,
                       uint32_t bytes) {
    const uint32_t stack_reach = 0x10000;
    if (address % bytes != 0) {
        hart_fault(core, hart, "misaligned %u-byte %s at 0x%x, which the chip would round down", bytes, kind, address);
    } else if (core->arch->local_ram_address - address < stack_reach) {
        hart_fault(core, hart, "stack overflow: a %s at 0x%x is below the %u bytes of local RAM", kind, address,
                   hart->ram_bytes);
    } else {
        hart_fault(core, hart,
                   "%u-byte %s at 0x%x, outside L1 (which ends at 0x%x), local RAM and the emulated registers", bytes,
                   kind, address, core->l1_bytes);
    }
}

static void illegal_instruction(struct emulated_core *core, struct hart *hart, uint32_t word) {
    if (word == EBREAK) {
        hart_fault(core, hart, "ebreak: a trap, or code that the compiler proved to be undefined");
    } else {
        hart_fault(core, hart, "instruction 0x%08x, which is not RV32IM%s", word,
                   word != 0 && word % 4 != 3 ? " (the emulator has no Tensix co-processor)" : "");
    }
}

/*
 * The ISA's MemoryOrdering.md: a store has left the queue after three more, or once a load has had the address of it or
 * of a later one. It sets no other bound. But the queue drains when no load is in its way, so a store is taken to be
 * gone after this many instructions.
 */
#define QUEUE_INSTRUCTIONS 16u

/* Stops the hart if this load may overtake a store to any of its bytes, and returns whether it may go on. */
static bool check_order(struct emulated_core *core, struct hart *hart, uint64_t now, uint32_t address, uint32_t bytes) {
    struct store_queue *queue = &hart->queue;
    bool has_drained = false;
    queue->has_inner_store = false;
    for (uint32_t age = 1; age < STORE_QUEUE_ENTRIES; age++) {
        struct queued_store *store = &queue->stores[(queue->count - age) % STORE_QUEUE_ENTRIES];
        has_drained |= store->address == address || now - store->instruction > QUEUE_INSTRUCTIONS;
        if (has_drained) {
            store->bytes = 0;
        } else if (store->bytes != 0 && store->address < address + bytes && address < store->address + store->bytes) {
            hart_fault(core, hart,
                       "%u-byte load at 0x%x, which on the chip may overtake the %u-byte store at 0x%x. Read these "
                       "bytes as they were written",
                       bytes, address, store->bytes, store->address);
            return false;
        }
        queue->has_inner_store |= store->bytes != 0 && store->address % 4 != 0;
    }
    return true;
}

/* From here on, a function that returns false has stopped the hart. One that returns true has moved the pc. */

ALWAYS_INLINE bool go_on(struct run *run) {
    run->pc += 4;
    return true;
}

ALWAYS_INLINE bool set(struct run *run, uint32_t rd, uint32_t value) {
    run->hart->x[rd] = value;
    return go_on(run);
}

ALWAYS_INLINE bool jump(struct run *run, uint32_t target) {
    if (UNLIKELY(target % 4 != 0 || target >= run->l1_bytes)) {
        publish(run);
        hart_fault(run->core, run->hart, "jump to 0x%x, which is no word of L1", target);
        return false;
    }
    run->pc = target;
    return true;
}

ALWAYS_INLINE bool branch(struct run *run, bool taken, uint32_t offset) {
    return taken ? jump(run, (uint32_t)run->pc + offset) : go_on(run);
}

ALWAYS_INLINE bool call(struct run *run, const struct instruction *instruction, uint32_t target) {
    run->hart->x[instruction->rd] = (uint32_t)run->pc + 4;
    if (UNLIKELY(instruction->operation == JAL && target == run->pc)) {
        hart_set_state(run->core, run->hart, HART_PARKED);
        return false;
    }
    /* On the chip this runs the boot code again, which hides the call through a null pointer. */
    if (UNLIKELY(instruction->operation == JALR && target == 0)) {
        publish(run);
        hart_fault(run->core, run->hart, "jump to a null pointer");
        return false;
    }
    return jump(run, target);
}

ALWAYS_INLINE bool load(struct run *run, uint32_t rd, uint32_t address, uint32_t bytes, bool is_signed) {
    struct hart *hart = run->hart;
    uint32_t value = 0;
    /* Two accesses that start at a word's first byte have the same address, or no byte in common. */
    if (!run->cached && UNLIKELY(hart->queue.has_inner_store || (bytes != 4 && address % 4 != 0))) {
        publish(run);
        if (!check_order(run->core, hart, run->end_instruction - run->left, address, bytes)) {
            return false;
        }
    }
    if (!UNLIKELY(address % bytes != 0 || address >= run->l1_bytes)) {
        memcpy(&value, run->cached ? through_cache(&hart->cache, run->l1, address) : run->l1 + address, bytes);
    } else if (address % bytes == 0 && address - run->core->arch->local_ram_address < hart->ram_bytes) {
        memcpy(&value, hart->ram + (address - run->core->arch->local_ram_address), bytes);
    } else {
        publish(run);
        if (address % bytes != 0 || bytes != 4 || !emulated_core_load_register(run->core, address, &hart->x[rd])) {
            bad_access(run->core, hart, "load", address, bytes);
            return false;
        }
        return go_on(run);
    }
    if (is_signed) {
        value = bytes == 1 ? (uint32_t)(int8_t)value : (uint32_t)(int16_t)value;
    }
    return set(run, rd, value);
}

ALWAYS_INLINE bool store(struct run *run, uint32_t address, uint32_t bytes, uint32_t value) {
    struct hart *hart = run->hart;
    if (!run->cached) {
        hart->queue.stores[hart->queue.count++ % STORE_QUEUE_ENTRIES] =
            (struct queued_store){address, bytes, run->end_instruction - run->left};
        hart->queue.has_inner_store |= bytes != 4 && address % 4 != 0;
    }
    if (!UNLIKELY(address % bytes != 0 || address >= run->l1_bytes)) {
        if (run->cached) {
            forget_line(&hart->cache, address);
        }
        memcpy(run->l1 + address, &value, bytes);
    } else if (address % bytes == 0 && address - run->core->arch->local_ram_address < hart->ram_bytes) {
        memcpy(hart->ram + (address - run->core->arch->local_ram_address), &value, bytes);
    } else {
        publish(run);
        if (address % bytes != 0 || bytes != 4 || !emulated_core_store_register(run->core, address, value)) {
            bad_access(run->core, hart, "store", address, bytes);
        }
        return hart->state == HART_RUNNING && go_on(run);
    }
    return go_on(run);
}

/* Macros, so that each case loads only what it uses. In 64 bits, the one overflowing division is no special case. */
#define RD (instruction->rd)
#define IMMEDIATE (instruction->immediate)
#define A (run->hart->x[instruction->rs1])
#define B (run->hart->x[instruction->rs2])
#define OPERAND (B + IMMEDIATE)
#define SIGNED(value) ((int64_t)(int32_t)(value))

ALWAYS_INLINE bool execute(struct run *run, const struct instruction *instruction) {
    /* clang-format off */
    switch (instruction->operation) {
    case LB:     return load(run, RD, A + IMMEDIATE, 1, true);
    case LH:     return load(run, RD, A + IMMEDIATE, 2, true);
    case LW:     return load(run, RD, A + IMMEDIATE, 4, false);
    case LBU:    return load(run, RD, A + IMMEDIATE, 1, false);
    case LHU:    return load(run, RD, A + IMMEDIATE, 2, false);
    case SB:     return store(run, A + IMMEDIATE, 1, B);
    case SH:     return store(run, A + IMMEDIATE, 2, B);
    case SW:     return store(run, A + IMMEDIATE, 4, B);
    case ADD:    return set(run, RD, A + OPERAND);
    case SUB:    return set(run, RD, A - OPERAND);
    case SLL:    return set(run, RD, A << OPERAND % 32);
    case SLT:    return set(run, RD, SIGNED(A) < SIGNED(OPERAND));
    case SLTU:   return set(run, RD, A < OPERAND);
    case XOR:    return set(run, RD, A ^ OPERAND);
    case SRL:    return set(run, RD, A >> OPERAND % 32);
    case SRA:    return set(run, RD, (uint32_t)(SIGNED(A) >> OPERAND % 32));
    case OR:     return set(run, RD, A | OPERAND);
    case AND:    return set(run, RD, A & OPERAND);
    case MUL:    return set(run, RD, A * B);
    case MULH:   return set(run, RD, (uint32_t)(SIGNED(A) * SIGNED(B) >> 32));
    case MULHSU: return set(run, RD, (uint32_t)(SIGNED(A) * B >> 32));
    case MULHU:  return set(run, RD, (uint32_t)((uint64_t)A * B >> 32));
    case DIV:    return set(run, RD, B == 0 ? UINT32_MAX : (uint32_t)(SIGNED(A) / SIGNED(B)));
    case DIVU:   return set(run, RD, B == 0 ? UINT32_MAX : A / B);
    case REM:    return set(run, RD, B == 0 ? A : (uint32_t)(SIGNED(A) % SIGNED(B)));
    case REMU:   return set(run, RD, B == 0 ? A : A % B);
    case BEQ:    return branch(run, A == B, IMMEDIATE);
    case BNE:    return branch(run, A != B, IMMEDIATE);
    case BLT:    return branch(run, SIGNED(A) < SIGNED(B), IMMEDIATE);
    case BGE:    return branch(run, SIGNED(A) >= SIGNED(B), IMMEDIATE);
    case BLTU:   return branch(run, A < B, IMMEDIATE);
    case BGEU:   return branch(run, A >= B, IMMEDIATE);
    case AUIPC:  return set(run, RD, (uint32_t)run->pc + IMMEDIATE);
    case JAL:    return call(run, instruction, (uint32_t)run->pc + IMMEDIATE);
    case JALR:   return call(run, instruction, (A + IMMEDIATE) & ~1u);
        /* clang-format on */
    case FENCE:
        memset(run->hart->cache.tags, 0, sizeof run->hart->cache.tags);
        return go_on(run);
    case ILLEGAL:
        publish(run);
        illegal_instruction(run->core, run->hart, instruction->word);
        return false;
    default:
        __builtin_unreachable();
    }
}

/* L1 is followed by a word of zeros, which is no instruction. So only a jump needs its target checked. */
ALWAYS_INLINE void run_for(struct emulated_core *core, struct hart *hart, uint32_t instructions, bool cached) {
    struct instruction *decoded = core->shared->code.instructions;
    struct run run = {.core = core,
                      .hart = hart,
                      .l1 = core->l1,
                      .l1_bytes = core->l1_bytes,
                      .cached = cached,
                      .pc = hart->pc,
                      .end_clock = core->clock + instructions,
                      .end_instruction = hart->instructions + instructions,
                      .left = instructions};
    while (run.left != 0) {
        struct instruction *instruction = &decoded[run.pc / 4 % DECODED_INSTRUCTIONS];
        uint32_t word = 0;
        memcpy(&word, run.l1 + run.pc, sizeof word);
        if (UNLIKELY(instruction->word != word)) {
            *instruction = instruction_decode(word);
        }
        run.left--;
        if (UNLIKELY(!execute(&run, instruction))) {
            break;
        }
    }
    publish(&run);
    hart->instructions += instructions - run.left;
}

void hart_run(struct emulated_core *core, struct hart *hart, uint32_t instructions) {
    if (hart->pc % 4 != 0 || hart->pc >= core->l1_bytes) {
        hart_fault(core, hart, "no code can start here");
    } else if (core->arch->l1_cache_lines != 0) {
        run_for(core, hart, instructions, true);
    } else {
        run_for(core, hart, instructions, false);
    }
}
