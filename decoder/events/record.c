#include "decoder/events/record.h"

#include <stdlib.h>

#include "decoder/events/elements.h"
#include "decoder/events/wild_pointer.h"

void record_owner_release(struct record_owner *owner) {
    if (owner != NULL && atomic_fetch_sub(&owner->references, 1) == 1) {
        owner->destroy(owner);
    }
}

static size_t string_size(const char *string) {
    return string == NULL ? 0 : strlen(string) + 1;
}

size_t record_copy_size(const struct record *record) {
    return sizeof *record + sizeof(uint32_t) * record->word_count + string_size(record->message) +
           string_size(record->details) + record->facts_size;
}

/* Copies to `*room` and moves that on. Returns the copy, or null for null. */
static const void *copy_part(char **room, const void *part, size_t size) {
    if (part == NULL) {
        return NULL;
    }
    void *copy = memcpy(*room, part, size);
    *room += size;
    return copy;
}

struct record *record_copy(const struct record *record) {
    struct record *copy = malloc(record_copy_size(record));
    if (copy == NULL) {
        return NULL;
    }
    char *room = (char *)(copy + 1);
    *copy = *record;
    copy->words = copy_part(&room, record->words, sizeof(uint32_t) * record->word_count);
    copy->message = copy_part(&room, record->message, string_size(record->message));
    copy->details = copy_part(&room, record->details, string_size(record->details));
    copy->facts = copy_part(&room, record->facts, record->facts_size);
    return copy;
}

struct dprint_record *dprint_record_copy(const struct dprint_record *record) {
    struct record *copy = record->type == DPRINT_RECORD_BUNDLE ? NULL : record_copy(record_of(record));
    if (copy == NULL) {
        return NULL;
    }
    if (copy->owner != NULL) {
        atomic_fetch_add(&copy->owner->references, 1);
    }
    return &copy->view;
}

void dprint_record_free(struct dprint_record *copy) {
    if (copy != NULL) {
        record_owner_release(record_of(copy)->owner);
        free(copy);
    }
}

static bool unpack_string(const struct record *record, struct argument *argument, struct cursor *data) {
    uint32_t address = argument->words[0];
    if (DPRINT_IS_CONSTANT_STRING(address)) {
        const struct site *constant = dictionary_find(record->dictionary, address << 4);
        if (constant != NULL && constant->kind == DPRINT_SITE_STRING && constant->rival == NULL) {
            argument->data = (const uint8_t *)constant->view.format;
            argument->data_size = strlen(constant->view.format);
        }
    } else if (address != 0) {
        cursor_take(data, address % 4);
        argument->data = (const uint8_t *)cursor_take_field(data);
        argument->data_size = strlen((const char *)argument->data);
        cursor_take(data, cursor_left(data) % 4);
    }
    return !data->failed;
}

bool record_unpack(const struct record *record, struct argument arguments[DPRINT_MAX_ARGUMENTS]) {
    const struct site *site = record->site;
    if (record->word_count < site->fixed_words) {
        return false;
    }
    struct cursor data = cursor_over(record->words + site->fixed_words, 4 * (record->word_count - site->fixed_words));
    for (uint32_t i = 0; i < site->parameter_count; i++) {
        const struct parameter *parameter = &site->parameters[i];
        arguments[i] = (struct argument){.parameter = parameter, .words = record->words + parameter->offset};
        if (!site->has_data || wild_pointer_skip(&arguments[i], &data)) {
            continue;
        }
        if (parameter->type == DPRINT_TYPE_STRING && !unpack_string(record, &arguments[i], &data)) {
            return false;
        }
        if (dprint_type_category((int)parameter->type) == DPRINT_CATEGORY_ELEMENTS &&
            !elements_unpack(&arguments[i], &data)) {
            return false;
        }
    }
    return cursor_left(&data) == 0;
}

static struct dprint_value real_value(enum dprint_value_type type, double real) {
    return (struct dprint_value){.type = type, .as.real = real};
}

static struct dprint_value natural_value(enum dprint_value_type type, uint64_t natural) {
    return (struct dprint_value){.type = type, .as.natural = natural};
}

