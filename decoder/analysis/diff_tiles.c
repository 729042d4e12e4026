#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "decoder/analysis/diff.h"
#include "decoder/analysis/mismatch.h"
#include "decoder/arch/arch.h"
#include "decoder/tile/elements_text.h"
#include "decoder/values/pack.h"
#include "util/utf8.h"

#define SHOWN_TILES 8u

struct tile {
    struct record *record;
    uint32_t argument;
    size_t order; /* in the capture */
};

struct tiles {
    struct bytes list; /* struct tile */
    size_t memory;
    uint64_t missing; /* prints that were lost, and tiles that a kernel refused to read */
};

/* Running moments, which stay exact enough for values far from zero. */
struct correlation {
    double count, means[2], squares[2], product;
};

struct totals {
    struct correlation correlation;
    uint64_t elements, mismatches, unlike_specials;
    size_t bad_tiles;
    double largest_error;
    size_t largest_tile;
    struct mismatch largest;
};

static struct elements elements_of(const struct record *record, uint32_t index) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    struct elements elements = {0};
    record_unpack(record, arguments);
    elements_open(&elements, &arguments[index]);
    return elements;
}

static bool collect_from(struct tiles *tiles, const struct record *record, struct dprint_error *error) {
    tiles->missing +=
        record->view.type == DPRINT_RECORD_LOST ? record->view.count : record->view.type == DPRINT_RECORD_UNDECODED;
    for (uint32_t i = 0; record->site != NULL && i < record->site->parameter_count; i++) {
        if (record->site->parameters[i].type != DPRINT_TYPE_TILE) {
            continue;
        }
        struct elements elements = elements_of(record, i);
        tiles->missing += elements.format == NULL && record->view.type == DPRINT_RECORD_TILE;
        if (elements.format != NULL && elements_are_whole_tile(&elements)) {
            struct tile *tile = ARRAY_PUSH(&tiles->list, struct tile);
            if (tile == NULL || (tile->record = record_copy(record)) == NULL) {
                return fail_memory(error);
            }
            tile->argument = i;
            tile->order = tiles->list.size;
            tiles->memory += record_copy_size(record);
        }
    }
    return tiles->memory <= MAX_DIFF_BYTES ||
           dprint_fail(
               error, DPRINT_ERROR_DATA,
               "the capture has more than the limit of %u MiB of tiles. Choose some with --core, --buffer or --source",
               MAX_DIFF_BYTES >> 20);
}

static int by_source_then_order(const void *a, const void *b) {
    const struct tile *left = a;
    const struct tile *right = b;
    int order = source_compare(left->record->view.source, right->record->view.source);
    return order != 0 ? order : left->order < right->order ? -1 : 1;
}

static void correlation_add(struct correlation *sums, double a, double b) {
    double steps[2] = {a - sums->means[0], b - sums->means[1]};
    sums->count++;
    sums->means[0] += steps[0] / sums->count;
    sums->means[1] += steps[1] / sums->count;
    sums->squares[0] += steps[0] * (a - sums->means[0]);
    sums->squares[1] += steps[1] * (b - sums->means[1]);
    sums->product += steps[0] * (b - sums->means[1]);
}

/* NaN if either side is constant. */
static double correlation_of(const struct correlation *sums) {
    return sums->squares[0] > 0 && sums->squares[1] > 0
               ? fmin(1, sums->product / sqrt(sums->squares[0]) / sqrt(sums->squares[1]))
               : NAN;
}

static bool is_within(const struct tolerance *tolerance, double value, double golden) {
    return values_agree(value, golden) ||
           (isfinite(golden) && fabs(value - golden) <= tolerance->absolute + tolerance->relative * fabs(golden));
}

static void append_tile(struct bytes *report, const struct record *record, const struct elements *elements,
                        size_t index, const struct mismatches *found) {
    bytes_printf(report, "Golden tile %zu: %" PRIu64 " of %u elements differ\n    %s, ", index, found->count,
                 elements->rows * elements->columns,
                 risc_name(record->view.source->core, record->view.source->risc_name).text);
    utf8_append_printable(report, record->site->view.file);
    bytes_printf(report, ":%u, ", record->site->view.line);
    tile_append_name(report, elements);
    bytes_append_char(report, '\n');
    mismatches_append_text(report, found, elements, "printed", "golden");
}

static void compare_tile(const struct tile *tile, const struct npy *golden, size_t index,
                         const struct tolerance *tolerance, struct totals *totals, struct bytes *report) {
    struct elements elements = elements_of(tile->record, tile->argument);
    uint32_t count = elements.rows * elements.columns;
    double exact[DPRINT_TILE_ELEMENTS];
    double rounded[DPRINT_TILE_ELEMENTS];
    struct mismatches found = {0};
    npy_get_tile(golden, elements.rows, elements.columns, index, exact);
    memcpy(rounded, exact, count * sizeof *exact);
    tile_round(elements.format, count, rounded);
    for (uint32_t i = 0; i < count; i++) {
        struct mismatch item = {i / elements.columns, i % elements.columns,
                                elements_at(&elements, i / elements.columns, i % elements.columns).value, rounded[i]};
        bool passes = is_within(tolerance, item.value, exact[i]) || is_within(tolerance, item.value, rounded[i]);
        if (!passes) {
            mismatches_add(&found, &elements, item);
        }
        if (!isfinite(item.value) || !isfinite(exact[i])) {
            totals->unlike_specials += !passes;
            continue;
        }
        correlation_add(&totals->correlation, item.value, exact[i]);
        if (fabs(item.value - exact[i]) > totals->largest_error) {
            totals->largest_error = fabs(item.value - exact[i]);
            totals->largest_tile = index;
            totals->largest = item;
        }
    }
    totals->elements += count;
    totals->mismatches += found.count;
    if (found.count != 0 && ++totals->bad_tiles <= SHOWN_TILES) {
        append_tile(report, tile->record, &elements, index, &found);
    }
}

