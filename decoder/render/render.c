#include "decoder/render/render.h"

#include <inttypes.h>

#include "decoder/format/names.h"
#include "decoder/format/stream.h"
#include "decoder/format/value.h"
#include "decoder/tile/buffer_text.h"
#include "decoder/tile/elements_text.h"
#include "decoder/tile/found_text.h"
#include "decoder/tile/heatmap.h"
#include "util/utf8.h"

struct rendering {
    struct bytes *out;
    const struct record *record;
    const struct style *style;
    size_t unescaped; /* where the text starts that is the kernel's */
    size_t limit;
};

static void escape_so_far(struct rendering *rendering) {
    if (rendering->style->escape) {
        utf8_escape_controls(rendering->out, rendering->unescaped);
    }
}

static void render_address(struct bytes *out, uint64_t address, const struct dprint_spec *spec) {
    struct dprint_spec hex = *spec;
    if (!dprint_is_one_of(spec->type, DPRINT_INTEGER_TYPES)) {
        hex.type = 'x';
        hex.alternate = true;
    }
    format_integer(out, false, address, &hex);
}

static void render_string(struct bytes *out, const struct argument *argument, const struct dprint_spec *spec) {
    if (spec->type == 'p') {
        render_address(out, argument->words[0], spec);
    } else if (argument->wild != NULL) {
        bytes_printf(out, "0x%x", argument->wild->address);
    } else if (argument->data != NULL) {
        format_string(out, (const char *)argument->data, argument->data_size, spec);
    } else if (argument->words[0] == 0) {
        bytes_append_string(out, "(null)");
    } else {
        bytes_printf(out, "(unknown string 0x%08x)", argument->words[0]);
    }
}

static void render_scalar(struct bytes *out, const struct argument *argument, const struct dprint_spec *spec) {
    struct dprint_value value = argument_scalar(argument);
    bool as_number = dprint_is_one_of(spec->type, DPRINT_INTEGER_TYPES);
    if (value.type == DPRINT_VALUE_FLOAT) {
        format_float(out, (float)value.as.real, spec);
    } else if (value.type == DPRINT_VALUE_DOUBLE) {
        format_double(out, value.as.real, spec);
    } else if (value.type == DPRINT_VALUE_SIGNED) {
        format_signed(out, value.as.integer, spec);
    } else if (value.type == DPRINT_VALUE_POINTER) {
        render_address(out, value.as.natural, spec);
    } else if (value.type == DPRINT_VALUE_BOOL && !as_number) {
        const char *word = value.as.natural != 0 ? "true" : "false";
        struct dprint_spec padding = *spec;
        if (spec->zero && spec->align == 0) {
            padding =
                (struct dprint_spec){.fill = "0", .fill_bytes = 1, .align = '>', .width = spec->width, .precision = -1};
        }
        format_string(out, word, strlen(word), &padding);
    } else if (value.type == DPRINT_VALUE_CHAR && !as_number) {
        format_char(out, (char)value.as.natural, spec);
    } else {
        format_integer(out, false, value.as.natural, spec);
    }
}

static void render_elements(struct rendering *rendering, const struct elements *elements,
                            const struct element_format *format) {
    const struct style *style = rendering->style;
    if (elements->place.found != 0 && elements->format != NULL) {
        tile_append_name(rendering->out, elements);
        bytes_append_string(rendering->out, ": ");
        found_append_text(rendering->out, elements);
        bytes_append_char(rendering->out, '\n');
        return;
    }
    bool summarized = style->tiles != DPRINT_TILES_VALUES && elements_are_whole_tile(elements);
    if (summarized || (rendering->record->site->kind == DPRINT_SITE_TILE && elements->format != NULL)) {
        tile_append_name(rendering->out, elements);
        bytes_append_char(rendering->out, '\n');
    }
    if (!summarized) {
        elements_append_text(rendering->out, elements, format, rendering->limit);
        return;
    }
    escape_so_far(rendering);
    if (style->tiles == DPRINT_TILES_HEATMAP) {
        tile_append_heatmap(rendering->out, elements, style->color);
    }
    tile_append_figures(rendering->out, elements);
    rendering->unescaped = rendering->out->size;
}

