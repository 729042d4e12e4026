#include "decoder/hang/snapshot.h"

struct hang_core *snapshot_add_core(struct snapshot *snapshot, struct dprint_core core, uint32_t op) {
    struct hang_core added = {.core = core, .op = op, .first_risc = (uint32_t)snapshot->riscs.count};
    return VECTOR_PUSH(&snapshot->cores, added) ? &snapshot->cores.items[snapshot->cores.count - 1] : NULL;
}

struct hang_risc *snapshot_add_risc(struct snapshot *snapshot, const struct arch *arch, uint32_t index) {
    uint32_t core_index = (uint32_t)snapshot->cores.count - 1;
    struct hang_core *core = &snapshot->cores.items[core_index];
    struct risc_kind kind = arch_risc(arch, core->core.type, index);
    struct hang_risc risc = {.core = core_index, .index = index, .name = kind.name, .is_compute = kind.compute};
    if (!VECTOR_PUSH(&snapshot->riscs, risc)) {
        return NULL;
    }
    core->risc_count++;
    return &snapshot->riscs.items[snapshot->riscs.count - 1];
}

const char *snapshot_keep_text(struct snapshot *snapshot, const char *text) {
    const void *slot = map_slot(&snapshot->texts, text, strlen(text) + 1, 0);
    return slot == NULL ? NULL : map_key(slot);
}

void snapshot_count_pages(struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; core->has_buffers && i < core->risc_count; i++) {
        struct hang_wait *wait = &snapshot->riscs.items[core->first_risc + i].wait;
        if (wait_is_for_buffer(wait) && wait->key < MAX_HANG_IDS) {
            const struct hang_buffer *buffer = &core->buffers[wait->key];
            wait->present = wait->kind == DPRINT_WAIT_PAGES ? buffer->filled : (int64_t)buffer->pages - buffer->filled;
            wait->is_counted = true;
        }
    }
}

void snapshot_free(struct snapshot *snapshot) {
    VECTOR_FOR(kernel, &snapshot->kernels) {
        VECTOR_FREE(&(*kernel)->uses);
        free(*kernel);
    }
    VECTOR_FREE(&snapshot->kernels);
    VECTOR_FREE(&snapshot->ranks);
    VECTOR_FREE(&snapshot->cores);
    VECTOR_FREE(&snapshot->riscs);
    VECTOR_FREE(&snapshot->unseen_chips);
    VECTOR_FREE(&snapshot->chips);
    VECTOR_FREE(&snapshot->words);
    VECTOR_FREE(&snapshot->links);
    map_free(&snapshot->texts);
}

enum hang_reason core_reason(const struct snapshot *snapshot, const struct hang_core *core) {
    VECTOR_FOR(rank, &snapshot->ranks) {
        if (rank->rank == core->rank) {
            return rank->reason;
        }
    }
    return HANG_OTHER;
}

bool cores_share_op(const struct hang_core *a, const struct hang_core *b) {
    const char *left = a->op_texts.name;
    const char *right = b->op_texts.name;
    return a->op == b->op && a->process == b->process &&
           (left == NULL || right == NULL ? left == right : strcmp(left, right) == 0);
}

bool riscs_share_kernel(const struct hang_risc *a, const struct hang_risc *b) {
    const struct kernel_facts *left = a->kernel;
    const struct kernel_facts *right = b->kernel;
    if (left == right || left == NULL || right == NULL) {
        return left == right;
    }
    return left->is_marked == right->is_marked && left->built_without == right->built_without &&
           left->unmarked_waits == right->unmarked_waits && strcmp(left->name, right->name) == 0 &&
           strcmp(left->source, right->source) == 0;
}

bool places_equal(const struct place *a, const struct place *b) {
    bool equal = a->line_count == b->line_count && a->innermost.line == b->innermost.line;
    for (uint32_t i = 0; equal && i < a->line_count; i++) {
        equal = a->lines[i].line == b->lines[i].line && strcmp(a->lines[i].file, b->lines[i].file) == 0;
    }
    return equal;
}

bool core_is_unfinished(const struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        enum risc_state state = core_risc(snapshot, core, i)->state;
        if (state != RISC_FINISHED && state != RISC_STOPPED) {
            return true;
        }
    }
    return core->is_overwritten;
}

const struct hang_core *snapshot_first_unfinished(const struct snapshot *snapshot) {
    VECTOR_FOR(core, &snapshot->cores) {
        if (core_is_unfinished(snapshot, core)) {
            return core;
        }
    }
    return NULL;
}

const struct hang_risc *snapshot_first_failure(const struct snapshot *snapshot) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        if (risc->state == RISC_FAILED) {
            return risc;
        }
    }
    return NULL;
}

bool wait_is_met(const struct hang_wait *wait) {
    if (!wait->is_counted) {
        return false;
    }
    if (wait_is_for_buffer(wait) || wait->kind == DPRINT_WAIT_SEMAPHORE_LEAST) {
        return wait->present >= wait->wanted;
    }
    return wait->present == wait->wanted;
}

static int weight_of(enum hang_reason reason) {
    switch (reason) {
    case HANG_SIMULATOR_STOPPED:
        return 4;
    case HANG_ASSERTION:
        return 3;
    case HANG_DEADLOCK:
        return 2;
    case HANG_NO_PROGRESS:
    case HANG_POLLING:
        return 1;
    case HANG_NONE:
        return -1;
    default:
        return 0;
    }
}

const struct hang_rank *find_leading_rank(const struct snapshot *snapshot, bool with_assertions) {
    const struct hang_rank *leading = NULL;
    VECTOR_FOR(rank, &snapshot->ranks) {
        if ((with_assertions || rank->reason != HANG_ASSERTION) &&
            (leading == NULL || weight_of(rank->reason) > weight_of(leading->reason))) {
            leading = rank;
        }
    }
    return leading;
}
