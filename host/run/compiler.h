/* Finds the cross compiler of `run`. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"
#include "util/process.h"

#define COMPILER_ADVICE \
    "a kernel's source needs Debian's gcc-riscv64-unknown-elf (`apt install gcc-riscv64-unknown-elf`), tt-metal's " \
    "compiler (SFPI, from Tenstorrent's installer), or a compiler named in TT_DPRINT_CC"

/*
 * Leaves its name or path in `compiler`: TT_DPRINT_CC's, or else Debian's, or else tt-metal's. The error says what to
 * install.
 */
bool compiler_find(const char *const *environment, struct bytes *compiler, struct dprint_error *error);

/* Starts a command with the compiler and the flags that choose its target. */
void compiler_start_command(struct words *command, const char *compiler);
