/* Makes the records that have no site: gaps, notices and the like. */
#include "decoder/arch/arch.h"
#include "decoder/events/op_key.h"
#include "decoder/records/decoder_state.h"

static void set_op_texts(struct dprint_record *view, const struct op_texts *texts) {
    view->op_name = texts->name;
    view->op_call = texts->call;
    view->op_label = texts->label;
    view->op_callers = texts->callers;
    view->op_inputs = texts->inputs;
    view->op_results = texts->results;
}

bool decoder_keep_op_texts(struct decoder *decoder, struct op_texts texts, struct dprint_record *view) {
    for (size_t i = 0; i < OP_PART_COUNT; i++) {
        const char *text = texts.parts[i];
        if (text != NULL && (texts.parts[i] = names_keep_text(&decoder->names, text, strlen(text))) == NULL) {
            return false;
        }
    }
    set_op_texts(view, &texts);
    return true;
}

void decoder_set_context(const struct decoder *decoder, const struct source *source, struct launch_context context,
                         struct dprint_record *view) {
    const struct names *names = &decoder->names;
    const struct op_texts texts = names_op(names, context.process, context.op);
    view->launch = context.launch;
    view->process = context.process;
    view->op = context.op;
    set_op_texts(view, &texts);
    if (context.kernel != 0) {
        view->kernel = names_kernel(names, context.kernel);
    } else if (source != NULL) {
        view->kernel = names_kernel(names, kernel_key_of_risc(source->view.core.type, source->view.risc));
    } else {
        view->kernel = NULL;
    }
}

struct record *decoder_queue(struct decoder *decoder, struct source *source, enum dprint_record_type type,
                             uint64_t count) {
    struct record *record = &decoder->queue[decoder->queued++];
    *record = (struct record){
        .view = {.type = type, .count = count},
        .dictionary = &decoder->dictionary,
        .owner = &decoder->owner,
        .clock.time_ns = decoder->time_ns,
        .rank = decoder->origin.rank,
        .chip = ALL_CHIPS,
    };
    if (source != NULL) {
        record->view.source = &source->view;
        decoder_set_context(decoder, source, source->context, &record->view);
        record->clock = decoder_clock_of(decoder, source)->sample;
        record->view.cycle = source->cycle != 0 ? source->cycle : record->clock.cycle;
    }
    return record;
}

struct bytes *decoder_begin_message(struct decoder *decoder, const struct source *source) {
    decoder->message.size = 0;
    if (source != NULL) {
        bytes_printf(&decoder->message, "%s: ", risc_name(source->view.core, source->risc_name).text);
    }
    return &decoder->message;
}

void decoder_queue_notice(struct decoder *decoder, struct source *source, enum dprint_severity severity) {
    struct record *record = decoder_queue(decoder, source, DPRINT_RECORD_NOTICE, 0);
    record->view.severity = severity;
    record->message = bytes_string(&decoder->message);
}

void source_show_gap(struct decoder *decoder, struct source *source, uint32_t dropped) {
    uint32_t lost = dropped - source->dropped;
    source->dropped = dropped;
    if (source->long_print.state == LONG_PRINT_OPEN) {
        source->long_print.state = LONG_PRINT_SKIPPED;
        if (lost == 0) {
            lost = 1;
        }
    }
    if (lost != 0) {
        decoder_queue(decoder, source, DPRINT_RECORD_LOST, lost);
    }
}

void source_report_damage(struct decoder *decoder, struct source *source, const char *what) {
    if (source->damage_reported) {
        return;
    }
    source->damage_reported = true;
    bytes_printf(decoder_begin_message(decoder, source),
                 "%s. Something has written over the print block; prints near this one may be wrong or missing", what);
    decoder_queue_notice(decoder, source, DPRINT_DATA_FAILED);
}
