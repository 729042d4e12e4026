/*
 * A filter chooses records by their place, op, kernel or source file:
 *
 *     struct dprint_filter *filter = dprint_filter_create(&error);
 *     dprint_filter_add(filter, "core", "(0,0)-(1,1)", &error);
 *     dprint_filter_add(filter, "op", "3,10-12,SDPA*", &error);
 *     if (dprint_filter_keeps(filter, record)) ...
 *
 * A filter remembers what it has decided for each source, so use it with the records of only one server or reader, and
 * from one thread at a time.
 */
#ifndef DPRINT_FILTER_H
#define DPRINT_FILTER_H

#include <dprint/record.h>

struct dprint_filter;
struct dprint_selection; /* see <dprint/server.h> */

/* Returns a filter that keeps everything, or null if memory ran out. The caller destroys it. */
DPRINT_API struct dprint_filter *dprint_filter_create(struct dprint_error *error);

/*
 * Adds a condition. A record must meet the conditions of every key, and any one of the values given for a key.
 *
 *     rank, chip       numbers and ranges, as in "0,2-3"
 *     process          likewise. Each process numbers its ops anew, so this tells ops with one id apart
 *     core, eth-core   cores, as in TT_METAL_DPRINT_CORES. With only one of the two, other types of core are left out
 *     risc             RISCs, as in TT_METAL_DPRINT_RISCVS
 *     launch           numbers and ranges
 *     op               ids and ranges, names, ttnn calls and Python lines, as in "3-5, SDPA*, ttnn.add, model.py:41".
 *                      A line also chooses the ops of the functions that it calls
 *     kernel           names, with commas between them. Folder, suffix and letter case do not count; * and ? are wild
 *     source           FILE or FILE:LINES, as in "reader.cpp:10-40"
 *     buffer           the circular buffers whose tiles and states are kept
 *
 * A key may have dashes in front, and _ in place of -. Messages quote it as you gave it. Both strings are copied.
 * Fails with DPRINT_ERROR_USAGE for an unknown key or a malformed value; then the filter is only fit to be destroyed.
 */
DPRINT_API bool dprint_filter_add(struct dprint_filter *filter, const char *key, const char *value,
                                  struct dprint_error *error);

/*
 * Also leaves out the RISCs that the selection does not include. The selection must outlive the filter.
 * Fails with DPRINT_ERROR_USAGE if it chooses chips by their place in a mesh, which records do not have.
 */
DPRINT_API bool dprint_filter_add_selection(struct dprint_filter *filter, const struct dprint_selection *selection,
                                            struct dprint_error *error);

/*
 * Returns one of the warnings that reading the selection's variables gave, such as a misspelt name, or null after the
 * last. `index` counts from zero. The selection owns the string.
 */
DPRINT_API const char *dprint_selection_warning(const struct dprint_selection *selection, size_t index);

/* Returns true if the filter has no condition that could leave a record out. */
DPRINT_API bool dprint_filter_is_empty(const struct dprint_filter *filter);

/* A notice or a hang without a source always stays. So does a gap on a RISC that is kept, because it may hide a match.
 */
DPRINT_API bool dprint_filter_keeps(struct dprint_filter *filter, const struct dprint_record *record);

/*
 * Returns one of the names, calls and lines for the key `op` that no record has matched so far, or null after the last.
 * `index` counts from zero. The filter owns the string.
 */
DPRINT_API const char *dprint_filter_unmatched_op(const struct dprint_filter *filter, size_t index);

/* It takes null. */
DPRINT_API void dprint_filter_destroy(struct dprint_filter *filter);

#endif
