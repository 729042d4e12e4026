/*
 * The server's side of the Python that runs inside the command. The control folder gets a link `python` to that code,
 * and with --tensors or --find a folder `tensors` with a socket, whose packets tensor_request.h describes.
 */
#pragma once

#include "host/exec/process_table.h"

/* Set the first two members, and zero the rest. */
struct tensors {
    const struct exec_options *options;
    struct process_table *processes;
    int events; /* readable while a process waits for us; zero until it is open */
    int listener;
    VECTOR(int) clients;
    bool has_recorded;
};

static inline bool tensors_are_on(const struct exec_options *options) {
    return options->tensors.given || options->finds != 0;
}

/* Call it before a simulator starts, which must know `events`. */
bool tensors_open(struct tensors *tensors, struct dprint_error *error);

/* `resources` is the folder that has `python`. */
bool tensors_listen(struct tensors *tensors, const char *control_folder, const char *resources,
                    struct dprint_error *error);

/* Call it when a process opens chips. */
void tensors_follow(const struct tensors *tensors, struct metal_process *process);

/* Answers the requests that have come. Call it between polls. */
void tensors_step(struct tensors *tensors);

/* Says which ops were not read. Call it before the server finishes. */
void tensors_end(struct tensors *tensors);

void tensors_close(struct tensors *tensors);
