#include "decoder/diff/golden/report.h"

#include <inttypes.h>
#include <math.h>

#define SHOWN_FAULTS 8u /* of each type */

static int by_type_then_worst(const void *a, const void *b) {
    const struct fault *left = a;
    const struct fault *right = b;
    if (left->type != right->type) {
        return compare_numbers(left->type, right->type);
    }
    if (left->type == DPRINT_FINDING_WRONG && left->worst_error != right->worst_error) {
        return left->worst_error > right->worst_error ? -1 : 1;
    }
    if (left->place != right->place) {
        return compare_numbers(left->place, right->place);
    }
    return compare_numbers((uintptr_t)left->tile, (uintptr_t)right->tile);
}

static void append_origin(struct bytes *out, const char *lead, const struct printed_tile *tile) {
    bytes_printf(out, "    %s", lead);
    record_append_tile_origin(out, tile->record, &tile->elements);
    bytes_append_char(out, '\n');
}

static void append_ambiguity(struct bytes *out, const struct fault *fault) {
    if (fault->equals != 0) {
        bytes_printf(out, "    its place is ambiguous: %zu golden tiles have this content\n", fault->equals + 1);
    } else if (fault->fits_elsewhere) {
        bytes_append_string(
            out, "    its place is ambiguous: within the tolerance, it is as close to another golden tile\n");
    }
}

struct tile_in_tensor {
    const struct golden *golden;
    size_t place;
};

static void append_position_in_tensor(struct bytes *out, const void *context, uint32_t row, uint32_t column) {
    const struct tile_in_tensor *tile = context;
    golden_append_position(out, tile->golden, golden_element(tile->golden, tile->place, row, column));
}

static void append_wrong_elements(struct bytes *out, const struct comparison *comparison, const struct fault *fault) {
    const struct tile_in_tensor tile = {&comparison->golden, fault->place};
    const struct mismatch_names names = {
        .value = "printed", .expected = "golden", .append_position = append_position_in_tensor, .context = &tile};
    struct mismatches found;
    comparer_compare(&comparison->comparer, &fault->tile->elements, fault->place, &found);
    mismatches_append_text(out, &found, &fault->tile->elements, &names);
}

static void append_fault(struct bytes *out, const struct comparison *comparison, const struct fault *fault) {
    if (fault->type == DPRINT_FINDING_EXTRA) {
        const char *reason =
            comparison->unplaced != 0 ? "it is like no golden tile" : "every golden tile has a better match";
        bytes_printf(out, "A printed tile has no place: %s\n",
                     fault->tile->elements.place.has_page ? "its page is beyond the tensor" : reason);
        append_origin(out, "", fault->tile);
        return;
    }
    const struct tile_shape shape = golden_shape(&comparison->golden, fault->place);
    bytes_printf(out, "Golden tile %zu: ", fault->place);
    if (fault->type == DPRINT_FINDING_WRONG) {
        bytes_printf(out, "%" PRIu64 " of %u elements differ, in ", fault->mismatches, shape.rows * shape.columns);
    } else {
        bytes_printf(out, "%s, at ", fault->type == DPRINT_FINDING_MISSING ? "missing" : "printed twice");
    }
    golden_append_slice(out, &comparison->golden, fault->place);
    bytes_append_char(out, '\n');
    if (fault->type == DPRINT_FINDING_WRONG) {
        append_origin(out, "", fault->tile);
        append_wrong_elements(out, comparison, fault);
    } else if (fault->type == DPRINT_FINDING_REPEATED) {
        append_origin(out, "", fault->other);
        append_origin(out, "", fault->tile);
    } else if (fault->other != NULL) {
        append_origin(out, "the tile before it is from ", fault->other);
    }
    append_ambiguity(out, fault);
}

static void add_finding(struct dprint_diff *diff, const struct comparison *comparison, const struct fault *fault) {
    struct dprint_finding finding = {.type = fault->type, .mismatches = fault->mismatches};
    if (fault->type != DPRINT_FINDING_EXTRA) {
        finding.tile = fault->place;
        finding.element = golden_element(&comparison->golden, fault->place, fault->worst.row, fault->worst.column);
        finding.ambiguous = fault->equals != 0 || fault->fits_elsewhere;
    }
    if (fault->tile != NULL) {
        finding.in_buffer = fault->tile->elements.place.in_buffer;
        finding.buffer = fault->tile->elements.place.buffer;
    }
    diff_add_finding(diff, finding, fault->tile != NULL ? fault->tile->record : NULL);
}

static const char *const fault_words[] = {[DPRINT_FINDING_WRONG] = "with mismatches",
                                          [DPRINT_FINDING_MISSING] = "missing",
                                          [DPRINT_FINDING_REPEATED] = "printed twice",
                                          [DPRINT_FINDING_EXTRA] = "without a place"};

/* With most elements beyond the tolerance, as under a PCC alone, their count says nothing about the place. */
static bool fits_elsewhere(const struct comparison *comparison, const struct fault *fault) {
    if (fault->tile == NULL || fault->place == NO_TILE || fault->tile->elements.place.has_page) {
        return false;
    }
    const struct tile_shape shape = golden_shape(&comparison->golden, fault->place);
    if (2 * fault->mismatches > (uint64_t)shape.rows * shape.columns) {
        return false;
    }
    return comparer_fits_elsewhere(&comparison->comparer, &fault->tile->elements, fault->place, fault->mismatches);
}

