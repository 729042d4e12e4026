#include "decoder/output/stats_ops.h"

#include <inttypes.h>

#include "decoder/output/trace_clock.h"
#include "util/utf8.h"

#define TABLE_WIDTH 120u
#define LONGEST_NAME 26u
#define MOST_KINDS 12u

struct row {
    const struct timed_op *op;
    double time_us, gap_us;
    bool is_partial, has_open_launch, has_gap;
};

struct table {
    VECTOR(struct row) rows;
    bool has_prints, has_replays, has_ranks, has_chips;
    bool has_partial_rows, has_open_rows, has_rows_without_launch;
    int op_width, name_width;
};

static void table_free(struct table *table) {
    VECTOR_FREE(&table->rows);
}

/* ---- The rows. ---- */

static struct row row_of(const struct timed_op *op) {
    struct row row = {.op = op};
    VECTOR_FOR(run, &op->runs) {
        row.time_us += source_microseconds(op->first.source, run->end - run->begin);
        row.gap_us += source_microseconds(op->first.source, run->gap);
        row.is_partial |= run->is_partial;
        row.has_open_launch |= run->has_open_launch;
        row.has_gap |= run->has_gap;
    }
    return row;
}

/* An op that has not ended has taken longer than any other. */
static int slowest_first(const void *a, const void *b) {
    const struct row *left = a;
    const struct row *right = b;
    if (left->has_open_launch != right->has_open_launch) {
        return left->has_open_launch ? -1 : 1;
    }
    if (left->time_us != right->time_us) {
        return left->time_us > right->time_us ? -1 : 1;
    }
    return op_key_compare(left->op->key, right->op->key);
}

static void append_op(struct bytes *out, const struct table *table, const struct timed_op *op) {
    if (table->has_ranks) {
        bytes_printf(out, "rank %u, ", op->key.rank);
    }
    if (table->has_chips && op->key.chip != ALL_CHIPS) {
        bytes_printf(out, "chip %u, ", op->key.chip);
    }
    bytes_printf(out, op->key.op != 0 ? "op %u" : "(no op)", op->key.op);
    if (op->key.process > 1) {
        bytes_printf(out, " of process %u", op->key.process);
    }
    if (op->first.source != NULL && op->first.source->core.type == DPRINT_ETHERNET) {
        bytes_append_string(out, ", Ethernet");
    }
}

/* Cuts what follows `start` down to so many bytes, at the start of a character. */
static void cut_to(struct bytes *out, size_t start, size_t room) {
    if (out->failed || out->size - start <= room) {
        return;
    }
    out->size = start + (room > 3 ? room - 3 : 0);
    while (out->size > start && (out->data[out->size] & 0xC0) == 0x80) {
        out->size--;
    }
    bytes_append_string(out, "...");
}

/* It is cut to a form that --op still takes. */
static void append_name(struct bytes *out, const char *name) {
    char stem[LONGEST_NAME + 1];
    const size_t size = name != NULL ? op_name_stem_size(name, strlen(name)) : 0;
    const size_t start = out->size;
    const size_t kept = size > LONGEST_NAME ? LONGEST_NAME - 1 : size;
    memcpy(stem, name != NULL ? name : "", kept);
    stem[kept] = 0;
    utf8_append_printable(out, stem);
    bytes_append_string(out, kept != size ? "*" : "");
    cut_to(out, start, LONGEST_NAME);
}

static bool add_row(struct table *table, const struct timed_op *op) {
    const struct row row = row_of(op);
    table->has_prints |= op->prints != 0;
    table->has_replays |= op->runs.count > 1;
    table->has_chips |=
        op->track != NULL && table->rows.count != 0 && op->key.chip != table->rows.items[0].op->key.chip;
    table->has_partial_rows |= row.is_partial && !row.has_open_launch;
    table->has_open_rows |= row.has_open_launch;
    table->has_rows_without_launch |= op->runs.count == 0;
    return VECTOR_PUSH(&table->rows, row);
}

static void measure_columns(struct table *table) {
    SCOPED(bytes) text = {0};
    VECTOR_FOR(row, &table->rows) {
        text.size = 0;
        append_op(&text, table, row->op);
        table->op_width = (int)max_u64((size_t)table->op_width, text.size);
        text.size = 0;
        append_name(&text, row->op->first.op_name);
        table->name_width = (int)max_u64((size_t)table->name_width, text.size);
    }
}

