#include "decoder/hang/buffer_text.h"

#include "decoder/hang/analysis.h"

#define SMALLEST_LIKELY_ADDRESS 4096u

static const struct hang_buffer *buffer_of(const struct telling *telling) {
    return &telling->core->buffers[telling->risc->wait.key];
}

/* As in "On core 0,0, BR waits at writer.cpp:22 for 2 pages of CB 0". */
static void tell_wanted_pages(const struct telling *telling) {
    const struct wait_ranges ranges = group_wait_ranges(telling->snapshot, telling->group, telling->cause->offset);
    tell_where(telling);
    tell_waiter(telling);
    append_count(telling->out, ranges.wanted, telling->risc->wait.kind == DPRINT_WAIT_PAGES ? "page" : "free page");
    tell(telling, " of ");
    risc_append_subject(telling->out, telling->risc);
}

void tell_too_large(const struct telling *telling) {
    tell_wanted_pages(telling);
    if (buffer_of(telling)->pages == 0) {
        tell(telling, ", which is not configured there.\n");
    } else {
        bytes_printf(telling->out, ", which holds only %u.\n", buffer_of(telling)->pages);
    }
}

/* As in " by NC (reader.cpp:20) and BR". Returns how many RISCs that is. */
static size_t tell_users(const struct telling *telling, bool by_push) {
    SCOPED_MEMORY risc_vector users = {0};
    SCOPED(bytes) lines = {0};
    const uint32_t id = telling->risc->wait.key;
    find_buffer_users(telling->snapshot, telling->core, id, by_push, &users);
    for (size_t i = 0; i < users.count; i++) {
        const struct use_choice choice = {by_push ? DPRINT_USE_PUSH : DPRINT_USE_POP, id, NULL};
        bytes_printf(telling->out, "%s%s", i == 0 ? " by " : list_separator(i, users.count), users.items[i]->name);
        lines.size = 0;
        if (risc_append_uses(&lines, users.items[i], choice)) {
            bytes_printf(telling->out, " (%s)", bytes_string(&lines));
        }
    }
    return users.count;
}

static void tell_counts(const struct telling *telling) {
    const struct wait_ranges ranges = group_wait_ranges(telling->snapshot, telling->group, telling->cause->offset);
    if (telling->is_brief || !telling->risc->wait.is_counted) {
        return;
    }
    bytes_printf(telling->out, "CB %u has had ", telling->risc->wait.key);
    append_count(telling->out, ranges.pushed, "page");
    tell(telling, " pushed");
    const size_t producers = tell_users(telling, true);
    tell(telling, " and ");
    value_range_append(telling->out, ranges.popped);
    tell(telling, " popped");
    const size_t consumers = tell_users(telling, false);
    tell(telling, counters_wrap(telling->risc) ? ", modulo 65,536.\n" : ".\n");
    if (producers > 1 || consumers > 1) {
        bytes_printf(telling->out, "A buffer has one counter of %s, so it works for only one %s at a time.\n",
                     consumers > 1 ? "pops" : "pushes", consumers > 1 ? "consumer" : "producer");
    }
}

void tell_miscount(const struct telling *telling) {
    tell_where(telling);
    tell(telling,
         buffer_of(telling)->filled < 0 ? "more pages have been popped from " : "more pages have been pushed to ");
    risc_append_subject(telling->out, telling->risc);
    bytes_printf(telling->out, " than %s, and %s waits for it", buffer_of(telling)->filled < 0 ? "pushed" : "it holds",
                 telling->risc->name);
    risc_append_at(telling->out, telling->risc);
    tell(telling, ".\n");
    tell_counts(telling);
}

static void tell_arguments(const struct telling *telling, const struct hang_risc *risc) {
    if (telling->is_brief || risc->argument_count == 0) {
        return;
    }
    bytes_printf(telling->out, "The first words of %s's runtime arguments", risc->name);
    if (telling->group->cores.count > 1) {
        tell(telling, " on ");
        core_append_name(telling->out, telling->core, telling->naming);
    }
    for (uint32_t i = 0; i < risc->argument_count; i++) {
        tell(telling, i == 0 ? " are " : ", ");
        bytes_printf(telling->out, risc->arguments[i] < SMALLEST_LIKELY_ADDRESS ? "%u" : "0x%x", risc->arguments[i]);
    }
    tell(telling, ".\n");
}

void tell_no_supplier(const struct telling *telling) {
    const bool for_pages = telling->risc->wait.kind == DPRINT_WAIT_PAGES;
    SCOPED(suppliers) suppliers = {0};
    SCOPED_MEMORY risc_vector finished = {0};
    find_suppliers(telling->snapshot, telling->risc, &suppliers);
    VECTOR_FOR(supplier, &suppliers.riscs) {
        if (*supplier != telling->risc) {
            VECTOR_PUSH(&finished, *supplier);
        }
    }
    tell_wanted_pages(telling);
    if (finished.count == 0) {
        bytes_printf(telling->out, ", but no kernel there %s it.\n", for_pages ? "pushes to" : "pops from");
    } else {
        const char *role = for_pages ? "producer" : "consumer";
        bytes_printf(telling->out, finished.count == 1 ? ", but its %s, " : ", but all that could be its %s, ", role);
        for (size_t i = 0; i < finished.count; i++) {
            tell(telling, list_separator(i, finished.count));
            risc_append_kernel(telling->out, finished.items[i]);
            bytes_printf(telling->out, " on %s", finished.items[i]->name);
        }
        tell(telling, finished.count == 1 ? ", has finished.\n" : ", have finished.\n");
    }
    tell_counts(telling);
    if (finished.count == 1) {
        tell_arguments(telling, finished.items[0]);
    }
}

