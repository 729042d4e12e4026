/* What --check needs to know under `exec`: the kernels' files, and where each process keeps its tensors. */
#pragma once

#include "host/exec/state.h"

/* Call it once there is a control folder, and before the command starts. */
bool exec_checks_open(struct exec *exec, struct dprint_error *error);

/* Call it for each new server. */
void exec_checks_start(struct exec *exec);
