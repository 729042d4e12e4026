#include "decoder/hang/risc_text.h"

#include "decoder/hang/analysis.h"
#include "decoder/hang/place_text.h"
#include "decoder/hang/signals.h"
#include "util/error.h"
#include "util/utf8.h"

#define MAX_USE_LINES 4u

const char *risc_call(const struct hang_risc *risc) {
    if (risc->state != RISC_WAITING || risc->wait.after_return) {
        return NULL;
    }
    if (wait_is_for_buffer(&risc->wait)) {
        return risc->wait.kind == DPRINT_WAIT_PAGES ? "cb_wait_front" : "cb_reserve_back";
    }
    if (wait_is_for_fabric(&risc->wait) || risc->wait.kind == DPRINT_WAIT_HEADER_POOL) {
        return NULL; /* the name would be one of many wrappers */
    }
    if (risc->place.call != NULL && strcmp(risc->place.call, "down") == 0) {
        return "Semaphore::down";
    }
    return risc->place.call;
}

void risc_append_kernel(struct bytes *out, const struct hang_risc *risc) {
    utf8_append_printable(out, risc->kernel != NULL ? risc->kernel->name : "an unknown kernel");
}

static void append_source_line(struct bytes *out, const struct hang_risc *risc, struct source_line line) {
    bool is_own = risc->kernel != NULL && strcmp(line.file, risc->kernel->source) == 0;
    if (is_own && strcmp(risc->kernel->name, basename(line.file)) != 0) {
        /* A kernel that was given as text. The line is that of tt-metal's copy, which has a few more at the top. */
        utf8_append_printable(out, risc->kernel->name);
        bytes_append_char(out, '/');
    }
    utf8_append_printable(out, basename(line.file));
    bytes_printf(out, ":%u", line.line);
}

void risc_append_line(struct bytes *out, const struct hang_risc *risc) {
    if (risc->place.line_count != 0) {
        append_source_line(out, risc, risc->place.lines[risc->place.main_line]);
    } else {
        risc_append_kernel(out, risc);
    }
}

void risc_append_at(struct bytes *out, const struct hang_risc *risc) {
    bytes_append_string(out, risc->place.line_count != 0 ? " at " : " in ");
    risc_append_line(out, risc);
}

typedef VECTOR(struct source_line) line_vector;

/* A kernel's uses are in the order of their lines. */
static void choose_uses(const struct kernel_facts *kernel, struct use_choice choice, line_vector *lines) {
    VECTOR_FOR(use, &kernel->uses) {
        const struct source_line *last = lines->count == 0 ? NULL : &lines->items[lines->count - 1];
        if (use->kind == choice.kind && (choice.key == DPRINT_WAIT_VARIES || use->key == choice.key) &&
            (choice.name == NULL || names_agree(use->subject, choice.name)) &&
            (last == NULL || last->line != use->line.line || strcmp(last->file, use->line.file) != 0)) {
            VECTOR_PUSH(lines, use->line);
        }
    }
}

bool risc_append_uses(struct bytes *out, const struct hang_risc *risc, struct use_choice choice) {
    SCOPED_MEMORY line_vector lines = {0};
    if (risc->kernel == NULL) {
        return false;
    }
    choose_uses(risc->kernel, choice, &lines);
    if (lines.count == 0) {
        choose_uses(risc->kernel, (struct use_choice){choice.kind, choice.key, NULL}, &lines);
    }
    for (size_t i = 0; i < lines.count && i < MAX_USE_LINES; i++) {
        bytes_append_string(out, list_separator(i, lines.count));
        if (i != 0 && strcmp(lines.items[i].file, lines.items[i - 1].file) == 0) {
            bytes_printf(out, "%u", lines.items[i].line);
        } else {
            append_source_line(out, risc, lines.items[i]);
        }
    }
    bytes_append_string(out, lines.count > MAX_USE_LINES ? " and more" : "");
    return lines.count != 0;
}

void append_count(struct bytes *out, struct value_range count, const char *noun) {
    value_range_append(out, count);
    bytes_printf(out, " %s%s", noun, count.least == 1 && count.most == 1 ? "" : "s");
}

/* Null for a wait whose subject has a number. */
static const char *fixed_subject(enum dprint_wait_kind kind) {
    static const char *const subjects[] = {
        [DPRINT_WAIT_FABRIC] = "room in the fabric",
        [DPRINT_WAIT_COPROCESSOR] = "the co-processor",
        [DPRINT_WAIT_MAILBOX] = "a word from another compute RISC",
        [DPRINT_WAIT_FABRIC_CLOSE] = "the fabric to close its connection",
        [DPRINT_WAIT_FABRIC_READY] = "a mux or a router to be ready",
        [DPRINT_WAIT_HEADER_POOL] = "ever in PacketHeaderPool",
        [DPRINT_WAIT_SOCKET_PAGES] = "pages from a socket's sender",
        [DPRINT_WAIT_SOCKET_ROOM] = "a socket's receiver to take pages",
        [DPRINT_WAIT_PIPE_PAGES] = "entries from a pipe's sender",
        [DPRINT_WAIT_PIPE_ROOM] = "a pipe's receiver to take entries",
    };
    return (size_t)kind < COUNT_OF(subjects) ? subjects[kind] : NULL;
}

