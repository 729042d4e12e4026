#include "decoder/format/names.h"
#include "decoder/format/value.h"

uint64_t enumerator_bits(const struct parameter *parameter, uint64_t value) {
    switch (parameter->base) {
    case DPRINT_TYPE_I8:
    case DPRINT_TYPE_U8:
        return (uint8_t)value;
    case DPRINT_TYPE_I16:
    case DPRINT_TYPE_U16:
        return (uint16_t)value;
    case DPRINT_TYPE_I32:
    case DPRINT_TYPE_U32:
        return (uint32_t)value;
    default:
        return value;
    }
}

static void format_number(struct bytes *out, struct dprint_value value, const struct dprint_spec *spec) {
    if (value.type == DPRINT_VALUE_SIGNED) {
        format_signed(out, value.as.integer, spec);
    } else {
        format_integer(out, false, value.as.natural, spec);
    }
}

static void append_names(struct bytes *text, const struct parameter *parameter, struct dprint_value value,
                         bool qualified) {
    uint64_t left = enumerator_bits(parameter, value.as.natural);
    bool as_flags = parameter->type == DPRINT_TYPE_FLAGS && left != 0;
    const char *separator = "";
    struct cursor enumerators = cursor_over(parameter->enumerators.data, parameter->enumerators.size);
    while (cursor_left(&enumerators) != 0) {
        uint64_t bits = cursor_take_varint(&enumerators);
        const char *name = cursor_take_field(&enumerators);
        if (as_flags ? bits != 0 && (left & bits) == bits : bits == left) {
            bytes_printf(text, "%s%s%s%s", separator, qualified ? parameter->enum_name : "", qualified ? "::" : "",
                         name);
            left &= ~bits;
            if (left == 0) {
                return;
            }
            separator = " | ";
            value = (struct dprint_value){.type = DPRINT_VALUE_UNSIGNED, .as.natural = left};
        }
    }
    bytes_printf(text, "%s(%s)", separator, parameter->enum_name);
    format_number(text, value, &(struct dprint_spec)DPRINT_EMPTY_SPEC);
}

void format_enum(struct bytes *out, const struct argument *argument, const struct dprint_spec *spec) {
    struct dprint_value value = argument_scalar(argument);
    if (dprint_is_one_of(spec->type, DPRINT_INTEGER_TYPES)) {
        format_number(out, value, spec);
        return;
    }
    /* The names are made behind the output, and then move up, so that a record needs no memory of its own. */
    size_t start = out->size;
    append_names(out, argument->parameter, value, spec->alternate);
    size_t size = out->size - start;
    if (bytes_reserve(out, format_string_bound(size)) != NULL) {
        format_string(out, out->data + start, size, spec);
        memmove(out->data + start, out->data + start + size, out->size - start - size);
        out->size -= size;
    }
}
