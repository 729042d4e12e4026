/* A report as JSON. Unlike the text, it leaves no core out and joins no values. */
#include <jansson.h>

#include "decoder/hang/analysis.h"
#include "decoder/hang/cause_text.h"
#include "decoder/hang/report.h"
#include "decoder/hang/risc_text.h"
#include "util/clock.h"
#include "util/utf8.h"

/* A file's name may be any bytes. */
static json_t *json_text(const char *text, size_t size) {
    struct bytes valid = {0};
    utf8_append_valid(&valid, text, size);
    json_t *string = json_string(bytes_string(&valid));
    bytes_free(&valid);
    return string;
}

/* A member with no value is left out. */
static void set_text(json_t *object, const char *name, const char *text) {
    if (text != NULL && text[0] != 0) {
        json_object_set_new(object, name, json_text(text, strlen(text)));
    }
}

static void set_number(json_t *object, const char *name, int64_t number) {
    json_object_set_new(object, name, json_integer(number));
}

static void set_line(json_t *object, struct source_line line) {
    set_text(object, "file", line.file);
    set_number(object, "line", line.line);
}

static json_t *json_line(struct source_line line) {
    json_t *object = json_object();
    set_line(object, line);
    return object;
}

static void set_place(json_t *object, const struct place *place) {
    if (place->line_count == 0) {
        return;
    }
    set_line(object, place->lines[place->main_line]);
    json_t *stack = json_array();
    for (uint32_t i = 0; i < place->line_count; i++) {
        json_array_append_new(stack, json_line(place->lines[i]));
    }
    json_object_set_new(object, "stack", stack);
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
    };
    return (size_t)kind < COUNT_OF(names) ? names[kind] : NULL;
}

static void set_wait(json_t *object, const struct hang_core *core, const struct hang_risc *risc) {
    const struct hang_wait *wait = &risc->wait;
    set_text(object, "waits_for", kind_name(wait->kind));
    set_text(object, "call", risc_call(risc));
    if (wait_is_for_buffer(wait) || wait->kind == DPRINT_WAIT_REMOTE_PAGES || wait->kind == DPRINT_WAIT_REMOTE_ROOM) {
        set_number(object, "cb", wait->key);
        set_number(object, "wanted", wait->wanted);
    } else if (wait_is_for_semaphore(wait)) {
        if (wait->semaphore != NO_SEMAPHORE_ID) {
            set_number(object, "semaphore", wait->semaphore);
        }
        set_number(object, "address", wait->key);
        set_number(object, "wanted", wait->wanted);
    } else if (wait->kind >= DPRINT_WAIT_NOC_READS && wait->kind <= DPRINT_WAIT_NOC) {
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
    } else {
        set_number(object, "due", wait->wanted);
    }
}

static json_t *json_risc(const struct hang_core *core, const struct hang_risc *risc) {
    static const char *const states[] = {
        [RISC_STARTING] = "starting", [RISC_RUNNING] = "running", [RISC_WAITING] = "waiting",
        [RISC_FAILED] = "failed",     [RISC_STOPPED] = "halted",  [RISC_FINISHED] = "finished",
    };
    json_t *object = json_object();
    set_text(object, "risc", risc->name);
    set_text(object, "state", states[risc->state]);
    if (risc->kernel != NULL) {
        set_text(object, "kernel", risc->kernel->name);
        json_object_set_new(object, "marked", json_boolean(risc->kernel->marks == MARKS_ON));
    }
    set_place(object, &risc->place);
    if (risc->state == RISC_WAITING) {
        set_wait(object, core, risc);
    }
    if (risc->state == RISC_FAILED && risc->place.innermost.file != NULL) {
        json_object_set_new(object, "assertion", json_line(risc->place.innermost));
    }
    if (risc_may_await_coprocessor(risc) && risc->queued_place.line_count != 0) {
        json_t *queued = json_line(risc->queued_place.lines[risc->queued_place.main_line]);
        set_text(queued, "call", risc->queued_place.call);
        json_object_set_new(object, "last_queued", queued);
    }
    set_text(object, "last_print", risc->last_print);
    return object;
}

static json_t *json_causes(const struct snapshot *snapshot, const struct group *group) {
    json_t *array = json_array();
    struct bytes causes = {0};
    causes_append(&causes, snapshot, group, true);
    for (const char *line = bytes_string(&causes); *line != 0; line += strcspn(line, "\n") + 1) {
        json_array_append_new(array, json_text(line, strcspn(line, "\n")));
    }
    bytes_free(&causes);
    return array;
}

static json_t *json_group(const struct hang_report *report, const struct group *group) {
    const struct hang_core *first = group->cores.items[0];
    json_t *object = json_object();
    if (first->op != 0) {
        set_number(object, "op", first->op);
        set_text(object, "op_name", report_op_texts(report, first->op).name);
    }
    set_text(object, "core_type", core_type_get(first->core.type)->json_name);
    json_t *cores = json_array();
    VECTOR_FOR(member, &group->cores) {
        struct dprint_core core = (*member)->core;
        json_array_append_new(cores, json_pack("{sisisi}", "chip", (int)core.chip, "x", (int)core.x, "y", (int)core.y));
    }
    json_object_set_new(object, "cores", cores);
    json_t *riscs = json_array();
    for (uint32_t i = 0; i < first->risc_count; i++) {
        const struct hang_risc *risc = core_risc(report->snapshot, first, i);
        if (report->reason != HANG_ASSERTION || risc->state == RISC_FAILED) {
            json_array_append_new(riscs, json_risc(first, risc));
        }
    }
    json_object_set_new(object, "riscs", riscs);
    if (report->reason != HANG_ASSERTION) {
        struct deadlock deadlock = {0};
        bool is_deadlock = find_deadlock(report->snapshot, first, &deadlock) && deadlock.certainty != GUESSED;
        json_object_set_new(object, "deadlock", json_boolean(is_deadlock));
        json_object_set_new(object, "causes", json_causes(report->snapshot, group));
        VECTOR_FREE(&deadlock.riscs);
    }
    return object;
}

void report_append_json(struct bytes *out, const struct hang_report *report) {
    static const char *const reasons[] = {
        [HANG_NO_PROGRESS] = "no_progress",
        [HANG_DEADLOCK] = "deadlock",
        [HANG_ASSERTION] = "assertion",
        [HANG_TIMEOUT] = "timeout",
        [HANG_INTERRUPT] = "interrupt",
        [HANG_TERMINATION] = "termination",
        [HANG_EXIT] = "exit",
        [HANG_DUMP] = "dump",
    };
    int64_t finished = 0;
    VECTOR_FOR(core, &report->snapshot->cores) {
        finished += !core_is_unfinished(report->snapshot, core);
    }
    json_t *object = json_object();
    set_text(object, "reason", reasons[report->reason]);
    set_number(object, "still_ms", (int64_t)(report->still_ns / NS_PER_MS));
    set_number(object, "finished_cores", finished);

    group_vector groups = {0};
    groups_find(report->snapshot, report->reason == HANG_ASSERTION ? GROUP_FAILURES : GROUP_EXACTLY, &groups);
    json_t *array = json_array();
    VECTOR_FOR(group, &groups) {
        json_array_append_new(array, json_group(report, group));
    }
    json_object_set_new(object, "groups", array);
    groups_free(&groups);

    char *text = json_dumps(object, JSON_COMPACT);
    out->failed |= text == NULL;
    bytes_append_string(out, text != NULL ? text : "");
    free(text);
    json_decref(object);
}