/* ---- The text. ---- */

/* The line matters most, and then the mark. So a call that is too long loses its modules, and then its name. */
static void append_call(struct bytes *out, const struct timed_op *op, size_t room) {
    const char *call = op->first.op_call;
    const char *label = op->first.op_label;
    const size_t start = out->size;
    const size_t label_size = label != NULL ? min_u64(strlen(", ") + strlen(label), room / 3) : 0;
    if (call == NULL) {
        timed_op_append_kernels(out, op);
        cut_to(out, start, room - label_size);
    } else {
        const char *line = strstr(call, " at ");
        while (strlen(call) + label_size > room && line != NULL && call < line) {
            const char *dot = memchr(call, '.', (size_t)(line - call));
            call = dot != NULL ? dot + 1 : line + strlen(" at ");
        }
        while (strlen(call) + label_size > room && strchr(call, '/') != NULL) {
            call = strchr(call, '/') + 1;
        }
        utf8_append_printable(out, call);
    }
    if (label != NULL) {
        bytes_append_string(out, out->size != start ? ", " : "");
        utf8_append_printable(out, label);
    }
    cut_to(out, start, room);
}

static void append_heading(struct bytes *out, const struct table *table) {
    bytes_printf(out, "\n%6s %11s  %10s %5s", "share", "time, us", "gap, us", "cores");
    bytes_append_string(out, table->has_replays ? "  runs" : "");
    bytes_append_string(out, table->has_prints ? "    prints" : "");
    bytes_append_string(out, "  op\n");
}

static void append_figures(struct bytes *out, const struct row *row) {
    const struct timed_op *op = row->op;
    if (op->runs.count == 0) {
        bytes_printf(out, "%6s %11s  %10s %5s", "-", "?", "-", "-");
        return;
    }
    const double busy_us = source_microseconds(op->first.source, op->track->busy);
    const char *sign = row->has_open_launch ? "!" : row->is_partial ? "+" : " ";
    bytes_printf(out, "%5.1f%% %11.3f%s", busy_us > 0 ? 100 * row->time_us / busy_us : 0, row->time_us, sign);
    if (row->has_gap) {
        bytes_printf(out, " %10.3f", row->gap_us);
    } else {
        bytes_printf(out, " %10s", "-");
    }
    bytes_printf(out, " %5u", timed_op_core_count(op));
}

static void pad_from(struct bytes *out, size_t start, int width) {
    bytes_printf(out, "%*s", width + 2 - (int)(out->size - start), "");
}

static void append_row(struct bytes *out, const struct table *table, const struct row *row) {
    const size_t line = out->size;
    append_figures(out, row);
    if (table->has_replays) {
        bytes_printf(out, " %5zu", row->op->runs.count);
    }
    if (table->has_prints) {
        bytes_printf(out, " %9" PRIu64, row->op->prints);
    }
    bytes_append_string(out, "  ");
    size_t start = out->size;
    append_op(out, table, row->op);
    pad_from(out, start, table->op_width);
    if (table->name_width != 0) {
        start = out->size;
        append_name(out, row->op->first.op_name);
        pad_from(out, start, table->name_width);
    }
    append_call(out, row->op, TABLE_WIDTH - min_u64(out->size - line, TABLE_WIDTH));
    while (!out->failed && out->data[out->size - 1] == ' ') {
        out->size--;
    }
    bytes_append_char(out, '\n');
}

static void append_notes(struct bytes *out, const struct table *table, const struct op_runs *runs) {
    if (table->has_open_rows) {
        bytes_append_string(out, "! The op has not ended on some core.\n");
    }
    if (table->has_rows_without_launch) {
        bytes_append_string(out, "? No launch of the op was seen: it did not run on the selected cores, or not yet, or "
                                 "its launches were lost.\n");
    }
    if (runs->launches_lost != 0) {
        bytes_printf(out, "%s%" PRIu64 " launch%s lost before the server could read them%s.\n",
                     table->has_partial_rows ? "+ " : "", runs->launches_lost,
                     runs->launches_lost == 1 ? " was" : "es were",
                     table->has_partial_rows ? ", so the op may have taken longer" : "");
    }
}

/* ---- Sums. ---- */

