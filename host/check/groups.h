/* Gathers the findings of one line from all cores and launches, so that each line is reported once. */
#pragma once

#include "decoder/check/finding.h"
#include "util/map.h"

enum group_state {
    GROUP_CLOSED,    /* the next finding starts a new report */
    GROUP_GATHERING, /* more cores may follow */
    GROUP_REPORTED,  /* what follows is only counted */
};

struct finding_group {
    enum group_state state;
    struct bytes first; /* the report's first finding, encoded */
    uint32_t process;
    uint64_t changed_ns;

    /* Since the report's first finding. */
    struct map cores;
    uint64_t count;

    uint64_t reported, total; /* counts of the whole run */
};

/* A map of struct finding_group. It starts zeroed. */
struct finding_groups {
    struct map by_place;
    size_t gathering;
};

/* Returns the finding's group, which stays where it is; or null if memory ran out. */
struct finding_group *finding_groups_add(struct finding_groups *groups, const struct finding *finding, uint32_t process,
                                         struct dprint_core core, uint64_t now_ns);

/* Appends the data of a gathering group's event. */
void finding_groups_report(struct finding_groups *groups, struct finding_group *group, struct bytes *data);

void finding_groups_free(struct finding_groups *groups);
