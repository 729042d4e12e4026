/* The public calls. */
#include "decoder/diff/diff.h"

#include "decoder/arch/arch.h"
#include "decoder/tile/elements_text.h"
#include "util/utf8.h"

bool diff_input_next(const struct diff_input *input, const struct record **record, struct dprint_error *error) {
    for (;;) {
        const struct dprint_record *view = NULL;
        enum dprint_next next = dprint_reader_next(input->reader, &view, error);
        if (next != DPRINT_NEXT_RECORD) {
            *record = NULL;
            return next != DPRINT_NEXT_FAILED;
        }
        if (input->filter == NULL || dprint_filter_keeps(input->filter, view)) {
            *record = record_of(view);
            return true;
        }
    }
}

/* A source's name dies with its reader. There are only a few different ones. */
static const char *keep_risc_name(struct dprint_diff *diff, const char *name) {
    VECTOR_FOR(kept, &diff->risc_names) {
        if (strcmp(*kept, name) == 0) {
            return *kept;
        }
    }
    char *copy = strdup(name);
    if (copy == NULL || !VECTOR_PUSH(&diff->risc_names, copy)) {
        free(copy);
        diff->findings.failed = true;
        return NULL;
    }
    return copy;
}

void diff_add_finding(struct dprint_diff *diff, struct dprint_finding finding, const struct record *record) {
    if (record != NULL) {
        finding.core = record->view.source->core;
        finding.risc_name = keep_risc_name(diff, record->view.source->risc_name);
        finding.op = record->view.op;
    }
    VECTOR_PUSH(&diff->findings, finding);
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
    char name[256];
    dprint_record_op_text(&record->view, name, sizeof name);
    utf8_append_printable(out, *name != 0 ? name : "a launch without an op id");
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

static bool read_options(const struct dprint_diff_options *given, struct tolerance *tolerance,
                         struct dprint_error *error) {
    struct dprint_diff_options options;
    if (!options_copy(&options, sizeof options, given, error)) {
        return false;
    }
    *tolerance = (struct tolerance){.absolute = options.atol,
                                    .relative = options.rtol,
                                    .by_elements = !options.has_pcc || options.also_elements,
                                    .by_correlation = options.has_pcc,
                                    .correlation = options.pcc};
    bool is_valid = options.atol >= 0 && options.rtol >= 0 && options.pcc >= 0 && options.pcc <= 1; /* and no NaN */
    if (!is_valid) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "atol and rtol must not be negative, and pcc lies from 0 to 1");
    }
    return true;
}

static bool open_input(struct diff_input *input, const struct dprint_diff_input *given, struct dprint_error *error) {
    struct dprint_diff_input chosen;
    if (!options_copy(&chosen, sizeof chosen, given, error)) {
        return false;
    }
    if (chosen.capture_path == NULL) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "no capture is named");
    }
    *input = (struct diff_input){.reader = dprint_reader_open(&chosen.capture_path, 1, NULL, error),
                                 .name = chosen.capture_path,
                                 .filter = chosen.filter};
    return input->reader != NULL;
}

static struct dprint_diff *create_result(struct dprint_error *error) {
    struct dprint_diff *diff = calloc(1, sizeof *diff);
    if (diff == NULL) {
        fail_memory(error);
    }
    return diff;
}

/* Returns the result, or destroys it. */
static struct dprint_diff *finish_result(struct dprint_diff *diff, bool ok, struct dprint_error *error) {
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

static struct dprint_diff *diff_array(const struct dprint_diff_input *run, const struct npy *golden,
                                      const struct dprint_diff_options *options, struct dprint_error *error) {
    struct tolerance tolerance;
    struct diff_input input = {0};
    struct dprint_diff *diff = create_result(error);
    bool ok = diff != NULL && read_options(options, &tolerance, error) && open_input(&input, run, error) &&
              diff_tensor(&input, golden, &tolerance, diff, error);
    dprint_reader_close(input.reader);
    return finish_result(diff, ok, error);
}

struct dprint_diff *dprint_diff_tensor(const struct dprint_diff_input *run, const struct dprint_tensor *golden,
                                       const struct dprint_diff_options *options, struct dprint_error *error) {
    struct dprint_tensor tensor;
    struct npy array;
    if (!options_copy(&tensor, sizeof tensor, golden, error)) {
        return NULL;
    }
    if (!npy_view(&array, tensor.data, tensor.dtype, tensor.shape, tensor.dimensions, error)) {
        fail_within(error, "the golden tensor");
        return NULL;
    }
    return diff_array(run, &array, options, error);
}

struct dprint_diff *dprint_diff_npy(const struct dprint_diff_input *run, const char *golden_path,
                                    const struct dprint_diff_options *options, struct dprint_error *error) {
    struct npy array;
    struct bytes contents = {0};
    struct dprint_diff *diff = NULL;
    if (npy_load(&array, golden_path, &contents, error)) {
        diff = diff_array(run, &array, options, error);
    }
    bytes_free(&contents);
    return diff;
}

struct dprint_diff *dprint_diff_runs(const struct dprint_diff_input *a, const struct dprint_diff_input *b,
                                     const struct dprint_diff_options *options, struct dprint_error *error) {
    struct tolerance tolerance;
    struct diff_input inputs[2] = {0};
    struct dprint_diff *diff = create_result(error);
    bool ok = diff != NULL && read_options(options, &tolerance, error) && open_input(&inputs[0], a, error) &&
              open_input(&inputs[1], b, error);
    if (ok && inputs[0].filter != NULL && inputs[0].filter == inputs[1].filter) {
        ok = dprint_fail(error, DPRINT_ERROR_USAGE, "each run needs a filter of its own");
    }
    ok = ok && diff_runs(inputs, &tolerance, diff, error);
    dprint_reader_close(inputs[0].reader);
    dprint_reader_close(inputs[1].reader);
    return finish_result(diff, ok, error);
}

bool dprint_diff_agrees(const struct dprint_diff *diff) {
    return diff->agrees;
}

const char *dprint_diff_text(const struct dprint_diff *diff) {
    return diff->text.data;
}

const struct dprint_finding *dprint_diff_finding(const struct dprint_diff *diff, size_t index) {
    return index < diff->findings.count ? &diff->findings.items[index] : NULL;
}

void dprint_diff_destroy(struct dprint_diff *diff) {
    if (diff == NULL) {
        return;
    }
    VECTOR_FOR(name, &diff->risc_names) {
        free(*name);
    }
    VECTOR_FREE(&diff->risc_names);
    VECTOR_FREE(&diff->findings);
    bytes_free(&diff->text);
    free(diff);
}
