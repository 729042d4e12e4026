/* Counts instead of text: the totals, the main table, a map of the cores, and each RISC's drops and waits. */
#include <inttypes.h>

#include "decoder/arch/arch.h"
#include "decoder/output/stats_rows.h"

struct source_count {
    const struct dprint_source *source; /* null if it has neither printed nor lost anything, nor waited */
    uint64_t prints, lost, waited_cycles;
};

struct stats_state {
    struct stats_rows rows;
    VECTOR(struct source_count) sources; /* by source, until the end */
};

static void begin(struct output *output) {
    struct stats_state *state = output->state;
    state->rows.by = output->options.stats_by;
}

static bool put(struct output *output, const struct record *record, struct dprint_error *error) {
    struct stats_state *state = output->state;
    const struct dprint_record *view = &record->view;
    if (view->source == NULL || !output_selects(output, record)) {
        return true;
    }
    struct source_count *count = VECTOR_SLOT(&state->sources, view->source->index);
    if (count == NULL || !stats_rows_count(&state->rows, record)) {
        return fail_memory(error);
    }
    if (view->site != NULL) {
        count->prints++;
    } else if (view->type == DPRINT_RECORD_LOST) {
        count->lost += view->count;
    } else if (view->type == DPRINT_RECORD_STALL) {
        count->waited_cycles += view->count;
    } else {
        return true;
    }
    count->source = view->source;
    return true;
}

/* Equal for the sources that share a grid. */
static uint64_t grid_of(const struct dprint_source *source) {
    return (uint64_t)source->rank << 32 | (source->core.chip * DPRINT_CORE_TYPE_COUNT + source->core.type);
}

static uint32_t place_in_grid(const struct dprint_source *source) {
    return source->core.y << 16 | source->core.x << 8 | source->risc;
}

static int in_grid_order(const void *a, const void *b) {
    const struct dprint_source *left = ((const struct source_count *)a)->source;
    const struct dprint_source *right = ((const struct source_count *)b)->source;
    int order = compare_numbers(grid_of(left), grid_of(right));
    return order != 0 ? order : compare_numbers(place_in_grid(left), place_in_grid(right));
}

/* Leaves only the sources that were counted, in the order of their grids. */
static void sort_sources(struct stats_state *state) {
    size_t used = 0;
    VECTOR_FOR(count, &state->sources) {
        if (count->source != NULL) {
            state->sources.items[used++] = *count;
        }
    }
    state->sources.count = used;
    if (used != 0) {
        qsort(state->sources.items, used, sizeof(struct source_count), in_grid_order);
    }
}

/* Draws the grid that starts at `first`, as far as its last core that printed, and returns the next one's start. */
static const struct source_count *append_grid(struct output *output, const struct source_count *first,
                                              const struct source_count *end) {
    struct bytes *out = &output->lines;
    const struct source_count *last = first;
    uint32_t width = 0;
    for (; last < end && grid_of(last->source) == grid_of(first->source); last++) {
        if (last->source->core.x >= width) {
            width = last->source->core.x + 1;
        }
    }
    bytes_printf(out, "\nprints per %s core, ", core_type_get(first->source->core.type)->title);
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
            if (prints == 0) {
                bytes_printf(out, " %8s", ".");
            } else {
                bytes_printf(out, " %8" PRIu64, prints);
            }
        }
    }
    bytes_append_char(out, '\n');
    return last;
}

static double waited_ms(const struct source_count *count) {
    return (double)count->waited_cycles * 1e3 / (double)count->source->clock_hz;
}

static void append_totals(struct bytes *out, const struct stats_state *state) {
    uint64_t prints = 0;
    uint64_t lost = 0;
    double waited = 0;
    if (state->sources.count == 0) {
        bytes_append_string(out, "0 prints\n");
        return;
    }
    VECTOR_FOR(count, &state->sources) {
        prints += count->prints;
        lost += count->lost;
        waited += waited_ms(count);
    }
    bytes_printf(out, "%" PRIu64 " print%s from %zu RISC%s, %" PRIu64 " lost, %.3f ms spent waiting\n", prints,
                 plural(prints), state->sources.count, plural(state->sources.count), lost, waited);
}

static void append_drops_and_waits(struct output *output) {
    const struct stats_state *state = output->state;
    struct bytes *out = &output->lines;
    bool has_heading = false;
    VECTOR_FOR(count, &state->sources) {
        if (count->lost == 0 && count->waited_cycles == 0) {
            continue;
        }
        if (!has_heading) {
            bytes_printf(out, "\n%12s %12s %12s  RISC\n", "prints", "lost", "waited, ms");
            has_heading = true;
        }
        bytes_printf(out, "%12" PRIu64 " %12" PRIu64 " %12.3f  ", count->prints, count->lost, waited_ms(count));
        output_append_source(output, out, count->source);
        bytes_append_char(out, '\n');
    }
}

static bool append_grids(struct output *output, struct dprint_error *error) {
    const struct stats_state *state = output->state;
    if (state->sources.count == 0) {
        return true;
    }
    const struct source_count *end = state->sources.items + state->sources.count;
    for (const struct source_count *grid = state->sources.items; grid < end;) {
        grid = append_grid(output, grid, end);
        if (!output_flush(output, error)) {
            return false;
        }
    }
    return true;
}

static bool finish(struct output *output, struct dprint_error *error) {
    struct stats_state *state = output->state;
    sort_sources(state);
    append_totals(&output->lines, state);
    stats_rows_append(&state->rows, output->options.show_rank, &output->lines);
    if (state->rows.by == DPRINT_BY_SITE && !append_grids(output, error)) {
        return false;
    }
    append_drops_and_waits(output);
    return true;
}

static void free_state(struct output *output) {
    struct stats_state *state = output->state;
    stats_rows_free(&state->rows);
    VECTOR_FREE(&state->sources);
}

const struct output_format stats_format = {
    .state_size = sizeof(struct stats_state),
    .begin = begin,
    .put = put,
    .finish = finish,
    .free = free_state,
};
