/* The processes of the command that use tt-metal, and which of them has each chip. */
#pragma once

#include "host/exec/cards.h"
#include "host/exec/control.h"
#include "host/exec/metal_process.h"

struct chip_owner {
    struct metal_process *process;  /* that opened the chip last, or null */
    struct metal_process *selector; /* whose selection the chip's blocks have; nearly always the same */
};

/* Set the first four members, and zero the rest. */
struct process_table {
    struct service *service;
    struct cards *cards;
    struct builds *builds;
    const struct control *control;
    VECTOR(struct metal_process *) processes;
    VECTOR(struct chip_owner) owners; /* by chip */
    uint32_t opened_count;            /* of the processes that have opened chips */
};

/* The sender of a request, or for a compiler's the process that it builds for. Null if memory ran out. */
struct metal_process *process_table_find(struct process_table *table, const struct process_request *request);

/* Null if there is none. */
struct metal_process *process_table_find_by_pid(const struct process_table *table, pid_t pid);

/*
 * Gives the process the chips that it has open, after showing what their earlier owners have left. Its selection takes
 * effect only `before_firmware`. Returns whether it has any.
 */
bool process_table_give_chips(struct process_table *table, struct metal_process *process, bool before_firmware);

/* For the server's hook. */
void process_table_name_op(struct process_table *table, uint32_t number, uint32_t op);

/* A process that still runs, or zero. */
pid_t process_table_find_living(const struct process_table *table);

/* Ends the processes' own outputs, and forgets them. Call it after the server's last record. */
void process_table_clear(struct process_table *table);
