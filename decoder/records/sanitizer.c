#include "decoder/records/sanitizer.h"

#include "decoder/render/render.h"

#define ERROR_TITLE SANITIZER_TITLE "error"

void sanitizer_judge_report(struct decoder *decoder, struct site *site) {
    struct source *source = decoder->source;
    struct record title = decoder->record;
    SCOPED(bytes) text = {0};
    title.view.source = &source->view;
    render_print(&text, &title, &(struct style){0});
    if (strncmp(bytes_string(&text), ERROR_TITLE, strlen(ERROR_TITLE)) != 0 ||
        (site->reported && site->reported_op == source->context.op)) {
        return;
    }
    site->reported = true;
    site->reported_op = source->context.op;
    struct bytes *message = decoder_begin_message(decoder, source);
    bytes_append_string(message, "the LLK sanitizer has found an error");
    if (source->context.op != 0) {
        bytes_printf(message, " in op %u", source->context.op);
    }
    bytes_append_string(message, ". Its report is among the prints");
    decoder_queue_notice(decoder, source, DPRINT_RUN_FAILED);
}
