/* From run's operands to programs: which kernel goes where. */
#pragma once

#include "host/launch/program.h"
#include "host/run/options.h"

struct placement {
    const char *sources[DPRINT_CORE_TYPE_COUNT][DPRINT_MAX_RISCS]; /* to be built */
    uint32_t source_riscs[DPRINT_CORE_TYPE_COUNT];
};

/* Adds the ELF files to the programs, one for each core type, and notes the sources. `placement` starts zeroed. */
bool build_place(struct placement *placement, char *const *operands, const struct run_options *options,
                 struct program *programs, struct dprint_error *error);

/* If the text starts with RISCs and '=', gives them and returns the rest. Otherwise returns the text. */
const char *take_risc_prefix(const char *text, struct risc_list *riscs);

/* As the compiler's -x names it, or null for a file that is no source. */
const char *language_of(const char *path);
