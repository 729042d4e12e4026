#include "host/device/registers.h"

#include <dprint/launch.h>

#include "decoder/arch/lists.h"

const struct reset_wiring *reset_wiring(uint32_t arch) {
    /* The columns are the reset bit, the default PC, the PC's address, and the address and bit that enable that PC. */
    static const struct reset_wiring in_tensix_config[] = {
        [DPRINT_BRISC] = {1u << 11, 0, 0, 0, 0},
        [DPRINT_NCRISC] = {1u << 18, 0x12000, 0xFFEF0288, 0xFFEF028C, 1},
        [DPRINT_TRISC0] = {1u << 12, 0x6000, 0xFFEF0278, 0xFFEF0284, 1},
        [DPRINT_TRISC1] = {1u << 13, 0xA000, 0xFFEF027C, 0xFFEF0284, 2},
        [DPRINT_TRISC2] = {1u << 14, 0xE000, 0xFFEF0280, 0xFFEF0284, 4},
    };
    static const struct reset_wiring in_debug_registers[] = {
        [DPRINT_BRISC] = {1u << 11, 0, 0, 0, 0},
        [DPRINT_NCRISC] = {1u << 18, 0x12000, 0xFFB12238, 0xFFB1223C, 1},
        [DPRINT_TRISC0] = {1u << 12, 0x6000, 0xFFB12228, 0xFFB12234, 1},
        [DPRINT_TRISC1] = {1u << 13, 0xA000, 0xFFB1222C, 0xFFB12234, 2},
        [DPRINT_TRISC2] = {1u << 14, 0xE000, 0xFFB12230, 0xFFB12234, 4},
    };
    return arch == DPRINT_BLACKHOLE ? in_debug_registers : in_tensix_config;
}

/* BRISC's first instructions, which lie below the launch record. */
struct boot_code {
    uint32_t words[DPRINT_LAUNCH_ADDRESS / 4];
    uint32_t count;
};

enum { T0 = 5, T1 = 6 };
#define STEP_BACK_UNLESS_ZERO 0xFE001EE3u
#define SETTLING_ROUNDS 100u
enum { ADD_IMMEDIATE = 0x13, STORE_WORD = 0x2023, LOAD_UPPER = 0x37, JUMP_REGISTER = 0x67, JUMP_TO_SELF = 0x6F };

static void emit(struct boot_code *code, uint32_t instruction) {
    code->words[code->count++] = instruction;
}

static void emit_constant(struct boot_code *code, uint32_t target, uint32_t value) {
    emit(code, ((value + 0x800) & 0xFFFFF000u) | target << 7 | LOAD_UPPER);
    emit(code, value << 20 | target << 15 | target << 7 | ADD_IMMEDIATE);
}

static void emit_store(struct boot_code *code, uint32_t address, uint32_t value) {
    emit_constant(code, T0, address);
    emit_constant(code, T1, value);
    emit(code, T1 << 20 | T0 << 15 | STORE_WORD);
}

/* Only a RISC may set the others' PCs on Wormhole, and default PCs would lose to overrides that tt-metal left. */
static void make_boot_code(struct boot_code *code, const struct reset_wiring *wiring, uint32_t held, uint32_t riscs,
                           const uint32_t *entries) {
    uint32_t others = riscs & ~(1u << DPRINT_BRISC);
    uint32_t enabled = 0;
    FOR_EACH_RISC(risc, others) {
        if (wiring[risc].enable_address != wiring[risc - 1].enable_address) {
            enabled = 0; /* the TRISCs share a register, and NCRISC has its own */
        }
        enabled |= wiring[risc].enable_bit;
        emit_store(code, wiring[risc].pc_address, entries[risc]);
        emit_store(code, wiring[risc].enable_address, enabled);
        held &= ~wiring[risc].reset_bit;
    }
    if (others != 0) {
        /* Stores to different regions can swap. Loading the last one back would order them, but is fatal on ttsim. */
        emit_constant(code, T1, SETTLING_ROUNDS);
        emit(code, (uint32_t)-1 << 20 | T1 << 15 | T1 << 7 | ADD_IMMEDIATE);
        emit(code, T1 << 15 | STEP_BACK_UNLESS_ZERO);
        emit_store(code, SOFT_RESET_ADDRESS, held);
    }
    if (others == riscs) {
        emit(code, JUMP_TO_SELF);
    } else {
        emit_constant(code, T0, entries[DPRINT_BRISC]);
        emit(code, T0 << 15 | JUMP_REGISTER);
    }
}

bool registers_start_tensix(struct register_access access, struct dprint_core core, uint32_t riscs,
                            const uint32_t *entries, struct dprint_error *error) {
    const struct reset_wiring *wiring = reset_wiring(access.arch);
    uint32_t held = 0;
    FOR_EACH_RISC(risc, arch_risc_mask(arch_get(access.arch), DPRINT_TENSIX)) {
        held |= wiring[risc].reset_bit;
    }
    if (!access.ops->write(access.context, core, SOFT_RESET_ADDRESS, &held, sizeof held, error)) {
        return false;
    }
    if (riscs == 0) {
        return true;
    }
    struct boot_code code = {0};
    held &= ~wiring[DPRINT_BRISC].reset_bit;
    make_boot_code(&code, wiring, held, riscs, entries);
    return access.ops->write(access.context, core, wiring[DPRINT_BRISC].default_pc, code.words, 4 * code.count,
                             error) &&
           access.ops->write(access.context, core, SOFT_RESET_ADDRESS, &held, sizeof held, error);
}

/* The latched high half is shared with the RISCs, so the live one is read on both sides of the low half. */
bool registers_read_clock(struct register_access access, struct dprint_core core, uint64_t *cycles,
                          struct dprint_error *error) {
    const struct arch *arch = arch_get(access.arch);
    uint32_t before = 0;
    uint32_t low = 0;
    uint32_t after = 0;
    bool ok = access.ops->read(access.context, core, arch->clock_high_address, &before, 4, error) &&
              access.ops->read(access.context, core, arch->clock_low_address, &low, 4, error) &&
              access.ops->read(access.context, core, arch->clock_high_address, &after, 4, error);
    *cycles = (uint64_t)(low > INT32_MAX ? before : after) << 32 | low;
    return ok;
}
