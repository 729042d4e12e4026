#include "decoder/hang/fabric_text.h"

#include "decoder/hang/chip_text.h"
#include "decoder/hang/signals.h"
#include "util/error.h"

#define MAX_NAMED_CHANNELS 8u

static void tell_own_link(const struct telling *telling) {
    const struct hang_link *link = find_own_link(telling->snapshot, telling->core);
    if (link == NULL || telling->is_brief) {
        return;
    }
    tell(telling, "The connection of ");
    core_append_name(telling->out, telling->core, telling->naming);
    bytes_printf(telling->out,
                 " to the router on Ethernet channel %u is %s. That router %s, with %u of its packets queued.\n",
                 link->channel, link->state == LINK_OPEN ? "open" : "closing", link->has_ended ? "has ended" : "runs",
                 link->queued);
}

void tell_router_ended(const struct telling *telling) {
    const struct snapshot *snapshot = telling->snapshot;
    SCOPED(chip_set) chips = {0};
    SCOPED_MEMORY VECTOR(uint32_t) channels = {0};
    VECTOR_FOR(link, &snapshot->links) {
        if (link->has_ended) {
            chip_set_add(&chips, snapshot->chips.items[link->chip].rank, snapshot->chips.items[link->chip].chip);
            VECTOR_PUSH(&channels, link->channel);
        }
    }
    bytes_printf(telling->out, "%zu fabric router%s of ", channels.count, plural(channels.count));
    chip_set_append(telling->out, &chips, telling->naming == NAME_RANK ? NAME_RANK : NAME_CHIP);
    for (size_t i = 0; chips.chips.count == 1 && channels.count <= MAX_NAMED_CHANNELS && i < channels.count; i++) {
        if (i == 0) {
            bytes_printf(telling->out, " (Ethernet channel%s ", plural(channels.count));
        }
        bytes_printf(telling->out, "%s%u%s", list_separator(i, channels.count), channels.items[i],
                     i + 1 == channels.count ? ")" : "");
    }
    bytes_printf(telling->out, " %s ended, so no packet crosses there.\n", channels.count == 1 ? "has" : "have");
    const struct hang_link *own = find_own_link(snapshot, telling->core);
    if (own != NULL && own->has_ended) {
        tell_own_link(telling);
    }
}

void tell_no_connection(const struct telling *telling) {
    tell_wait(telling);
    tell(telling, ", but no router of its chip has a connection open to that core.\n");
}

void tell_link(const struct telling *telling) {
    if (!telling->is_brief) {
        chips_append_absent(telling->out, telling->snapshot, telling->core, telling->naming);
    }
    tell_wait(telling);
    tell(telling, ".\n");
    tell_own_link(telling);
    const struct hang_risc *mux = find_mux(telling->snapshot, telling->core);
    if (mux != NULL && mux->state == RISC_FINISHED && !telling->is_brief) {
        tell(telling, "Every mux of its op on that chip has ended already.\n");
    }
}

/* The cores of the op's muxes that are in the same state as this one, on the chips of the group. */
static void find_muxes(const struct telling *telling, const struct hang_risc *like, struct group *muxes) {
    VECTOR_FOR(risc, &telling->snapshot->riscs) {
        const struct hang_core *core = risc_core(telling->snapshot, risc);
        if (risc->kernel == NULL || !risc->kernel->is_mux || risc->state != like->state ||
            !cores_share_op(core, telling->core)) {
            continue;
        }
        VECTOR_FOR(own, &telling->group->cores) {
            if (cores_share_chip(*own, core)) {
                VECTOR_PUSH(&muxes->cores, core);
            }
        }
    }
    group_sort(muxes);
}

void tell_not_ready(const struct telling *telling) {
    const struct hang_risc *mux = find_mux(telling->snapshot, telling->core);
    SCOPED(group) muxes = {0};
    if (mux != NULL && !(telling->risc->kernel != NULL && telling->risc->kernel->is_mux)) {
        find_muxes(telling, mux, &muxes);
    }
    if (muxes.cores.count != 0) {
        tell(telling, "The op's mux, ");
        risc_append_kernel(telling->out, mux);
        tell(telling, " on ");
        group_append_cores(telling->out, &muxes, telling->naming);
        tell(telling, mux->state == RISC_FINISHED ? ", has ended" : ", has started");
        tell(telling, ", but its clients do not read that it is ready.\n");
    }
    tell_wait(telling);
    tell(telling, ".\n");
}

void tell_lone_mux(const struct telling *telling) {
    const struct hang_risc *ender = NULL;
    const struct hang_risc *client = NULL;
    bool is_known = true;
    VECTOR_FOR(risc, &telling->snapshot->riscs) {
        const struct hang_core *core = risc_core(telling->snapshot, risc);
        if (cores_share_chip(core, telling->core) && cores_share_op(core, telling->core)) {
            is_known &= risc->kernel != NULL && risc->kernel->lists_uses &&
                        (risc->kernel->unlisted_uses & USE_BIT(DPRINT_USE_MUX_END)) == 0;
            ender = risc->kernel != NULL && risc->kernel->ends_mux ? risc : ender;
            client = risc->kernel != NULL && risc->kernel->signals_by_fabric ? risc : client;
        }
    }
    tell_where(telling);
    tell(telling, "the op's mux (");
    risc_append_kernel(telling->out, telling->risc);
    tell(telling, ") still runs, though all its clients have finished. It ends only when one tells it to.\n");
    SCOPED(bytes) lines = {0};
    if (ender != NULL &&
        risc_append_uses(&lines, ender, (struct use_choice){DPRINT_USE_MUX_END, DPRINT_WAIT_VARIES, NULL})) {
        bytes_printf(telling->out, "The op calls fabric_endpoint_terminate at %s.\n", bytes_string(&lines));
    } else if (ender == NULL && is_known) {
        tell(telling, "No kernel of the op calls fabric_endpoint_terminate.\n");
    }
    if (ender == NULL && client != NULL) {
        tell(telling, "Among its clients is ");
        risc_append_kernel(telling->out, client);
        tell(telling, ".\n");
    }
}

void tell_header_pool(const struct telling *telling) {
    tell_where(telling);
    bytes_printf(telling->out, "tt-metal has stopped %s", telling->risc->name);
    risc_append_at(telling->out, telling->risc);
    tell(telling, ": it has asked PacketHeaderPool for more headers or routes than there are.\n");
}
