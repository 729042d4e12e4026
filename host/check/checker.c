#include "host/check/checker.h"

#include <inttypes.h>

#include "decoder/check/text.h"
#include "host/device/device.h"
#include "host/tool/say.h"
#include "util/clock.h"

/* A report waits so long for a further core. */
#define GATHERING_NS NS_PER_SECOND

/* A finding of the current launch, whose repeats the RISC counts. */
struct slot {
    struct finding_group *group;
    bool is_ignored;
    bool awaits_repeat;
    struct finding finding;
};

struct checked_risc {
    struct sent_finding sent;
    uint32_t pieces; /* how many of it have come */
    struct slot slots[DPRINT_FINDING_SLOTS];
    uint32_t launch;
};

/* A RISC's note of an overflow stays until the next one. */
struct overflow {
    uint32_t source, process, op, kernel;
};

static void set_origin(struct finding *finding, const struct check_origin *origin) {
    finding->op = origin->launch.op;
    finding->launch = origin->launch.launch;
    finding->risc = origin->launch.source->risc_name;
    finding->kernel = origin->launch.kernel != NULL ? origin->launch.kernel : "";
}

static struct finding begin_finding(const struct check_origin *origin, uint32_t check) {
    struct finding finding = EMPTY_FINDING;
    finding.check = check;
    set_origin(&finding, origin);
    return finding;
}

/* Returns the finding's group, or null if it has none. */
static struct finding_group *add_finding(struct checker *checker, const struct check_origin *origin,
                                         const struct finding *finding) {
    if (ignored_findings_have(&checker->ignored, finding)) {
        checker->ignored_count++;
        return NULL;
    }
    return finding_groups_add(&checker->groups, finding, origin->launch.process, origin->launch.source->core,
                              monotonic_ns());
}

static void fill_slot(struct checker *checker, const struct check_origin *origin, struct slot *slot) {
    slot->group = add_finding(checker, origin, &slot->finding);
    slot->is_ignored = slot->group == NULL;
    slot->awaits_repeat = false;
}

static bool is_made_by_host(uint32_t check) {
    return check == DPRINT_CHECK_STRAY_WRITE || check == DPRINT_CHECK_STACK_OVERFLOW ||
           check == DPRINT_CHECK_TRACE_OVERWRITE;
}

static void take_finding(struct checker *checker, const struct check_origin *origin, struct checked_risc *risc) {
    const struct dprint_wire_finding *sent = &risc->sent.head;
    if (check_name(sent->check) == NULL || is_made_by_host(sent->check) || sent->action >= DPRINT_ACTION_COUNT) {
        return;
    }
    /* The other core waits for that flag, so the op cannot end before it has landed. */
    if (sent->check == DPRINT_CHECK_EARLY_RETURN && checked_kernels_is_flag(&checker->kernels, origin, sent)) {
        return;
    }
    struct finding finding = begin_finding(origin, sent->check);
    finding.action = sent->action;
    finding.buffer = sent->buffer;
    finding.amount = sent->amount;
    memcpy(finding.numbers, sent->numbers, sizeof finding.numbers);
    checked_kernels_locate(&checker->kernels, origin, &risc->sent, &finding);
    if (sent->slot >= DPRINT_FINDING_SLOTS) {
        add_finding(checker, origin, &finding);
        return;
    }
    /* Nothing fills a buffer again after its last block, so kernels leave that one to their final barrier. */
    struct slot *slot = &risc->slots[sent->slot];
    *slot = (struct slot){.awaits_repeat = sent->check == DPRINT_CHECK_EARLY_POP, .finding = finding};
    if (!slot->awaits_repeat) {
        fill_slot(checker, origin, slot);
    }
}

static void take_repeats(struct checker *checker, const struct check_origin *origin, struct slot *slot,
                         uint32_t repeats) {
    if (slot->awaits_repeat) {
        fill_slot(checker, origin, slot);
    }
    if (slot->group != NULL) {
        slot->group->count += repeats;
        slot->group->total += repeats;
    } else if (slot->is_ignored) {
        checker->ignored_count += repeats;
    }
}

static struct checked_risc *find_risc(struct checker *checker, const struct check_origin *origin) {
    struct checked_risc **risc = VECTOR_SLOT(&checker->riscs, origin->launch.source->index);
    if (risc == NULL || (*risc == NULL && (*risc = calloc(1, sizeof **risc)) == NULL)) {
        return NULL;
    }
    if ((*risc)->launch != origin->launch.launch) {
        **risc = (struct checked_risc){.launch = origin->launch.launch};
    }
    return *risc;
}

