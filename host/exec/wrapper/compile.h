/* Compilations. */
#pragma once

#include "host/exec/wrapper/call.h"

/* Runs a command that lacks only its output. Returns the status, and replaces `messages` with the compiler's. */
int compile_object(const struct words *command, const char *object, struct bytes *messages);

/* Does what tt-metal has asked for, and saves the recipe. */
int compile_for_tt_metal(struct call *call, struct bytes *messages);
