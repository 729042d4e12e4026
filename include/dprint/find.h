/*
 * Tells which op made a NaN or an infinity. Kernels that `tt-dprint exec --find` has built send the first such tile of
 * each circular buffer, on every core. A finder gathers those records, and keeps the first of each op. It leaves
 * out an op that had the value only in buffers which its compute kernel reads back:
 *
 *     for each record:
 *         if (!dprint_finder_take(finder, record)) { show the record }
 *     for (size_t i = 0; dprint_finder_get(finder, i, &find); i++) { puts(find.text); }
 *
 * One finder serves one server or reader, and one thread at a time.
 */
#ifndef DPRINT_FIND_H
#define DPRINT_FIND_H

#include <dprint/record.h>

struct dprint_finder;

/* One op that held a wanted value. The pointers are valid until the finder's next call. */
struct dprint_find {
    const struct dprint_record *record; /* the op's first such tile or page */
    const char *text;                   /* a message that names the op, the place and the elements */
    bool made;                          /* the value is in the op's results, and was in none of its inputs */
    bool is_first;                      /* no earlier op of its process held such a value */
};

/* Returns null, with the error filled in, if memory ran out. Free it with dprint_finder_destroy(). */
DPRINT_API struct dprint_finder *dprint_finder_create(struct dprint_error *error);

/*
 * Give it every record, so that it also learns of gaps. Returns true if the record is a find, which the finder has now
 * dealt with. If memory runs out it returns false, and the caller can still show the record.
 */
DPRINT_API bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record);

/* Give it each record that a filter rules out. If that is a find, its op is not said to have made the value. */
DPRINT_API void dprint_finder_leave_out(struct dprint_finder *finder, const struct dprint_record *record);

/*
 * Call it after the last record. Gives the op with this index, or returns false. The ops go by rank and process, and
 * then by their ids, or by time if ids repeat. An op comes twice if what it did on one chip differs from another.
 */
DPRINT_API bool dprint_finder_get(struct dprint_finder *finder, size_t index, struct dprint_find *find);

/* It takes null. */
DPRINT_API void dprint_finder_destroy(struct dprint_finder *finder);

#endif
