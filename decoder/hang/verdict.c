#include "decoder/hang/verdict.h"

#include "decoder/hang/analysis.h"
#include "decoder/hang/cause_text.h"
#include "decoder/hang/chip_text.h"

#define MAX_FURTHER_CAUSES 2u

static void choose_naming(struct verdict *verdict, const struct snapshot *snapshot, bool with_ranks) {
    const group_vector *groups = &verdict->causes.groups;
    size_t listed = 0;
    bool spans_chips = false;
    VECTOR_FOR(chip, &snapshot->chips) {
        listed += chip_is_listed(snapshot, chip);
    }
    VECTOR_FOR(group, groups) {
        VECTOR_FOR(core, &group->cores) {
            spans_chips |= !cores_share_chip(*core, groups->items[0].cores.items[0]);
        }
    }
    verdict->has_chip_table = listed > 1 || groups->count == 0;
    verdict->naming = !spans_chips && !verdict->has_chip_table ? NAME_CORE : with_ranks ? NAME_RANK : NAME_CHIP;
}

static void gather_cores(const struct snapshot *snapshot, const struct causes *causes, const struct cause *first,
                         struct group *group) {
    VECTOR_FOR(cause, &causes->list) {
        if (cause == first || causes_are_alike(snapshot, first, cause)) {
            VECTOR_FOR(core, &cause->group->cores) {
                VECTOR_PUSH(&group->cores, *core);
            }
        }
    }
    group_sort(group);
}

static bool says_the_same(const struct snapshot *snapshot, const struct cause *a, const struct cause *b) {
    const struct hang_risc *left = cause_risc(snapshot, a);
    const struct hang_risc *right = cause_risc(snapshot, b);
    if (a->group == b->group || (a->kind == b->kind && a->kind == CAUSE_ROUTER_ENDED)) {
        return true;
    }
    return cores_share_state(snapshot, a->group->cores.items[0], b->group->cores.items[0]) ||
           (a->kind == b->kind && left != NULL && right != NULL && riscs_share_kernel(left, right) &&
            places_equal(&left->place, &right->place));
}

/* A proof stands for itself. So does the best cause of an op that cannot be waiting for the leading one's chip. */
static bool is_further_cause(const struct snapshot *snapshot, const struct cause *lead, const struct cause *other,
                             const struct cause *before) {
    const struct hang_core *leading = lead->group->cores.items[0];
    const struct hang_core *core = other->group->cores.items[0];
    const bool leads_its_op = !cores_share_op(core, leading) && !cores_share_op(core, before->group->cores.items[0]);
    return cause_is_proof(other->kind) ||
           (leads_its_op && (compare_ops(snapshot, core, leading) <= 0 || cores_share_chip(core, leading)));
}

static void append_further_causes(struct verdict *verdict, const struct snapshot *snapshot) {
    const struct cause *told[MAX_FURTHER_CAUSES + 1] = {verdict->lead};
    size_t count = 1;
    for (size_t i = 1; i < verdict->causes.list.count && count <= MAX_FURTHER_CAUSES; i++) {
        const struct cause *cause = &verdict->causes.list.items[i];
        bool is_new = cause_can_be_told(snapshot, cause) && is_further_cause(snapshot, verdict->lead, cause, cause - 1);
        for (size_t earlier = 0; earlier < count; earlier++) {
            is_new = is_new && !says_the_same(snapshot, told[earlier], cause);
        }
        SCOPED(group) group = {0};
        if (is_new) {
            gather_cores(snapshot, &verdict->causes, cause, &group);
        }
        if (group.cores.count != 0) {
            told[count++] = cause;
            cause_append(
                (struct telling){&verdict->sentences, snapshot, verdict->naming, cause, &group, .is_brief = true});
        }
    }
}

void verdict_make(struct verdict *verdict, const struct snapshot *snapshot, bool with_ranks) {
    causes_find(&verdict->causes, snapshot);
    choose_naming(verdict, snapshot, with_ranks);
    if (verdict->causes.list.count != 0) {
        gather_cores(snapshot, &verdict->causes, verdict->causes.list.items, &verdict->group);
    }
    if (verdict->group.cores.count == 0) {
        return;
    }
    verdict->lead = verdict->causes.list.items;
    if (cause_can_be_told(snapshot, verdict->lead)) {
        chips_append_lag(&verdict->sentences, snapshot, verdict->group.cores.items[0], verdict->naming);
        cause_append(
            (struct telling){&verdict->sentences, snapshot, verdict->naming, verdict->lead, .group = &verdict->group});
        append_further_causes(verdict, snapshot);
    }
}

void verdict_free(struct verdict *verdict) {
    causes_free(&verdict->causes);
    group_free(&verdict->group);
    bytes_free(&verdict->sentences);
}
