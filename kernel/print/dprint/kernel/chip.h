/* The architecture table's column for DPRINT_ARCH. */
#ifndef DPRINT_KERNEL_CHIP_H
#define DPRINT_KERNEL_CHIP_H

#include <dprint/arch.h>
#include <dprint/wire/language.h>

#if DPRINT_ARCH != DPRINT_GRAYSKULL && DPRINT_ARCH != DPRINT_WORMHOLE && DPRINT_ARCH != DPRINT_BLACKHOLE
#error "DPRINT_ARCH names no architecture"
#endif

/* Every kernel of a model includes these headers, so each value that they use often is worked out only once. */
#define DPRINT_CONSTANT_(name, value) __extension__ enum { dprint_constant_##name##_ = (uint32_t)(value) }
#define DPRINT_VALUE_(name) ((uint32_t)dprint_constant_##name##_)

/* Each fact is a function. It is also a constant expression, for an array size or an assembler operand in C. */
#define DPRINT_FACT_(name, grayskull, wormhole, blackhole) \
    DPRINT_CONSTANT_(name, DPRINT_ARCH == DPRINT_GRAYSKULL  ? (grayskull) \
                           : DPRINT_ARCH == DPRINT_WORMHOLE ? (wormhole) \
                                                            : (blackhole)); \
    DPRINT_PURE uint32_t dprint_##name##_(void) { \
        return DPRINT_VALUE_(name); \
    }
DPRINT_ARCH_TABLE(DPRINT_FACT_)

#endif
