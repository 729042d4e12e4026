/* A report as text: the headline, and as many groups as fit a screen. */
#include "decoder/events/op_key.h"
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
#define MAX_NAMED_CHIPS 8u

/* Either the failed assertions, or the cores of the ranks that have none. */
struct page {
    const struct snapshot *snapshot;
    bool of_failures, with_ranks;
    group_vector groups;
    VECTOR(const struct hang_core *) ops; /* a core for each */
    enum core_naming naming;
};

static void page_free(struct page *page) {
    groups_free(&page->groups);
    VECTOR_FREE(&page->ops);
}

static void survey(struct page *page) {
    groups_find(page->snapshot, page->of_failures ? GROUP_FAILURES : GROUP_FOR_PEOPLE, &page->groups);
    VECTOR_FOR(group, &page->groups) {
        bool is_known = false;
        VECTOR_FOR(op, &page->ops) {
            is_known |= cores_share_op(*op, group->cores.items[0]);
        }
        if (!is_known) {
            VECTOR_PUSH(&page->ops, group->cores.items[0]);
        }
        VECTOR_FOR(core, &group->cores) {
            if (!cores_share_chip(*core, page->groups.items[0].cores.items[0])) {
                page->naming = page->with_ranks ? NAME_RANK : NAME_CHIP;
            }
        }
    }
}

static void append_op(struct bytes *out, const struct hang_core *core) {
    op_append(out, core->process, core->op, core->op_texts);
}

