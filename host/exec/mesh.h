/* The mesh of a process of the command: for TT_METAL_DPRINT_MESH_COORDS and _NODES, and for hang reports. */
#pragma once

#include "host/exec/process_table.h"
#include "host/watch/reader.h"

/* Applies those variables to the chips that the process has just been given, before it loads its firmware. */
void mesh_select_chips(const struct process_table *table, struct metal_process *process);

struct mesh_source mesh_source_of(struct process_table *table);
