/* Whose prints are shown, as the TT_METAL_DPRINT_* variables say. */
#pragma once

#include <dprint/server.h>

#include "decoder/arch/lists.h"
#include "host/device/device.h"

#define VARIABLE_PREFIX "TT_METAL_DPRINT_"
#define FILE_VARIABLE VARIABLE_PREFIX "FILE"
#define FILE_PER_RISC_VARIABLE VARIABLE_PREFIX "ONE_FILE_PER_RISC"
#define PREFIX_VARIABLE VARIABLE_PREFIX "PREPEND_DEVICE_CORE_RISC"

struct dprint_selection {
    bool names_cores;
    bool narrows; /* some variable is set that may leave a RISC out */
    struct core_list cores[DPRINT_CORE_TYPE_COUNT];
    number_list chips;
    uint64_t
        hidden_chips; /* a mask of those that the process with these variables does not see, and so does not count */
    struct risc_list riscs;
    const char *mesh_variable; /* the one that chooses chips by their place, or null */
    bool by_node;
    struct core_list mesh;
    /* Under `exec`, tt-metal says where its chips lie, when a process opens them. */
    bool is_placed_by_metal;
    uint32_t placed_for;    /* the number of the latest such process */
    uint64_t unnamed_chips; /* a mask of those that `mesh` then leaves out */
    bool slow_dispatch;     /* no core dispatches */
    struct bytes warnings;  /* about the variables themselves, each with its NUL */
};

/* Whether another process has this variable as we have it. */
bool environment_agrees(const char *const *environment, const char *name);

/* The same for all the variables that choose chips, cores and RISCs. */
bool environment_selects_as_ours(const char *const *environment);

/* The rest take a null selection for one of everything. */

bool selection_core_dispatches(const struct dprint_selection *selection, const struct dprint_device *device,
                               struct dprint_core core);

/* A mask of the core's RISCs that are shown. */
uint32_t selection_riscs(const struct dprint_selection *selection, const struct dprint_device *device,
                         struct dprint_core core);

/* Appends a message, with its NUL, for each thing named that the device lacks. Fails if it cannot be applied at all. */
bool selection_check(const struct dprint_selection *selection, const struct dprint_device *device,
                     struct bytes *warnings, struct dprint_error *error);