struct kind {
    const char *name;
    double time_us;
    size_t runs;
};

static int longest_kind_first(const void *a, const void *b) {
    const struct kind *left = a;
    const struct kind *right = b;
    if (left->time_us != right->time_us) {
        return left->time_us > right->time_us ? -1 : 1;
    }
    return strcmp(left->name, right->name);
}

/* Many small ops of one kind may take more than the slowest. */
static void append_kinds(struct bytes *out, const struct table *table) {
    SCOPED(map) by_name = {0};
    SCOPED_MEMORY VECTOR(struct kind) kinds = {0};
    double total_us = 0;
    size_t named_rows = 0;
    VECTOR_FOR(row, &table->rows) {
        const char *name = row->op->runs.count != 0 ? row->op->first.op_name : NULL;
        struct kind *kind = name != NULL ? map_slot(&by_name, name, strlen(name), sizeof *kind) : NULL;
        total_us += row->time_us;
        if (kind != NULL) {
            *kind = (struct kind){name, kind->time_us + row->time_us, kind->runs + row->op->runs.count};
            named_rows++;
        }
    }
    MAP_FOR(const struct kind, kind, &by_name) {
        out->failed |= !VECTOR_PUSH(&kinds, *kind);
    }
    if (kinds.count < 2 || kinds.count == named_rows || total_us == 0) {
        return;
    }
    qsort(kinds.items, kinds.count, sizeof *kinds.items, longest_kind_first);
    bytes_printf(out, "\n%6s %11s  %10s  name\n", "share", "time, us", "runs");
    for (const struct kind *kind = kinds.items; kind < kinds.items + min_u64(kinds.count, MOST_KINDS); kind++) {
        bytes_printf(out, "%5.1f%% %11.3f  %10zu  ", 100 * kind->time_us / total_us, kind->time_us, kind->runs);
        append_name(out, kind->name);
        bytes_append_char(out, '\n');
    }
}

static int by_place(const void *a, const void *b) {
    const struct op_track *left = a;
    const struct op_track *right = b;
    return op_key_compare((struct op_key){left->source->rank, left->process, left->source->core.chip, 0},
                          (struct op_key){right->source->rank, right->process, right->source->core.chip, 0});
}

static void append_totals(struct bytes *out, const struct table *table, const struct op_runs *runs) {
    SCOPED_MEMORY VECTOR(struct op_track) tracks = {0};
    MAP_FOR(const struct op_track, track, &runs->tracks) {
        if (track->runs.count != 0 && track->source->core.type == DPRINT_TENSIX) {
            out->failed |= !VECTOR_PUSH(&tracks, *track);
        }
    }
    if (tracks.count != 0) {
        qsort(tracks.items, tracks.count, sizeof *tracks.items, by_place);
        bytes_append_char(out, '\n');
    }
    VECTOR_FOR(track, &tracks) {
        bytes_printf(out, table->has_ranks ? "Rank %u, chip" : "Chip", track->source->rank);
        bytes_printf(out, " %u", track->source->core.chip);
        if (track->process > 1) {
            bytes_printf(out, ", process %u", track->process);
        }
        bytes_printf(out, ": %.3f us in %zu run%s of ops, and %.3f us in gaps, at %" PRIu64 " MHz\n",
                     source_microseconds(track->source, track->busy), track->runs.count, plural(track->runs.count),
                     source_microseconds(track->source, track->idle), track->source->clock_hz / 1000000);
    }
}

void stats_ops_append(const struct op_runs *runs, bool show_rank, struct bytes *out) {
    SCOPED(table) table = {.has_ranks = show_rank};
    MAP_FOR(const struct timed_op, op, &runs->ops) {
        out->failed |= !add_row(&table, op);
    }
    MAP_FOR(const struct timed_op, op, &runs->unseen) {
        out->failed |= op_runs_lacks(runs, op) && !add_row(&table, op);
    }
    if (table.rows.count == 0) {
        return;
    }
    qsort(table.rows.items, table.rows.count, sizeof *table.rows.items, slowest_first);
    measure_columns(&table);
    append_heading(out, &table);
    VECTOR_FOR(row, &table.rows) {
        append_row(out, &table, row);
    }
    append_notes(out, &table, runs);
    append_kinds(out, &table);
    append_totals(out, &table, runs);
}
