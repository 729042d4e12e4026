/* RV32IM. What the chip would get wrong in silence, or hang on, is a fault here. */
#include "host/emulator/core.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum opcode {
    LOAD = 0x03,
    FENCE = 0x0F,
    OPERATE_IMMEDIATE = 0x13,
    ADD_UPPER_TO_PC = 0x17,
    STORE = 0x23,
    OPERATE = 0x33,
    LOAD_UPPER = 0x37,
    BRANCH = 0x63,
    JUMP_REGISTER = 0x67,
    JUMP = 0x6F,
    SYSTEM = 0x73,
};

enum { PLAIN = 0x00, MULTIPLY = 0x01, ALTERNATE = 0x20 };

/* What an instruction did. */
enum outcome { DONE, ILLEGAL, STOPPED };

ALWAYS_INLINE uint32_t shift_signed(uint32_t value, uint32_t amount) {
    return (uint32_t)((int32_t)value >> amount);
}

ALWAYS_INLINE uint32_t store_offset(uint32_t word) {
    return (shift_signed(word, 20) & ~31u) | (word >> 7 & 31);
}

ALWAYS_INLINE uint32_t branch_offset(uint32_t word) {
    return (shift_signed(word, 19) & ~0xFFFu) | (word << 4 & 0x800) | (word >> 20 & 0x7E0) | (word >> 7 & 0x1E);
}

ALWAYS_INLINE uint32_t jump_offset(uint32_t word) {
    return (shift_signed(word, 11) & ~0xFFFFFu) | (word & 0xFF000) | (word >> 9 & 0x800) | (word >> 20 & 0x7FE);
}

ALWAYS_INLINE uint32_t operate(uint32_t function, bool alternate, uint32_t a, uint32_t b) {
    switch (function) {
    case 0:
        return alternate ? a - b : a + b;
    case 1:
        return a << b % 32;
    case 2:
        return (int32_t)a < (int32_t)b;
    case 3:
        return a < b;
    case 4:
        return a ^ b;
    case 5:
        return alternate ? shift_signed(a, b % 32) : a >> b % 32;
    case 6:
        return a | b;
    default:
        return a & b;
    }
}

/* In 64 bits, the one overflowing division needs no special case. */
ALWAYS_INLINE uint32_t multiply_or_divide(uint32_t function, uint32_t a, uint32_t b) {
    int64_t signed_a = (int32_t)a;
    int64_t signed_b = (int32_t)b;
    switch (function) {
    case 0:
        return a * b;
    case 1:
        return (uint32_t)(signed_a * signed_b >> 32);
    case 2:
        return (uint32_t)(signed_a * b >> 32);
    case 3:
        return (uint32_t)((uint64_t)a * b >> 32);
    case 4:
        return b == 0 ? UINT32_MAX : (uint32_t)(signed_a / signed_b);
    case 5:
        return b == 0 ? UINT32_MAX : a / b;
    case 6:
        return b == 0 ? a : (uint32_t)(signed_a % signed_b);
    default:
        return b == 0 ? a : a % b;
    }
}

ALWAYS_INLINE bool branch_is_taken(uint32_t function, uint32_t a, uint32_t b) {
    bool holds = function < 4 ? a == b : function < 6 ? (int32_t)a < (int32_t)b : a < b;
    return holds != (function % 2 == 1);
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
    line = line < MAX_CACHE_LINES ? line : cache->next_victim++ % MAX_CACHE_LINES;
    cache->tags[line] = address - offset + 1;
    memcpy(cache->lines[line], l1 + address - offset, MAX_CACHE_LINE_BYTES);
    return cache->lines[line] + offset;
}

ALWAYS_INLINE void forget_line(struct l1_cache *cache, uint32_t address) {
    for (uint32_t line = 0; line < MAX_CACHE_LINES; line++) {
        cache->tags[line] = cache->tags[line] == address - address % MAX_CACHE_LINE_BYTES + 1 ? 0 : cache->tags[line];
    }
}

static enum outcome bad_access(struct emulated_core *core, struct hart *hart, const char *kind, uint32_t address,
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
    return STOPPED;
}

ALWAYS_INLINE uint32_t read_extended(const uint8_t *place, uint32_t function) {
    uint16_t half = 0;
    uint32_t word = 0;
    if (function == 2) {
        memcpy(&word, place, sizeof word);
        return word;
    }
    if (function % 4 == 1) {
        memcpy(&half, place, sizeof half);
        return function == 1 ? (uint32_t)(int16_t)half : half;
    }
    return function == 0 ? (uint32_t)(int8_t)*place : *place;
}

ALWAYS_INLINE enum outcome load(struct emulated_core *core, struct hart *hart, bool cached, uint32_t function,
                                uint32_t address, uint32_t *value) {
    uint32_t bytes = 1u << function % 4;
    uint32_t ram_offset = address - core->arch->local_ram_address;
    if (function == 3 || function > 5) {
        return ILLEGAL;
    }
    if ((address & (bytes - 1)) != 0) {
        return bad_access(core, hart, "load", address, bytes);
    }
    if (address < core->l1_bytes) {
        *value = read_extended(cached ? through_cache(&hart->cache, core->l1, address) : core->l1 + address, function);
    } else if (ram_offset < hart->ram_bytes) {
        *value = read_extended(hart->ram + ram_offset, function);
    } else if (bytes != 4 || !emulated_core_load_register(core, address, value)) {
        return bad_access(core, hart, "load", address, bytes);
    }
    return DONE;
}

