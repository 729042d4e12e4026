/* Takes the events of a hang. */
#include "decoder/hang/facts.h"
#include "decoder/records/decoder_state.h"

static bool set_op(struct decoder *decoder, struct record *record, const struct hang_core *core) {
    record->chip = core->core.chip;
    record->view.process = core->process;
    record->view.op = core->op;
    return decoder_keep_op_texts(decoder, core->op_texts, &record->view);
}

static bool queue_report(struct decoder *decoder, struct snapshot *snapshot, enum dprint_severity severity) {
    /* A reader may have given this capture another rank than its server had. */
    snapshot->ranks.items[0].rank = decoder->origin.rank;
    VECTOR_FOR(core, &snapshot->cores) {
        core->rank = decoder->origin.rank;
    }
    VECTOR_FOR(chip, &snapshot->unseen_chips) {
        chip->rank = decoder->origin.rank;
    }
    VECTOR_FOR(chip, &snapshot->chips) {
        chip->rank = decoder->origin.rank;
    }
    const struct hang_risc *failure = snapshot_first_failure(snapshot);
    const struct hang_core *core = failure != NULL ? risc_core(snapshot, failure) : snapshot_first_unfinished(snapshot);
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_HANG, 0);
    record->view.severity = severity;
    if (hang_record_fill(record, &decoder->hang, snapshot, false) && (core == NULL || set_op(decoder, record, core))) {
        return true;
    }
    decoder->queued = 0;
    return false;
}

bool decoder_take_snapshot(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    SCOPED(bytes) facts = decoder->partial_facts;
    decoder->partial_facts = (struct bytes){0};
    if (event->severity > DPRINT_DATA_FAILED || event->size > MAX_FACTS_BYTES - facts.size) {
        return fail_malformed(event, error);
    }
    bytes_append(&facts, event->data, event->size);
    if (facts.failed) {
        return fail_memory(error);
    }
    if (event->continues != 0) {
        decoder->partial_facts = facts;
        facts = (struct bytes){0};
        return true;
    }
    SCOPED(snapshot) snapshot = {0};
    return facts_decode(&snapshot, facts.data, facts.size, 1, error) &&
           (queue_report(decoder, &snapshot, (enum dprint_severity)event->severity) || fail_memory(error));
}

void decoder_take_motion(struct decoder *decoder) {
    bytes_append_string(decoder_begin_message(decoder, NULL), "the kernels have moved since the hang report");
    decoder_queue_notice(decoder, NULL, DPRINT_NOTE);
}

bool decoder_take_old_hang(struct decoder *decoder, const struct event *event, struct dprint_error *error) {
    struct cursor data = cursor_over(event->data, event->size);
    const char *report = cursor_take_field(&data);
    const char *details = cursor_take_field(&data);
    if (data.failed || event->severity > DPRINT_DATA_FAILED) {
        return fail_malformed(event, error);
    }
    struct record *record = decoder_queue(decoder, NULL, DPRINT_RECORD_HANG, 0);
    decoder_set_context(decoder, NULL, (struct launch_context){.op = (uint32_t)event->op}, &record->view);
    record->view.severity = (enum dprint_severity)event->severity;
    record->message = report;
    record->details = *details == 0 ? NULL : details;
    return true;
}
