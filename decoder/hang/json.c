/* A report as JSON. Unlike the text, it leaves no core out and joins no values. */
#include "decoder/hang/analysis.h"
#include "decoder/hang/cause_text.h"
#include "decoder/hang/report.h"
#include "decoder/hang/verdict.h"
#include "util/clock.h"
#include "util/error.h"

static const char *const reason_names[LAST_HANG_REASON + 1] = {
    [HANG_OTHER] = "other",
    [HANG_NO_PROGRESS] = "no_progress",
    [HANG_DEADLOCK] = "deadlock",
    [HANG_ASSERTION] = "assertion",
    [HANG_TIMEOUT] = "timeout",
    [HANG_INTERRUPT] = "interrupt",
    [HANG_TERMINATION] = "termination",
    [HANG_EXIT] = "exit",
    [HANG_DUMP] = "dump",
    [HANG_POLLING] = "polling",
    [HANG_OVERDUE] = "overdue",
    [HANG_LONG_OP] = "long_op",
    [HANG_SIMULATOR_STOPPED] = "simulator_stopped",
    [HANG_NONE] = "none",
};

enum hang_reason hang_reason_named(const char *name) {
    enum hang_reason reason = LAST_HANG_REASON;
    while (reason != HANG_OTHER && strcmp(reason_names[reason], name) != 0) {
        reason--;
    }
    return reason;
}

static void set_number(json_t **object, const char *name, int64_t number) {
    object_set(object, name, json_integer(number));
}

static void set_line(json_t **object, struct source_line line) {
    object_set_text(object, "file", line.file);
    set_number(object, "line", line.line);
}

static json_t *json_line(struct source_line line) {
    json_t *object = json_object();
    set_line(&object, line);
    return object;
}

static void set_place(json_t **object, const struct place *place) {
    if (place->line_count == 0) {
        return;
    }
    set_line(object, place->lines[place->main_line]);
    json_t *stack = json_array();
    for (uint32_t i = 0; i < place->line_count; i++) {
        array_append(&stack, json_line(place->lines[i]));
    }
    object_set(object, "stack", stack);
}