ALWAYS_INLINE enum outcome store(struct emulated_core *core, struct hart *hart, bool cached, uint32_t function,
                                 uint32_t address, uint32_t value) {
    uint32_t bytes = 1u << function;
    uint32_t ram_offset = address - core->arch->local_ram_address;
    if (function > 2) {
        return ILLEGAL;
    }
    if ((address & (bytes - 1)) != 0) {
        return bad_access(core, hart, "store", address, bytes);
    }
    uint8_t *place = address < core->l1_bytes       ? core->l1 + address
                     : ram_offset < hart->ram_bytes ? hart->ram + ram_offset
                                                    : NULL;
    if (place == NULL) {
        if (bytes != 4 || !emulated_core_store_register(core, address, value)) {
            return bad_access(core, hart, "store", address, bytes);
        }
        return hart->state == HART_RUNNING ? DONE : STOPPED;
    }
    if (cached) {
        forget_line(&hart->cache, address);
    }
    if (function == 2) {
        memcpy(place, &value, 4);
    } else if (function == 1) {
        memcpy(place, &value, 2);
    } else {
        *place = (uint8_t)value;
    }
    return DONE;
}

/* Sets `next` if the instruction jumps. */
ALWAYS_INLINE enum outcome execute(struct emulated_core *core, struct hart *hart, bool cached, uint32_t word,
                                   uint32_t pc, uint32_t *next) {
    uint32_t *result = &hart->x[word >> 7 & 31];
    uint32_t function = word >> 12 & 7;
    uint32_t a = hart->x[word >> 15 & 31];
    uint32_t b = hart->x[word >> 20 & 31];
    uint32_t variant = word >> 25;
    switch (word & 0x7F) {
    case LOAD:
        return load(core, hart, cached, function, a + shift_signed(word, 20), result);
    case STORE:
        return store(core, hart, cached, function, a + store_offset(word), b);
    case OPERATE_IMMEDIATE:
        if (function % 4 == 1 && variant != PLAIN && (function != 5 || variant != ALTERNATE)) {
            return ILLEGAL;
        }
        *result = operate(function, function == 5 && variant == ALTERNATE, a, shift_signed(word, 20));
        return DONE;
    case OPERATE:
        if (variant > MULTIPLY && (variant != ALTERNATE || (function != 0 && function != 5))) {
            return ILLEGAL;
        }
        *result =
            variant == MULTIPLY ? multiply_or_divide(function, a, b) : operate(function, variant == ALTERNATE, a, b);
        return DONE;
    case LOAD_UPPER:
        *result = word & 0xFFFFF000u;
        return DONE;
    case ADD_UPPER_TO_PC:
        *result = pc + (word & 0xFFFFF000u);
        return DONE;
    case BRANCH:
        if (branch_is_taken(function, a, b)) {
            *next = pc + branch_offset(word);
        }
        return function / 2 == 1 ? ILLEGAL : DONE;
    case JUMP:
        *result = pc + 4;
        *next = pc + jump_offset(word);
        if (*next == pc) {
            hart_set_state(core, hart, HART_PARKED);
        }
        return *next == pc ? STOPPED : DONE;
    case JUMP_REGISTER:
        *result = pc + 4;
        *next = (a + shift_signed(word, 20)) & ~1u;
        /* On the chip this runs the boot code again, which hides the call through a null pointer. */
        if (*next == 0 && function == 0) {
            hart_fault(core, hart, "jump to a null pointer");
            return STOPPED;
        }
        return function == 0 ? DONE : ILLEGAL;
    case FENCE:
        memset(hart->cache.tags, 0, sizeof hart->cache.tags);
        return function == 0 ? DONE : ILLEGAL;
    default:
        return ILLEGAL;
    }
}

static void illegal_instruction(struct emulated_core *core, struct hart *hart, uint32_t word) {
    const uint32_t breakpoint = 1u << 20 | SYSTEM;
    if (word == breakpoint) {
        hart_fault(core, hart, "ebreak: a trap, or code that the compiler proved to be undefined");
    } else {
        hart_fault(core, hart, "instruction 0x%08x, which is not RV32IM%s", word,
                   word != 0 && word % 4 != 3 ? " (the emulator has no Tensix co-processor)" : "");
    }
}

ALWAYS_INLINE void run(struct emulated_core *core, struct hart *hart, uint32_t instructions, bool cached) {
    const uint8_t *l1 = core->l1;
    const uint32_t l1_bytes = core->l1_bytes;
    const uint64_t start = core->clock;
    uint32_t pc = hart->pc;
    if (pc % 4 != 0 || pc >= l1_bytes) {
        hart_fault(core, hart, "no code can start here");
        return;
    }
    for (uint64_t clock = start; clock != start + instructions;) {
        uint32_t word = 0;
        uint32_t next = pc + 4;
        memcpy(&word, l1 + pc, sizeof word);
        core->clock = ++clock;
        hart->pc = pc;
        enum outcome outcome = execute(core, hart, cached, word, pc, &next);
        hart->x[0] = 0;
        if (__builtin_expect(outcome != DONE || next % 4 != 0 || next >= l1_bytes, 0)) {
            if (outcome == ILLEGAL) {
                illegal_instruction(core, hart, word);
            } else if (outcome == DONE) {
                hart_fault(core, hart, "jump to 0x%x, which is no word of L1", next);
            }
            break;
        }
        pc = next;
    }
    hart->pc = pc;
    hart->instructions += core->clock - start;
}

void hart_run(struct emulated_core *core, struct hart *hart, uint32_t instructions) {
    if (core->arch->l1_cache_lines != 0) {
        run(core, hart, instructions, true);
    } else {
        run(core, hart, instructions, false);
    }
}
