/* A report as text: the headline, and as many groups as fit a screen. */
#include "decoder/hang/analysis.h"
#include "decoder/hang/cause_text.h"
#include "decoder/hang/report.h"
#include "decoder/hang/risc_text.h"
#include "util/clock.h"
#include "util/utf8.h"

/* The largest group is shown whole in any case, since the odd ones mean little without it. */
#define MAX_WHOLE_LINES 32u
#define MAX_BRIEF_GROUPS 4u
#define MAX_VERBOSE_GROUPS 3u /* with more, only the smallest have a sentence for every wait */
#define MAX_NAMED_OPS 3u
#define MAX_OP_TEXT_BYTES 512u

struct page {
    const struct hang_report *report;
    const struct snapshot *snapshot;
    group_vector groups;
    VECTOR(uint32_t) ops;
    bool spans_chips;
};

static void survey(struct page *page) {
    uint32_t first_chip = page->groups.items[0].cores.items[0]->core.chip;
    VECTOR_FOR(group, &page->groups) {
        bool is_known = false;
        VECTOR_FOR(op, &page->ops) {
            is_known |= *op == group->cores.items[0]->op;
        }
        if (!is_known) {
            VECTOR_PUSH(&page->ops, group->cores.items[0]->op);
        }
        VECTOR_FOR(core, &group->cores) {
            page->spans_chips |= (*core)->core.chip != first_chip;
        }
    }
}

static void append_op(struct bytes *out, const struct hang_report *report, uint32_t op) {
    struct op_texts names = report_op_texts(report, op);
    struct dprint_record record = {.op = op, .op_name = names.name, .op_call = names.call, .op_label = names.label};
    char text[MAX_OP_TEXT_BYTES];
    dprint_record_op_text(&record, text, sizeof text);
    utf8_append_printable(out, text);
}

static void append_ops(struct bytes *out, const struct page *page) {
    uint32_t named = 0;
    VECTOR_FOR(op, &page->ops) {
        if (*op != 0 && named++ < MAX_NAMED_OPS) {
            bytes_append_string(out, named == 1 ? " in " : " and ");
            append_op(out, page->report, *op);
        }
    }
    if (named > MAX_NAMED_OPS) {
        bytes_printf(out, " and %u more", named - MAX_NAMED_OPS);
    }
}

static void append_seconds(struct bytes *out, uint64_t ns) {
    double seconds = (double)ns / NS_PER_SECOND;
    bytes_printf(out, seconds < 10 ? "%.2g s" : "%.0f s", seconds);
}

static void append_headline(struct bytes *out, const struct page *page) {
    static const char *const openings[] = {
        [HANG_NO_PROGRESS] = "hang",      [HANG_DEADLOCK] = "deadlock",      [HANG_TIMEOUT] = "timed out",
        [HANG_INTERRUPT] = "interrupted", [HANG_TERMINATION] = "terminated", [HANG_EXIT] = "the command has ended",
        [HANG_DUMP] = "at this moment",
    };
    const struct hang_report *report = page->report;
    bytes_printf(out, "%s: ", openings[report->reason]);
    if (report->reason == HANG_DEADLOCK) {
        bytes_append_string(out, "no kernel can continue");
    } else if (report->still_ns != 0) {
        bytes_append_string(out, "nothing has moved for ");
        append_seconds(out, report->still_ns);
    } else {
        bytes_append_string(out, "work is outstanding");
    }
    append_ops(out, page);
    if (!page->spans_chips) {
        bytes_printf(out, " on chip %u", page->groups.items[0].cores.items[0]->core.chip);
    }
    if (report->reason != HANG_DEADLOCK && report->still_ns == 0) {
        bytes_append_string(out, "\n  The kernels were not seen to stand still, so this may be no hang.");
    }
}

static void append_finished_count(struct bytes *out, const struct page *page) {
    size_t finished = 0;
    VECTOR_FOR(core, &page->snapshot->cores) {
        finished += !core_is_unfinished(page->snapshot, core);
    }
    if (finished != 0) {
        bytes_printf(out, "\n  %zu of %zu cores %s finished.", finished, page->snapshot->cores.count,
                     finished == 1 ? "has" : "have");
    }
}

static void append_group_title(struct bytes *out, const struct page *page, const struct group *group) {
    bytes_append_string(out, "\n  ");
    group_append_cores(out, group, page->spans_chips);
    if (page->ops.count > 1) {
        bytes_printf(out, ", in op %u", group->cores.items[0]->op);
    }
    bytes_append_char(out, ':');
}

static bool is_shown(const struct page *page, const struct hang_risc *risc) {
    return page->report->reason != HANG_ASSERTION || risc->state == RISC_FAILED;
}

static int widest_line(const struct page *page, const struct hang_core *core) {
    struct bytes line = {0};
    size_t widest = 0;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        line.size = 0;
        risc_append_line(&line, core_risc(page->snapshot, core, i));
        if (is_shown(page, core_risc(page->snapshot, core, i)) && line.size > widest) {
            widest = line.size;
        }
    }
    bytes_free(&line);
    return (int)widest;
}

