#include "decoder/find/find_text.h"

#include <inttypes.h>

#include "decoder/output/output.h"
#include "decoder/tensor/text.h"
#include "decoder/tile/found_text.h"
#include "util/utf8.h"

#define MAX_CALLERS_SHOWN 3u

static void append_inputs(struct bytes *out, const struct dprint_recorded_tensor *tensor,
                          const struct origin_of_values *origin) {
    if (origin->has_uninitialized_input) {
        bytes_append_string(out, "; an input held such values where nothing had written it");
    } else if (origin->has_unread_input) {
        bytes_append_string(out, ", unless an input that could not be read held it");
    } else if (origin->given == 0) {
        bytes_append_string(out, "; its inputs were clean");
    } else if (tensor->operand_count == 0) {
        bytes_printf(out, "; its inputs held only %s",
                     origin->given == DPRINT_FOUND_INFINITY ? "infinities, as a mask does" : found_name(origin->given));
    }
}

/* The first sentence, without its full stop. Returns what the next one calls the tensor. */
static const char *append_claim(struct bytes *out, const char *call, const struct dprint_recorded_tensor *tensor,
                                const struct origin_of_values *origin, const char *values) {
    if (tensor->role == DPRINT_TENSOR_OVERWRITTEN) {
        bytes_printf(out, "something has written %s over input %u of %s, after that tensor was made", values,
                     tensor->index, call);
    } else if (tensor->role == DPRINT_TENSOR_LATE_RESULT) {
        bytes_printf(out,
                     "the result of %s holds %s. It was read late, and the ops before it not at all, so any of "
                     "them may have made that",
                     call, values);
    } else if (origin->is_supplied && tensor->role == DPRINT_TENSOR_INPUT) {
        bytes_printf(out, "the script supplied %s as input %u of %s", values, tensor->index, call);
    } else if (origin->is_supplied) {
        bytes_printf(out, "the script supplied %s to %s", values, call);
    } else if (tensor->role == DPRINT_TENSOR_INPUT && origin->has_unread_input) {
        bytes_printf(out, "input %u of %s holds %s, from the script or from an op whose result was not read",
                     tensor->index, call, values);
    } else if (tensor->role == DPRINT_TENSOR_INPUT) {
        bytes_printf(out, "input %u of %s holds %s, which the tensor that it is a view of did not", tensor->index, call,
                     values);
    } else {
        bytes_printf(out, "%s made %s", call, values);
        append_inputs(out, tensor, origin);
        return "its result";
    }
    return "the tensor";
}

static void append_operands(struct bytes *out, const double *operands, uint32_t count) {
    bytes_append_string(out, count == 1 ? ", where the input was" : ", where the inputs were");
    for (uint32_t i = 0; i < count; i++) {
        bytes_printf(out, "%s %g", i == 0 ? "" : i + 1 == count ? " and" : ",", operands[i]);
    }
}

static void append_elements(struct bytes *out, const struct dprint_recorded_tensor *tensor, enum dprint_found kind) {
    const struct dprint_new_elements *fresh = kind == DPRINT_FOUND_NAN ? &tensor->new_nan : &tensor->new_infinity;
    const struct dprint_elements_found all = kind == DPRINT_FOUND_NAN ? tensor->figures.nan : tensor->figures.infinity;
    const struct dprint_elements_found found = fresh->found.count != 0 ? fresh->found : all;
    const char *name = kind == DPRINT_FOUND_NAN ? "NaN" : found.count == 1 ? "infinity" : "infinities";
    bytes_printf(out, "%" PRIu64 " %s%s%s ", found.count, found.count != all.count ? "new " : "", name,
                 found.count == 1 ? " at" : ", the first at");
    tensor_append_position(out, tensor, found.first);
    if (fresh->found.count != 0) {
        append_operands(out, fresh->operands, tensor->operand_count);
    }
}

