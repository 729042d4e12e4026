/* Hands what kernels send under --check to the server's listener, and takes the findings that it makes of that. */
#include "decoder/check/text.h"
#include "decoder/events/op_key.h"
#include "decoder/records/decoder_state.h"

void decoder_listen_to_checks(struct decoder *decoder, piece_listener *listener, void *context) {
    decoder->on_piece = listener;
    decoder->piece_context = context;
}

static struct check_origin origin_of(const struct decoder *decoder, const struct source *source,
                                     struct launch_context context) {
    struct check_origin origin = {.launch = {.type = DPRINT_RECORD_CHECK, .source = &source->view},
                                  .kernel = context.kernel};
    decoder_set_context(decoder, source, context, &origin.launch);
    return origin;
}

struct check_origin decoder_check_origin(const struct decoder *decoder, uint32_t number, uint32_t op, uint32_t kernel) {
    const struct source *source = decoder->sources.items[number];
    const uint32_t process = decoder->chips.items[source->view.core.chip].process;
    return origin_of(decoder, source, (struct launch_context){.op = op, .kernel = kernel, .process = process});
}

void decoder_pass_piece(struct decoder *decoder, const uint32_t *words) {
    decoder->source->has_checks = true;
    if (decoder->on_piece != NULL) {
        const struct check_origin origin = origin_of(decoder, decoder->source, decoder->source->context);
        decoder->on_piece(decoder->piece_context, &origin, words[0], words + 1);
    }
}

bool decoder_take_finding(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct finding finding;
    if (event->process > UINT32_MAX || !finding_decode(&finding, event->data, event->size)) {
        return fail_malformed(event, error);
    }
    const char *kernel = names_keep_text(&decoder->names, finding.kernel, strlen(finding.kernel));
    if (kernel == NULL) {
        return fail_memory(error);
    }
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_CHECK, finding.count);
    struct dprint_record *view = &record->view;
    decoder_set_context(decoder, NULL, (struct launch_context){finding.launch, finding.op, 0, (uint32_t)event->process},
                        view);
    view->kernel = *kernel != 0 ? kernel : NULL;
    view->severity = DPRINT_RUN_FAILED;
    record->facts = event->data;
    record->facts_size = event->size;

    /* The call says more than the name of ttnn's class. */
    SCOPED(bytes) op = {0};
    SCOPED(bytes) call = {0};
    bytes_append_string(&call, view->op_call != NULL ? view->op_call : "");
    if (view->op_callers != NULL && *view->op_callers != 0) {
        bytes_printf(&call, ", from %.*s", (int)strcspn(view->op_callers, "\n"), view->op_callers);
    }
    op_append(&op, view->process, view->op,
              (struct op_texts){.name = view->op_call == NULL ? view->op_name : NULL,
                                .call = view->op_call != NULL ? bytes_string(&call) : NULL,
                                .label = view->op_label});
    finding_append_text(decoder_begin_message(decoder, NULL), &finding, bytes_string(&op), view->process,
                        decoder->chips.count > 1);
    record->message = bytes_string(&decoder->message);
    return true;
}