void risc_append_subject(struct bytes *out, const struct hang_risc *risc) {
    const struct hang_wait *wait = &risc->wait;
    if (wait_is_for_buffer(wait) || wait_is_for_remote_buffer(wait)) {
        bytes_printf(out, "%sCB %u", wait_is_for_buffer(wait) ? "" : "remote ", wait->key);
    } else if (wait_is_for_semaphore(wait) && wait->semaphore == NO_SEMAPHORE_ID) {
        bytes_printf(out, "the semaphore at 0x%x", wait->key);
    } else if (wait_is_for_semaphore(wait)) {
        bytes_printf(out, "semaphore %u", wait->semaphore);
    } else if (wait_is_for_noc(wait)) {
        bytes_printf(out, "NoC %u", wait->key);
        return;
    } else {
        const char *subject = fixed_subject(wait->kind);
        bytes_append_string(out, subject != NULL ? subject : "something that only a newer tt-dprint knows");
        return;
    }
    if (risc->place.subject != NULL) {
        bytes_append_string(out, " (");
        utf8_append_printable(out, risc->place.subject);
        bytes_append_char(out, ')');
    }
}

void risc_append_brief(struct bytes *out, const struct hang_risc *risc) {
    switch (risc->state) {
    case RISC_UNKNOWN:
        bytes_append_string(out, "is in a state that only a newer tt-dprint knows");
        break;
    case RISC_STARTING:
        bytes_append_string(out, "has not started");
        break;
    case RISC_RUNNING:
        bytes_append_string(out, risc->kernel != NULL && risc->kernel->is_mux
                                     ? "forwards packets until it is told to end"
                                 : risc_marks_every_wait(risc) ? "is running, in no known wait"
                                                               : "has not returned");
        break;
    case RISC_WAITING:
        bytes_append_string(out, risc->wait.kind == DPRINT_WAIT_ROOM ? "waits for room in " : "waits for ");
        risc_append_subject(out, risc);
        break;
    case RISC_FAILED:
        bytes_append_string(out, "has failed an assertion");
        break;
    case RISC_UNREADABLE:
        bytes_append_string(out, "cannot be read");
        break;
    case RISC_STOPPED:
        bytes_append_string(out, "has halted");
        break;
    case RISC_FINISHED:
        bytes_append_string(out, "has finished");
        break;
    }
}

static void append_buffer_wait(struct bytes *out, const struct hang_risc *risc, const struct wait_ranges *ranges) {
    bool for_pages = risc->wait.kind == DPRINT_WAIT_PAGES || risc->wait.kind == DPRINT_WAIT_REMOTE_PAGES;
    if (ranges->wanted.most == 0) {
        bytes_append_string(out, "the receivers to take all");
    } else {
        append_count(out, ranges->wanted, for_pages ? "filled page" : "free page");
    }
    bytes_append_string(out, " of ");
    risc_append_subject(out, risc);
    if (wait_is_for_buffer(&risc->wait) && risc_may_await_coprocessor(risc)) {
        bytes_printf(out, ", only because the co-processor has not yet run its earlier %s",
                     for_pages ? "pops" : "pushes");
    } else if (wait_is_for_buffer(&risc->wait) && risc->wait.is_counted) {
        bytes_append_string(out, ", which has ");
        value_range_append(out, ranges->filled);
        bytes_append_string(out, " filled and ");
        value_range_append(out, ranges->free);
        bytes_append_string(out, " free");
    }
}

static void append_semaphore_wait(struct bytes *out, const struct hang_risc *risc, const struct wait_ranges *ranges) {
    risc_append_subject(out, risc);
    bytes_append_string(out, risc->wait.kind == DPRINT_WAIT_SEMAPHORE_EQUAL ? " to be " : " to be at least ");
    value_range_append(out, ranges->wanted);
    if (risc->wait.is_counted) {
        bytes_append_string(out, "; it is ");
        value_range_append(out, ranges->present);
    }
}

static void append_noc_wait(struct bytes *out, const struct hang_risc *risc, const struct wait_ranges *ranges) {
    const char *noun = risc->wait.kind == DPRINT_WAIT_NOC_READS    ? "read response"
                       : risc->wait.kind == DPRINT_WAIT_NOC_WRITES ? "write acknowledgement"
                                                                   : "atomic response";
    risc_append_subject(out, risc);
    if (ranges->wanted.most < 0) {
        bytes_append_string(out, ", which has had ");
        append_count(out, (struct value_range){-ranges->wanted.most, -ranges->wanted.least}, noun);
        bytes_append_string(out, " too many");
    } else {
        bytes_append_string(out, ", which owes ");
        append_count(out, ranges->wanted, noun);
    }
}

