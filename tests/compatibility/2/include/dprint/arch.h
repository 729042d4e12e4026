/* The architecture table. Kernels and the host take a chip's memory map, its RISCs and its clock from here. */
#ifndef DPRINT_ARCH_H
#define DPRINT_ARCH_H

/* Macros, so that a build can choose with -DDPRINT_ARCH=DPRINT_WORMHOLE and the preprocessor can compare. */
#define DPRINT_GRAYSKULL 0
#define DPRINT_WORMHOLE 1
#define DPRINT_BLACKHOLE 2
#define DPRINT_ARCH_COUNT 3

#define DPRINT_TENSIX 0
#define DPRINT_ETHERNET 1
#define DPRINT_CORE_TYPE_COUNT 2

/* A core's RISCs in tt-metal's order. */
#define DPRINT_BRISC 0
#define DPRINT_NCRISC 1
#define DPRINT_TRISC0 2
#define DPRINT_TRISC1 3
#define DPRINT_TRISC2 4
#define DPRINT_ERISC0 0
#define DPRINT_ERISC1 1

/* The width of a RISC mask. No code depends on how many of them a core has. */
#define DPRINT_MAX_RISCS 32

/* clang-format off */
#define DPRINT_ARCH_TABLE(FACT) \
    /*                                 Grayskull    Wormhole     Blackhole */ \
    FACT(grid_width,                   12,          8,           14)           /* Tensix cores, unharvested */ \
    FACT(grid_height,                  10,          10,          10) \
    FACT(dispatch_takes_column,        0,           0,           1)            /* the last one; or else a row */ \
    FACT(ethernet_cores,               0,           16,          14) \
    FACT(tensix_riscs,                 5,           5,           5) \
    FACT(ethernet_riscs,               0,           1,           2) \
    FACT(tensix_l1_bytes,              1024 * 1024, 1464 * 1024, 1536 * 1024) \
    FACT(ethernet_l1_bytes,            0,           256 * 1024,  512 * 1024) \
    FACT(ethernet_l1_reserved_bytes,   0,           32,          0)            /* at the end */ \
    FACT(local_ram_address,            0xFFB00000,  0xFFB00000,  0xFFB00000) \
    FACT(data_movement_ram_bytes,      4096,        4096,        8192)         /* Ethernet RISCs too */ \
    FACT(compute_ram_bytes,            2048,        2048,        4096) \
    FACT(circular_buffers,             32,          32,          64) \
    FACT(compute_address_shift,        4,           4,           4)            /* TRISCs count 16-byte units */ \
    FACT(l1_cache_lines,               0,           0,           4)            /* if any, polling needs `fence` */ \
    FACT(l1_cache_line_bytes,          0,           0,           16) \
    FACT(clock_mhz,                    1200,        1000,        1350)         /* nominal */ \
    FACT(clock_low_address,            0xFFB121F0,  0xFFB121F0,  0xFFB121F0) \
    FACT(clock_high_address,           0xFFB121F4,  0xFFB121F4,  0xFFB121F4) \
    FACT(clock_latched_high_address,   0xFFB121F8,  0xFFB121F8,  0xFFB121F8)

/* Sets of RISCs: RISC(index, name in prefixes and selections, name in file names, whether it is a compute RISC) */
#define DPRINT_TENSIX_RISCS(RISC) \
    RISC(DPRINT_BRISC,  "BR",  "BRISC",  0) \
    RISC(DPRINT_NCRISC, "NC",  "NCRISC", 0) \
    RISC(DPRINT_TRISC0, "TR0", "TRISC0", 1) \
    RISC(DPRINT_TRISC1, "TR1", "TRISC1", 1) \
    RISC(DPRINT_TRISC2, "TR2", "TRISC2", 1)

#define DPRINT_ETHERNET_RISCS(RISC) \
    RISC(DPRINT_ERISC0, "ER0", "ERISC0", 0) \
    RISC(DPRINT_ERISC1, "ER1", "ERISC1", 0)

#define DPRINT_SINGLE_ETHERNET_RISC(RISC) \
    RISC(DPRINT_ERISC0, "ER",  "ERISC",  0)

/* The core types that each architecture has: CORE(architecture, core type, its set of RISCs) */
#define DPRINT_CORE_TABLE(CORE) \
    CORE(DPRINT_GRAYSKULL, DPRINT_TENSIX,   DPRINT_TENSIX_RISCS) \
    CORE(DPRINT_WORMHOLE,  DPRINT_TENSIX,   DPRINT_TENSIX_RISCS) \
    CORE(DPRINT_WORMHOLE,  DPRINT_ETHERNET, DPRINT_SINGLE_ETHERNET_RISC) \
    CORE(DPRINT_BLACKHOLE, DPRINT_TENSIX,   DPRINT_TENSIX_RISCS) \
    CORE(DPRINT_BLACKHOLE, DPRINT_ETHERNET, DPRINT_ETHERNET_RISCS)
/* clang-format on */

#endif
