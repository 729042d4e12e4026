#include "decoder/output/stats_riscs.h"

#include <inttypes.h>

#include "decoder/arch/arch.h"

/* Equal for the sources that share a grid. */
static uint64_t grid_of(const struct dprint_source *source) {
    return (uint64_t)source->rank << 32 | (source->core.chip * DPRINT_CORE_TYPE_COUNT + source->core.type);
}

static uint32_t place_in_grid(const struct dprint_source *source) {
    return source->core.y << 16 | source->core.x << 8 | source->risc;
}

static int in_grid_order(const void *a, const void *b) {
    const struct dprint_source *left = ((const struct risc_counts *)a)->source;
    const struct dprint_source *right = ((const struct risc_counts *)b)->source;
    int order = compare_numbers(grid_of(left), grid_of(right));
    return order != 0 ? order : compare_numbers(place_in_grid(left), place_in_grid(right));
}

/* Leaves only the RISCs that were counted, in the order of their grids. */
void stats_riscs_sort(struct stats_riscs *riscs) {
    size_t used = 0;
    VECTOR_FOR(count, &riscs->counts) {
        if (count->source != NULL) {
            riscs->counts.items[used++] = *count;
        }
    }
    riscs->counts.count = used;
    if (used != 0) {
        qsort(riscs->counts.items, used, sizeof(struct risc_counts), in_grid_order);
    }
}

/* The grid reaches as far as its last core that printed. */
size_t stats_riscs_append_grid(const struct stats_riscs *riscs, size_t start, bool show_rank, struct bytes *out) {
    const struct risc_counts *first = riscs->counts.items + start;
    const struct risc_counts *end = riscs->counts.items + riscs->counts.count;
    const struct risc_counts *last = first;
    uint32_t width = 0;
    for (; last < end && grid_of(last->source) == grid_of(first->source); last++) {
        if (last->source->core.x >= width) {
            width = last->source->core.x + 1;
        }
    }
    bytes_printf(out, "\nprints per %s core, ", core_type_get(first->source->core.type)->title);
    if (show_rank) {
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
    return (size_t)(last - riscs->counts.items);
}

static double waited_ms(const struct risc_counts *count) {
    return (double)count->waited_cycles * 1e3 / (double)count->source->clock_hz;
}

void stats_riscs_append_totals(const struct stats_riscs *riscs, struct bytes *out) {
    uint64_t prints = 0;
    uint64_t lost = 0;
    double waited = 0;
    if (riscs->counts.count == 0) {
        bytes_append_string(out, "0 prints\n");
        return;
    }
    VECTOR_FOR(count, &riscs->counts) {
        prints += count->prints;
        lost += count->lost;
        waited += waited_ms(count);
    }
    bytes_printf(out, "%" PRIu64 " print%s from %zu RISC%s, %" PRIu64 " lost, %.3f ms spent waiting\n", prints,
                 plural(prints), riscs->counts.count, plural(riscs->counts.count), lost, waited);
}

void stats_riscs_append_drops_and_waits(const struct stats_riscs *riscs, bool show_rank, struct bytes *out) {
    bool has_heading = false;
    VECTOR_FOR(count, &riscs->counts) {
        if (count->lost == 0 && count->waited_cycles == 0) {
            continue;
        }
        if (!has_heading) {
            bytes_printf(out, "\n%12s %12s %12s  RISC\n", "prints", "lost", "waited, ms");
            has_heading = true;
        }
        bytes_printf(out, "%12" PRIu64 " %12" PRIu64 " %12.3f  ", count->prints, count->lost, waited_ms(count));
        source_append_name(out, count->source, show_rank);
        bytes_append_char(out, '\n');
    }
}
