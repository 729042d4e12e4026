/*
 * The channel from the command of `exec` back to its server, which the Python package uses. TT_DPRINT_CONTROL names a
 * folder that holds:
 *
 *   labels    A file for the command to append to; see op_labels.h.
 *   capture   A link to the capture, if there is one.
 *   socket    A stream socket. A request is one byte. Each gets a reply: a 64-bit size, and that much text.
 *               H   Hold all output back, until this connection ends or Ctrl-C comes. What is still held is shown then.
 *               F   Take all that the kernels have printed, and write the capture up to here. Reply with what is held.
 *               W   Send a second reply at a hang, a failed assertion or a timeout, with the reports and errors so far.
 */
#pragma once

#include "host/exec/op_labels.h"
#include "host/live/service.h"
#include "util/process.h"

struct control_client {
    int socket;
    bool holds, watches, was_told;
};

/* It starts zeroed. */
struct control {
    struct service *service; /* null until it is open */
    int listener;
    VECTOR(struct control_client) clients;
    struct op_labels labels;
    uint64_t polled_ns, told_ns;
};

/* Call it after service_start(). It adds the variable to the command's environment. */
bool control_open(struct control *control, struct service *service, const char *scratch, struct words *environment,
                  struct dprint_error *error);

/* Answers the requests that have come. Call it between polls. */
void control_step(struct control *control);

/* Gives the server what the command has said about this op. It is for the hook `on_op`. */
void control_label_op(struct control *control, uint32_t op, uint32_t plain_id);

/* Ends the holding of H, and shows what is held. */
void control_release_output(struct control *control);

/* Sends the second reply of W to each client that has not had it. */
void control_tell_watchers(struct control *control);

/* Whether a client is reporting the run's failure itself. Then the command should not be ended yet. */
bool control_is_reporting(const struct control *control);

/* Shows what is still held. Call it before service_finish(). It may be called again, and on one that never opened. */
void control_end(struct control *control);

void control_close(struct control *control);
