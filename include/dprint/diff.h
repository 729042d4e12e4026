/*
 * Compares a capture's tensors or tiles with a golden tensor, or one run with another:
 *
 *     struct dprint_diff_input run = {.size = sizeof run, .capture_path = "run.dplog"};
 *     struct dprint_diff *diff = dprint_diff_npy(&run, "golden.npy", NULL, &error);
 *     if (diff != NULL && !dprint_diff_agrees(diff)) {
 *         fputs(dprint_diff_text(diff), stdout);
 *     }
 *     dprint_diff_destroy(diff);
 *
 * Time and memory grow in step with the number of tiles and tensors. Of the tensors' elements, it holds one tensor for
 * each capture and at most 64 MiB more. A result does not change, so any thread may read it.
 */
#ifndef DPRINT_DIFF_H
#define DPRINT_DIFF_H

#include <dprint/filter.h>
#include <dprint/tensor.h>

/* The result of a comparison. */
struct dprint_diff;

/* One side of a comparison. Set `size` to sizeof. */
struct dprint_diff_input {
    size_t size;
    const char *capture_path;     /* "-" is standard input */
    struct dprint_filter *filter; /* null keeps every record. It stays the caller's; each input needs a fresh one */
};

/* An array in memory, in C order and without gaps. Set `size` to sizeof. It is not used after the call. */
struct dprint_tensor {
    size_t size;
    const void *data;
    const char *dtype; /* as NumPy's dtype.str: "<f4", "|u1" and so on; "<V2" is bfloat16 */
    size_t dimensions;
    const size_t *shape;
};

/*
 * When values count as equal. Set `size` to sizeof. With all else zero, or with no options, they must be the same.
 * A golden value also counts as what the tile's format keeps of it. NaN equals NaN.
 */
struct dprint_diff_options {
    size_t size;
    double atol, rtol;  /* an element passes within atol + rtol * abs(expected) */
    bool has_pcc;       /* the Pearson correlation decides instead; elements only where it cannot */
    double pcc;         /* the lowest that passes */
    bool also_elements; /* with `has_pcc`: every element must pass too */

    /* Takes the share of the work that is done, now and then. It may be null. */
    void (*on_progress)(void *context, double share);
    void *context;
};

/*
 * Compares the golden tensor with the recorded results that have its shape: with those that the filter chooses by their
 * op, or else with the last. The parts on several chips may each be the whole, or be joined along one dimension.
 *
 * Without such a result, or with a filter on buffers, cores or kernels, it finds each whole tile of the capture in the
 * golden tensor, and compares the two. A tile's place is the page that the kernel gave, or else follows from its
 * content. The last two dimensions are cut into tiles; padding is not compared.
 *
 * `options` may be null. The caller destroys the result. Returns null with DPRINT_ERROR_USAGE for a tensor or an option
 * that cannot be used, and with DPRINT_ERROR_DATA if the capture is damaged, has no tile, or has over 1 GiB of them.
 */
DPRINT_API struct dprint_diff *dprint_diff_tensor(const struct dprint_diff_input *run,
                                                  const struct dprint_tensor *golden,
                                                  const struct dprint_diff_options *options,
                                                  struct dprint_error *error);

/* The same for a tensor in a .npy file. */
DPRINT_API struct dprint_diff *dprint_diff_npy(const struct dprint_diff_input *run, const char *golden_path,
                                               const struct dprint_diff_options *options, struct dprint_error *error);

/*
 * Lines up the ttnn calls of two runs, and compares their tensors. It reads a capture again for the elements, so one
 * that needs that must be a file. A filter chooses the tensors that count, and their inputs are judged all the same.
 *
 * It also compares each RISC's prints and each tapped buffer's tiles with those of the other run, in order. Times, op
 * ids and the order between RISCs do not count. The options apply to tiles and other arrays, with `a` as the expected
 * side. Runs do not agree if one has a gap, or has a hang or another failure that the other lacks.
 *
 * It fails as above, and with DPRINT_ERROR_DATA if over 1 GiB of records have to wait for their counterparts.
 */
DPRINT_API struct dprint_diff *dprint_diff_runs(const struct dprint_diff_input *a, const struct dprint_diff_input *b,
                                                const struct dprint_diff_options *options, struct dprint_error *error);

