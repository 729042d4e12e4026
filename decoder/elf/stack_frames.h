/* What a kernel's functions keep on the stack, from their debug information. A file without that gives nothing. */
#pragma once

#include "decoder/elf/debug_info.h"

/* A function that is running, and the words that a RISC has sent of the stack from that function's frame upwards. */
struct stack_walk {
    uint32_t address; /* as linked */
    uint32_t ra;      /* the register, or zero if it is not known */
    const uint32_t *words;
    size_t word_count;
};

/* Gives where the function will return to, as the RISC has it, and drops its frame. False if that is not known. */
bool stack_walk_leave(struct stack_walk *walk, struct debug_info *info, uint32_t *return_address);

struct stack_variable {
    const char *name, *file; /* they live as long as `info` */
    uint32_t line, bytes;
};

/* The largest variable of the function at this address, also among those inlined into it. It has no bytes if none. */
struct stack_variable stack_largest_variable(struct debug_info *info, uint32_t address);