static void append_callers(struct bytes *out, const char *callers) {
    SCOPED(bytes) list = {0};
    for (uint32_t i = 0; i < MAX_CALLERS_SHOWN && *callers != 0; i++) {
        const size_t length = strcspn(callers, "\n");
        bytes_printf(&list, "%s from %.*s", i == 0 ? ". The line was reached" : ",", (int)length, callers);
        callers += length + (callers[length] != 0 ? 1 : 0);
    }
    utf8_append_printable(out, bytes_string(&list));
}

void find_append_tensor(struct bytes *out, const struct dprint_record *record,
                        const struct dprint_recorded_tensor *tensor, const struct origin_of_values *origin,
                        uint32_t kinds) {
    SCOPED(bytes) call = {0};
    tensor_append_call(&call, record, tensor);
    const char *noun = append_claim(out, bytes_string(&call), tensor, origin, found_name(kinds));
    bytes_printf(out, ". On chip %u", tensor->chip);
    if (tensor->rank != 0) {
        bytes_printf(out, " of rank %u", tensor->rank);
    }
    bytes_printf(out, ", %s", noun);
    if (tensor->role == DPRINT_TENSOR_RESULT && tensor->index != 0) {
        bytes_printf(out, " %u", tensor->index);
    }
    bytes_append_string(out, " of shape ");
    tensor_append_shape(out, tensor);
    const char *joint = " has ";
    for (uint32_t kind = DPRINT_FOUND_NAN; kind <= DPRINT_FOUND_INFINITY; kind <<= 1) {
        if ((kinds & kind) != 0) {
            bytes_append_string(out, joint);
            append_elements(out, tensor, (enum dprint_found)kind);
            joint = "; and ";
        }
    }
    if (origin->has_overwritten_input && tensor->role == DPRINT_TENSOR_RESULT) {
        bytes_append_string(out, ". Something had written over an input after that was made");
    }
    if (tensor->op_count > 1 && tensor->role == DPRINT_TENSOR_RESULT) {
        bytes_printf(out, ". The call launched ops %u-%u, and only its result was read", tensor->first_op, record->op);
    }
    append_callers(out, tensor->callers);
}

static void append_op(struct bytes *out, const struct dprint_record *record) {
    if (record->op != 0) {
        record_append_op(out, record);
    } else {
        bytes_append_string(out, "the program");
    }
}

static void append_page(struct bytes *out, const struct dprint_record *record, const struct elements *page) {
    bytes_append_string(out, ". First on ");
    source_append_name(out, record->source, record->source->rank != 0);
    if (record->kernel != NULL) {
        bytes_append_string(out, ", kernel ");
        utf8_append_printable(out, record->kernel);
    }
    if (record->site->line != 0) {
        bytes_append_string(out, ", pushed at ");
        utf8_append_printable(out, basename(record->site->file));
        bytes_printf(out, ":%u", record->site->line);
    }
    bytes_printf(out, ": CB %u %s #%u", page->place.buffer, page->type == DPRINT_TYPE_TILE ? "tile" : "page",
                 page->place.number);
}

void find_append_stray_page(struct bytes *out, const struct dprint_record *record, const struct elements *page) {
    const bool is_tile = page->type == DPRINT_TYPE_TILE;
    const struct dprint_address_range buffer = is_tile ? page->tile.fifo : page->pages.valid;
    append_op(out, record);
    bytes_printf(out, " pushed a page that is not inside CB %u", page->place.buffer);
    append_page(out, record, page);
    bytes_printf(out, " starts at 0x%x, and the buffer is [0x%x, 0x%x)",
                 is_tile ? page->tile.address : page->pages.address, buffer.start, buffer.end);
}

void find_append_scanned_page(struct bytes *out, const struct dprint_record *record, const struct elements *page) {
    append_op(out, record);
    bytes_printf(out, " held %s in a page, which may be padding or scratch", found_name(page->place.found));
    append_page(out, record, page);
    bytes_append_string(out, " has ");
    found_append_text(out, page);
}
