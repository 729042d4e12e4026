/*
 * Compares a capture's tiles with a golden tensor, or one run with another:
 *
 *     struct dprint_diff_input run = {.size = sizeof run, .capture_path = "run.dplog"};
 *     struct dprint_diff *diff = dprint_diff_npy(&run, "golden.npy", NULL, &error);
 *     if (diff != NULL && !dprint_diff_agrees(diff)) {
 *         fputs(dprint_diff_text(diff), stdout);
 *     }
 *     dprint_diff_destroy(diff);
 *
 * Time and memory grow in step with the number of tiles. A result does not change, so any thread may read it.
 */
#ifndef DPRINT_DIFF_H
#define DPRINT_DIFF_H

#include <dprint/filter.h>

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
};

/*
 * Finds each whole tile of the capture in the golden tensor, and compares the two. A tile's place is the page that the
 * kernel gave, or else follows from its content. The last two dimensions are cut into tiles; padding is not compared.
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
 * Compares each RISC's prints and each tapped buffer's tiles with those of the other run, in order. Times, op ids and
 * the order between RISCs do not count. The options apply to tiles and other arrays, with `a` as the expected side.
 * Runs do not agree if one has a gap, or has a hang or another failure that the other lacks.
 *
 * It fails as above, and with DPRINT_ERROR_DATA if over 1 GiB of records have to wait for their counterparts.
 */
DPRINT_API struct dprint_diff *dprint_diff_runs(const struct dprint_diff_input *a, const struct dprint_diff_input *b,
                                                const struct dprint_diff_options *options, struct dprint_error *error);

DPRINT_API bool dprint_diff_agrees(const struct dprint_diff *diff);

/* The report for people, in whole lines. The result owns it. */
DPRINT_API const char *dprint_diff_text(const struct dprint_diff *diff);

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
