/* How a process of the command says that it waits for its chips. The server reads the file, and the process maps it. */
#pragma once

#include <stdint.h>

/* In the control folder, with the process's id. There is none if the process cannot tell. */
#define WAITS_FILE "%s/waits.%d"

struct process_waits {
    uint32_t waiting;   /* threads that wait now, for a queue or for cores */
    uint32_t listening; /* and for a socket */
    uint32_t answered;  /* waits that a chip has ended */
};
