/*
 * How the compiler wrapper tells the server what is about to run. It leaves a link in a folder and waits until the
 * server has removed it:
 *
 *     start.PID       a process is opening its chips. The link leads to the folder of its cached firmware, if any
 *     firmware.PID    it has just linked this firmware
 */
#pragma once

#include "host/server/server.h"
#include "util/process.h"

/* It starts zeroed. */
struct inbox {
    struct bytes folder;
    bool used;    /* some process has come to build or load firmware */
    bool cleared; /* the print blocks */
};

/* Makes the folder in `scratch`, and adds the variables by which the wrapper finds it. */
bool inbox_create(struct inbox *inbox, const char *scratch, struct words *environment, struct dprint_error *error);

/* Gives the server the firmware that has arrived, and lets the wrappers go on. */
void inbox_collect(struct inbox *inbox, struct dprint_server *server);

void inbox_free(struct inbox *inbox);