DPRINT_API bool dprint_diff_agrees(const struct dprint_diff *diff);

/* The report for people, in whole lines. The result owns it. */
DPRINT_API const char *dprint_diff_text(const struct dprint_diff *diff);

/* Writes the whole result as one JSON object (docs/json.md), as dprint_record_json() does a record. */
DPRINT_API size_t dprint_diff_json(const struct dprint_diff *diff, char *text, size_t capacity);

struct dprint_diff_figures {
    double pcc;           /* of the finite elements. NaN if a side is constant, or if it is not known */
    double largest_error; /* likewise. If it is NaN, no elements were compared, and the counts are zero */
    uint64_t elements;
    uint64_t mismatches; /* beyond atol and rtol */
    uint64_t not_finite; /* those of them with a NaN or an infinity on one side */
};

/* Those of the golden tensor. Between runs, those of all tensors together, with the lowest PCC. The result owns them.
 */
DPRINT_API const struct dprint_diff_figures *dprint_diff_figures(const struct dprint_diff *diff);

/* The call of a tensor, as in struct dprint_recorded_tensor. A text that is not known is empty. */
struct dprint_tensor_maker {
    uint32_t process, op;
    const char *op_name, *call, *line, *callers, *label, *dtype;
    enum dprint_tensor_role role;
    uint32_t index;
};

/* A tensor on all of its chips. Later versions may add members. */
struct dprint_compared_tensor {
    struct dprint_tensor_maker expected; /* in run A. Against a golden tensor, it is zeroed */
    struct dprint_tensor_maker actual;
    uint32_t dimensions;
    uint32_t shape[DPRINT_MAX_DIMENSIONS]; /* on one chip */
    bool is_equal, passes;
    bool departs;  /* between runs: it does not pass, and no input accounts for that */
    bool is_first; /* it is the one that the text describes */
    struct dprint_diff_figures figures;
    uint64_t worst_element; /* if it has mismatches: an index in C order, on that chip */
    uint32_t worst_chip;
};

/* Returns one tensor, in the order of the run, or null after the last. The result owns it. */
DPRINT_API const struct dprint_compared_tensor *dprint_diff_compared(const struct dprint_diff *diff, size_t index);

/* Findings are about tiles and prints. */
enum dprint_finding_type {
    /* Against a golden tensor. `tile` counts the tensor's tiles, as a page number does. */
    DPRINT_FINDING_WRONG = 0,    /* it has elements beyond the tolerance, even if the PCC lets them pass */
    DPRINT_FINDING_MISSING = 1,  /* it was not printed, so it has no RISC */
    DPRINT_FINDING_REPEATED = 2, /* it was printed again */
    DPRINT_FINDING_EXTRA = 3,    /* a printed tile has no place in the tensor; `tile` and `element` are zero */
    /* Between runs. */
    DPRINT_FINDING_TAP = 4,   /* a buffer's first tile that differs in an op; `tile` is its number in the buffer */
    DPRINT_FINDING_PRINT = 5, /* a RISC's first print that differs; `tile` counts its prints from zero */
};

/* Later versions may add members and enumerators. */
struct dprint_finding {
    enum dprint_finding_type type;
    struct dprint_core core;
    const char *risc_name; /* null if there is no RISC; then `core` and `op` are zero */
    uint32_t op;
    bool in_buffer;
    uint32_t buffer;
    uint64_t tile;
    uint64_t element; /* the worst one, or else the tile's first, counted in C order: in the tensor, or in the tile */
    uint64_t mismatches; /* elements beyond the tolerance */
    bool ambiguous;      /* the tile's place in the tensor could be another */
    uint32_t process;    /* whose op it is, as in a record */
};

/*
 * Returns one finding, or null after the last. The result owns it. They come in the order of the text, which shows only
 * the first few: wrong tiles with the worst first, and between runs the earliest op first.
 */
DPRINT_API const struct dprint_finding *dprint_diff_finding(const struct dprint_diff *diff, size_t index);

/* It takes null. */
DPRINT_API void dprint_diff_destroy(struct dprint_diff *diff);

#endif
