#include "decoder/hang/progress.h"

#include "decoder/hang/analysis.h"
#include "util/error.h"

const struct hang_chip *core_chip(const struct snapshot *snapshot, const struct hang_core *core) {
    VECTOR_FOR(chip, &snapshot->chips) {
        if (core_is_on(core, chip)) {
            return chip;
        }
    }
    return NULL;
}

/* A chip that is in an op, and has finished a later one, replays a trace. */
static bool repeats_ids(const struct hang_chip *chip) {
    return chip->last_op < chip->highest_op;
}

int compare_ops(const struct snapshot *snapshot, const struct hang_core *a, const struct hang_core *b) {
    if (a->process != b->process || a->op == b->op || a->op == 0 || b->op == 0) {
        return 0;
    }
    const struct hang_chip *left = core_chip(snapshot, a);
    const struct hang_chip *right = core_chip(snapshot, b);
    if (left != NULL && right != NULL && (repeats_ids(left) || repeats_ids(right)) &&
        left->launches != right->launches) {
        return compare_numbers(left->launches, right->launches);
    }
    return compare_numbers(a->op, b->op);
}

const struct hang_core *chip_busy_core(const struct snapshot *snapshot, const struct hang_chip *chip) {
    const struct hang_core *busy = NULL;
    VECTOR_FOR(core, &snapshot->cores) {
        if (core_is_on(core, chip) && core_is_unfinished(snapshot, core) &&
            (busy == NULL || (core->is_moving != busy->is_moving ? busy->is_moving : core->op < busy->op))) {
            busy = core;
        }
    }
    return busy;
}

bool chip_is_peer(const struct snapshot *snapshot, const struct hang_chip *chip, const struct hang_core *core) {
    const struct hang_chip *own = core_chip(snapshot, core);
    return own != NULL && chip != own && chip->process == own->process && (chip->has_place || !own->has_place);
}

enum standing chip_standing(const struct snapshot *snapshot, const struct hang_chip *chip, const struct hang_core *op) {
    VECTOR_FOR(core, &snapshot->cores) {
        if (core_is_on(core, chip) && core->op == op->op && core_is_unfinished(snapshot, core)) {
            return cores_share_op(core, op) ? STANDING_IN_OP : STANDING_OTHER_OP;
        }
    }
    const struct hang_core *busy = chip_busy_core(snapshot, chip);
    if (busy != NULL && compare_ops(snapshot, busy, op) < 0) {
        return STANDING_BEHIND;
    }
    if (chip->highest_op < op->op) {
        return busy == NULL ? STANDING_NOT_LAUNCHED : STANDING_PAST;
    }
    const uint32_t distance = chip->highest_op - op->op;
    if (distance < MAX_LOGGED_OPS && (chip->finished_ops >> distance & 1) != 0) {
        return STANDING_FINISHED;
    }
    return distance < chip->logged_ops ? STANDING_SKIPPED : STANDING_PAST;
}

static bool may_use(struct id_set set, uint32_t id) {
    return set.varies || id_set_has(set, id);
}

/* The pages that the one RISC's kernel has pushed and popped more than the other's. Counters wrap at 16 bits. */
static int64_t lead_over(const struct snapshot *snapshot, const struct hang_risc *risc, const struct hang_risc *other) {
    int64_t lead = 0;
    for (uint32_t id = 0; id < MAX_HANG_IDS; id++) {
        const struct hang_buffer *own = &risc_core(snapshot, risc)->buffers[id];
        const struct hang_buffer *theirs = &risc_core(snapshot, other)->buffers[id];
        const uint32_t pushed = own->pushed - theirs->pushed;
        if (may_use(other->kernel->pushes, id)) {
            lead += (int16_t)pushed;
        } else if (may_use(other->kernel->pops, id)) {
            lead += (int16_t)(pushed - (uint32_t)own->filled + (uint32_t)theirs->filled);
        }
    }
    return lead;
}

/* `like` are the RISCs that run one kernel. */
static void find_among(const struct snapshot *snapshot, const risc_vector *like, struct laggards *laggards) {
    const struct hang_risc *last = NULL;
    VECTOR_FOR(risc, like) {
        last = last == NULL || lead_over(snapshot, *risc, last) < 0 ? *risc : last;
    }
    if (last == NULL) {
        return;
    }
    *laggards = (struct laggards){.lead = INT64_MAX};
    VECTOR_FOR(risc, like) {
        const int64_t lead = lead_over(snapshot, *risc, last);
        if (lead <= 0) {
            VECTOR_PUSH(&laggards->group.cores, risc_core(snapshot, *risc));
        } else {
            laggards->others++;
            laggards->lead = lead < laggards->lead ? lead : laggards->lead;
        }
    }
}

static bool says_more(const struct laggards *found, const struct laggards *best) {
    const size_t cores = found->group.cores.count + found->others;
    const size_t best_cores = best->group.cores.count + best->others;
    return found->group.cores.count < found->others &&
           (cores != best_cores ? cores > best_cores : found->others > best->others);
}

/* The kernel that most cores run is the best measure. */
void laggards_find(const struct snapshot *snapshot, const struct hang_core *op, struct laggards *laggards) {
    SCOPED_MEMORY risc_vector left = {0};
    SCOPED_MEMORY risc_vector like = {0};
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_core *core = risc_core(snapshot, risc);
        if (risc->kernel != NULL && risc->state != RISC_FINISHED && core->has_buffers && cores_share_op(core, op) &&
            core_is_stuck(snapshot, core)) {
            VECTOR_PUSH(&left, risc);
        }
    }
    while (left.count != 0) {
        const struct hang_risc *first = left.items[0];
        size_t kept = 0;
        like.count = 0;
        VECTOR_FOR(risc, &left) {
            if ((*risc)->index != first->index || !riscs_share_kernel(*risc, first)) {
                left.items[kept++] = *risc;
            } else if (!VECTOR_PUSH(&like, *risc)) {
                return;
            }
        }
        left.count = kept;
        SCOPED(laggards) found = {0};
        find_among(snapshot, &like, &found);
        if (says_more(&found, laggards)) {
            const struct laggards worse = *laggards;
            *laggards = found;
            found = worse;
        }
    }
}
