/* A server as `exec` sets it up, with text and a capture, on the model of a card or on a tape of it. */
#pragma once

#include <dprint/dprint.h>

#include "tests/bench/card_model.h"

struct served {
    struct dprint_device *device;
    struct dprint_selection *selection;
    struct dprint_server *server;
    struct dprint_printer *printer;
    int output;
    struct card_model *model; /* null on a tape */
    uint64_t prints, stall_cycles;
};

/* It takes the device over. With a model, it starts the kernels, and charges the model for the text. */
void served_open(struct served *served, struct dprint_device *device, const struct load *load,
                 struct card_model *model);

/* Polls until that many prints have been shown. Any loss or warning ends the program. */
void served_run(struct served *served, uint64_t prints);

/* Returns whether there was anything new. */
bool served_poll(struct served *served);

void served_close(struct served *served);
