#include "host/check/groups.h"

#include "util/error.h"

struct finding_group *finding_groups_add(struct finding_groups *groups, const struct finding *finding, uint32_t process,
                                         struct dprint_core core, uint64_t now_ns) {
    SCOPED(bytes) key = {0};
    bytes_printf(&key, "%u %u %s %s", finding->check, finding->action, finding->risc, finding->kernel);
    for (size_t i = 0; i < MAX_FINDING_LINES; i++) {
        bytes_printf(&key, " %s:%u", finding->lines[i].file, finding->lines[i].line);
    }
    struct finding_group *group = key.failed ? NULL : map_slot(&groups->by_place, key.data, key.size, sizeof *group);
    if (group == NULL) {
        return NULL;
    }
    if (group->state == GROUP_CLOSED) {
        struct bytes cores = {0};
        struct finding first = *finding;
        finding_add_core(&cores, core);
        first.cores = cursor_over(cores.data, cores.size);
        group->first.size = 0;
        finding_encode(&group->first, &first);
        bytes_free(&cores);
        map_free(&group->cores);
        group->state = GROUP_GATHERING;
        group->process = process;
        group->count = 0;
        groups->gathering++;
    }
    if (MAP_FIND(&group->cores, &core) == NULL) {
        struct dprint_core *kept = MAP_SLOT(&group->cores, &core, struct dprint_core);
        if (kept != NULL) {
            *kept = core;
        }
        group->changed_ns = now_ns;
    }
    group->count++;
    group->total++;
    return group;
}

void finding_groups_report(struct finding_groups *groups, struct finding_group *group, struct bytes *data) {
    SCOPED(bytes) cores = {0};
    struct finding finding;
    MAP_FOR(struct dprint_core, core, &group->cores) {
        finding_add_core(&cores, *core);
    }
    data->failed |= !finding_decode(&finding, group->first.data, group->first.size) || cores.failed;
    finding.count = group->count;
    finding.cores = cursor_over(cores.data, cores.size);
    finding_encode(data, &finding);
    group->reported += group->count;
    group->state = GROUP_REPORTED;
    groups->gathering--;
}

void finding_groups_free(struct finding_groups *groups) {
    MAP_FOR(struct finding_group, group, &groups->by_place) {
        bytes_free(&group->first);
        map_free(&group->cores);
    }
    map_free(&groups->by_place);
}
