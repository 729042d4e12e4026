/* Files outside the program: those installed with it, and a temporary folder. */
#pragma once

#include "util/bytes.h"
#include "util/error.h"

/* The folders are found from the program's own place, so that an install can be moved. */
struct resources {
    char *kernel;  /* holds include/, print/, runtime/ and overlay/ */
    char *library; /* what `exec` loads into other programs */
};

/* `resources` starts zeroed, and is the caller's to free, also on failure. */
bool resources_find(struct resources *resources, struct dprint_error *error);
void resources_free(struct resources *resources);

/* Under TMPDIR. `path` starts empty. From then on a signal is a request to stop, so that the folder is removed. */
bool scratch_create(struct bytes *path, struct dprint_error *error);

/* With all that it holds; links are not followed. Takes a path that is still empty. */
void scratch_remove(struct bytes *path);
