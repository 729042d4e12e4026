#include "decoder/output/pairing.h"

static bool emit(struct pairing *pairing, const struct record *begin, uint64_t end_cycle, bool ended,
                 struct dprint_error *error) {
    struct record joined = *begin;
    joined.view.type = begin->view.type == DPRINT_RECORD_SPAN_BEGIN ? DPRINT_RECORD_SPAN : DPRINT_RECORD_LAUNCH;
    joined.view.count = end_cycle > begin->view.cycle ? end_cycle - begin->view.cycle : 0;
    joined.view.ended = ended;
    return pairing->emit(pairing->context, &joined, error);
}

static bool close_span(struct pairing *pairing, struct open_scopes *open, bool ended, struct dprint_error *error) {
    struct record *begin = open->spans.items[--open->spans.count];
    bool ok = emit(pairing, begin, open->latest_cycle, ended, error);
    free(begin);
    return ok;
}

static bool abandon_spans(struct pairing *pairing, struct open_scopes *open, struct dprint_error *error) {
    open->spans_too_deep = 0;
    while (open->spans.count != 0) {
        if (!close_span(pairing, open, false, error)) {
            return false;
        }
    }
    return true;
}

static bool close_launch(struct pairing *pairing, struct open_scopes *open, uint64_t end_cycle, bool ended,
                         struct dprint_error *error) {
    if (open->launch == NULL) {
        return true;
    }
    bool ok = emit(pairing, open->launch, end_cycle, ended, error);
    free(open->launch);
    open->launch = NULL;
    return ok;
}

/* Launches are not in order with the prints, so they neither move `latest_cycle` nor end a span. */
static bool take_launch(struct pairing *pairing, struct open_scopes *open, const struct record *record,
                        struct dprint_error *error) {
    if (record->view.type == DPRINT_RECORD_LAUNCH_END) {
        bool is_its_end = open->launch != NULL && open->launch->view.launch == record->view.launch &&
                          open->launch->view.process == record->view.process;
        return close_launch(pairing, open, is_its_end ? record->view.cycle : 0, is_its_end, error);
    }
    if (!close_launch(pairing, open, 0, false, error)) {
        return false;
    }
    open->launch = record_copy(record);
    if (open->launch == NULL) {
        return fail_memory(error);
    }
    open->launch->view.launches_lost = record->view.count;
    return true;
}

static bool open_span(struct pairing *pairing, struct open_scopes *open, const struct record *begin,
                      struct dprint_error *error) {
    if (open->spans.count == MAX_SPAN_DEPTH) {
        open->spans_too_deep++;
        return emit(pairing, begin, begin->view.cycle, false, error);
    }
    struct record *copy = record_copy(begin);
    if (copy == NULL || !VECTOR_PUSH(&open->spans, copy)) {
        free(copy);
        return fail_memory(error);
    }
    return true;
}

static bool end_span(struct pairing *pairing, struct open_scopes *open, struct dprint_error *error) {
    if (open->spans_too_deep != 0) {
        open->spans_too_deep--;
        return true;
    }
    return open->spans.count == 0 || close_span(pairing, open, true, error);
}

bool pairing_take(struct pairing *pairing, const struct record *record, struct dprint_error *error) {
    struct open_scopes *open = VECTOR_SLOT(&pairing->sources, record->view.source->index);
    if (open == NULL) {
        return fail_memory(error);
    }
    if (record->view.type == DPRINT_RECORD_LAUNCH_BEGIN || record->view.type == DPRINT_RECORD_LAUNCH_END) {
        return take_launch(pairing, open, record, error);
    }
    open->latest_cycle = record->view.cycle;
    switch (record->view.type) {
    case DPRINT_RECORD_SPAN_BEGIN:
        return open_span(pairing, open, record, error);
    case DPRINT_RECORD_SPAN_END:
        return end_span(pairing, open, error);
    case DPRINT_RECORD_LOST:
    case DPRINT_RECORD_UNDECODED:
        /* The gap may hold beginnings and ends, so no later end can be trusted to belong to these spans. */
        return abandon_spans(pairing, open, error);
    default:
        return true;
    }
}

bool pairing_finish(struct pairing *pairing, struct dprint_error *error) {
    VECTOR_FOR(open, &pairing->sources) {
        if (!abandon_spans(pairing, open, error) || !close_launch(pairing, open, open->latest_cycle, false, error)) {
            return false;
        }
    }
    return true;
}

void pairing_free(struct pairing *pairing) {
    VECTOR_FOR(open, &pairing->sources) {
        VECTOR_FOR(begin, &open->spans) {
            free(*begin);
        }
        VECTOR_FREE(&open->spans);
        free(open->launch);
    }
    VECTOR_FREE(&pairing->sources);
}
