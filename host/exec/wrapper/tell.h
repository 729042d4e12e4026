/* How the wrapper tells the server what is about to run: see host/exec/build/inbox.h. */
#pragma once

/* Returns when the server has taken it, or is gone. */
void tell_server(const char *kind, const char *path);