void tell_open_buffer(const struct telling *telling) {
    const bool for_pages = telling->risc->wait.kind == DPRINT_WAIT_PAGES;
    const char *role = for_pages ? "producer" : "consumer";
    SCOPED(suppliers) suppliers = {0};
    find_suppliers(telling->snapshot, telling->risc, &suppliers);
    tell_wait(telling);
    if (suppliers.certainty == UNKNOWN) {
        bytes_printf(telling->out, ".\nIts %s is not known, because this tt-metal's %s are not seen.\n", role,
                     for_pages ? "pushes" : "pops");
        return;
    }
    bytes_printf(telling->out, ".\nIts %s %s ", role, suppliers.riscs.count == 1 ? "can only be" : "may be");
    for (size_t i = 0; i < suppliers.riscs.count; i++) {
        bytes_printf(telling->out, "%s%s, which ", i == 0 ? "" : ", or ", suppliers.riscs.items[i]->name);
        risc_append_brief(telling->out, suppliers.riscs.items[i]);
    }
    tell(telling, ".\n");
    tell_counts(telling);
}

void tell_cycle(const struct telling *telling) {
    SCOPED(deadlock) cycle = {0};
    if (!find_deadlock(telling->snapshot, telling->core, &cycle)) {
        return;
    }
    tell(telling, cycle.certainty == CERTAIN ? "This is a deadlock on " : "The waits go round on ");
    group_append_cores(telling->out, telling->group, telling->naming);
    bytes_printf(telling->out, ": %s", cycle.riscs.items[0]->name);
    for (size_t i = 0; i < cycle.riscs.count; i++) {
        const struct hang_risc *waiter = cycle.riscs.items[i];
        const struct hang_risc *next = cycle.riscs.items[(i + 1) % cycle.riscs.count];
        tell(telling, i == 0 ? " " : ", which ");
        if (risc_may_await_coprocessor(waiter)) {
            bytes_printf(telling->out, "waits for the co-processor, perhaps behind %s", next->name);
            continue;
        }
        tell(telling, "waits");
        risc_append_at(telling->out, waiter);
        bytes_printf(telling->out, " for a %s ", waiter->wait.kind == DPRINT_WAIT_PAGES ? "push to" : "pop from");
        risc_append_subject(telling->out, waiter);
        bytes_printf(telling->out, " by %s", next == waiter ? "itself" : next->name);
    }
    tell(telling, ".\n");
    if (wait_is_for_buffer(&telling->risc->wait)) {
        tell_counts(telling);
    }
}

enum { UNPACKER = 1u << 0, MATH = 1u << 1, PACKER = 1u << 2 };

/* A RISC counts as finished only when the co-processor has run all its instructions. So these sets tell a lot. */
static const char *reason_of_stall(uint32_t held) {
    switch (held) {
    case PACKER:
        return "TR1 has finished, so the packer waits in tile_regs_wait for a tile_regs_commit that will not come.\n";
    case UNPACKER:
    case UNPACKER | PACKER:
        return "TR1 has finished, so the unpacker waits for source registers that will not be freed: TR0 has unpacked "
               "tiles that no math call takes.\n";
    case MATH:
        return "TR0 and TR2 have finished, so the math unit waits for tiles that were not unpacked, or for a "
               "tile_regs_release that will not come.\n";
    default:
        return "";
    }
}

void tell_coprocessor(const struct telling *telling) {
    SCOPED_MEMORY risc_vector held = {0};
    uint32_t mask = 0;
    uint32_t compute_count = 0;
    bool is_sure = true;
    for (uint32_t i = 0; i < telling->core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(telling->snapshot, telling->core, i);
        if (risc->is_compute && risc->state != RISC_FINISHED) {
            VECTOR_PUSH(&held, risc);
            mask |= 1u << compute_count;
            is_sure &= risc->state == RISC_WAITING && risc->wait.kind != DPRINT_WAIT_MAILBOX;
        }
        compute_count += risc->is_compute;
    }
    tell_where(telling);
    risc_append_kernel(telling->out, telling->risc);
    tell(telling, " is stuck on ");
    for (size_t i = 0; i < held.count; i++) {
        bytes_printf(telling->out, "%s%s", list_separator(i, held.count), held.items[i]->name);
    }
    tell(telling, is_sure ? ": the co-processor does not go on, and no buffer is the reason.\n"
                          : ", and no buffer is the reason.\n");
    if (is_sure && compute_count == 3 && !telling->is_brief) {
        tell(telling, reason_of_stall(mask));
    }
}
