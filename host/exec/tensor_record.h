/* Answers one request of a Python process: it measures the tensor, and makes its events. */
#pragma once

#include "host/exec/metal_process.h"
#include "host/exec/tensor_request.h"

/* Returns the reply, or null if memory ran out. */
json_t *tensor_record(struct tensor_request *request, struct metal_process *process, const struct exec_options *options,
                      struct service *service);