static void take_piece(void *context, const struct check_origin *origin, uint32_t piece, const uint32_t *words) {
    struct checker *checker = context;
    struct checked_risc *risc = find_risc(checker, origin);
    const size_t piece_bytes = sizeof *words * DPRINT_PIECE_WORDS;
    if (risc == NULL || !dprint_filter_keeps(checker->filter, &origin->launch)) {
        return;
    }
    if (piece == DPRINT_PIECE_REPEATS) {
        take_repeats(checker, origin, &risc->slots[words[0] % DPRINT_FINDING_SLOTS], words[1]);
    } else if (piece < DPRINT_PIECE_FINDING) {
        struct noted_writes noted = {.origin = *origin, .is_dram = piece == DPRINT_PIECE_DRAM_WRITES};
        memcpy(&noted.writes, words, piece_bytes);
        writes_add(&checker->writes, &noted);
    } else if (piece == DPRINT_PIECE_FINDING || piece == DPRINT_PIECE_FINDING + risc->pieces) {
        risc->pieces = piece - DPRINT_PIECE_FINDING;
        memcpy((char *)&risc->sent + piece_bytes * risc->pieces++, words, piece_bytes);
        const uint32_t stack_words = min_u32(risc->sent.head.stack_words, DPRINT_FINDING_STACK_WORDS);
        if (risc->pieces == DPRINT_FINDING_PIECES + stack_words / DPRINT_PIECE_WORDS) {
            risc->pieces = 0;
            take_finding(checker, origin, risc);
        }
    }
}

static void take_overflow(void *context, const struct check_origin *origin) {
    struct checker *checker = context;
    const struct dprint_source *source = origin->launch.source;
    const struct arch *arch = device_arch(checker->device, source->core.chip);
    const uint32_t ram_bytes = arch_risc(arch, source->core.type, source->risc).compute ? arch->compute_ram_bytes
                                                                                        : arch->data_movement_ram_bytes;
    const struct overflow overflow = {source->index, origin->launch.process, origin->launch.op, origin->kernel};
    if (MAP_FIND(&checker->overflows, &overflow) == NULL && dprint_filter_keeps(checker->filter, &origin->launch)) {
        map_slot(&checker->overflows, &overflow, sizeof overflow, 0);
        struct finding finding = begin_finding(origin, DPRINT_CHECK_STACK_OVERFLOW);
        checked_kernels_measure_stack(&checker->kernels, origin, arch->local_ram_address + ram_bytes, ram_bytes,
                                      &finding);
        add_finding(checker, origin, &finding);
    }
}

static void take_stray_write(void *context, const struct check_origin *origin, struct finding *finding,
                             struct dprint_wire_call call) {
    struct checker *checker = context;
    set_origin(finding, origin);
    checked_kernels_locate(&checker->kernels, origin, &(struct sent_finding){.head.earlier = call}, finding);
    add_finding(checker, origin, finding);
}

static void settle(void *context, bool is_urgent) {
    struct checker *checker = context;
    writes_judge(&checker->writes, is_urgent, take_stray_write, checker);
    if (checker->groups.gathering == 0) {
        return;
    }
    const uint64_t now_ns = monotonic_ns();
    MAP_FOR(struct finding_group, group, &checker->groups.by_place) {
        if (group->state == GROUP_GATHERING && (is_urgent || now_ns - group->changed_ns >= GATHERING_NS)) {
            SCOPED(bytes) data = {0};
            finding_groups_report(&checker->groups, group, &data);
            server_put_event(checker->server, (struct event){.type = EVENT_FINDING,
                                                             .process = group->process,
                                                             .data = data.data,
                                                             .size = data.failed ? 0 : data.size});
        }
    }
}

bool checker_open(struct checker *checker, const struct check_options *options, struct dprint_error *error) {
    if (!options->is_on && options->ignored.count != 0) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "--check-ignore needs --check");
    }
    return ignored_findings_parse(&checker->ignored, &options->ignored, error);
}

void checker_start(struct checker *checker, struct dprint_server *server, const struct dprint_device *device,
                   struct dprint_filter *filter) {
    checker->server = server;
    checker->device = device;
    checker->filter = filter;
    server_listen_to_checks(server, &(struct check_listener){take_piece, take_overflow, settle, checker});
}

void checker_begin_anew(struct checker *checker) {
    MAP_FOR(struct finding_group, group, &checker->groups.by_place) {
        group->state = group->state == GROUP_REPORTED ? GROUP_CLOSED : group->state;
    }
}

void checker_say_totals(const struct checker *checker) {
    MAP_FOR(struct finding_group, group, &checker->groups.by_place) {
        SCOPED(bytes) place = {0};
        struct finding finding;
        if (group->total > group->reported && finding_decode(&finding, group->first.data, group->first.size)) {
            finding_append_place(&place, &finding);
            say(DPRINT_NOTE, "the finding of %s was made %" PRIu64 " times in all, on %zu core%s [%s]",
                bytes_string(&place), group->total, map_count(&group->cores), plural(map_count(&group->cores)),
                check_name(finding.check));
        }
    }
    if (checker->ignored_count != 0) {
        say(DPRINT_NOTE, "--check-ignore has silenced %" PRIu64 " finding%s", checker->ignored_count,
            plural(checker->ignored_count));
    }
}

void checker_close(struct checker *checker) {
    VECTOR_FOR(risc, &checker->riscs) {
        free(*risc);
    }
    VECTOR_FREE(&checker->riscs);
    writes_free(&checker->writes);
    map_free(&checker->overflows);
    finding_groups_free(&checker->groups);
    ignored_findings_free(&checker->ignored);
    checked_kernels_free(&checker->kernels);
}
