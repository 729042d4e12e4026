#include "decoder/events/wild_pointer.h"

static struct dprint_wire_array array_of(const struct argument *argument) {
    struct dprint_wire_array array;
    memcpy(&array, argument->words, sizeof array);
    return array;
}

bool wild_pointer_skip(struct argument *argument, struct cursor *data) {
    const struct dprint_wire_wild_pointer *wild = (const struct dprint_wire_wild_pointer *)data->at;
    enum dprint_type type = argument->parameter->type;
    if ((type != DPRINT_TYPE_STRING && type != DPRINT_TYPE_ARRAY) || cursor_left(data) < sizeof *wild) {
        return false;
    }
    uint32_t address = type == DPRINT_TYPE_STRING ? argument->words[0] : array_of(argument).address;
    bool is_empty = type == DPRINT_TYPE_ARRAY && array_of(argument).words == 0;
    if (wild->marker != DPRINT_WILD_MARKER || wild->address != address || is_empty) {
        return false;
    }
    argument->wild = wild;
    cursor_take(data, sizeof *wild);
    return true;
}

static bool holds(struct dprint_address_range range, uint32_t address) {
    return address >= range.start && address < range.end;
}

void wild_pointer_append_ranges(struct bytes *out, const struct dprint_wire_wild_pointer *wild) {
    bytes_printf(out, "the valid range: L1 [0x%x, 0x%x) or local RAM [0x%x, 0x%x)", wild->l1.start, wild->l1.end,
                 wild->local_ram.start, wild->local_ram.end);
}

bool wild_pointers_describe(const struct site *site, const struct argument *arguments, struct bytes *message) {
    for (uint32_t i = 0; i < site->parameter_count; i++) {
        const struct dprint_wire_wild_pointer *wild = arguments[i].wild;
        if (wild != NULL && arguments[i].parameter->type == DPRINT_TYPE_STRING) {
            bool starts_inside = holds(wild->l1, wild->address) || holds(wild->local_ram, wild->address);
            bytes_printf(message, "%s:%u: the string at 0x%x %s ", site->view.file, site->view.line, wild->address,
                         starts_inside ? "does not end inside" : "is outside");
            wild_pointer_append_ranges(message, wild);
            bytes_append_string(message, "; its address is shown instead");
            return true;
        }
    }
    return false;
}
