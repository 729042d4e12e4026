/* Finds a kernel whose calls go deeper than its RISC's stack. A guard sees that only if the kernel ends. */
#pragma once

#include <stdint.h>

/* In bytes. Both are zero if the files do not tell. */
struct stack_need {
    uint64_t deepest, room;
};

/* Both arguments are paths of ELF files. */
struct stack_need stack_need_of(const char *kernel, const char *firmware);

/* Writes or removes DEEP_STACK in the current folder. */
void stack_check(const char *kernel, const char *firmware);
