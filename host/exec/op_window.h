/*
 * Keeps the ops that --op leaves out from printing, where it has names, calls or lines. A kernel knows only its op's
 * id, and an id gets its name just before the op is queued. So kernels are told a window of ids to skip, which moves
 * ahead of them as names become known. An op that starts before the window has reached it prints until it has, and the
 * decoder drops those prints. No process waits for any of this, and a chosen op is never in the window.
 */
#pragma once

#include "host/exec/process_table.h"

/* Call it when the server has named an op whose records follow. */
void op_window_meet(struct process_table *table, uint32_t process_number, uint32_t op);

/* Call it between polls, and before a process that has been given chips goes on. */
void op_window_step(struct process_table *table);