static bool append_verdict(struct bytes *report, const struct totals *totals, size_t tiles,
                           const struct tolerance *tolerance, bool complete) {
    double correlation = correlation_of(&totals->correlation);
    if (totals->bad_tiles > SHOWN_TILES) {
        bytes_printf(report, "And %zu more tiles differ.\n", totals->bad_tiles - SHOWN_TILES);
    }
    bytes_printf(report,
                 "Tiles:         %zu compared, %zu with mismatches\nElements:      %" PRIu64 " of %" PRIu64
                 " beyond atol %g and rtol %g",
                 tiles, totals->bad_tiles, totals->mismatches, totals->elements, tolerance->absolute,
                 tolerance->relative);
    bytes_printf(report, totals->unlike_specials != 0 ? "; %" PRIu64 " with a NaN or infinity on one side\n" : "\n",
                 totals->unlike_specials);
    bytes_printf(report,
                 totals->largest_error != 0 ? "Largest error: %g, in golden tile %zu at [%u, %u]\n"
                                            : "Largest error: %g\n",
                 totals->largest_error, totals->largest_tile, totals->largest.row, totals->largest.column);
    bytes_printf(
        report,
        isnan(correlation)
            ? "PCC:           undefined, since a side is constant or has no finite values; the elements decide\n"
            : "PCC:           %.6f\n",
        correlation);
    /* A correlation sees neither a constant tile nor a NaN. */
    bool elements_pass =
        totals->mismatches == 0 || (!tolerance->by_elements && !isnan(correlation) && totals->unlike_specials == 0);
    bool passes = complete && elements_pass && (!tolerance->by_correlation || !(correlation < tolerance->correlation));
    bytes_append_string(report, !passes ? "Verdict:       differs\n"
                                : totals->mismatches == 0
                                    ? "Verdict:       matches\n"
                                    : "Verdict:       passes by PCC, in spite of the mismatches above\n");
    return passes;
}

/* Whether every RISC printed as many tiles as the array has. */
static bool each_has_all(const struct tile *tiles, size_t count, size_t wanted) {
    for (size_t i = 1; i < count; i++) {
        if ((tiles[i].record->view.source != tiles[i - 1].record->view.source) != (i % wanted == 0)) {
            return false;
        }
    }
    return count % wanted == 0;
}

static bool compare_all(struct tiles *all, const struct npy *golden, const struct tolerance *tolerance,
                        struct bytes *report, bool *agree, struct dprint_error *error) {
    struct tile *tiles = ARRAY_ITEMS(&all->list, struct tile);
    size_t count = ARRAY_COUNT(&all->list, struct tile);
    struct elements first = elements_of(tiles->record, tiles->argument);
    struct totals totals = {0};
    size_t wanted = 0;
    if (!npy_count_tiles(golden, first.rows, first.columns, &wanted, error)) {
        return fail_within(error, "the golden array");
    }
    qsort(tiles, count, sizeof *tiles, by_source_then_order);
    bool complete = count == wanted || each_has_all(tiles, count, wanted);
    size_t compared = complete ? count : min_u64(count, wanted);
    for (size_t i = 0; i < compared; i++) {
        struct elements elements = elements_of(tiles[i].record, tiles[i].argument);
        if (elements.rows != first.rows || elements.columns != first.columns) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "the capture has tiles of several shapes. Choose some with --buffer or --source");
        }
        compare_tile(&tiles[i], golden, i % wanted, tolerance, &totals, report);
    }
    if (!complete) {
        bytes_printf(
            report,
            "The capture has %zu tile%s and the array %zu. --core, --risc, --buffer and --source choose among them.\n",
            count, plural(count), wanted);
    }
    if (all->missing != 0) {
        bytes_printf(report, "%" PRIu64 " print%s lost or refused, so tiles may be out of step.\n", all->missing,
                     all->missing == 1 ? " was" : "s were");
    }
    *agree = append_verdict(report, &totals, compared, tolerance, complete);
    return true;
}

bool diff_tiles(const struct diff_input *input, const struct npy *golden, const struct tolerance *tolerance,
                struct bytes *report, bool *agree, struct dprint_error *error) {
    struct tiles tiles = {0};
    const struct record *record = NULL;
    bool ok = true;
    while (ok && (ok = diff_input_next(input, &record, error)) && record != NULL) {
        ok = collect_from(&tiles, record, error);
    }
    ok = ok &&
         (tiles.list.size != 0 ? compare_all(&tiles, golden, tolerance, report, agree, error)
                               : dprint_fail(error, DPRINT_ERROR_DATA,
                                             "%s has no whole tile to compare. DPRINT_TILE prints one", input->name));
    ARRAY_FOR(struct tile, tile, &tiles.list) {
        free(tile->record);
    }
    bytes_free(&tiles.list);
    return ok;
}
