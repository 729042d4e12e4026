#include "decoder/hang/snapshot.h"

#include "util/hash.h"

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

void snapshot_add_motion(struct snapshot *snapshot, const void *data, size_t size) {
    /* The one makes zeros count, also at the start. */
    snapshot->motion = hash_bytes(snapshot->motion + 1, data, size);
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

/* Most cores of an op are at the same few addresses. */
static const struct hang_risc *find_located_twin(const struct snapshot *snapshot, const struct hang_risc *risc) {
    for (const struct hang_risc *other = snapshot->riscs.items; other < risc; other++) {
        if (other->kernel == risc->kernel && other->address == risc->address && other->ra == risc->ra &&
            other->queued_address == risc->queued_address) {
            return other;
        }
    }
    return NULL;
}

void snapshot_locate(struct snapshot *snapshot) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        const struct hang_risc *twin = find_located_twin(snapshot, risc);
        if (twin != NULL) {
            risc->place = twin->place;
            risc->queued_place = twin->queued_place;
            continue;
        }
        if (risc->kernel != NULL && risc->address != 0) {
            place_find(&risc->place, risc->kernel, risc->address, risc->ra);
        }
        if (risc->kernel != NULL && risc->queued_address != 0) {
            place_find(&risc->queued_place, risc->kernel, risc->queued_address, 0);
        }
    }
}

void snapshot_free(struct snapshot *snapshot) {
    VECTOR_FOR(risc, &snapshot->riscs) {
        free(risc->last_print);
    }
    VECTOR_FREE(&snapshot->cores);
    VECTOR_FREE(&snapshot->riscs);
    snapshot->motion = 0;
}

bool riscs_share_kernel(const struct hang_risc *a, const struct hang_risc *b) {
    if (a->kernel == NULL || b->kernel == NULL) {
        return a->kernel == b->kernel;
    }
    return a->kernel->marks == b->kernel->marks && strcmp(a->kernel->name, b->kernel->name) == 0 &&
           strcmp(a->kernel->source, b->kernel->source) == 0;
}

bool core_is_unfinished(const struct snapshot *snapshot, const struct hang_core *core) {
    for (uint32_t i = 0; i < core->risc_count; i++) {
        enum risc_state state = core_risc(snapshot, core, i)->state;
        if (state != RISC_FINISHED && state != RISC_STOPPED) {
            return true;
        }
    }
    return false;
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
