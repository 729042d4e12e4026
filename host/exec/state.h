/* What the parts of `exec` share. exec.c sets it up and starts the command; serve.c serves while that runs. */
#pragma once

#include "host/exec/build/news.h"
#include "host/exec/process_table.h"
#include "host/exec/simulator.h"
#include "host/exec/supervisor.h"
#include "host/exec/tensors.h"
#include "host/live/hang_watch.h"

struct exec {
    const struct exec_options *options;
    struct live_options live;
    struct bytes scratch;
    struct words environment; /* the command's */
    struct builds builds;
    struct shared_simulator simulator;
    struct control control;
    struct tensors tensors;
    struct supervisor supervisor;
    bool has_opened_chips; /* some process of the command has */
    bool in_background;    /* the caller has its exit status, and we stay for what the command has left */

    /* These start anew for a daemon that opens chips after the run is over. */
    struct service service;
    struct build_news news;
    struct hang_watch hangs;
    struct cards cards;
    struct process_table processes;
    bool hang_ends_command; /* a hang or a failed assertion: the command is to be ended, and the status is 1 */
    bool timed_out;
};
