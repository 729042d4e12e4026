/* The entries that describe a kernel's waits, and what it supplies to others. See <dprint/wire/waits.h>. */
#ifndef DPRINT_KERNEL_WAIT_H
#define DPRINT_KERNEL_WAIT_H

#include <dprint/wire/waits.h>

/*
 * Assembler text for one entry. It is part of an `asm`, so each copy that inlining or
 * unrolling makes has an entry of its own. The modifier `i` prints nothing for a register.
 */
#define DPRINT_WAIT_VALUE_(name) ".ifb %i[" name "]\n.word %[varies]\n.else\n.word %[" name "]\n.endif\n"
#define DPRINT_WAIT_ENTRY_(address) \
    ".pushsection " DPRINT_WAITS_SECTION ",\"\",@progbits\n" \
    ".word " address ", %[kind]\n" DPRINT_WAIT_VALUE_("key") DPRINT_WAIT_VALUE_("wanted") ".popsection\n"

/* The compiler gives a constant where it has one, and a register otherwise. */
#define DPRINT_WAIT_OPERANDS_(kind_, key_, wanted_) \
    [kind] "n"(kind_), [key] "rn"((uint32_t)(uintptr_t)(key_)), [wanted] "rn"((uint32_t)(wanted_)), \
        [varies] "n"(DPRINT_WAIT_VARIES)

/* Without `inline`, the compiler would take each line of the text for an instruction. */
#define DPRINT_WAIT_ASM_ __asm__ __volatile__ __inline__

/* Records that this kernel may push, pop or signal. It adds no instruction. */
#define DPRINT_RECORD_USE_(use, key) \
    DPRINT_WAIT_ASM_(DPRINT_WAIT_ENTRY_("0") : : DPRINT_WAIT_OPERANDS_(DPRINT_USE_##use, key, 0))

/* Stands once in a file that records all of its uses. */
#define DPRINT_LIST_USES_ \
    __attribute__((used, aligned(4), \
                   section(DPRINT_WAITS_SECTION \
                           ",\"\",@progbits #"))) static const struct dprint_wait_site dprint_uses_are_listed_ = { \
        0, DPRINT_USE_LISTED, 0, 0, 0, 0, 0}

#endif
