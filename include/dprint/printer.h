/*
 * A printer turns records into text, JSON Lines, a trace or statistics. Create one, put every record of a server or
 * reader into it, and then finish and destroy it. One thread at a time may use a printer.
 */
#ifndef DPRINT_PRINTER_H
#define DPRINT_PRINTER_H

#include <dprint/record.h>

struct dprint_printer;

enum dprint_output {
    DPRINT_OUTPUT_TEXT,    /* lines, as tt-metal shows them */
    DPRINT_OUTPUT_JSON,    /* one object to a line: docs/json.md */
    DPRINT_OUTPUT_TRACE,   /* Chrome's trace format, for Perfetto */
    DPRINT_OUTPUT_STATS,   /* tables of counts or of the ops' times, when the printer finishes */
    DPRINT_OUTPUT_RECORDS, /* no text: `take` gets the records that JSON would show, with spans and launches joined */
};

enum dprint_prefix {
    DPRINT_PREFIX_CURRENT, /* "0:1-2:BR: " */
    DPRINT_PREFIX_LEGACY,  /* "0:(x=1,y=2):BR: " */
    DPRINT_PREFIX_NONE,
};

/* How text shows a whole tile. */
enum dprint_tiles { DPRINT_TILES_VALUES, DPRINT_TILES_HEATMAP, DPRINT_TILES_STATS };

/* What the rows of statistics are. */
enum dprint_grouping { DPRINT_BY_SITE, DPRINT_BY_OP, DPRINT_BY_KERNEL };

/* Set `size` to its sizeof, and `write` or `take`. Zero is the default of every other member. */
struct dprint_printer_options {
    size_t size;

    /* Takes whole lines. `source` is null unless `split_by_source` is set. If it fails, so does the printer's call. */
    bool (*write)(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                  struct dprint_error *error);
    /* Takes each notice as one line, after the output before it has been written. The printer has some of its own. */
    void (*notify)(void *context, enum dprint_severity severity, const char *message);
    /* Returns false for a record to leave out. Spans, WAIT and RAISE work all the same. Notices are never left out. */
    bool (*keep)(void *context, const struct dprint_record *record);
    void *context; /* for all callbacks */

    /*
     * POSIX extended regular expressions, one to a line, as grep takes them. Text shows only the lines that match any
     * of them, and the other outputs only such prints.
     */
    const char *pattern;
    enum dprint_output output;
    enum dprint_prefix prefix;
    enum dprint_tiles tiles;
    bool terminal; /* escape a kernel's control bytes, and mark a line that it left unfinished */
    bool color;
    bool show_rank, show_time, show_location; /* add these to each line of text */
    bool split_by_source;                     /* each call of `write` has the lines of one RISC; for text and JSON */

    /* For DPRINT_OUTPUT_RECORDS. The record is valid until it returns. If it fails, so does the printer's call. */
    bool (*take)(void *context, const struct dprint_record *record, struct dprint_error *error);
    /* Takes each hang report, as lines without the last line end. If it is null, `notify` takes them. */
    void (*report_hang)(void *context, const char *report);
    enum dprint_grouping stats_by;
    bool show_context;  /* add the op and the kernel to each line of text */
    bool show_launches; /* in JSON and records. A trace and statistics by op or kernel always have them */
};

/*
 * Returns a printer, which the caller destroys. It copies the options, and needs `pattern` only during the call.
 * Fails with DPRINT_ERROR_USAGE for options that do not go together, or a pattern that is malformed.
 */
DPRINT_API struct dprint_printer *dprint_printer_create(const struct dprint_printer_options *options,
                                                        struct dprint_error *error);

/*
 * Shows a record, or holds it until its line, its span or its WAIT is complete. All records must come from one server
 * or reader, which must exist until dprint_printer_finish() has returned. Fails if a callback does, or memory runs out.
 */
DPRINT_API bool dprint_printer_put(struct dprint_printer *printer, const struct dprint_record *record,
                                   struct dprint_error *error);

/* A printer gathers its output into large pieces. This writes every finished line now. It fails as `put` does. */
DPRINT_API bool dprint_printer_flush(struct dprint_printer *printer, struct dprint_error *error);

/*
 * Flushes, and also writes unfinished lines and the text that waits for a RAISE. Use it between two parts of a run, so
 * that no text of the first appears in the second. It fails as `put` does.
 */
DPRINT_API bool dprint_printer_end_lines(struct dprint_printer *printer, struct dprint_error *error);

/* Writes all that was held back, and the end of the format. Call it once, last. It fails as `put` does. */
DPRINT_API bool dprint_printer_finish(struct dprint_printer *printer, struct dprint_error *error);

/* Frees the printer without writing anything. It takes null. */
DPRINT_API void dprint_printer_destroy(struct dprint_printer *printer);

/*
 * Reads a capture, and gives what `tt-dprint info` shows: where it comes from, how its run ended, and its ops and
 * kernels. One that is still being written is no failure. For one that is damaged, it fails with DPRINT_ERROR_DATA and
 * gives what could be read. The caller frees `*text`, also on failure; it is null only if memory ran out.
 */
DPRINT_API bool dprint_summarize(const char *capture_path, char **text, struct dprint_error *error);

#endif
