/* A process of the command that uses tt-metal: what its variables ask of the server, and what it says of its ops. */
#pragma once

#include "host/exec/builds.h"
#include "host/exec/op_labels.h"
#include "host/exec/op_names.h"
#include "host/exec/tensor_log.h"

/* By ttnn's own numbers: see op_window.h. */
struct op_window {
    uint32_t first, end;
    uint32_t latest; /* the highest that has been met on a chip */
};

struct metal_process {
    pid_t pid;
    uint32_t number;   /* from 1, in the order in which processes first open chips; zero until then */
    bool has_asked;    /* itself, and so the preloaded library works in it */
    bool was_replaced; /* its id is another program's now */
    bool has_other_ranks;
    struct words environment;

    /* Each of these is null where the process has our own variables. */
    struct dprint_selection *selection;
    const struct cache *cache;
    struct output *output;

    struct op_names names;
    struct op_labels labels;
    struct tensor_log tensors;
    struct op_window window;
    VECTOR(bool) named_ops; /* by ttnn's own number: the server has been given its texts */
    bool has_warned_of_log;
};

/* Takes the variables that tt-metal reads. Ones that cannot be obeyed get a warning, and ours hold in their place. */
void metal_process_take_variables(struct metal_process *process, const char *const *environment, struct builds *builds,
                                  struct service *service);

/* When it first opens chips: checks its selection, and opens its files. `chips` is the mask of those that it has. */
void metal_process_begin(struct metal_process *process, uint64_t chips, const char *control_folder,
                         struct service *service);

/* Gives the server the op's name, call and label. */
void metal_process_name_op(struct metal_process *process, uint32_t op, struct dprint_server *server);

/* Gives the server the ops that it has not met, where an output needs them. Call it when no more can run. */
void metal_process_name_unseen_ops(struct metal_process *process, struct service *service);

/* Notes that the ops before this one were not read, as far as the process has said nothing of them. */
void metal_process_pass_over_ops(struct metal_process *process, uint32_t end_op);

/* Says which of its ops were not read, if tensors are recorded and that is not said yet. */
void metal_process_end_tensors(struct metal_process *process, struct dprint_server *server);

bool metal_process_lives(const struct metal_process *process);

/* It must have no chip any more. It takes null. */
void metal_process_destroy(struct metal_process *process, struct service *service);
