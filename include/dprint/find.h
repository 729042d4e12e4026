/*
 * Tells which call made a NaN or an infinity, from the tensors that `tt-dprint exec --find` has recorded. It also tells
 * of a tap that has met a page outside its buffer.
 *
 *     for each record:
 *         if (!dprint_finder_take(finder, record)) { show the record }
 *     for (size_t i = 0; dprint_finder_get(finder, i, &find); i++) { puts(find.text); }
 *     fputs(dprint_finder_summary(finder), stdout);
 *
 * One finder serves one server or reader, and one thread at a time.
 */
#ifndef DPRINT_FIND_H
#define DPRINT_FIND_H

#include <dprint/record.h>

struct dprint_finder;

/* A failure of the run. The pointers are valid until the finder is destroyed. */
struct dprint_find {
    const struct dprint_record *record; /* the tensor, without its elements; or the page */
    const char *text;                   /* a message that names the op, the place and the elements */
    bool made;                          /* the value is in the call's result, and its inputs do not account for it */
};

/* Returns null, with the error filled in, if memory ran out. Free it with dprint_finder_destroy(). */
DPRINT_API struct dprint_finder *dprint_finder_create(struct dprint_error *error);

/* Give it every record. Returns true if the record is there only for the finder, and so is not to be shown. */
DPRINT_API bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record);

/* Give it each record that a filter rules out. That gives no find, but tells where a later tensor's values came from.
 */
DPRINT_API void dprint_finder_leave_out(struct dprint_finder *finder, const struct dprint_record *record);

/*
 * Gives the find with this index, or returns false. A find is there as soon as its record has been taken, and never
 * changes. A line of the script gives one find in each process or test, and only the first ten lines do.
 */
DPRINT_API bool dprint_finder_get(struct dprint_finder *finder, size_t index, struct dprint_find *find);

/*
 * Call it after the last record. Returns whole lines about what the finds leave out, such as the calls that passed a
 * value on. They are empty for a healthy run, and valid until the finder's next call.
 */
DPRINT_API const char *dprint_finder_summary(struct dprint_finder *finder);

/* It takes null. */
DPRINT_API void dprint_finder_destroy(struct dprint_finder *finder);

#endif