static void append_riscs(struct bytes *out, const struct page *page, const struct group *group) {
    const struct hang_core *core = group->cores.items[0];
    int width = widest_line(page, core);
    struct bytes line = {0};
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(page->snapshot, core, i);
        if (!is_shown(page, risc)) {
            continue;
        }
        line.size = 0;
        risc_append_line(&line, risc);
        bytes_printf(out, "\n    %-3s  %-*s  ", risc->name, width, bytes_string(&line));
        risc_append_activity(out, page->snapshot, group, i);
        if (risc->last_print != NULL) {
            bytes_append_string(out, "; its last print");
            if (group->cores.count > 1) {
                bytes_printf(out, " on core %u,%u", core->core.x, core->core.y);
            }
            bytes_append_string(out, " was at ");
            utf8_append_printable(out, risc->last_print);
        }
    }
    bytes_free(&line);
}

static void append_whole_group(struct bytes *out, const struct page *page, const struct group *group) {
    struct bytes causes = {0};
    append_group_title(out, page, group);
    append_riscs(out, page, group);
    if (page->report->reason != HANG_ASSERTION) {
        bool is_oddest = group->cores.count == page->groups.items[0].cores.count;
        causes_append(&causes, page->snapshot, group, is_oddest || page->groups.count <= MAX_VERBOSE_GROUPS);
    }
    for (const char *line = bytes_string(&causes); *line != 0; line += strcspn(line, "\n") + 1) {
        bytes_printf(out, "\n    %.*s", (int)strcspn(line, "\n"), line);
    }
    bytes_free(&causes);
}

/* The RISCs that are not merely behind the co-processor, on one line. */
static void append_brief_group(struct bytes *out, const struct page *page, const struct group *group) {
    const struct hang_core *core = group->cores.items[0];
    const char *separator = " ";
    append_group_title(out, page, group);
    for (uint32_t i = 0; i < core->risc_count; i++) {
        const struct hang_risc *risc = core_risc(page->snapshot, core, i);
        if (!is_shown(page, risc) || risc->state == RISC_FINISHED || risc_may_await_coprocessor(risc)) {
            continue;
        }
        bytes_printf(out, "%s%s (", separator, risc->name);
        risc_append_line(out, risc);
        bytes_append_string(out, ") ");
        risc_append_activity(out, page->snapshot, group, i);
        separator = "; ";
    }
    if (separator[0] == ' ') {
        bytes_append_string(out, " the compute kernel has not finished");
    }
}

static size_t count_lines(const struct bytes *text) {
    size_t lines = 0;
    for (size_t i = 0; i < text->size; i++) {
        lines += text->data[i] == '\n';
    }
    return lines;
}

static void append_groups(struct bytes *out, const struct page *page) {
    const struct group *largest = &page->groups.items[page->groups.count - 1];
    const struct group *group = page->groups.items;
    struct bytes last = {0};
    struct bytes next = {0};
    append_whole_group(&last, page, largest);
    for (size_t lines = count_lines(&last); group < largest; group++) {
        next.size = 0;
        append_whole_group(&next, page, group);
        lines += count_lines(&next);
        if (lines > MAX_WHOLE_LINES && group != page->groups.items) {
            break;
        }
        bytes_append(out, next.data, next.size);
    }
    for (uint32_t brief = 0; group < largest && brief < MAX_BRIEF_GROUPS; group++, brief++) {
        append_brief_group(out, page, group);
    }
    size_t states = (size_t)(largest - group);
    size_t cores = 0;
    for (; group < largest; group++) {
        cores += group->cores.count;
    }
    if (states != 0) {
        bytes_printf(out, "\n  Left out here, but not in JSON: %zu core%s in %zu other state%s.", cores, plural(cores),
                     states, plural(states));
    }
    bytes_append(out, last.data, last.size);
    bytes_free(&last);
    bytes_free(&next);
}

/* One line has all that matters. The groups follow only if they add to it. */
static void append_assertion(struct bytes *out, const struct page *page) {
    const struct hang_risc *first = snapshot_first_failure(page->snapshot);
    const struct hang_core *core = risc_core(page->snapshot, first);
    size_t failures = 0;
    VECTOR_FOR(risc, &page->snapshot->riscs) {
        failures += risc->state == RISC_FAILED;
    }
    bytes_printf(out, "%s: halted by a failed assertion at ", risc_name(core->core, first->name).text);
    risc_append_line(out, first);
    if (core->op != 0) {
        bytes_append_string(out, " in ");
        append_op(out, page->report, core->op);
    }
    if (failures > 1 || first->place.line_count != 1 || first->place.innermost.file != first->place.lines[0].file) {
        append_groups(out, page);
    }
}

void report_append_text(struct bytes *out, const struct hang_report *report) {
    struct page page = {.report = report, .snapshot = report->snapshot};
    groups_find(report->snapshot, report->reason == HANG_ASSERTION ? GROUP_FAILURES : GROUP_FOR_PEOPLE, &page.groups);
    if (page.groups.count == 0) {
        out->failed = true;
        return;
    }
    survey(&page);
    if (report->reason == HANG_ASSERTION) {
        append_assertion(out, &page);
    } else {
        append_headline(out, &page);
        append_finished_count(out, &page);
        append_groups(out, &page);
    }
    groups_free(&page.groups);
    VECTOR_FREE(&page.ops);
}
