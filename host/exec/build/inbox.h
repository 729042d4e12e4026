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

#define INBOX_VARIABLE "TT_DPRINT_INBOX"

/* It starts zeroed. */
struct inbox {
    struct bytes folder;
    struct bytes variable; /* NAME=VALUE, which no other run has */
    bool used;             /* some process has come to build or load firmware */
};

/* Makes the folder in `scratch`, and adds the variables by which the wrapper finds it. */
bool inbox_create(struct inbox *inbox, const char *scratch, struct words *environment, struct dprint_error *error);

/* Gives the server the firmware that has arrived, and lets the wrappers go on. `on_opening` comes before each. */
void inbox_collect(struct inbox *inbox, struct dprint_server *server, void (*on_opening)(void *context), void *context);

void inbox_free(struct inbox *inbox);
