/* The server's side of the channel that ask/ask.h describes. */
#pragma once

#include "host/exec/ask/ask.h"
#include "host/live/service.h"
#include "util/process.h"

/* A request of the kind that has a text. All of it is valid only during the call. */
struct process_request {
    enum request kind;
    pid_t sender;
    const char *text;
    const char *const *environment;
};

struct control_client {
    int socket;
    bool holds, watches, was_told;
};

/* Set `service`, and zero the rest. It needs `on_request` before its first step. */
struct control {
    struct service *service;
    /* For V, O, K and B. The sender waits meanwhile. */
    void (*on_request)(void *context, const struct process_request *request, struct bytes *reply);
    void *context;

    struct bytes folder; /* empty until it is open */
    int listener;
    VECTOR(struct control_client) clients;
    uint64_t polled_ns, told_ns;
};

/* Call it after service_start(). It adds the variable to the command's environment. */
bool control_open(struct control *control, const char *scratch, struct words *environment, struct dprint_error *error);

/* Answers the requests that have come. Call it between polls. */
void control_step(struct control *control);

/* Ends the holding of H, and shows what is held. */
void control_release_output(struct control *control);

/* Sends the second reply of W to each client that has not had it. Returns whether there was any. */
bool control_tell_watchers(struct control *control);

/* Whether a client is reporting the run's failure itself. Then the command should not be ended yet. */
bool control_is_reporting(const struct control *control);

/* Shows what is still held, and ends the connections. Call it before service_finish(). */
void control_end(struct control *control);

void control_close(struct control *control);
