/* Turns records into text, JSON Lines, a trace or statistics. One thread at a time may use a printer. */
#ifndef DPRINT_PRINTER_H
#define DPRINT_PRINTER_H

#include <dprint/record.h>

struct dprint_printer;

enum dprint_output { DPRINT_OUTPUT_TEXT, DPRINT_OUTPUT_JSON, DPRINT_OUTPUT_TRACE, DPRINT_OUTPUT_STATS };
enum dprint_prefix { DPRINT_PREFIX_CURRENT, DPRINT_PREFIX_LEGACY, DPRINT_PREFIX_NONE };
enum dprint_tiles { DPRINT_TILES_VALUES, DPRINT_TILES_HEATMAP, DPRINT_TILES_STATS };

/* Set `size` to sizeof, and `write`; zero is every other member's default. */
struct dprint_printer_options {
    size_t size;

    /* Takes whole lines. `source` is null unless `split_by_source` is set. */
    bool (*write)(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                  struct dprint_error *error);
    /* Takes each notice, the printer's own included, after the output before it has been written. May be null. */
    void (*notify)(void *context, enum dprint_severity severity, const char *message);
    /* Returns false for a record to leave out. Spans, WAIT and RAISE work all the same. May be null. */
    bool (*keep)(void *context, const struct dprint_record *record);
    void *context;

    const char *pattern; /* a POSIX extended regular expression: show only the lines, or prints, that match */
    enum dprint_output output;
    enum dprint_prefix prefix;
    enum dprint_tiles tiles;
    bool terminal; /* escape a kernel's control bytes, and mark a line that it left unfinished */
    bool color;
    bool show_rank, show_time, show_location;
    bool split_by_source;
};

/* Copies the options. Returns null on failure. */
DPRINT_API struct dprint_printer *dprint_printer_create(const struct dprint_printer_options *options,
                                                        struct dprint_error *error);

/* All records must come from one server or reader, which must outlive the call of dprint_printer_finish(). */
DPRINT_API bool dprint_printer_put(struct dprint_printer *printer, const struct dprint_record *record,
                                   struct dprint_error *error);

/* Output is batched. This writes every finished line now. */
DPRINT_API bool dprint_printer_flush(struct dprint_printer *printer, struct dprint_error *error);

/* Writes all that was held back, and the end of the format. Call it once, last. */
DPRINT_API bool dprint_printer_finish(struct dprint_printer *printer, struct dprint_error *error);

/* Takes null. Writes nothing. */
DPRINT_API void dprint_printer_destroy(struct dprint_printer *printer);

#endif
