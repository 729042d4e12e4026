/* Words for what one RISC is doing, and where. */
#pragma once

#include "decoder/hang/groups.h"

/* The function that a waiting RISC is in, as in "cb_wait_front". Null if it is not known. */
const char *risc_call(const struct hang_risc *risc);

/* Appends as in "reader.cpp". */
void risc_append_kernel(struct bytes *out, const struct hang_risc *risc);

/* Appends as in "reader.cpp:12", or only the kernel if there is no line. */
void risc_append_line(struct bytes *out, const struct hang_risc *risc);

/* Appends as in " at reader.cpp:12", or " in reader.cpp" if there is no line. */
void risc_append_at(struct bytes *out, const struct hang_risc *risc);

struct use_choice {
    enum dprint_wait_kind kind;
    uint32_t key;     /* or DPRINT_WAIT_VARIES for any */
    const char *name; /* uses that have another name are left out, if some use has this one. It may be null */
};

/* Appends the lines of such uses in its kernel, as in "reader.cpp:12 and 30". Returns whether there are any. */
bool risc_append_uses(struct bytes *out, const struct hang_risc *risc, struct use_choice choice);

/* Appends as in "CB 2 (cb_out)", "semaphore 1" or "the co-processor". */
void risc_append_subject(struct bytes *out, const struct hang_risc *risc);

/* Appends as in "has finished" or "waits for CB 2". */
void risc_append_brief(struct bytes *out, const struct hang_risc *risc);

/* Appends what this RISC of the group's cores waits for, as in "semaphore 1 to be 3; it is 2". */
void risc_append_need(struct bytes *out, const struct snapshot *snapshot, const struct group *group, uint32_t offset);

/* Appends all that is known of this RISC of the group's cores, as in "waits in cb_wait_front for 2 filled pages...". */
void risc_append_activity(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                          uint32_t offset);

/* Appends as in "1 page" or "2 to 4 free pages". `noun` is singular. */
void append_count(struct bytes *out, struct value_range count, const char *noun);
