/* How much stack a RISC's code takes, by its instructions. The file may be damaged. */
#pragma once

#include <libelf.h>
#include <stdint.h>

struct stack_use {
    uint64_t frame;         /* of the function itself */
    uint64_t deepest;       /* with its deepest chain of calls */
    uint64_t largest_frame; /* among the functions that it reaches */
    uint32_t largest_at;    /* the address of the function that has it */
};

/*
 * Of the function at this address. It leaves out what the code does not show: calls through a pointer, recursion, and
 * frames whose size varies.
 */
struct stack_use stack_use_of(Elf *elf, uint32_t address);
