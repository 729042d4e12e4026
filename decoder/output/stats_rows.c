#include "decoder/output/stats_rows.h"

#include <inttypes.h>
#include <search.h>

#include "util/utf8.h"

#define LONGEST_QUOTE 60u
#define MOST_KERNELS 16u /* that are named for one op */

struct stats_row {
    struct dprint_record first;   /* the first record that counted here. Only its source, site and names are used */
    char *label;                  /* of a site */
    VECTOR(const char *) kernels; /* of an op */
    uint64_t prints, launches, longest_launch;
};

static int compare_names(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

static int compare_locations(const struct dprint_site *a, const struct dprint_site *b) {
    int order = compare_names(a->file, b->file);
    return order != 0 ? order : compare_numbers(a->line, b->line);
}

/* Not by address, so that merged captures of one kernel add up. */
static int by_site(const void *a, const void *b) {
    const struct dprint_site *left = ((const struct stats_row *)a)->first.site;
    const struct dprint_site *right = ((const struct stats_row *)b)->first.site;
    int order = compare_numbers(left->id, right->id);
    return order != 0 ? order : compare_locations(left, right);
}

/* Each process counts its ops anew, so an id alone does not tell two ops apart. */
static int by_op(const void *a, const void *b) {
    const struct dprint_record *left = &((const struct stats_row *)a)->first;
    const struct dprint_record *right = &((const struct stats_row *)b)->first;
    if (left->source->rank != right->source->rank) {
        return compare_numbers(left->source->rank, right->source->rank);
    }
    int order = compare_numbers(left->op, right->op);
    return order != 0 ? order : compare_names(left->op_name, right->op_name);
}

static int by_kernel(const void *a, const void *b) {
    return compare_names(((const struct stats_row *)a)->first.kernel, ((const struct stats_row *)b)->first.kernel);
}

static int (*const orders[])(const void *, const void *) = {
    [DPRINT_BY_SITE] = by_site,
    [DPRINT_BY_OP] = by_op,
    [DPRINT_BY_KERNEL] = by_kernel,
};

/* Appends the start of the first line that is not empty. */
static void append_quote(struct bytes *out, const char *text) {
    char quote[LONGEST_QUOTE + 1] = "";
    text += strspn(text, "\r\n");
    memcpy(quote, text, min_u64(strcspn(text, "\r\n"), LONGEST_QUOTE));
    utf8_append_printable(out, quote);
}

/* A `<<` statement has no format, so its first print stands for it. */
static void append_stream_label(struct bytes *label, const struct record *record) {
    struct bytes text = {0};
    record_render(&text, record, &(struct style){0});
    bytes_append_string(label, "DPRINT << ...");
    if (strspn(bytes_string(&text), " \r\n") != text.size) {
        bytes_append_string(label, ", at first: ");
        append_quote(label, text.data);
    }
    bytes_free(&text);
}

static char *label_site(const struct record *record) {
    struct bytes label = {0};
    switch (record->site->kind) {
    case DPRINT_SITE_STREAM:
        append_stream_label(&label, record);
        break;
    case DPRINT_SITE_TILE:
        bytes_append_string(&label, "DPRINT_TILE");
        break;
    case DPRINT_SITE_BUFFER:
        bytes_append_string(&label, "DPRINT_CB");
        break;
    case DPRINT_SITE_RAISE:
        bytes_append_string(&label, "RAISE");
        break;
    case DPRINT_SITE_WAIT:
        bytes_append_string(&label, "WAIT");
        break;
    case DPRINT_SITE_ASSERT:
        bytes_append_string(&label, "DPRINT_ASSERT ");
        append_quote(&label, record->site->view.format);
        break;
    case DPRINT_SITE_SPAN_BEGIN:
        bytes_append_string(&label, "DPRINT_SPAN ");
        append_quote(&label, record->site->view.format);
        break;
    default:
        append_quote(&label, record->site->view.format);
    }
    char *copy = strdup(label.size != 0 ? bytes_string(&label) : "(an empty line)");
    bytes_free(&label);
    return copy;
}

/* Adds the row if it is new. Null if memory ran out. */
static struct stats_row *find_row(struct stats_rows *rows, const struct record *record) {
    struct stats_row fresh = {.first = record->view};
    struct stats_row **known = tfind(&fresh, &rows->tree, orders[rows->by]);
    if (known != NULL) {
        return *known;
    }
    struct stats_row *row = malloc(sizeof *row);
    if (row == NULL || !VECTOR_PUSH(&rows->rows, row)) {
        free(row);
        return NULL;
    }
    *row = fresh;
    if (rows->by == DPRINT_BY_SITE) {
        row->label = label_site(record);
        if (row->label == NULL) {
            return NULL;
        }
    }
    return tsearch(row, &rows->tree, orders[rows->by]) != NULL ? row : NULL;
}

static bool note_kernel(struct stats_row *row, const char *kernel) {
    VECTOR_FOR(known, &row->kernels) {
        if (compare_names(*known, kernel) == 0) {
            return true;
        }
    }
    return row->kernels.count == MOST_KERNELS || VECTOR_PUSH(&row->kernels, kernel);
}

bool stats_rows_count(struct stats_rows *rows, const struct record *record) {
    bool is_launch = record->view.type == DPRINT_RECORD_LAUNCH && rows->by != DPRINT_BY_SITE;
    if (record->site == NULL && !is_launch) {
        return true;
    }
    struct stats_row *row = find_row(rows, record);
    if (row == NULL) {
        return false;
    }
    if (rows->by == DPRINT_BY_OP && record->view.kernel != NULL && !note_kernel(row, record->view.kernel)) {
        return false;
    }
    if (!is_launch) {
        row->prints++;
        return true;
    }
    row->launches++;
    rows->launches_lost += record->view.launches_lost;
    if (record->view.count > row->longest_launch) {
        row->longest_launch = record->view.count;
    }
    return true;
}

/* Ops stay in their order, which is that of the model. Sites and kernels go by their number of prints. */
static int in_table_order(const void *a, const void *b, void *table) {
    const struct stats_row *left = *(struct stats_row *const *)a;
    const struct stats_row *right = *(struct stats_row *const *)b;
    enum dprint_grouping by = ((const struct stats_rows *)table)->by;
    if (by != DPRINT_BY_OP && left->prints != right->prints) {
        return compare_numbers(right->prints, left->prints);
    }
    int order = by == DPRINT_BY_SITE ? compare_locations(left->first.site, right->first.site) : 0;
    return order != 0 ? order : orders[by](left, right);
}

static void append_site_row(struct bytes *out, const struct stats_row *row) {
    bytes_printf(out, "%12" PRIu64 "  ", row->prints);
    utf8_append_printable(out, row->first.site->file);
    bytes_printf(out, ":%u  %s\n", row->first.site->line, row->label);
}

static void append_launch_row(struct bytes *out, const struct stats_row *row, enum dprint_grouping by, bool show_rank) {
    bytes_printf(out, "%12" PRIu64 " %12" PRIu64 " %16" PRIu64 "  ", row->prints, row->launches, row->longest_launch);
    if (by == DPRINT_BY_OP && show_rank) {
        bytes_printf(out, "rank %u, ", row->first.source->rank);
    }
    if (by == DPRINT_BY_KERNEL) {
        utf8_append_printable(out, row->first.kernel != NULL ? row->first.kernel : "(no name)");
    } else if (row->first.op == 0) {
        bytes_append_string(out, "(no op)");
    } else {
        record_append_op(out, &row->first);
    }
    VECTOR_FOR(kernel, &row->kernels) {
        bytes_append_string(out, kernel == row->kernels.items ? ": " : ", ");
        utf8_append_printable(out, *kernel);
    }
    if (row->kernels.count == MOST_KERNELS) {
        bytes_append_string(out, ", and perhaps more");
    }
    bytes_append_char(out, '\n');
}

void stats_rows_append(struct stats_rows *rows, bool show_rank, struct bytes *out) {
    if (rows->rows.count == 0) {
        return;
    }
    qsort_r(rows->rows.items, rows->rows.count, VECTOR_ITEM_SIZE(&rows->rows), in_table_order, rows);
    if (rows->by == DPRINT_BY_SITE) {
        bytes_printf(out, "\n%12s  site\n", "prints");
    } else {
        bytes_printf(out, "\n%12s %12s %16s  %s\n", "prints", "launches", "longest, cycles",
                     rows->by == DPRINT_BY_OP ? "op" : "kernel");
    }
    VECTOR_FOR(row, &rows->rows) {
        if (rows->by == DPRINT_BY_SITE) {
            append_site_row(out, *row);
        } else {
            append_launch_row(out, *row, rows->by, show_rank);
        }
    }
    if (rows->launches_lost != 0) {
        bytes_printf(out, "%12s %12" PRIu64 " %16s  (lost before the server could read them)\n", "",
                     rows->launches_lost, "");
    }
}

void stats_rows_free(struct stats_rows *rows) {
    tdestroy(rows->tree, free_nothing);
    VECTOR_FOR(row, &rows->rows) {
        VECTOR_FREE(&(*row)->kernels);
        free((*row)->label);
        free(*row);
    }
    VECTOR_FREE(&rows->rows);
}
