#include <dprint/find.h>

#include "decoder/find/messages.h"
#include "decoder/output/output.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"

struct dprint_finder {
    struct map ops; /* struct op_finds, by struct op_key */
    find_messages messages;
    bool has_messages; /* for the records so far */
    bool has_gaps;
    bool shows_rank; /* some record is not of rank 0 */
    struct bytes text;
};

struct dprint_finder *dprint_finder_create(struct dprint_error *error) {
    struct dprint_finder *finder = calloc(1, sizeof *finder);
    if (finder == NULL) {
        fail_memory(error);
    }
    return finder;
}

static bool open_find(const struct dprint_record *record, struct elements *elements) {
    struct argument argument;
    return record->type == DPRINT_RECORD_TILE && record_find_argument(record_of(record), 0, &argument) &&
           elements_open(elements, &argument) && elements->format != NULL && elements->place.found != 0;
}

/* Returns null if memory ran out. */
static struct op_finds *op_of(struct dprint_finder *finder, const struct dprint_record *record) {
    const struct op_key key = op_key_of(record);
    finder->has_messages = false;
    return MAP_SLOT(&finder->ops, &key, struct op_finds);
}

static enum scan_point scan_point_of(const struct dprint_record *record, const struct elements_place *place) {
    if (place->popped) {
        return record->source->risc == DPRINT_TRISC0 ? COMPUTE_POP : WRITER_POP;
    }
    return record->source->risc == DPRINT_TRISC2 ? PACKER_PUSH : READER_PUSH;
}

bool dprint_finder_take(struct dprint_finder *finder, const struct dprint_record *record) {
    struct elements elements;
    finder->has_gaps |= record->type == DPRINT_RECORD_LOST || record->type == DPRINT_RECORD_UNDECODED;
    finder->shows_rank |= record->source != NULL && record->source->rank != 0;
    if (!open_find(record, &elements)) {
        return false;
    }
    struct op_finds *op = op_of(finder, record);
    bool kept = op != NULL;
    for (uint32_t kind = DPRINT_FOUND_NAN; kept && kind <= DPRINT_FOUND_INFINITY; kind <<= 1) {
        const struct find_key key = {.point = scan_point_of(record, &elements.place),
                                     .buffer = elements.place.buffer,
                                     .kind = (enum dprint_found)kind};
        kept = (elements.place.found & kind) == 0 || op_finds_add(op, key, record);
    }
    return kept;
}

void dprint_finder_leave_out(struct dprint_finder *finder, const struct dprint_record *record) {
    struct elements elements;
    struct op_finds *op = open_find(record, &elements) ? op_of(finder, record) : NULL;
    if (op != NULL) {
        op->is_partial = true;
    }
}

static void append_op(struct bytes *text, const struct dprint_record *record) {
    if (record->op != 0) {
        record_append_op(text, record);
    } else if (record->process > 1) {
        bytes_printf(text, "process %u", record->process);
    } else {
        bytes_append_string(text, "the program");
    }
}

static void append_values(struct bytes *text, const struct find_message *message, bool has_gaps) {
    const struct op_values values = message->values;
    if (message->op->is_partial) {
        bytes_printf(text, " held %s; with these filters, it is not known whether it made that",
                     found_name(values.given | values.made));
        return;
    }
    if (values.made == 0) {
        bytes_printf(text, " was given %s in its inputs", found_name(values.given));
        if (message->is_first) {
            bytes_append_string(text, ", by the host or by something that was not scanned");
        }
        return;
    }
    bytes_printf(text, " made %s", found_name(values.made));
    if (values.given != 0) {
        bytes_printf(text, "; its inputs held only %s", found_name(values.given));
    } else if (has_gaps) {
        bytes_append_string(text, "; its inputs seem clean, but records were lost");
    } else {
        bytes_append_string(text, "; its inputs were clean");
    }
}

static void append_place(struct bytes *text, const struct dprint_record *record, bool with_rank) {
    struct elements elements;
    bytes_append_string(text, ". First on ");
    source_append_name(text, record->source, with_rank);
    if (record->kernel != NULL) {
        bytes_printf(text, ", kernel %s", record->kernel);
    }
    if (record->site->line != 0) {
        bytes_printf(text, ", pushed at %s:%u", basename(record->site->file), record->site->line);
    }
    if (open_find(record, &elements)) {
        bytes_printf(text, ": CB %u %s #%u has ", elements.place.buffer,
                     elements.type == DPRINT_TYPE_TILE ? "tile" : "page", elements.place.number);
        found_append_text(text, &elements);
    }
}

bool dprint_finder_get(struct dprint_finder *finder, size_t index, struct dprint_find *find) {
    if (!finder->has_messages) {
        find_messages_make(&finder->messages, &finder->ops);
        finder->has_messages = true;
    }
    if (index >= finder->messages.count) {
        return false;
    }
    const struct find_message *message = &finder->messages.items[index];
    const bool has_made = message->values.made != 0;
    const struct dprint_record *record = has_made ? message->values.first_made : message->values.first_given;
    struct bytes *text = &finder->text;
    text->size = 0;
    append_op(text, record);
    append_values(text, message, finder->has_gaps);
    append_place(text, record, finder->shows_rank);
    if (message->op->has_several_cores || message->other_chips != 0) {
        bytes_append_string(text, ". Other cores have such values too");
    }
    if (message->other_chips != 0) {
        bytes_printf(text, ", on %u more chip%s", message->other_chips, plural(message->other_chips));
    }
    *find = (struct dprint_find){.record = record,
                                 .text = bytes_string(text),
                                 .made = has_made && !message->op->is_partial,
                                 .is_first = message->is_first};
    return true;
}

void dprint_finder_destroy(struct dprint_finder *finder) {
    if (finder == NULL) {
        return;
    }
    MAP_FOR(struct op_finds, op, &finder->ops) {
        op_finds_free(op);
    }
    map_free(&finder->ops);
    VECTOR_FREE(&finder->messages);
    bytes_free(&finder->text);
    free(finder);
}
