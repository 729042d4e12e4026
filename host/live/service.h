/* What the commands that read a device share: a server, the showing of its records, and the pace of polling. */
#pragma once

#include "host/check/checker.h"
#include "host/live/options.h"
#include "host/server/selection.h"
#include "host/server/server.h"
#include "host/show/show.h"

/* What a command does to the chips. */
enum service_role {
    SERVICE_LAUNCHES, /* it starts the kernels itself */
    SERVICE_OBSERVES, /* it serves kernels that something else starts */
    SERVICE_READS,    /* it writes nothing */
};

struct service {
    const struct live_options *options;
    enum service_role role;
    struct dprint_selection *selection;
    struct dprint_device *device;
    struct dprint_server *server;
    struct show show;
    struct checker checker;
    bool appends;    /* to the files of an earlier service. Set it before service_start() */
    int wake_fds[2]; /* a pause ends when one of them is readable; zero for none */
    uint64_t flushed_ns, pause_ns;
    bool server_has_finished;
    bool has_stuck_kernel;       /* a hang report has been given, and the run ends with it */
    const int *command_status;   /* of `exec`, once its command has ended */
    struct dprint_error failure; /* the first since the start */
};

/* Reads the environment. `service` starts zeroed, and is the caller's to close after any of these calls. */
bool service_open(struct service *service, const struct live_options *options, enum service_role role,
                  struct dprint_error *error);

/* Opens what --device names, or else `fallback`. */
bool service_open_device(struct service *service, const char *fallback, struct dprint_error *error);

/* Once there is a device. Creates the output files, and starts the timeout. */
bool service_start(struct service *service, struct dprint_error *error);

/* Polls once, and does no more. */
enum dprint_poll service_poll(struct service *service);

/* Polls once, and lets a simulator run or else sleeps if there was nothing. Returns false if it cannot go on. */
bool service_step(struct service *service);

/* The one among `cores` that the variables select. `flag` names what needs it. */
bool service_choose_core(struct service *service, const core_vector *cores, const char *flag,
                         struct dprint_core *chosen, struct dprint_error *error);

void service_fail(struct service *service, const struct dprint_error *error);

/* Ends the server and the output, and returns the exit status. */
int service_finish(struct service *service);

/* The same in two steps. */
void service_finish_server(struct service *service);
int service_finish_output(struct service *service);

/* The exit status so far. */
int service_status(const struct service *service);

/* It may then be opened again. */
void service_close(struct service *service);
