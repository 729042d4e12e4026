/* Answers the watch's questions about the command, from the processes that have the chips. */
#pragma once

#include "host/exec/process_table.h"
#include "host/watch/command.h"

struct watched_command command_waits_of(struct process_table *table);