static void append_ops(struct bytes *out, const struct page *page) {
    uint32_t named = 0;
    VECTOR_FOR(core, &page->ops) {
        if ((*core)->op != 0 && named++ < MAX_NAMED_OPS) {
            bytes_append_string(out, named == 1 ? " in " : " and ");
            append_op(out, *core);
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

/* What holds for all the ranks that were read for one reason. */
struct occasion {
    enum hang_reason reason;
    size_t rank_count;
    uint64_t still_ns; /* the least */
};

static struct occasion occasion_of(const struct snapshot *snapshot, enum hang_reason reason) {
    struct occasion occasion = {.reason = reason, .still_ns = UINT64_MAX};
    VECTOR_FOR(rank, &snapshot->ranks) {
        if (rank->reason == reason) {
            occasion.rank_count++;
            occasion.still_ns = min_u64(occasion.still_ns, rank->still_ns);
        }
    }
    return occasion;
}

static void append_occasion(struct bytes *out, struct occasion occasion) {
    static const char *const openings[LAST_HANG_REASON + 1] = {
        [HANG_OTHER] = "report",
        [HANG_NO_PROGRESS] = "hang",
        [HANG_DEADLOCK] = "deadlock",
        [HANG_TIMEOUT] = "timed out",
        [HANG_INTERRUPT] = "interrupted",
        [HANG_TERMINATION] = "terminated",
        [HANG_EXIT] = "the command has ended",
        [HANG_DUMP] = "at this moment",
        [HANG_POLLING] = "hang",
        [HANG_OVERDUE] = "overdue",
        [HANG_SIMULATOR_STOPPED] = "the simulator has stopped",
    };
    bytes_printf(out, "%s: ", openings[occasion.reason]);
    if (occasion.reason == HANG_DEADLOCK) {
        bytes_append_string(out, "no kernel can continue");
    } else if (occasion.still_ns != 0) {
        bytes_append_string(out, "nothing has moved for ");
        append_seconds(out, occasion.still_ns);
    } else {
        bytes_append_string(out, "work is outstanding");
    }
}

static void append_ranks(struct bytes *out, const struct snapshot *snapshot, struct occasion occasion) {
    size_t listed = 0;
    bytes_printf(out, " on rank%s", plural(occasion.rank_count));
    VECTOR_FOR(rank, &snapshot->ranks) {
        if (rank->reason == occasion.reason) {
            listed++;
            bytes_printf(out, "%s%u", listed == 1 ? " " : listed == occasion.rank_count ? " and " : ", ", rank->rank);
        }
    }
}

/* A line for each reason but a failed assertion, with the leading one first. That line also names the ops. */
static void append_headline(struct bytes *out, const struct page *page) {
    const struct snapshot *snapshot = page->snapshot;
    const struct occasion leading = occasion_of(snapshot, find_leading_rank(snapshot, false)->reason);
    const struct hang_core *core = page->groups.count == 0 ? NULL : page->groups.items[0].cores.items[0];
    append_occasion(out, leading);
    append_ops(out, page);
    if (core != NULL && page->naming == NAME_CORE) {
        bytes_printf(out, " on chip %u", core->core.chip);
        if (page->with_ranks) {
            bytes_printf(out, " of rank %u", core->rank);
        }
    } else if (page->with_ranks) {
        append_ranks(out, snapshot, leading);
    }
    if (leading.reason != HANG_DEADLOCK && leading.still_ns == 0) {
        bytes_append_string(out, "\n  The kernels were not seen to stand still, so this may be no hang.");
    }
    for (enum hang_reason reason = HANG_OTHER; reason <= LAST_HANG_REASON; reason++) {
        const struct occasion other = occasion_of(snapshot, reason);
        if (other.rank_count != 0 && reason != leading.reason && reason != HANG_ASSERTION) {
            bytes_append_string(out, "\n  Also, ");
            append_occasion(out, other);
            append_ranks(out, snapshot, other);
            bytes_append_char(out, '.');
        }
    }
}

/* The lines of the text as a list. */
static void append_list(struct bytes *out, const char *lines, const char *separator) {
    SCOPED(bytes) list = {0};
    for (const char *at = lines; *at != 0; at++) {
        bytes_append(&list, *at == '\n' ? separator : at, *at == '\n' ? strlen(separator) : 1);
    }
    utf8_append_printable(out, bytes_string(&list));
}

static void append_calls(struct bytes *out, const struct page *page) {
    for (size_t i = 0; i < page->ops.count && i < MAX_NAMED_OPS; i++) {
        const struct hang_core *core = page->ops.items[i];
        if (core->op_texts.inputs != NULL) {
            bytes_printf(out, "\n  The call of op %u was given ", core->op);
            append_list(out, core->op_texts.inputs, "; ");
            bytes_append_char(out, '.');
        }
        if (core->op_texts.callers != NULL) {
            bytes_printf(out, "\n  The call of op %u was reached from ", core->op);
            append_list(out, core->op_texts.callers, ", from ");
            bytes_append_char(out, '.');
        }
    }
}

static void append_unseen_chips(struct bytes *out, const struct page *page) {
    const size_t count = page->snapshot->unseen_chips.count;
    for (size_t i = 0; i < count && i < MAX_NAMED_CHIPS; i++) {
        const struct unseen_chip *chip = &page->snapshot->unseen_chips.items[i];
        bytes_printf(out, "%s chip %u",
                     i == 0           ? "\n  Nothing could be read from"
                     : i + 1 == count ? " and"
                                      : ",",
                     chip->chip);
        if (page->with_ranks) {
            bytes_printf(out, " of rank %u", chip->rank);
        }
    }
    if (count > MAX_NAMED_CHIPS) {
        bytes_printf(out, " and %zu more", count - MAX_NAMED_CHIPS);
    }
    bytes_append_string(out, count == 0 ? "" : ", so the cause may lie there.");
}

static void append_finished_count(struct bytes *out, const struct page *page) {
    size_t finished = 0;
    size_t cores = 0;
    VECTOR_FOR(core, &page->snapshot->cores) {
        if (core_reason(page->snapshot, core) != HANG_ASSERTION) {
            finished += !core_is_unfinished(page->snapshot, core);
            cores++;
        }
    }
    if (finished != 0) {
        bytes_printf(out, "\n  %zu of %zu cores %s finished.", finished, cores, finished == 1 ? "has" : "have");
    }
}

static void append_group_title(struct bytes *out, const struct page *page, const struct group *group) {
    const struct hang_core *core = group->cores.items[0];
    bytes_append_string(out, "\n  ");
    group_append_cores(out, group, page->naming);
    if (page->ops.count > 1) {
        bytes_append_string(out, core->op == 0 ? ", in no op" : ", in ");
        op_append(out, core->process, core->op, (struct op_texts){0});
    }
    bytes_append_char(out, ':');
}

static bool is_shown(const struct page *page, const struct hang_risc *risc) {
    return !page->of_failures || risc->state == RISC_FAILED;
}

static int widest_line(const struct page *page, const struct hang_core *core) {
    SCOPED(bytes) line = {0};
    size_t widest = 0;
    for (uint32_t i = 0; i < core->risc_count; i++) {
        line.size = 0;
        risc_append_line(&line, core_risc(page->snapshot, core, i));
        if (is_shown(page, core_risc(page->snapshot, core, i)) && line.size > widest) {
            widest = line.size;
        }
    }
    return (int)widest;
}

static void append_riscs(struct bytes *out, const struct page *page, const struct group *group) {
    const struct hang_core *core = group->cores.items[0];
    int width = widest_line(page, core);
    SCOPED(bytes) line = {0};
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
                core_append_owners(out, core, page->naming);
            }
            bytes_append_string(out, " was at ");
            utf8_append_printable(out, risc->last_print);
        }
    }
}