static void report_faults(struct dprint_diff *diff, struct comparison *comparison) {
    size_t seen[COUNT_OF(comparison->fault_counts)] = {0};
    if (comparison->faults.count != 0) {
        qsort(comparison->faults.items, comparison->faults.count, sizeof(struct fault), by_type_then_worst);
    }
    VECTOR_FOR(fault, &comparison->faults) {
        size_t number = seen[fault->type]++;
        if (number < SHOWN_FAULTS) {
            fault->fits_elsewhere = fits_elsewhere(comparison, fault);
        }
        add_finding(diff, comparison, fault);
        if (number < SHOWN_FAULTS) {
            append_fault(&diff->text, comparison, fault);
        } else if (number == SHOWN_FAULTS) {
            size_t more = comparison->fault_counts[fault->type] - SHOWN_FAULTS;
            bytes_printf(&diff->text, "And %zu more tile%s %s.\n", more, plural(more), fault_words[fault->type]);
        }
    }
}

static void append_notes(struct bytes *out, const struct comparison *comparison, const struct collection *collection) {
    const size_t copy_size = comparison->copy_size;
    if (copy_size != comparison->golden.tile_count) {
        bytes_printf(out, "The capture has %zu tile%s and the array %zu.\n", copy_size, plural(copy_size),
                     comparison->golden.tile_count);
        collection_append_origins(out, collection);
    }
    if (collection->unseen != 0) {
        bytes_printf(out, "%" PRIu64 " print%s lost or refused, which may be why a tile is missing.\n",
                     collection->unseen, collection->unseen == 1 ? " was" : "s were");
    }
    if (comparison->unplaced != 0) {
        bytes_printf(out,
                     "%zu golden tile%s left over. `exec --tensors values` or DPRINT_TILE(cb, index, page) gives each "
                     "element its place.\n",
                     comparison->free_places, comparison->free_places == 1 ? " is" : "s are");
    }
}

const char *golden_scope(const struct difference *difference) {
    return difference->unlike_specials != 0 ? " among the finite elements" : "";
}

void golden_append_correlation(struct bytes *out, const struct difference *difference) {
    const double correlation = difference_correlation(difference);
    if (isnan(correlation)) {
        bytes_append_string(
            out, "PCC:           undefined, since a side is constant or has no finite values; the elements decide\n");
    } else {
        bytes_printf(out, "PCC:           %.6f%s\n", correlation, golden_scope(difference));
    }
}

static void append_totals(struct bytes *out, const struct comparison *comparison) {
    const struct difference *total = &comparison->total;
    const struct tolerance *tolerance = comparison->comparer.tolerance;
    bytes_printf(out, "Tiles:         %zu compared", comparison->compared);
    for (size_t type = 0; type < COUNT_OF(comparison->fault_counts); type++) {
        if (type == DPRINT_FINDING_WRONG || comparison->fault_counts[type] != 0) {
            bytes_printf(out, ", %zu %s", comparison->fault_counts[type], fault_words[type]);
        }
    }
    bytes_printf(out, "\nElements:      %" PRIu64 " of %" PRIu64 " beyond atol %g and rtol %g", total->mismatches,
                 total->elements, tolerance->absolute, tolerance->relative);
    if (total->unlike_specials != 0) {
        bytes_printf(out, "; %" PRIu64 " with a NaN or infinity on one side", total->unlike_specials);
    }
    /* The tiles that have a place are the better ones, so their figures would flatter. */
    if (comparison->unplaced != 0) {
        bytes_append_string(out, "\nPCC:           not known, since some tiles have no place\n");
        return;
    }
    bytes_printf(out, "\nLargest error: %g%s", total->largest_error, golden_scope(total));
    if (total->largest_error != 0) {
        bytes_printf(out, ", in golden tile %zu at ", comparison->largest_place);
        golden_append_position(
            out, &comparison->golden,
            golden_element(&comparison->golden, comparison->largest_place, total->largest_row, total->largest_column));
    }
    bytes_append_char(out, '\n');
    golden_append_correlation(out, total);
}

static const char *outcome_of(const struct comparison *comparison, bool agrees, bool are_tapped) {
    const bool has_mismatches = comparison->total.mismatches != 0;
    if (!agrees && comparison->unplaced != 0 && !comparison->comparer.tolerance->by_elements) {
        return "not known";
    }
    if (are_tapped) {
        return !agrees          ? "the pushed pages differ"
               : has_mismatches ? "the pushed pages pass by PCC"
                                : "the pushed pages match";
    }
    return !agrees ? "differs" : has_mismatches ? "passes by PCC, in spite of the mismatches above" : "matches";
}

static void report_outcome(struct dprint_diff *diff, const struct comparison *comparison, bool are_tapped) {
    bool is_complete = comparison->faults.count == comparison->fault_counts[DPRINT_FINDING_WRONG];
    diff->agrees = is_complete && difference_passes(&comparison->total, comparison->comparer.tolerance);
    diff->figures = comparison->unplaced == 0 ? difference_figures(&comparison->total) : UNKNOWN_FIGURES;
    if (diff->agrees && comparison->without_page > 1 && comparison->golden.tile_count > 1) {
        bytes_append_string(&diff->text,
                            "Places:        found by content, so tiles that have changed places pass too\n");
    }
    bytes_printf(&diff->text, "Verdict:       %s\n", outcome_of(comparison, diff->agrees, are_tapped));
    if (diff->agrees && are_tapped) {
        bytes_append_string(&diff->text, TAPS_CAVEAT "\n");
    }
}

void golden_report(struct dprint_diff *diff, struct comparison *comparison, const struct collection *collection) {
    report_faults(diff, comparison);
    append_notes(&diff->text, comparison, collection);
    append_totals(&diff->text, comparison);
    report_outcome(diff, comparison, collection->tiles.items[0].elements.place.tapped);
}
