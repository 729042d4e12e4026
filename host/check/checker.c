#include "host/check/checker.h"

#include <inttypes.h>

#include "decoder/check/text.h"
#include "host/check/tensor_map.h"
#include "host/device/device.h"
#include "host/tool/say.h"
#include "util/clock.h"
#include "util/file.h"

/* A report waits so long for a further core. */
#define GATHERING_NS NS_PER_SECOND

/* Writes wait for their call to return. Where no Python tells of calls, the oldest are given up. */
#define MAX_NOTED_WRITES 65536u

struct checked_risc {
    struct sent_finding sent;
    uint32_t pieces; /* how many of it have come */
    struct finding_group *slots[DPRINT_FINDING_SLOTS];
    bool is_ignored[DPRINT_FINDING_SLOTS];
    uint32_t launch;
};

/* A RISC's note of an overflow stays until the next one. */
struct overflow {
    uint32_t source, process, op, kernel;
};

static struct finding begin_finding(const struct check_origin *origin, uint32_t check) {
    struct finding finding = EMPTY_FINDING;
    finding.check = check;
    finding.op = origin->launch.op;
    finding.launch = origin->launch.launch;
    finding.risc = origin->launch.source->risc_name;
    finding.kernel = origin->launch.kernel != NULL ? origin->launch.kernel : "";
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

static void take_finding(struct checker *checker, const struct check_origin *origin, struct checked_risc *risc) {
    const struct dprint_wire_finding *sent = &risc->sent.head;
    if (check_name(sent->check) == NULL || sent->check >= DPRINT_CHECK_STRAY_WRITE ||
        sent->action >= DPRINT_ACTION_COUNT) {
        return;
    }
    struct finding finding = begin_finding(origin, sent->check);
    finding.action = sent->action;
    finding.buffer = sent->buffer;
    finding.amount = sent->amount;
    memcpy(finding.numbers, sent->numbers, sizeof finding.numbers);
    checked_kernels_locate(&checker->kernels, origin, &risc->sent, &finding);
    struct finding_group *group = add_finding(checker, origin, &finding);
    if (sent->slot < DPRINT_FINDING_SLOTS) {
        risc->slots[sent->slot] = group;
        risc->is_ignored[sent->slot] = group == NULL;
    }
}

static void take_repeats(struct checker *checker, struct checked_risc *risc, uint32_t slot, uint32_t repeats) {
    if (slot < DPRINT_FINDING_SLOTS && risc->slots[slot] != NULL) {
        risc->slots[slot]->count += repeats;
        risc->slots[slot]->total += repeats;
    } else if (slot < DPRINT_FINDING_SLOTS && risc->is_ignored[slot]) {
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
        take_repeats(checker, risc, words[0], words[1]);
    } else if (piece < DPRINT_PIECE_FINDING && checker->control_folder != NULL && origin->launch.op != 0) {
        struct noted_writes noted = {.origin = *origin, .is_dram = piece == DPRINT_PIECE_DRAM_WRITES};
        memcpy(&noted.writes, words, piece_bytes);
        VECTOR_PUSH(&checker->writes, noted);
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

static bool judge_write(struct checker *checker, const struct tensor_map *map, const struct noted_writes *noted,
                        uint32_t address, struct dprint_wire_call call) {
    const struct check_origin *origin = &noted->origin;
    struct finding finding = begin_finding(origin, DPRINT_CHECK_STRAY_WRITE);
    finding.action = DPRINT_ACTION_WRITE;
    if (!tensor_map_judge(map, finding.op, origin->launch.source->core.chip, noted->is_dram, address, &finding)) {
        return false;
    }
    checked_kernels_locate(&checker->kernels, origin,
                           &(struct sent_finding){.head = {.check = finding.check, .earlier = call}}, &finding);
    add_finding(checker, origin, &finding);
    return true;
}

/* Returns false if the op's call has not returned yet. */
static bool judge_writes(struct checker *checker, const struct noted_writes *noted) {
    const struct dprint_record *launch = &noted->origin.launch;
    const struct dprint_wire_writes *writes = &noted->writes;
    struct tensor_map *map = MAP_SLOT(&checker->tensor_maps, &launch->process, struct tensor_map);
    if (map != NULL && launch->op >= map->known_ops) {
        SCOPED(bytes) path = {0};
        tensor_map_read(map, path_of(&path, "%s/" TENSOR_MAPS_FOLDER "/%d", checker->control_folder,
                                     checker->pid_of(checker->kernels.context, launch->process)));
    }
    if (map == NULL || map->file == NULL) {
        return true;
    }
    if (launch->op >= map->known_ops) {
        return false;
    }
    /* One write is one finding, also if both of its ends are stray. */
    if (!judge_write(checker, map, noted, writes->highest, writes->highest_call) ||
        memcmp(&writes->lowest_call, &writes->highest_call, sizeof writes->lowest_call) != 0) {
        judge_write(checker, map, noted, writes->lowest, writes->lowest_call);
    }
    return true;
}

static void judge_noted_writes(struct checker *checker) {
    size_t kept = 0;
    uint32_t open_process = 0, open_op = UINT32_MAX; /* from which on there is no need to ask again */
    for (size_t i = 0; i < checker->writes.count; i++) {
        const struct noted_writes noted = checker->writes.items[i];
        const struct dprint_record *launch = &noted.origin.launch;
        const bool must_wait =
            (launch->process == open_process && launch->op >= open_op) || !judge_writes(checker, &noted);
        if (must_wait && checker->writes.count - i <= MAX_NOTED_WRITES) {
            open_op = launch->process == open_process ? min_u32(open_op, launch->op) : launch->op;
            open_process = launch->process;
            checker->writes.items[kept++] = noted;
        }
    }
    checker->writes.count = kept;
}

static void settle(void *context, bool is_urgent) {
    struct checker *checker = context;
    judge_noted_writes(checker);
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
    MAP_FOR(struct tensor_map, map, &checker->tensor_maps) {
        tensor_map_free(map);
    }
    VECTOR_FREE(&checker->riscs);
    VECTOR_FREE(&checker->writes);
    map_free(&checker->tensor_maps);
    map_free(&checker->overflows);
    finding_groups_free(&checker->groups);
    ignored_findings_free(&checker->ignored);
    checked_kernels_free(&checker->kernels);
}