static void render_argument(struct rendering *rendering, const struct argument *argument,
                            const struct element_format *format) {
    struct bytes *out = rendering->out;
    struct elements elements;
    struct dprint_wire_buffer buffer;
    switch (argument->parameter->type) {
    case DPRINT_TYPE_STRING:
        render_string(out, argument, format->spec);
        break;
    case DPRINT_TYPE_ENUM:
    case DPRINT_TYPE_FLAGS:
        format_enum(out, argument, format->spec);
        break;
    case DPRINT_TYPE_CALL_STACK:
        format_call_stack(out, rendering->record, argument);
        break;
    case DPRINT_TYPE_BUFFER:
        memcpy(&buffer, argument->words, sizeof buffer);
        buffer_append_text(out, &buffer);
        bytes_append_char(out, '\n');
        break;
    case DPRINT_TYPE_NEWLINE:
        format_char(out, '\n', format->spec);
        break;
    case DPRINT_TYPE_MANIPULATOR:
        break;
    default:
        if (elements_open(&elements, argument)) {
            render_elements(rendering, &elements, format);
        } else if (format->stream == NULL || !stream_format_scalar(out, argument, format->stream)) {
            render_scalar(out, argument, format->spec);
        }
    }
}

static void render_stream(struct rendering *rendering, const struct argument *arguments) {
    struct stream_state state = rendering->record->stream;
    struct bytes *out = rendering->out;
    bool tile_ended_line = false;
    for (uint32_t i = 0; i < rendering->record->site->parameter_count && out->size <= rendering->limit; i++) {
        enum dprint_type type = arguments[i].parameter->type;
        if (type == DPRINT_TYPE_MANIPULATOR) {
            stream_state_apply(&state, arguments[i].words[0]);
            continue;
        }
        struct dprint_spec spec = stream_spec(&state, false);
        spec.type = 0;
        size_t start = out->size;
        /* As in tt-metal 0.59, ENDL adds no empty line to a slice. */
        if (type != DPRINT_TYPE_NEWLINE || !tile_ended_line) {
            render_argument(rendering, &arguments[i], &(struct element_format){&spec, &state});
        }
        tile_ended_line = type == DPRINT_TYPE_TILE && out->size > start && out->data[out->size - 1] == '\n';
        state.width = 0;
    }
}

static void render_steps(struct rendering *rendering, const struct argument *arguments) {
    for (const struct step *step = rendering->record->site->steps; rendering->out->size <= rendering->limit; step++) {
        bytes_append(rendering->out, step->literal, step->literal_size);
        if (step->kind == STEP_END) {
            return;
        }
        render_argument(rendering, &arguments[step->parameter], &(struct element_format){&step->spec, NULL});
    }
}

void render_print(struct bytes *out, const struct record *record, const struct style *style) {
    struct rendering rendering = {out, record, style, out->size, out->size + MAX_PRINT_TEXT_BYTES};
    struct argument arguments[DPRINT_MAX_ARGUMENTS];
    record_unpack(record, arguments);
    if (record->site->kind == DPRINT_SITE_STREAM) {
        render_stream(&rendering, arguments);
    } else if (record->site->steps != NULL) {
        render_steps(&rendering, arguments);
    }
    if (out->size > rendering.limit) {
        bytes_printf(out, "\n[the rest is beyond the limit of %u MiB of text for one print]\n",
                     MAX_PRINT_TEXT_BYTES >> 20);
    }
    escape_so_far(&rendering);
}

void render_record(struct bytes *out, const struct record *record, const struct style *style) {
    if (record->site != NULL) {
        render_print(out, record, style);
    } else if (record->view.type == DPRINT_RECORD_LOST) {
        bytes_printf(out, "[%" PRIu64 " prints lost]\n", record->view.count);
    } else if (record->view.type == DPRINT_RECORD_UNDECODED) {
        bytes_append_string(out, "[undecoded:");
        for (size_t i = 0; i < record->word_count; i++) {
            bytes_printf(out, " %08x", record->words[i]);
        }
        bytes_append_string(out, "]\n");
    } else if (record->message != NULL) {
        bytes_append_string(out, record->message);
    }
}

size_t dprint_record_text(const struct dprint_record *record, char *text, size_t capacity) {
    SCOPED(bytes) whole = {0};
    render_record(&whole, record_of(record), &(struct style){0});
    size_t size = whole.failed ? SIZE_MAX : whole.size;
    if (capacity != 0) {
        size_t kept = min_u64(whole.size, capacity - 1);
        memcpy(text, bytes_string(&whole), kept);
        text[kept] = 0;
    }
    return size;
}
