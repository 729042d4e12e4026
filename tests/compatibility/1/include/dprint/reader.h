/* An iterator over the records of one capture, or of several merged. One thread at a time may use a reader. */
#ifndef DPRINT_READER_H
#define DPRINT_READER_H

#include <dprint/record.h>

struct dprint_reader;

/* Set `size` to sizeof; zero is every other member's default. */
struct dprint_reader_options {
    size_t size;
    bool follow;       /* the captures may still be growing */
    bool sort_by_time; /* instead of the order in which the server met the records */
};

enum dprint_next {
    DPRINT_NEXT_RECORD = 0,
    DPRINT_NEXT_END = 1,
    DPRINT_NEXT_PENDING = 2, /* only when following: call again later */
    DPRINT_NEXT_FAILED = 3,  /* instead of the end, after every record that could be read */
};

/* The path "-" is standard input. `options` may be null. Returns null on failure. */
DPRINT_API struct dprint_reader *dprint_reader_open(const char *const *paths, size_t count,
                                                    const struct dprint_reader_options *options,
                                                    struct dprint_error *error);

/* The record belongs to the reader, until the next call. */
DPRINT_API enum dprint_next dprint_reader_next(struct dprint_reader *reader, const struct dprint_record **record,
                                               struct dprint_error *error);

/* The share of the files' bytes read so far, from 0 to 1; zero if their size is not known. */
DPRINT_API double dprint_reader_progress(const struct dprint_reader *reader);

/* Takes null. */
DPRINT_API void dprint_reader_close(struct dprint_reader *reader);

#endif
