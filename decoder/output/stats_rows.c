#include "decoder/output/stats_rows.h"

#include <inttypes.h>

#include "util/utf8.h"

#define LONGEST_QUOTE 60u

struct stats_row {
    struct dprint_record first; /* the first record that counted here. Only its source, site and kernel are used */
    struct bytes label;         /* of a site */
    uint64_t prints, launches, longest_launch;
};

static int compare_names(const char *a, const char *b) {
    return a == b ? 0 : strcmp(a != NULL ? a : "", b != NULL ? b : "");
}

static int compare_locations(const struct dprint_site *a, const struct dprint_site *b) {
    int order = compare_names(a->file, b->file);
    return order != 0 ? order : compare_numbers(a->line, b->line);
}

/* Appends the start of the first line that is not empty. */
static void append_quote(struct bytes *out, const char *text) {
    char quote[LONGEST_QUOTE + 1] = "";
    text += strspn(text, "\r\n");
    memcpy(quote, text, min_u64(strcspn(text, "\r\n"), LONGEST_QUOTE));
    utf8_append_printable(out, quote);
}

/* A `<<` statement has no format, so its first print stands for it. */
static void append_stream_label(struct bytes *label, const struct record *record) {
    SCOPED(bytes) text = {0};
    record_render(&text, record, &(struct style){0});
    bytes_append_string(label, "DPRINT << ...");
    if (strspn(bytes_string(&text), " \r\n") != text.size) {
        bytes_append_string(label, ", at first: ");
        append_quote(label, text.data);
    }
}

static void append_site_label(struct bytes *label, const struct record *record) {
    switch (record->site->kind) {
    case DPRINT_SITE_STREAM:
        append_stream_label(label, record);
        break;
    case DPRINT_SITE_TILE:
        bytes_append_string(label, "DPRINT_TILE");
        break;
    case DPRINT_SITE_BUFFER:
        bytes_append_string(label, "DPRINT_CB");
        break;
    case DPRINT_SITE_RAISE:
        bytes_append_string(label, "RAISE");
        break;
    case DPRINT_SITE_WAIT:
        bytes_append_string(label, "WAIT");
        break;
    case DPRINT_SITE_ASSERT:
        bytes_append_string(label, "DPRINT_ASSERT ");
        append_quote(label, record->site->view.format);
        break;
    case DPRINT_SITE_SPAN_BEGIN:
        bytes_append_string(label, "DPRINT_SPAN ");
        append_quote(label, record->site->view.format);
        break;
    default:
        append_quote(label, record->site->view.format);
    }
    if (label->size == 0) {
        bytes_append_string(label, "(an empty line)");
    }
}

/* The row with these numbers and this name, which is added if it is new. Null if memory ran out. */
static struct stats_row *find_row(struct stats_rows *rows, const void *numbers, size_t size, const char *name,
                                  const struct record *record) {
    SCOPED(bytes) key = {0};
    bytes_append(&key, numbers, size);
    bytes_append_field(&key, name != NULL ? name : "");
    struct stats_row *row = key.failed ? NULL : map_slot(&rows->rows, key.data, key.size, sizeof *row);
    if (row != NULL && row->first.source == NULL) {
        row->first = record->view;
    }
    return row;
}

/* Rows go by what a site is, and not by its address, so that merged captures of one kernel add up. */
static struct stats_row *find_site_row(struct stats_rows *rows, const struct record *record) {
    const struct dprint_site *site = record->view.site;
    struct stats_row **row = MAP_SLOT(&rows->by_site, &(uintptr_t){(uintptr_t)site}, struct stats_row *);
    if (row == NULL) {
        return NULL;
    }
    if (*row == NULL) {
        const uint32_t numbers[] = {site->id, site->line};
        *row = find_row(rows, numbers, sizeof numbers, site->file, record);
    }
    if (*row != NULL && (*row)->label.size == 0) {
        append_site_label(&(*row)->label, record);
    }
    return *row;
}

static bool counts_in_latest(const struct stats_rows *rows, const struct dprint_record *record) {
    if (rows->by == DPRINT_BY_SITE) {
        return record->site == rows->latest_site;
    }
    return rows->latest != NULL && record->kernel == rows->latest_kernel;
}