static void append_whole_group(struct bytes *out, const struct page *page, const struct group *group) {
    SCOPED(bytes) causes = {0};
    append_group_title(out, page, group);
    append_riscs(out, page, group);
    if (!page->of_failures) {
        bool is_oddest = group->cores.count == page->groups.items[0].cores.count;
        causes_append(&causes, page->snapshot, group, is_oddest || page->groups.count <= MAX_VERBOSE_GROUPS);
    }
    for (const char *line = bytes_string(&causes); *line != 0; line += strcspn(line, "\n") + 1) {
        bytes_printf(out, "\n    %.*s", (int)strcspn(line, "\n"), line);
    }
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
    SCOPED(bytes) last = {0};
    SCOPED(bytes) next = {0};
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
}

/* One line has all that matters. The groups follow only if they add to it. */
static void append_assertion(struct bytes *out, const struct page *page) {
    const struct hang_risc *first = snapshot_first_failure(page->snapshot);
    const struct hang_core *core = risc_core(page->snapshot, first);
    const struct place *place = &first->place;
    size_t failures = 0;
    VECTOR_FOR(risc, &page->snapshot->riscs) {
        failures += risc->state == RISC_FAILED;
    }
    if (page->with_ranks) {
        bytes_printf(out, "%u/", core->rank);
    }
    bytes_printf(out, "%s: halted by a failed assertion at ", risc_name(core->core, first->name).text);
    risc_append_line(out, first);
    if (core->op != 0) {
        bytes_append_string(out, " in ");
        append_op(out, core);
    }
    bool is_in_own_line = place->line_count == 1 && place->innermost.file != NULL &&
                          strcmp(place->innermost.file, place->lines[0].file) == 0;
    if (failures > 1 || !is_in_own_line) {
        append_groups(out, page);
    }
}

void report_append_text(struct bytes *out, const struct snapshot *snapshot, bool with_ranks) {
    SCOPED(page) failures = {.snapshot = snapshot, .with_ranks = with_ranks, .of_failures = true};
    SCOPED(page) waits = {.snapshot = snapshot, .with_ranks = with_ranks};
    survey(&failures);
    survey(&waits);
    if (failures.groups.count != 0) {
        append_assertion(out, &failures);
    }
    if (find_leading_rank(snapshot, false) == NULL) {
        return;
    }
    bytes_append_string(out, failures.groups.count != 0 ? "\n" : "");
    append_headline(out, &waits);
    append_calls(out, &waits);
    append_unseen_chips(out, &waits);
    append_finished_count(out, &waits);
    if (waits.groups.count != 0) {
        append_groups(out, &waits);
    }
}
