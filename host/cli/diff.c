#include <stdlib.h>
#include <strings.h>

#include "decoder/analysis/diff.h"
#include "host/cli/commands.h"
#include "host/cli/filter.h"
#include "host/cli/say.h"

struct side {
    struct diff_input input;
    struct filter filter;
};

static bool keep(void *filter, const struct dprint_record *record) {
    return filter_keeps(filter, record);
}

static bool open_side(struct side *side, const char *path, const struct arguments *arguments,
                      const struct dprint_selection *selection, struct dprint_error *error) {
    side->input = (struct diff_input){.name = path, .keep = keep, .context = &side->filter};
    return filter_open(&side->filter, arguments, selection, error) &&
           (side->input.reader = dprint_reader_open(&path, 1, NULL, error)) != NULL;
}

static bool is_npy(const char *path) {
    const char *suffix = strrchr(path, '.');
    return suffix != NULL && strcasecmp(suffix, ".npy") == 0;
}

static bool read_threshold(const struct arguments *arguments, enum option_id id, double maximum, double *value,
                           bool *given, struct dprint_error *error) {
    const char *text = option_value(arguments, id);
    *given |= text != NULL;
    return text == NULL || parse_real(option_name(id), text, maximum, value, error);
}

static bool read_tolerance(const struct arguments *arguments, struct tolerance *tolerance, struct dprint_error *error) {
    const double any = 1e300;
    return read_threshold(arguments, OPTION_PCC, 1, &tolerance->correlation, &tolerance->by_correlation, error) &&
           read_threshold(arguments, OPTION_ATOL, any, &tolerance->absolute, &tolerance->by_elements, error) &&
           read_threshold(arguments, OPTION_RTOL, any, &tolerance->relative, &tolerance->by_elements, error);
}

static bool compare(const struct arguments *arguments, const struct dprint_selection *selection, struct side sides[2],
                    struct bytes *report, bool *agree, struct dprint_error *error) {
    bool golden_first = is_npy(arguments->operands[0]);
    const char *capture = arguments->operands[golden_first];
    const char *other = arguments->operands[!golden_first];
    struct tolerance tolerance = {0};
    if (!read_tolerance(arguments, &tolerance, error) || !open_side(&sides[0], capture, arguments, selection, error)) {
        return false;
    }
    if (!is_npy(other)) {
        if (tolerance.by_correlation || tolerance.by_elements) {
            return dprint_fail(error, DPRINT_ERROR_USAGE,
                               "--pcc, --atol and --rtol are for a .npy file. Two captures must agree exactly");
        }
        return open_side(&sides[1], other, arguments, selection, error) &&
               diff_captures((struct diff_input[]){sides[0].input, sides[1].input}, report, agree, error);
    }
    struct npy golden;
    struct bytes contents = {0};
    tolerance.by_elements |= !tolerance.by_correlation;
    bool ok = npy_load(&golden, other, &contents, error) &&
              diff_tiles(&sides[0].input, &golden, &tolerance, report, agree, error);
    bytes_free(&contents);
    return ok;
}

int command_diff(const struct arguments *arguments) {
    struct side sides[2] = {0};
    struct bytes report = {0};
    struct dprint_error error;
    bool agree = false;
    struct dprint_selection *selection = dprint_selection_create(arguments->environment, &error);
    bool ok = selection != NULL && compare(arguments, selection, sides, &report, &agree, &error);
    if (ok) {
        say_warnings(&selection->warnings);
        fputs(bytes_string(&report), stdout);
    }
    for (struct side *side = sides; side < sides + COUNT_OF(sides); side++) {
        dprint_reader_close(side->input.reader);
        filter_free(&side->filter);
    }
    dprint_selection_destroy(selection);
    bytes_free(&report);
    return !ok ? say_failure(&error) : agree ? STATUS_DONE : STATUS_FAILED;
}
