/* Who calls a function, found in the machine code. A RISC's stack is out of the host's reach, so this stands in for it.
 */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

struct call {
    uint32_t address; /* of the jump */
    bool is_tail;     /* it left `ra` alone, so `ra` still tells who called the caller */
};

/*
 * Finds the call that led to the function around `address`. `ra` is that register's value there, or zero. It counts
 * only if it follows a call of that function. Returns false unless just one call is possible.
 */
bool elf_find_call(Elf *elf, uint32_t address, uint32_t ra, struct call *call);

/* The address of the next call of that function behind `after`, which starts as zero. Zero after the last. */
uint32_t elf_next_call(Elf *elf, uint32_t address, uint32_t after);
