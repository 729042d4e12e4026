#include "decoder/format/stream.h"

#include "decoder/format/value.h"

struct dprint_spec stream_spec(const struct stream_state *state, bool for_float) {
    struct dprint_spec spec = DPRINT_EMPTY_SPEC;
    spec.align = '>';
    spec.width = state->width;
    spec.precision = for_float ? state->precision : -1;
    spec.type = (char)(for_float ? (state->fixed ? 'f' : 'g') : state->base == 16 ? 'x' : state->base == 8 ? 'o' : 0);
    return spec;
}

void stream_format_integer(struct bytes *out, struct dprint_value value, uint32_t bits,
                           const struct stream_state *state) {
    struct dprint_spec spec = stream_spec(state, false);
    if (value.type == DPRINT_VALUE_SIGNED && spec.type == 0) {
        format_signed(out, value.as.integer, &spec);
    } else {
        format_integer(out, false,
                       bits == 64   ? value.as.natural
                       : bits == 16 ? (uint16_t)value.as.natural
                                    : (uint32_t)value.as.natural,
                       &spec);
    }
}

bool stream_format_scalar(struct bytes *out, const struct argument *argument, const struct stream_state *state) {
    struct dprint_value value = argument_scalar(argument);
    enum dprint_type type = argument->parameter->base;
    struct dprint_spec spec = stream_spec(state, value.type == DPRINT_VALUE_FLOAT || value.type == DPRINT_VALUE_DOUBLE);
    switch (value.type) {
    case DPRINT_VALUE_SIGNED:
    case DPRINT_VALUE_UNSIGNED:
    case DPRINT_VALUE_BOOL:
        stream_format_integer(out, value, type == DPRINT_TYPE_I16 ? 16 : 32 * dprint_type_words((int)type), state);
        return true;
    case DPRINT_VALUE_FLOAT:
    case DPRINT_VALUE_DOUBLE:
        format_double(out, value.as.real, &spec);
        return true;
    case DPRINT_VALUE_CHAR:
        format_char(out, (char)value.as.natural, &spec);
        return true;
    default:
        return false;
    }
}
