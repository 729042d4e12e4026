/*
 * A reader iterates over the records of one capture, or of several that it merges by host time. Its memory does not
 * grow with the number of records. One thread at a time may use a reader. Of several captures, the hangs that
 * overlap come as one record, once the other captures have hung or ended too.
 *
 *     struct dprint_reader *reader = dprint_reader_open(&path, 1, NULL, &error);
 *     const struct dprint_record *record;
 *     while (dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD) ...
 *     dprint_reader_close(reader);
 */
#ifndef DPRINT_READER_H
#define DPRINT_READER_H

#include <dprint/record.h>

struct dprint_reader;

/* Set `size` to its sizeof. Zero is the default of every other member. */
struct dprint_reader_options {
    size_t size;
    bool follow;       /* the captures may still be growing, so running out of bytes is no failure */
    bool sort_by_time; /* instead of the order in which the server met the records */
};

enum dprint_next {
    DPRINT_NEXT_RECORD = 0,
    DPRINT_NEXT_END = 1,
    DPRINT_NEXT_PENDING = 2, /* only when following: there is nothing new, so call again later */
    DPRINT_NEXT_FAILED = 3,  /* instead of the end, after every record that could be read */
};

/*
 * Returns a reader, which the caller closes. The path "-" is standard input, and `options` may be null.
 * Fails with DPRINT_ERROR_USAGE if a file cannot be opened. What is in the files shows only when they are read.
 */
DPRINT_API struct dprint_reader *dprint_reader_open(const char *const *paths, size_t count,
                                                    const struct dprint_reader_options *options,
                                                    struct dprint_error *error);

/*
 * Gives the next record, which the reader owns and which is valid until the next call.
 * DPRINT_NEXT_FAILED comes with DPRINT_ERROR_DATA for a file that is cut short, damaged or no capture, and with
 * DPRINT_ERROR_GROWING if all that is wrong is that a server is still writing it.
 */
DPRINT_API enum dprint_next dprint_reader_next(struct dprint_reader *reader, const struct dprint_record **record,
                                               struct dprint_error *error);

/*
 * Lets a series of plain prints come as one record of the type DPRINT_RECORD_BUNDLE, which is several times faster. A
 * printer takes such records. A reader that sorts gives none.
 */
DPRINT_API void dprint_reader_allow_bundles(struct dprint_reader *reader);

/* What a capture says about its run. Later versions may add members. */
struct dprint_origin {
    uint32_t rank;
    uint32_t chip_count; /* one more than the highest number of a chip */
    const char *host;
    const char *version; /* of the server */
    int64_t start_ns;    /* since 1970 */

    /* Texts for people. Each is null if the capture does not have it. */
    const char *command;   /* the command line */
    const char *selection; /* the variables that chose whose prints were captured */
    const char *filter;    /* the options that made kernels print less */
    const char *ending;    /* how the run ended */
    const char *unseen;    /* the chips that could not be served, as in "4, 5" */
};

/*
 * Returns what has been read so far about the capture with this index among the paths, so the ending is there only
 * after the last record. Returns null if nothing has been. The result is valid until the next dprint_reader_next().
 */
DPRINT_API const struct dprint_origin *dprint_reader_origin(struct dprint_reader *reader, size_t capture);

/*
 * Returns the architecture of a capture's chip, as in "wormhole", and gives its nominal clock. Returns null if no such
 * chip has been read. The name is valid until the next dprint_reader_next().
 */
DPRINT_API const char *dprint_reader_chip(const struct dprint_reader *reader, size_t capture, uint32_t chip,
                                          uint64_t *clock_hz);

/* Returns the share of the files' bytes read so far, from 0 to 1. It is zero if their size is not known. */
DPRINT_API double dprint_reader_progress(const struct dprint_reader *reader);

/* It takes null. */
DPRINT_API void dprint_reader_close(struct dprint_reader *reader);

#endif
