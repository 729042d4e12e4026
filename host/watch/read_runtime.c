#include "host/watch/read_runtime.h"

#include <dprint/launch.h>

static void read_buffer(struct core_access *access, const struct dprint_launch *record, uint32_t id,
                        struct hang_buffer *buffer) {
    struct dprint_launch_buffer shared;
    access_read(access, record->buffers + id * (uint32_t)sizeof shared, &shared, sizeof shared);
    *buffer = (struct hang_buffer){
        .pages = shared.pages, .pushed = shared.pushed, .filled = (int32_t)(shared.pushed - shared.popped)};
}

static void set_activity(struct hang_risc *risc, const struct dprint_launch *record) {
    const struct dprint_launch_risc *own = &record->riscs[risc->index];
    /* The address is that of the return, so the call is one instruction earlier. Release 1 leaves it zero. */
    uint32_t call = record->return_addresses[risc->index] == 0 ? 0 : record->return_addresses[risc->index] - 4;
    switch (own->activity) {
    case DPRINT_WORKING:
        risc->state = RISC_RUNNING;
        break;
    case DPRINT_AWAITING_PAGES:
    case DPRINT_AWAITING_ROOM:
        risc->state = RISC_WAITING;
        risc->wait.kind = own->activity == DPRINT_AWAITING_PAGES ? DPRINT_WAIT_PAGES : DPRINT_WAIT_ROOM;
        risc->wait.key = own->subject;
        risc->wait.wanted = own->pages;
        risc->address = call;
        break;
    case DPRINT_ASSERTION_FAILED:
        risc->state = RISC_FAILED;
        risc->wait.wanted = own->subject;
        risc->address = call;
        break;
    case DPRINT_RETURNED:
        risc->state = RISC_FINISHED;
        break;
    default:
        risc->state = RISC_STOPPED;
    }
}

void read_runtime_core(struct core_access *access, struct hang_kernel *const *kernels, uint32_t stopped) {
    const struct arch *arch = device_arch(access->device, access->core.chip);
    struct dprint_launch record;
    access_read(access, DPRINT_LAUNCH_ADDRESS, &record, sizeof record);
    struct hang_core *core = access->failed ? NULL : snapshot_add_core(access->snapshot, access->core, 0);
    if (core == NULL) {
        return;
    }
    for (uint32_t index = 0; index < arch_risc_count(arch, access->core.type); index++) {
        bool is_launched = record.riscs[index].activity != DPRINT_NOT_LAUNCHED;
        struct hang_risc *risc = is_launched ? snapshot_add_risc(access->snapshot, arch, index) : NULL;
        if (risc == NULL) {
            continue;
        }
        risc->kernel = hang_kernel_facts(kernels[index]);
        if ((stopped >> index & 1) != 0) {
            risc->state = RISC_STOPPED;
        } else {
            set_activity(risc, &record);
        }
    }
    if (!core_is_unfinished(access->snapshot, core) || !access_is_in_l1(access, record.buffers)) {
        return;
    }
    for (uint32_t id = 0; id < min_u32(arch->circular_buffers, MAX_HANG_IDS); id++) {
        read_buffer(access, &record, id, &core->buffers[id]);
    }
    core->has_buffers = !access->failed;
    snapshot_count_pages(access->snapshot, core);
}
