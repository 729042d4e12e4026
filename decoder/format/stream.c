#include "decoder/format/stream.h"

#include "decoder/format/value.h"

struct dprint_spec stream_spec(const struct stream_state *state, bool for_float) {
    struct dprint_spec spec = DPRINT_EMPTY_SPEC;
    spec.align = '>';
    spec.width = state->width;
    if (for_float) {
        spec.precision = state->precision;
        spec.type = state->fixed ? 'f' : 'g';
    } else if (state->base == 16 || state->base == 8) {
        spec.type = state->base == 16 ? 'x' : 'o';
    }
    return spec;
}

void stream_format_integer(struct bytes *out, struct dprint_value value, uint32_t bits,
                           const struct stream_state *state) {
    struct dprint_spec spec = stream_spec(state, false);
    if (value.type == DPRINT_VALUE_SIGNED && spec.type == 0) {
        format_signed(out, value.as.integer, &spec);
        return;
    }
    /* In another base, a negative number shows its two's complement in its own width. */
    uint64_t mask = bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    format_integer(out, false, value.as.natural & mask, &spec);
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
