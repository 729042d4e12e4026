/* The circular buffers that --cb asks for. */
#pragma once

#include <dprint/launch.h>

#include "decoder/arch/arch.h"
#include "util/bytes.h"
#include "util/error.h"
#include "util/vector.h"

#define BUFFER_FORMS "ID:FORMAT:PAGES[:HxW][@ADDRESS][=FILE.npy]"

struct buffer {
    uint32_t id;
    bool placed; /* `shared.address` is set */
    struct dprint_launch_buffer shared;
    struct bytes contents; /* its first pages */
};

struct buffers {
    VECTOR(struct buffer) list;
    struct bytes warnings; /* for the user, each with its NUL */
};

/* Adds the buffer that `spec` describes. `buffers` starts zeroed, and is the caller's to free, also on failure. */
bool buffers_add(struct buffers *buffers, const char *spec, const struct arch *arch, struct dprint_error *error);

/* Checks those with an address against the range and each other, and gives the rest the lowest room. */
bool buffers_place(struct buffers *buffers, struct dprint_address_range valid, struct dprint_error *error);

void buffers_free(struct buffers *buffers);
