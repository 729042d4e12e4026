/* A report as text: the headline, the cause, the chips, and as many cores as fit a screen. */
#include <ctype.h>

#include "decoder/events/op_key.h"
#include "decoder/hang/analysis.h"
#include "decoder/hang/chip_text.h"
#include "decoder/hang/core_text.h"
#include "decoder/hang/report.h"
#include "decoder/hang/risc_text.h"
#include "util/clock.h"
#include "util/utf8.h"

#define MAX_COLUMNS 120u
#define PREFIX_COLUMNS (sizeof "tt-dprint: " - 1) /* before the first line */
#define MAX_FAILURE_GROUPS 4u

struct page {
    struct bytes *out;
    const struct snapshot *snapshot;
    bool with_ranks;
    struct verdict verdict;
    const struct hang_core *lead; /* a core of the verdict, or null */
};

static void page_free(struct page *page) {
    verdict_free(&page->verdict);
}

static void append_op(struct bytes *out, const struct hang_core *core) {
    bytes_append_string(out, core->op != 0 ? " in " : "");
    op_append(out, core->process, core->op, core->op_texts);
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
        [HANG_LONG_OP] = "overdue",
        [HANG_NONE] = "report",
    };
    if (occasion.reason == HANG_SIMULATOR_STOPPED) {
        bytes_append_string(out, "the simulator stopped");
        return;
    }
    bytes_printf(out, "%s: ", openings[occasion.reason]);
    if (occasion.reason == HANG_DEADLOCK) {
        bytes_append_string(out, "no kernel can continue");
    } else if (occasion.still_ns != 0) {
        const bool is_overdue = occasion.reason == HANG_OVERDUE || occasion.reason == HANG_LONG_OP;
        bytes_append_string(out, occasion.reason == HANG_POLLING ? "kernels have only polled for "
                                 : is_overdue                    ? "kernels have not ended for "
                                                                 : "nothing has moved for ");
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

/* The chips on which the leading op is stuck. */
static void append_chips(const struct page *page) {
    SCOPED(chip_set) chips = {0};
    VECTOR_FOR(group, &page->verdict.causes.groups) {
        VECTOR_FOR(core, &group->cores) {
            if (cores_share_op(*core, page->lead)) {
                chip_set_add(&chips, (*core)->rank, (*core)->core.chip);
            }
        }
    }
    bytes_append_string(page->out, " on ");
    chip_set_append(page->out, &chips, page->with_ranks ? NAME_RANK : NAME_CHIP);
}

/* A line for each reason but a failed assertion, with the leading one first. That line also names the op. */
static void append_headline(const struct page *page, struct occasion leading) {
    struct bytes *out = page->out;
    append_occasion(out, leading);
    if (page->lead != NULL) {
        append_op(out, page->lead);
        append_chips(page);
    } else if (page->with_ranks) {
        append_ranks(out, page->snapshot, leading);
    }
    if (leading.reason == HANG_OVERDUE) {
        bytes_append_string(out, "\n  Other work goes on, so this may be no hang.");
    } else if (leading.reason == HANG_LONG_OP) {
        bytes_append_string(out,
                            "\n  They still move data, so this may be no hang, and their waits may be passing ones.");
    } else if (leading.reason != HANG_DEADLOCK && leading.reason != HANG_SIMULATOR_STOPPED && leading.still_ns == 0) {
        bytes_append_string(out, "\n  The kernels were not seen to stand still, so this may be no hang.");
    }
}

static void append_other_reasons(const struct page *page, enum hang_reason leading) {
    for (enum hang_reason reason = HANG_OTHER; reason <= LAST_HANG_REASON; reason++) {
        const struct occasion other = occasion_of(page->snapshot, reason);
        if (other.rank_count != 0 && reason == HANG_NONE) {
            bytes_append_string(page->out, "\n  No hang was seen");
            append_ranks(page->out, page->snapshot, other);
            bytes_append_string(page->out, ", where the chips were idle or at work.");
        } else if (other.rank_count != 0 && reason != leading && reason != HANG_ASSERTION) {
            bytes_append_string(page->out, "\n  Also, ");
            append_occasion(page->out, other);
            append_ranks(page->out, page->snapshot, other);
            bytes_append_char(page->out, '.');
        }
    }
}

static void append_cause(const struct page *page, const char *sentences) {
    for (const char *line = sentences; *line != 0;) {
        const size_t length = strcspn(line, "\n");
        bytes_printf(page->out, "\n  %.*s", (int)length, line);
        line += length + (line[length] != 0);
    }
    if (snapshot_first_unfinished(page->snapshot) == NULL) {
        bytes_append_string(page->out,
                            "\n  The command waits for its chips, and no kernel of an op runs there. Dispatch "
                            "and the fabric's own kernels are not read here: tt-triage reads them.");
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

static void append_call(struct bytes *out, const struct hang_core *core) {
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

static void append_unseen_chips(const struct page *page) {
    SCOPED(chip_set) chips = {0};
    VECTOR_FOR(chip, &page->snapshot->unseen_chips) {
        chip_set_add(&chips, chip->rank, chip->chip);
    }
    if (chips.chips.count != 0) {
        bytes_append_string(page->out, "\n  Nothing could be read from ");
        chip_set_append(page->out, &chips, page->with_ranks ? NAME_RANK : NAME_CHIP);
        bytes_append_string(page->out, ", so the cause may lie there.");
    }
}

static void append_finished_count(const struct page *page) {
    size_t finished = 0;
    size_t cores = 0;
    VECTOR_FOR(core, &page->snapshot->cores) {
        if (core_reason(page->snapshot, core) != HANG_ASSERTION && cores_share_op(core, page->lead)) {
            finished += !core_is_unfinished(page->snapshot, core);
            cores++;
        }
    }
    if (finished != 0) {
        bytes_printf(page->out, "\n  %zu of %s%zu cores %s finished.", finished, page->lead->op != 0 ? "the op's " : "",
                     cores, finished == 1 ? "has" : "have");
    }
}

static void append_waits(struct page *page, enum hang_reason reason) {
    const struct verdict *verdict = &page->verdict;
    append_headline(page, occasion_of(page->snapshot, reason));
    if (reason == HANG_SIMULATOR_STOPPED) {
        if (page->lead != NULL) {
            snapshot_append_working_riscs(page->out, page->snapshot, verdict);
            append_call(page->out, page->lead);
        }
        return;
    }
    append_cause(page, bytes_string(&page->verdict.sentences));
    append_unseen_chips(page);
    append_other_reasons(page, reason);
    if (verdict->has_chip_table) {
        chips_append_table(page->out, page->snapshot, page->lead, verdict->naming);
    }
    if (page->lead != NULL) {
        verdict_append_riscs(page->out, page->snapshot, verdict);
        verdict_append_other_cores(page->out, page->snapshot, verdict);
        append_finished_count(page);
    }
    links_append_summary(page->out, page->snapshot, verdict->naming);
    if (page->lead != NULL) {
        append_call(page->out, page->lead);
    }
}

static void append_failures(const struct page *page, const group_vector *groups) {
    enum core_naming naming = NAME_CORE;
    size_t left_out = 0;
    VECTOR_FOR(group, groups) {
        VECTOR_FOR(core, &group->cores) {
            if (!cores_share_chip(*core, groups->items[0].cores.items[0])) {
                naming = page->with_ranks ? NAME_RANK : NAME_CHIP;
            }
        }
    }
    for (size_t i = 0; i < groups->count; i++) {
        if (i < MAX_FAILURE_GROUPS) {
            group_append_riscs(page->out, page->snapshot, &groups->items[i], naming, true);
        } else {
            left_out += groups->items[i].cores.count;
        }
    }
    if (left_out != 0) {
        bytes_printf(page->out, "\n  JSON lists %zu more core%s.", left_out, plural(left_out));
    }
}

/* One line has all that matters. The groups follow only if they add to it. */
static void append_assertion(const struct page *page, const group_vector *groups) {
    struct bytes *out = page->out;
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
    append_op(out, core);
    const bool is_in_own_line = place->line_count == 1 && place->innermost.file != NULL &&
                                strcmp(place->innermost.file, place->lines[0].file) == 0;
    if (failures > 1 || !is_in_own_line || first->condition != NULL) {
        append_failures(page, groups);
    }
}

/* A number stays with the word before it, and "on chip 0" stays whole. */
static bool may_break_at(const char *space) {
    return space[0] == ' ' && !isdigit((unsigned char)space[1]) && strncmp(space, " chip", strlen(" chip")) != 0;
}

/* Where a line of this many columns should end. Outside brackets is best, if that leaves no half-empty line. */
static size_t find_break(const char *line, size_t length, size_t room) {
    size_t last = 0;
    size_t last_outside = 0;
    int depth = 0;
    if (length <= room) {
        return length;
    }
    for (size_t at = strspn(line, " "); at <= room; at++) {
        depth += (line[at] == '(') - (line[at] == ')');
        last = may_break_at(line + at) ? at : last;
        last_outside = depth <= 0 && last == at ? at : last_outside;
    }
    return last_outside > room / 2 ? last_outside : last > room / 4 ? last : room + strcspn(line + room, " \n");
}

/* The rest of a long line is indented further than any line that starts something new at its level. */
static void append_wrapped(struct bytes *out, const char *text) {
    for (size_t used = PREFIX_COLUMNS; *text != 0; used = 0) {
        const size_t indent = strspn(text, " ") >= 4 ? 9 : 6;
        for (size_t length = strcspn(text, "\n");; used = indent) {
            const size_t taken = find_break(text, length, MAX_COLUMNS - used);
            size_t kept = taken;
            while (kept != 0 && text[kept - 1] == ' ') {
                kept--;
            }
            const size_t passed = taken + strspn(text + taken, " ");
            bytes_append(out, text, kept);
            text += passed;
            length -= passed;
            if (length == 0) {
                break;
            }
            bytes_printf(out, "\n%*s", (int)indent, "");
        }
        if (*text == '\n') {
            bytes_append_char(out, *text++);
        }
    }
}

void report_append_text(struct bytes *out, const struct snapshot *snapshot, bool with_ranks) {
    SCOPED(page) page = {.out = out, .snapshot = snapshot, .with_ranks = with_ranks};
    SCOPED_GROUPS failures = {0};
    SCOPED(bytes) waits = {0};
    const struct hang_rank *leading = find_leading_rank(snapshot, false);
    groups_find(snapshot, GROUP_FAILURES, &failures);
    if (failures.count != 0) {
        append_assertion(&page, &failures);
    }
    if (leading == NULL || (leading->reason == HANG_NONE && failures.count != 0)) {
        return;
    }
    verdict_make(&page.verdict, snapshot, with_ranks);
    page.lead = page.verdict.lead == NULL ? NULL : page.verdict.group.cores.items[0];
    page.out = &waits;
    append_waits(&page, leading->reason);
    bytes_append_string(out, failures.count != 0 ? "\n" : "");
    append_wrapped(out, bytes_string(&waits));
    out->failed |= waits.failed || page.verdict.sentences.failed;
}
