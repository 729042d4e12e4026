/* Counts instead of text: prints by site and by core, and each RISC's drops and waits. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "decoder/output/output.h"
#include "util/utf8.h"

#define LONGEST_FORMAT 60

struct site_count {
    const struct dprint_site *site;
    uint64_t prints;
};

struct source_count {
    const struct dprint_source *source;
    uint64_t prints, lost, waited_cycles;
};

struct stats_state {
    void *site_tree;      /* of struct site_count, for tsearch() */
    struct bytes sites;   /* the same, as an array of pointers */
    struct bytes sources; /* struct source_count, by source */
};

static int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

/* By id, so that merged captures of one kernel add up. */
static int compare_site_ids(const void *a, const void *b) {
    return compare_numbers(((const struct site_count *)a)->site->id, ((const struct site_count *)b)->site->id);
}

static bool count_site(struct stats_state *state, const struct dprint_site *site) {
    struct site_count **known = tfind(&(struct site_count){site, 0}, &state->site_tree, compare_site_ids);
    if (known != NULL) {
        (*known)->prints++;
        return true;
    }
    struct site_count *fresh = malloc(sizeof *fresh);
    if (fresh != NULL) {
        *fresh = (struct site_count){site, 1};
    }
    if (fresh == NULL || tsearch(fresh, &state->site_tree, compare_site_ids) == NULL) {
        free(fresh);
        return false;
    }
    bytes_append(&state->sites, &fresh, sizeof(struct site_count *));
    return !state->sites.failed;
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const struct dprint_record *view = &record->view;
    if (view->source == NULL || (output->options.pattern != NULL && !output_render(output, record))) {
        return true;
    }
    struct source_count *count = output_entry(output, &state->sources, view->source, sizeof *count);
    if (count == NULL || (view->site != NULL && !count_site(state, view->site))) {
        return fail_memory(error);
    }
    count->source = view->source;
    count->prints += view->site != NULL;
    count->lost += view->type == DPRINT_RECORD_LOST ? view->count : 0;
    count->waited_cycles += view->type == DPRINT_RECORD_STALL ? view->count : 0;
    return true;
}

static bool put_span(struct output *output, const struct span *span, struct dprint_error *error) {
    return put(output, span->begin, error);
}

static int busiest_site_first(const void *a, const void *b) {
    const struct site_count *left = *(struct site_count *const *)a;
    const struct site_count *right = *(struct site_count *const *)b;
    int order = compare_numbers(right->prints, left->prints);
    order = order != 0 ? order : strcmp(left->site->file, right->site->file);
    order = order != 0 ? order : compare_numbers(left->site->line, right->site->line);
    return order != 0 ? order : compare_site_ids(left, right);
}

static void append_sites(struct bytes *out, struct bytes *sites) {
    qsort(sites->data, ARRAY_COUNT(sites, struct site_count *), sizeof(struct site_count *), busiest_site_first);
    bytes_printf(out, "\n%12s  site\n", "prints");
    ARRAY_FOR(struct site_count *, count, sites) {
        const struct dprint_site *site = (*count)->site;
        char format[LONGEST_FORMAT + 1] = "";
        memcpy(format, site->format, min_u64(strcspn(site->format, "\r\n"), LONGEST_FORMAT));
        bytes_printf(out, "%12" PRIu64 "  ", (*count)->prints);
        utf8_append_printable(out, site->file);
        bytes_printf(out, *format != 0 ? ":%u  " : ":%u", site->line);
        utf8_append_printable(out, format);
        bytes_append_char(out, '\n');
    }
}

/* Equal for the sources that share a grid. */
static uint64_t grid_of(const struct dprint_source *source) {
    return (uint64_t)source->rank << 32 | source->core.chip << 1 | source->core.type;
}

