/* One cause, as it is being put into sentences. Each sentence ends with a line end. */
#pragma once

#include "decoder/hang/causes.h"
#include "decoder/hang/place_text.h"
#include "decoder/hang/risc_text.h"

struct telling {
    struct bytes *out;
    const struct snapshot *snapshot;
    enum core_naming naming;
    const struct cause *cause;
    const struct group *group; /* the cause's own, or with those of causes like it */
    bool is_brief;             /* leave the evidence out */

    /* Of the cause's first core. */
    const struct hang_core *core;
    const struct hang_risc *risc;
};

static inline void tell(const struct telling *telling, const char *text) {
    bytes_append_string(telling->out, text);
}

/* As in "On core 2,2, ". */
static inline void tell_where(const struct telling *telling) {
    tell(telling, "On ");
    group_append_cores(telling->out, telling->group, telling->naming);
    tell(telling, ", ");
}

/* As in "NC waits at reader.cpp:12 for ". */
static inline void tell_waiter(const struct telling *telling) {
    bytes_printf(telling->out, "%s waits", telling->risc->name);
    risc_append_at(telling->out, telling->risc);
    tell(telling, " for ");
}

/* As in "On core 2,2, NC waits at reader.cpp:12 for semaphore 1 to be 3; it is 2", with no end. */
static inline void tell_wait(const struct telling *telling) {
    tell_where(telling);
    tell_waiter(telling);
    risc_append_need(telling->out, telling->snapshot, telling->group, telling->cause->offset);
}