/* Not inlined, so that a record which counts in the latest row pays nothing for it. */
static __attribute__((noinline)) void turn_to_row(struct stats_rows *rows, const struct record *record) {
    const struct dprint_record *view = &record->view;
    if (rows->by == DPRINT_BY_SITE) {
        rows->latest = find_site_row(rows, record);
        rows->latest_site = view->site;
        return;
    }
    rows->latest = find_row(rows, NULL, 0, view->kernel, record);
    rows->latest_kernel = view->kernel;
}

bool stats_rows_count(struct stats_rows *rows, const struct record *record) {
    bool is_launch = record->view.type == DPRINT_RECORD_LAUNCH && rows->by != DPRINT_BY_SITE;
    if (record->site == NULL && !is_launch) {
        return true;
    }
    if (!counts_in_latest(rows, &record->view)) {
        turn_to_row(rows, record);
    }
    struct stats_row *row = rows->latest;
    if (row == NULL) {
        return false;
    }
    if (!is_launch) {
        row->prints++;
        return true;
    }
    row->launches++;
    row->longest_launch = max_u64(row->longest_launch, record->view.count);
    rows->launches_lost += record->view.launches_lost;
    return true;
}

static int in_table_order(const void *a, const void *b, void *grouping) {
    const struct stats_row *left = *(struct stats_row *const *)a;
    const struct stats_row *right = *(struct stats_row *const *)b;
    const enum dprint_grouping by = *(enum dprint_grouping *)grouping;
    if (left->prints != right->prints) {
        return compare_numbers(right->prints, left->prints);
    }
    if (by == DPRINT_BY_KERNEL) {
        return compare_names(left->first.kernel, right->first.kernel);
    }
    int order = compare_locations(left->first.site, right->first.site);
    return order != 0 ? order : compare_numbers(left->first.site->id, right->first.site->id);
}

static void append_site_row(struct bytes *out, struct stats_row *row) {
    bytes_printf(out, "%12" PRIu64 "  ", row->prints);
    utf8_append_printable(out, row->first.site->file);
    bytes_printf(out, ":%u  %s\n", row->first.site->line, bytes_string(&row->label));
}

static void append_kernel_row(struct bytes *out, const struct stats_row *row) {
    bytes_printf(out, "%12" PRIu64 " %12" PRIu64 " %16" PRIu64 "  ", row->prints, row->launches, row->longest_launch);
    utf8_append_printable(out, row->first.kernel != NULL ? row->first.kernel : "(no name)");
    bytes_append_char(out, '\n');
}

void stats_rows_append(const struct stats_rows *rows, struct bytes *out) {
    enum dprint_grouping by = rows->by;
    SCOPED_MEMORY VECTOR(struct stats_row *) sorted = {0};
    MAP_FOR(struct stats_row, row, &rows->rows) {
        if (!VECTOR_PUSH(&sorted, row)) {
            out->failed = true;
            return;
        }
    }
    if (sorted.count == 0) {
        return;
    }
    qsort_r(sorted.items, sorted.count, VECTOR_ITEM_SIZE(&sorted), in_table_order, &by);
    if (by == DPRINT_BY_SITE) {
        bytes_printf(out, "\n%12s  site\n", "prints");
    } else {
        bytes_printf(out, "\n%12s %12s %16s  kernel\n", "prints", "launches", "longest, cycles");
    }
    VECTOR_FOR(row, &sorted) {
        if (by == DPRINT_BY_SITE) {
            append_site_row(out, *row);
        } else {
            append_kernel_row(out, *row);
        }
    }
    if (rows->launches_lost != 0) {
        bytes_printf(out, "%12s %12" PRIu64 " %16s  (lost before the server could read them)\n", "",
                     rows->launches_lost, "");
    }
}

void stats_rows_free(struct stats_rows *rows) {
    MAP_FOR(struct stats_row, row, &rows->rows) {
        bytes_free(&row->label);
    }
    map_free(&rows->rows);
    map_free(&rows->by_site);
}