/* Unused entries go last. */
static int in_grid_order(const void *a, const void *b) {
    const struct dprint_source *left = ((const struct source_count *)a)->source;
    const struct dprint_source *right = ((const struct source_count *)b)->source;
    if (left == NULL || right == NULL) {
        return (left == NULL) - (right == NULL);
    }
    int order = compare_numbers(grid_of(left), grid_of(right));
    return order != 0 ? order
                      : compare_numbers(left->core.y << 16 | left->core.x << 8 | left->risc,
                                        right->core.y << 16 | right->core.x << 8 | right->risc);
}

/* Draws the grid that starts at `first`, as far as its last core that printed, and returns the next one's start. */
static const struct source_count *append_grid(struct output *output, const struct source_count *first,
                                              const struct source_count *end) {
    struct bytes *out = &output->batch;
    const struct source_count *last = first;
    uint32_t width = 0;
    for (; last < end && grid_of(last->source) == grid_of(first->source); last++) {
        width = last->source->core.x >= width ? last->source->core.x + 1 : width;
    }
    bytes_printf(out, "\nprints per %s core, ", first->source->core.type == DPRINT_TENSIX ? "Tensix" : "Ethernet");
    if (output->options.show_rank) {
        bytes_printf(out, "rank %u, ", first->source->rank);
    }
    bytes_printf(out, "chip %u\n y\\x", first->source->core.chip);
    for (uint32_t x = 0; x < width; x++) {
        bytes_printf(out, " %8u", x);
    }
    for (uint32_t y = 0; first < last; y++) {
        bytes_printf(out, "\n%4u", y);
        for (uint32_t x = 0; x < width; x++) {
            uint64_t prints = 0;
            for (; first < last && first->source->core.x == x && first->source->core.y == y; first++) {
                prints += first->prints;
            }
            bytes_printf(out, prints != 0 ? " %8" PRIu64 : "        .", prints);
        }
    }
    bytes_append_char(out, '\n');
    return last;
}

static double waited_ms(const struct source_count *count) {
    return (double)count->waited_cycles * 1e3 / (double)count->source->clock_hz;
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct stats_state *state = output->state;
    struct bytes *out = &output->batch;
    if (state->sources.size == 0) {
        bytes_append_string(out, "0 prints\n");
        return true;
    }
    struct source_count *first = ARRAY_ITEMS(&state->sources, struct source_count);
    const struct source_count *end = first;
    struct source_count total = {0};
    double total_ms = 0;
    qsort(first, ARRAY_COUNT(&state->sources, struct source_count), sizeof *first, in_grid_order);
    for (; end < first + ARRAY_COUNT(&state->sources, struct source_count) && end->source != NULL; end++) {
        total.prints += end->prints;
        total.lost += end->lost;
        total_ms += waited_ms(end);
    }
    bytes_printf(out, "%" PRIu64 " print%s from %td RISC%s, %" PRIu64 " lost, %.3f ms spent waiting\n", total.prints,
                 plural(total.prints), end - first, plural((uint64_t)(end - first)), total.lost, total_ms);
    if (state->sites.size != 0) {
        append_sites(out, &state->sites);
    }
    for (const struct source_count *grid = first; grid < end;) {
        grid = append_grid(output, grid, end);
        if (!output_flush(output, error)) {
            return false;
        }
    }
    if (total.lost != 0 || total_ms > 0) {
        bytes_printf(out, "\n%12s %12s %12s  RISC\n", "prints", "lost", "waited, ms");
    }
    for (const struct source_count *count = first; count < end; count++) {
        if (count->lost != 0 || count->waited_cycles != 0) {
            bytes_printf(out, "%12" PRIu64 " %12" PRIu64 " %12.3f  ", count->prints, count->lost, waited_ms(count));
            output_append_source(output, out, count->source);
            bytes_append_char(out, '\n');
        }
    }
    return true;
}

static void free_state(struct output *output) {
    struct stats_state *state = output->state;
    tdestroy(state->site_tree, free);
    bytes_free(&state->sites);
    bytes_free(&state->sources);
}

const struct output_format stats_format = {sizeof(struct stats_state), NULL, put, put_span, finish, free_state};
