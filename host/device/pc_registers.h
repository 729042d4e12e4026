/* Where a Tensix core shows the program counters of its RISCs. The emulator has these registers too. */
#pragma once

#include <dprint/arch.h>
#include <stdint.h>

/* Blackhole has one register for each RISC. */
#define PC_SNAPSHOT_ADDRESS(risc) (0xFFB13138u + 4u * (risc))

/* Wormhole shows one RISC's on its debug bus, without the top bit. The bus uses power while it is on. */
#define DEBUG_BUS_CONTROL_ADDRESS 0xFFB12054u
#define DEBUG_BUS_DATA_ADDRESS 0xFFB1205Cu
#define DEBUG_BUS_OFF 0u
#define DEBUG_BUS_PC_MASK 0x7FFFFFFFu

/* The value of the control register that chooses this RISC's. */
static inline uint32_t debug_bus_choose_pc(uint32_t risc) {
    enum { ENABLED = 1 << 29, RISC_STATE = 7 << 16 };
    static const uint32_t signals[] = {
        [DPRINT_BRISC] = 10, [DPRINT_NCRISC] = 24, [DPRINT_TRISC0] = 12, [DPRINT_TRISC1] = 14, [DPRINT_TRISC2] = 16,
    };
    return ENABLED | RISC_STATE | signals[risc];
}
