#include "decoder/diff/result.h"

#include "decoder/arch/arch.h"
#include "decoder/output/output.h"
#include "decoder/tile/elements_text.h"
#include "util/utf8.h"

struct dprint_diff *diff_create(struct dprint_error *error) {
    struct dprint_diff *diff = calloc(1, sizeof *diff);
    if (diff == NULL) {
        fail_memory(error);
        return NULL;
    }
    diff->figures = UNKNOWN_FIGURES;
    return diff;
}

const char *diff_keep_text(struct dprint_diff *diff, const char *text) {
    const void *kept = map_slot(&diff->texts, text, strlen(text) + 1, 0);
    diff->text.failed |= kept == NULL;
    return kept != NULL ? map_key(kept) : "";
}

void diff_add_tensor(struct dprint_diff *diff, const struct dprint_compared_tensor *tensor) {
    struct dprint_diff_figures *total = &diff->figures;
    const struct dprint_diff_figures *own = &tensor->figures;
    if (diff->tensors.count == 0 || isnan(own->largest_error)) {
        *total = *own;
    } else if (!isnan(total->largest_error)) {
        /* The equal tensors' PCC of 1 must not stand for one that has none. */
        const bool lacks_pcc = isnan(own->pcc) || isnan(total->pcc);
        total->pcc = lacks_pcc ? NAN : fmin(total->pcc, own->pcc);
        total->largest_error = fmax(total->largest_error, own->largest_error);
        total->elements += own->elements;
        total->mismatches += own->mismatches;
        total->not_finite += own->not_finite;
    }
    diff->text.failed |= !VECTOR_PUSH(&diff->tensors, *tensor);
}

void diff_add_finding(struct dprint_diff *diff, struct dprint_finding finding, const struct record *record) {
    if (record != NULL) {
        finding.core = record->view.source->core;
        finding.risc_name = diff_keep_text(diff, record->view.source->risc_name);
        finding.process = record->view.process;
        finding.op = record->view.op;
    }
    VECTOR_PUSH(&diff->findings, finding);
}

struct dprint_diff *diff_finish(struct dprint_diff *diff, bool ok, struct dprint_error *error) {
    if (ok) {
        bytes_string(&diff->text); /* adds the NUL */
        if (!diff->text.failed && !diff->findings.failed) {
            return diff;
        }
        fail_memory(error);
    }
    dprint_diff_destroy(diff);
    return NULL;
}

int source_compare_places(const struct dprint_source *a, const struct dprint_source *b) {
    const uint32_t left[] = {a->core.chip, a->core.type, a->core.y, a->core.x, a->risc};
    const uint32_t right[] = {b->core.chip, b->core.type, b->core.y, b->core.x, b->risc};
    for (size_t i = 0; i < COUNT_OF(left); i++) {
        if (left[i] != right[i]) {
            return compare_numbers(left[i], right[i]);
        }
    }
    return 0;
}

void record_append_op_name(struct bytes *out, const struct record *record) {
    if (record->view.op != 0) {
        record_append_op(out, &record->view);
    } else {
        bytes_append_string(out, "a launch without an op id");
    }
}

void record_append_tile_origin(struct bytes *out, const struct record *record, const struct elements *elements) {
    bytes_printf(out, "%s, ", risc_name(record->view.source->core, record->view.source->risc_name).text);
    if (record->view.op != 0) {
        record_append_op_name(out, record);
        bytes_append_string(out, ", ");
    }
    utf8_append_printable(out, record->site->view.file);
    bytes_printf(out, ":%u, ", record->site->view.line);
    tile_append_name(out, elements);
}

bool dprint_diff_agrees(const struct dprint_diff *diff) {
    return diff->agrees;
}

const char *dprint_diff_text(const struct dprint_diff *diff) {
    return diff->text.data;
}

const struct dprint_diff_figures *dprint_diff_figures(const struct dprint_diff *diff) {
    return &diff->figures;
}

const struct dprint_compared_tensor *dprint_diff_compared(const struct dprint_diff *diff, size_t index) {
    return index < diff->tensors.count ? &diff->tensors.items[index] : NULL;
}

const struct dprint_finding *dprint_diff_finding(const struct dprint_diff *diff, size_t index) {
    return index < diff->findings.count ? &diff->findings.items[index] : NULL;
}

void dprint_diff_destroy(struct dprint_diff *diff) {
    if (diff == NULL) {
        return;
    }
    map_free(&diff->texts);
    VECTOR_FREE(&diff->tensors);
    VECTOR_FREE(&diff->findings);
    bytes_free(&diff->text);
    free(diff);
}
