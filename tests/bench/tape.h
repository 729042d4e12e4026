/*
 * Records what a server reads from a device, and gives the same to another server. Then a read costs only a copy, so
 * the time of that second run is the host's own.
 */
#pragma once

#include "host/device/device.h"

/* It starts zeroed. */
struct tape {
    struct dprint_device *source; /* while recording */
    VECTOR(struct dprint_chip) chips;
    struct bytes contents;
    size_t position;
};

/* The new device takes the source over. */
struct dprint_device *tape_record(struct tape *tape, struct dprint_device *source);

/* From the start. An access that is not the recorded one ends the program. */
struct dprint_device *tape_play(struct tape *tape);

void tape_free(struct tape *tape);