void risc_append_need(struct bytes *out, const struct snapshot *snapshot, const struct group *group, uint32_t offset) {
    const struct hang_risc *risc = core_risc(snapshot, group->cores.items[0], offset);
    const struct hang_wait *wait = &risc->wait;
    const struct wait_ranges ranges = group_wait_ranges(snapshot, group, offset);
    if (wait_is_for_buffer(wait) || wait_is_for_remote_buffer(wait)) {
        append_buffer_wait(out, risc, &ranges);
    } else if (wait_is_for_semaphore(wait)) {
        append_semaphore_wait(out, risc, &ranges);
    } else if (wait_is_for_noc(wait) && wait->is_counted) {
        append_noc_wait(out, risc, &ranges);
    } else {
        risc_append_subject(out, risc);
    }
}

static void append_call(struct bytes *out, const struct hang_risc *risc) {
    bytes_append_string(out, risc->wait.after_return ? "has returned, and waits " : "waits ");
    if (risc_call(risc) != NULL) {
        bytes_append_string(out, "in ");
        utf8_append_printable(out, risc_call(risc));
        bytes_append_char(out, ' ');
    }
    bytes_append_string(out, "for ");
}

static const char *running_text(const struct hang_risc *risc) {
    if (risc->kernel == NULL) {
        return "has not returned; it is built with nothing of ours, or its ELF file was not found";
    }
    if (risc->kernel->is_mux) {
        return "forwards packets until it is told to end";
    }
    if ((risc->kernel->built_without & DPRINT_WITHOUT_WAIT_MARKS) != 0) {
        return "has not returned; it was built without wait marks, because it would not fit with them";
    }
    if (!risc->kernel->is_marked) {
        return "has not returned; it was built without wait marks";
    }
    if (risc->kernel->unmarked_waits != 0) {
        return "has not returned; some of this tt-metal's waits have no marks, and it may be in one of them";
    }
    if (risc_may_await_coprocessor(risc)) {
        return "is in no known wait, so it is running or the co-processor holds it";
    }
    return "is running, in no known wait: its kernel has not returned";
}

/* The lines that the place has besides its main one. */
static void append_other_lines(struct bytes *out, const struct hang_risc *risc) {
    const struct place *place = &risc->place;
    bool is_deeper = place->line_count == 0 || place->main_line != 0;
    if (risc->state == RISC_FAILED && place->innermost.file != NULL &&
        (is_deeper || strcmp(place->innermost.file, place->lines[0].file) != 0)) {
        bytes_append_string(out, " at ");
        append_source_line(out, risc, place->innermost);
    } else if (risc->state == RISC_FAILED && place->line_count == 0 && risc->wait.wanted != 0) {
        bytes_printf(out, " in line %u", (uint32_t)risc->wait.wanted);
    } else if (place->main_line != 0) {
        bytes_append_string(out, " (inside ");
        append_source_line(out, risc, place->lines[0]);
        bytes_append_char(out, ')');
    }
    for (uint32_t i = place->main_line + 1; i < place->line_count; i++) {
        bytes_append_string(out, i == place->main_line + 1 ? " (called from " : ", from ");
        append_source_line(out, risc, place->lines[i]);
        bytes_append_string(out, i + 1 == place->line_count ? ")" : "");
    }
}

/* The RISC has run on since, so the co-processor may be held at an earlier call. */
static void append_queued_call(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                               uint32_t offset) {
    const struct hang_risc *risc = core_risc(snapshot, group->cores.items[0], offset);
    const struct place *place = &risc->queued_place;
    if (!risc_may_await_coprocessor(risc) || place->call == NULL || place->line_count == 0) {
        return;
    }
    SCOPED(suppliers) suppliers = {0};
    find_suppliers(snapshot, risc, &suppliers);
    if (suppliers.riscs.count != 0 || suppliers.certainty == UNKNOWN) {
        return; /* another RISC holds it up, or may do so */
    }
    VECTOR_FOR(core, &group->cores) {
        if (!places_equal(place, &core_risc(snapshot, *core, offset)->queued_place)) {
            return;
        }
    }
    bytes_append_string(out, "; its last ");
    utf8_append_printable(out, place->call);
    bytes_append_string(out, " was at ");
    append_source_line(out, risc, place->lines[place->main_line]);
}

void risc_append_activity(struct bytes *out, const struct snapshot *snapshot, const struct group *group,
                          uint32_t offset) {
    const struct hang_risc *risc = core_risc(snapshot, group->cores.items[0], offset);
    if (risc->state == RISC_WAITING) {
        append_call(out, risc);
        risc_append_need(out, snapshot, group, offset);
    } else if (risc->state == RISC_RUNNING) {
        bytes_append_string(out, running_text(risc));
    } else if (risc->state == RISC_STARTING) {
        bytes_append_string(out, "has not started, or is built with nothing of ours");
    } else {
        risc_append_brief(out, risc);
    }
    append_other_lines(out, risc);
    if (risc->state == RISC_FAILED && risc->condition != NULL) {
        bytes_append_string(out, ": ");
        utf8_append_printable(out, risc->condition);
    }
    append_queued_call(out, snapshot, group, offset);
}