static const char *kind_name(enum dprint_wait_kind kind) {
    static const char *const names[] = {
        [DPRINT_WAIT_PAGES] = "pages",
        [DPRINT_WAIT_ROOM] = "room",
        [DPRINT_WAIT_SEMAPHORE_EQUAL] = "semaphore",
        [DPRINT_WAIT_SEMAPHORE_LEAST] = "semaphore_min",
        [DPRINT_WAIT_NOC_READS] = "noc_reads",
        [DPRINT_WAIT_NOC_WRITES] = "noc_writes",
        [DPRINT_WAIT_NOC_ATOMICS] = "noc_atomics",
        [DPRINT_WAIT_NOC] = "noc",
        [DPRINT_WAIT_REMOTE_PAGES] = "remote_pages",
        [DPRINT_WAIT_REMOTE_ROOM] = "remote_room",
        [DPRINT_WAIT_FABRIC] = "fabric",
        [DPRINT_WAIT_COPROCESSOR] = "coprocessor",
        [DPRINT_WAIT_MAILBOX] = "mailbox",
        [DPRINT_WAIT_FABRIC_CLOSE] = "fabric_close",
        [DPRINT_WAIT_FABRIC_READY] = "fabric_ready",
        [DPRINT_WAIT_HEADER_POOL] = "header_pool",
        [DPRINT_WAIT_SOCKET_PAGES] = "socket_pages",
        [DPRINT_WAIT_SOCKET_ROOM] = "socket_room",
        [DPRINT_WAIT_PIPE_PAGES] = "pipe_pages",
        [DPRINT_WAIT_PIPE_ROOM] = "pipe_room",
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

static void set_wait(json_t **object, const struct hang_core *core, const struct hang_risc *risc) {
    const struct hang_wait *wait = &risc->wait;
    object_set_text(object, "waits_for", kind_name(wait->kind));
    object_set_text(object, "call", risc_call(risc));
    if (wait_is_for_buffer(wait) || wait_is_for_remote_buffer(wait) || wait_is_for_semaphore(wait)) {
        object_set_text(object, "name", risc->place.subject);
    }
    if (wait_is_for_buffer(wait) || wait_is_for_remote_buffer(wait)) {
        set_number(object, "cb", wait->key);
        set_number(object, "wanted", wait->wanted);
    } else if (wait_is_for_semaphore(wait)) {
        if (wait->semaphore != NO_SEMAPHORE_ID) {
            set_number(object, "semaphore", wait->semaphore);
        }
        set_number(object, "address", wait->key);
        set_number(object, "wanted", wait->wanted);
    } else if (wait_is_for_noc(wait)) {
        set_number(object, "noc", wait->key);
    }
    if (!wait->is_counted) {
        return;
    }
    if (wait_is_for_buffer(wait)) {
        const struct hang_buffer *buffer = &core->buffers[wait->key];
        set_number(object, "present", wait->present);
        set_number(object, "filled", buffer->filled);
        set_number(object, "free", (int64_t)buffer->pages - buffer->filled);
    } else if (wait_is_for_semaphore(wait)) {
        set_number(object, "present", wait->present);
    } else if (wait_is_for_noc(wait)) {
        set_number(object, "due", wait->wanted);
    }
}

static json_t *json_risc(const struct hang_core *core, const struct hang_risc *risc) {
    static const char *const states[LAST_RISC_STATE + 1] = {
        [RISC_UNKNOWN] = "unknown",   [RISC_STARTING] = "starting",     [RISC_RUNNING] = "running",
        [RISC_WAITING] = "waiting",   [RISC_FAILED] = "failed",         [RISC_STOPPED] = "halted",
        [RISC_FINISHED] = "finished", [RISC_UNREADABLE] = "unreadable",
    };
    json_t *object = json_object();
    object_set_text(&object, "risc", risc->name);
    object_set_text(&object, "state", states[risc->state]);
    if (risc->kernel != NULL) {
        object_set_text(&object, "kernel", risc->kernel->name);
        object_set(&object, "marked", json_boolean(risc->kernel->is_marked));
    }
    set_place(&object, &risc->place);
    if (risc->state == RISC_WAITING) {
        set_wait(&object, core, risc);
    }
    if (risc->state == RISC_FAILED && risc->place.innermost.file != NULL) {
        object_set(&object, "assertion", json_line(risc->place.innermost));
    }
    if (risc_may_await_coprocessor(risc) && risc->queued_place.line_count != 0) {
        json_t *queued = json_line(risc->queued_place.lines[risc->queued_place.main_line]);
        object_set_text(&queued, "call", risc->queued_place.call);
        object_set(&object, "last_queued", queued);
    }
    object_set_text(&object, "condition", risc->condition);
    object_set_text(&object, "last_print", risc->last_print);
    return object;
}

static json_t *json_sentences(struct bytes *sentences) {
    json_t *array = json_array();
    for (const char *line = bytes_string(sentences); *line != 0;) {
        const size_t length = strcspn(line, "\n");
        array_append(&array, json_of_text(line, length));
        line += length + (line[length] != 0);
    }
    return array;
}

static void set_causes(json_t **object, const struct snapshot *snapshot, const struct verdict *verdict,
                       const struct group *group) {
    SCOPED(bytes) sentences = {0};
    SCOPED(deadlock) cycle = {0};
    VECTOR_FOR(cause, &verdict->causes.list) {
        if (cause->group != group || !cause_can_be_told(snapshot, cause)) {
            continue;
        }
        cause_append((struct telling){&sentences, snapshot, verdict->naming, cause, .group = group});
        if (cause->kind == CAUSE_CYCLE) {
            find_deadlock(snapshot, group->cores.items[0], &cycle);
        }
    }
    object_set(object, "deadlock", json_boolean(cycle.riscs.count != 0 && cycle.certainty == CERTAIN));
    object_set(object, "causes", json_sentences(&sentences));
}

static json_t *json_core(const struct hang_core *core) {
    json_t *object = json_object();
    set_number(&object, "rank", core->rank);
    set_number(&object, "chip", core->core.chip);
    set_number(&object, "x", core->core.x);
    set_number(&object, "y", core->core.y);
    return object;
}

static json_t *json_group(const struct snapshot *snapshot, const struct group *group, enum grouping grouping) {
    const struct hang_core *first = group->cores.items[0];
    json_t *object = json_object();
    if (first->process != 0) {
        set_number(&object, "process", first->process);
    }
    if (first->op != 0) {
        set_number(&object, "op", first->op);
        object_set_text(&object, "op_name", first->op_texts.name);
    }
    object_set_text(&object, "core_type", core_type_get(first->core.type)->json_name);
    json_t *cores = json_array();
    VECTOR_FOR(core, &group->cores) {
        array_append(&cores, json_core(*core));
    }
    object_set(&object, "cores", cores);
    json_t *riscs = json_array();
    for (uint32_t i = 0; i < first->risc_count; i++) {
        const struct hang_risc *risc = core_risc(snapshot, first, i);
        if (grouping != GROUP_FAILURES || risc->state == RISC_FAILED) {
            array_append(&riscs, json_risc(first, risc));
        }
    }
    object_set(&object, "riscs", riscs);
    return object;
}

static json_t *json_groups(const struct snapshot *snapshot, const struct verdict *verdict) {
    json_t *array = json_array();
    SCOPED_GROUPS failures = {0};
    groups_find(snapshot, GROUP_FAILURES, &failures);
    VECTOR_FOR(group, &failures) {
        array_append(&array, json_group(snapshot, group, GROUP_FAILURES));
    }
    VECTOR_FOR(group, &verdict->causes.groups) {
        json_t *object = json_group(snapshot, group, GROUP_STUCK);
        set_causes(&object, snapshot, verdict, group);
        array_append(&array, object);
    }
    return array;
}

static json_t *json_links(const struct snapshot *snapshot, const struct hang_chip *chip) {
    static const char *const states[] = {[LINK_UNUSED] = "unused", [LINK_OPEN] = "open", [LINK_CLOSING] = "closing"};
    json_t *array = json_array();
    VECTOR_FOR(link, &snapshot->links) {
        if (&snapshot->chips.items[link->chip] == chip) {
            json_t *object = json_object();
            set_number(&object, "channel", link->channel);
            object_set(&object, "ended", json_boolean(link->has_ended));
            object_set_text(&object, "connection", states[link->state]);
            set_number(&object, "queued", link->queued);
            array_append(&array, object);
        }
    }
    return array;
}

static json_t *json_chips(const struct snapshot *snapshot) {
    json_t *array = json_array();
    VECTOR_FOR(chip, &snapshot->chips) {
        const struct hang_core *busy = chip_busy_core(snapshot, chip);
        json_t *object = json_object();
        set_number(&object, "rank", chip->rank);
        set_number(&object, "chip", chip->chip);
        if (chip->has_place) {
            set_number(&object, "row", chip->row);
            set_number(&object, "column", chip->column);
        }
        object_set_text(&object, "state", busy == NULL ? "idle" : busy->is_moving ? "working" : "stuck");
        if ((busy != NULL ? busy->op : chip->last_op) != 0) {
            set_number(&object, "op", busy != NULL ? busy->op : chip->last_op);
        }
        object_set(&object, "routers", json_links(snapshot, chip));
        array_append(&array, object);
    }
    return array;
}

static void set_reason(json_t **object, const struct hang_rank *rank) {
    object_set_text(object, "reason", reason_names[rank->reason]);
    set_number(object, "still_ms", (int64_t)(rank->still_ns / NS_PER_MS));
}

static json_t *json_ranks(const struct snapshot *snapshot) {
    json_t *array = json_array();
    VECTOR_FOR(rank, &snapshot->ranks) {
        json_t *object = json_object();
        set_number(&object, "rank", rank->rank);
        set_reason(&object, rank);
        json_t *unseen = json_array();
        VECTOR_FOR(chip, &snapshot->unseen_chips) {
            if (chip->rank == rank->rank) {
                array_append(&unseen, json_integer(chip->chip));
            }
        }
        object_set(&object, "unseen_chips", unseen);
        array_append(&array, object);
    }
    return array;
}

json_t *report_json(const struct snapshot *snapshot) {
    int64_t finished = 0;
    VECTOR_FOR(core, &snapshot->cores) {
        finished += !core_is_unfinished(snapshot, core);
    }
    json_t *object = json_object();
    set_reason(&object, find_leading_rank(snapshot, true));
    set_number(&object, "finished_cores", finished);
    object_set(&object, "ranks", json_ranks(snapshot));
    SCOPED(verdict) verdict = {0};
    verdict_make(&verdict, snapshot, snapshot->ranks.count > 1);
    object_set(&object, "cause", json_sentences(&verdict.sentences));
    object_set(&object, "chips", json_chips(snapshot));
    object_set(&object, "groups", json_groups(snapshot, &verdict));
    return object;
}