struct dprint_value argument_scalar(const struct argument *argument) {
    enum dprint_type type = argument->parameter->base;
    uint32_t words = dprint_type_words((int)type);
    uint32_t low = words == 0 ? 0 : argument->words[0];
    uint64_t both = words == 2 ? (uint64_t)argument->words[1] << 32 | low : low;
    double real = 0;
    switch (type) {
    case DPRINT_TYPE_I8:
    case DPRINT_TYPE_I16:
    case DPRINT_TYPE_I32:
        return (struct dprint_value){.type = DPRINT_VALUE_SIGNED, .as.integer = (int32_t)low};
    case DPRINT_TYPE_I64:
        return natural_value(DPRINT_VALUE_SIGNED, both);
    case DPRINT_TYPE_U8:
    case DPRINT_TYPE_U16:
    case DPRINT_TYPE_U32:
    case DPRINT_TYPE_U64:
        return natural_value(DPRINT_VALUE_UNSIGNED, both);
    case DPRINT_TYPE_F32:
        return real_value(DPRINT_VALUE_FLOAT, float_from_bits(low));
    case DPRINT_TYPE_F64:
        memcpy(&real, &both, sizeof real);
        return real_value(DPRINT_VALUE_DOUBLE, real);
    case DPRINT_TYPE_BF16:
        return real_value(DPRINT_VALUE_FLOAT, float_from_bits(low << 16));
    case DPRINT_TYPE_BF8:
        return real_value(DPRINT_VALUE_FLOAT,
                          data_format_decode(data_format_get(DPRINT_Bfp8_b), low >> 8 & 0xFF, low & 0xFF));
    case DPRINT_TYPE_BF4:
        return real_value(DPRINT_VALUE_FLOAT,
                          data_format_decode(data_format_get(DPRINT_Bfp4_b), low >> 8 & 0xF, low & 0xFF));
    case DPRINT_TYPE_BOOL:
        return natural_value(DPRINT_VALUE_BOOL, low != 0);
    case DPRINT_TYPE_CHAR:
        return natural_value(DPRINT_VALUE_CHAR, low & 0xFF);
    case DPRINT_TYPE_POINTER32:
    case DPRINT_TYPE_POINTER64:
        return natural_value(DPRINT_VALUE_POINTER, both);
    case DPRINT_TYPE_STRING:
        return (struct dprint_value){.type = DPRINT_VALUE_STRING,
                                     .as.string = {(const char *)argument->data, argument->data_size}};
    case DPRINT_TYPE_BUFFER:
        return (struct dprint_value){.type = DPRINT_VALUE_BUFFER,
                                     .as.buffer = (const struct dprint_wire_buffer *)argument->words};
    case DPRINT_TYPE_NEWLINE:
    case DPRINT_TYPE_MANIPULATOR:
        return (struct dprint_value){.type = DPRINT_VALUE_OTHER, .as.only_formats = true};
    default:
        return natural_value(DPRINT_VALUE_OTHER, 0);
    }
}

void stream_state_apply(struct stream_state *state, uint32_t manipulator) {
    uint16_t operand = (uint16_t)min_u32(manipulator & 0xFFFF, DPRINT_MAX_WIDTH);
    switch (manipulator >> 16) {
    case DPRINT_SET_WIDTH:
        state->width = operand;
        break;
    case DPRINT_SET_PRECISION:
        state->precision = operand;
        break;
    case DPRINT_SET_BASE:
        state->base = (uint8_t)operand;
        break;
    default:
        state->fixed = operand != 0;
    }
}

void stream_state_advance(struct stream_state *state, const struct site *site, const uint32_t *words) {
    for (uint32_t i = 0; i < site->parameter_count; i++) {
        if (site->parameters[i].type == DPRINT_TYPE_MANIPULATOR) {
            stream_state_apply(state, words[site->parameters[i].offset]);
        } else {
            state->width = 0;
        }
    }
}

bool record_find_argument(const struct record *record, size_t index, struct argument *argument) {
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    if (record->site == NULL || index >= record->site->parameter_count || !record_unpack(record, arguments)) {
        return false;
    }
    *argument = arguments[index];
    return true;
}

static void name_dtype(char dtype[3], const struct data_format *format) {
    if (!data_format_is_integer(format)) {
        memcpy(dtype, "f4", 3);
        return;
    }
    dtype[0] = format->encoding == DPRINT_ENCODING_SIGNED ? 'i' : 'u';
    dtype[1] = (char)('0' + format->bits / 8);
}

static struct dprint_value elements_value(const struct elements *elements) {
    struct dprint_value value = {.type = DPRINT_VALUE_ELEMENTS, .as.reserved = {0}};
    value.as.elements.rows = elements->rows;
    value.as.elements.columns = elements->columns;
    if (elements->format != NULL) {
        value.as.elements.format = elements->format->name;
        name_dtype(value.as.elements.dtype, elements->format);
    }
    value.as.elements.in_buffer = elements->place.in_buffer;
    value.as.elements.buffer = elements->place.buffer;
    if (elements->type == DPRINT_TYPE_TILE && !elements->place.tapped) {
        value.as.elements.index = elements->tile.index;
    }
    return value;
}

bool dprint_record_argument(const struct dprint_record *record, size_t index, struct dprint_value *value) {
    struct argument argument;
    struct elements elements;
    if (!record_find_argument(record_of(record), index, &argument)) {
        return false;
    }
    *value = elements_open(&elements, &argument) ? elements_value(&elements) : argument_scalar(&argument);
    return true;
}

size_t dprint_record_elements(const struct dprint_record *record, size_t index, double *values, size_t capacity) {
    struct argument argument;
    struct elements elements;
    if (!record_find_argument(record_of(record), index, &argument) || !elements_open(&elements, &argument)) {
        return 0;
    }
    size_t count = (size_t)elements.rows * elements.columns;
    for (uint32_t i = 0; i < count && i < capacity; i++) {
        values[i] = elements_at(&elements, i / elements.columns, i % elements.columns).value;
    }
    return count;
}

int64_t dprint_record_time_ns(const struct dprint_record *record) {
    struct clock_sample clock = record_of(record)->clock;
    if (record->source == NULL) {
        return clock.time_ns;
    }
    __int128_t later_ns = (__int128_t)(int64_t)(record->cycle - clock.cycle) * 1000000000 / record->source->clock_hz;
    return (int64_t)(clock.time_ns + later_ns);
}
