/* Turns what has been read of a ring into events. */
#include "decoder/hang/facts.h"
#include "decoder/wire/context.h"
#include "decoder/wire/framing.h"
#include "host/server/state.h"

uint32_t ring_source(struct dprint_server *server, const struct block *block, struct ring *ring) {
    if (ring->source != NO_SOURCE) {
        return ring->source;
    }
    struct risc_kind kind = arch_risc(arch_get(block->layout.arch), block->core.type, ring->risc);
    struct dprint_source source = {
        .core = block->core,
        .risc = ring->risc,
        .risc_name = kind.name,
        .risc_long_name = kind.long_name,
        .dispatch = selection_core_dispatches(server->sink.options.selection, server->device, block->core),
    };
    ring->source = server->source_count++;
    source_encode(sink_begin_data(&server->sink), &source);
    sink_put_with_data(&server->sink, (struct event){.type = EVENT_SOURCE, .source = ring->source});
    return ring->source;
}

static bool has_mark(const struct block *block, const struct ring_words *words) {
    struct batch batch = {words->words, words->words + words->size / 4};
    for (const uint32_t *record = NULL; (record = batch_take_record(&batch, block->layout.version)) != NULL;) {
        if (record_kind_of(*record) == RECORD_MARK) {
            return true;
        }
    }
    return false;
}

/* Zeros if the log does not have the launch. */
static struct dprint_log_entry read_log_entry(struct dprint_server *server, const struct block *block,
                                              const struct ring *ring, uint32_t launch) {
    uint32_t front[MAX_FRONT_BYTES / 4];
    struct audit after;
    if (launch != 0 && layout_has_context(&block->layout) && block_read_front(&server->access, block, front) &&
        block_audit(&server->access, block, &after) &&
        context_log_keeps(&block->layout, launch, after.rings[ring->index].launch)) {
        return *context_log_entry(&block->layout, front, ring->index, launch);
    }
    return (struct dprint_log_entry){0};
}

void ring_announce(struct dprint_server *server, const struct block *block, struct ring *ring,
                   const struct ring_words *first, const struct ring_status *status) {
    /* Where the mark is gone, the status has the launch of these records, unless a later kernel has begun. */
    uint32_t launch = status != NULL && !status->mark_due && !has_mark(block, first) ? status->launch : 0;
    struct dprint_log_entry entry = read_log_entry(server, block, ring, launch);
    struct event event = {
        .type = EVENT_RING, .source = ring_source(server, block, ring), .count = ring->shown_drops, .launch = launch};
    kernels_prepare_launch(&server->kernels, block->core.chip, entry.op, entry.kernel);
    struct bytes *data = sink_begin_data(&server->sink);
    bytes_append_varint(data, block->layout.version);
    bytes_append_varint(data, entry.op);
    bytes_append_varint(data, entry.kernel);
    sink_put_with_data(&server->sink, event);
    ring->state = RING_STATE_ANNOUNCED;
}

void ring_show_words(struct dprint_server *server, const struct block *block, struct ring *ring,
                     const struct ring_words *words) {
    kernels_prepare_batch(&server->kernels, block->core.chip, block->layout.version,
                          (struct batch){words->words, words->words + words->size / 4});
    sink_put(&server->sink,
             (struct event){.type = EVENT_BATCH, .source = ring->source, .data = words->words, .size = words->size});
}

void ring_show(struct dprint_server *server, const struct block *block, struct ring *ring, enum event_type type,
               uint64_t count) {
    sink_put(&server->sink, (struct event){.type = type, .source = ring_source(server, block, ring), .count = count});
}

void ring_show_stall(struct dprint_server *server, const struct block *block, struct ring *ring) {
    uint64_t ticks = ring->status.waited_ticks - ring->shown_waited_ticks;
    ring->stall_shown_ns = server->access.now.device_ns;
    if (ticks != 0) {
        ring->shown_waited_ticks = ring->status.waited_ticks;
        ring_show(server, block, ring, EVENT_STALL, ticks << DPRINT_TICK_SHIFT);
    }
}

void ring_show_stop(struct dprint_server *server, const struct block *block, struct ring *ring,
                    enum dprint_severity severity, const char *reason) {
    ring->explained = true;
    if (reason == NULL && ring->source == NO_SOURCE) {
        return;
    }
    ring_show(server, block, ring, EVENT_QUIET, 0);
    if (reason != NULL) {
        sink_put(&server->sink, (struct event){.type = EVENT_UNFINISHED,
                                               .source = ring->source,
                                               .severity = severity,
                                               .launch = ring->status.launch,
                                               .data = reason,
                                               .size = strlen(reason)});
    }
}

void ring_show_halt(struct dprint_server *server, const struct block *block, struct ring *ring) {
    if (!ring->explained && ring->status.state == DPRINT_RISC_HALTED) {
        const char *reason = server->reports_unfinished ? "halted by a failed assertion" : NULL;
        ring_show_stop(server, block, ring, DPRINT_RUN_FAILED, reason);
    }
}

void ring_show_last_state(struct dprint_server *server, const struct block *block, struct ring *ring) {
    ring_show_halt(server, block, ring);
    if (!ring->explained && ring->status.state == DPRINT_RISC_RUNNING) {
        const char *reason = server->reports_unfinished ? "its kernel has not returned" : NULL;
        server->unfinished_count++;
        ring_show_stop(server, block, ring, DPRINT_WARNING, reason);
    }
}

void ring_warn(struct dprint_server *server, const struct block *block, struct ring *ring, const char *message) {
    sink_notice(&server->sink, event_about(ring_source(server, block, ring)), DPRINT_WARNING, "%s", message);
}

void block_keep_header(struct dprint_server *server, const struct block *block, const struct header *header) {
    sink_put(&server->sink, (struct event){.type = EVENT_EVIDENCE,
                                           .data = header->words,
                                           .size = block->format->header_bytes(&block->layout)});
}

void ring_report_damage(struct dprint_server *server, struct block *block, struct ring *ring,
                        const struct header *header, enum dprint_severity severity, const char *what) {
    if (block->damage_reported) {
        return;
    }
    block->damage_reported = true;
    if (header != NULL) {
        block_keep_header(server, block, header);
    }
    sink_notice(&server->sink, event_about(ring_source(server, block, ring)), severity,
                "%s. This RISC need not be the cause", what);
}

/* Null if nothing is wrong. */
static const char *find_fault(const struct ring_status *status) {
    if (status->integrity == RING_UNSIGNED) {
        return "something has written over its ring's signature; prints may be missing";
    }
    if (status->integrity == RING_BROKEN) {
        return "something has written over its ring's status; prints may be missing, and cannot be counted";
    }
    if (status->integrity == RING_SOUND && status->was_damaged) {
        return "something has written over its print block, so it has started its ring again; prints may be missing";
    }
    return NULL;
}

bool ring_check_status(struct dprint_server *server, struct block *block, struct ring *ring,
                       const struct audit *audit) {
    const struct ring_status *status = &audit->rings[ring->index];
    const char *fault = find_fault(status);
    if (fault != NULL) {
        ring_report_damage(server, block, ring, &audit->header, DPRINT_DATA_FAILED, fault);
    }
    /* A RISC that has been stopped in the middle of a change will not finish it. */
    bool is_last_look = server->finishing || block_is_recorder(server, block);
    return status->integrity == RING_SOUND || (status->integrity == RING_CHANGING && is_last_look);
}

void server_name_kernel(struct dprint_server *server, uint32_t core_type, uint32_t risc, const char *name) {
    sink_name_kernel(&server->sink, kernel_key_of_risc(core_type, risc), name);
}

void server_set_process(struct dprint_server *server, uint32_t chip, uint32_t process, uint32_t pid) {
    sink_put(&server->sink, (struct event){.type = EVENT_PROCESS, .chip = chip, .pid = pid, .process = process});
}

void server_set_op_text(struct dprint_server *server, uint32_t process, uint32_t op, enum op_part part,
                        const char *text) {
    sink_name_op(&server->sink, process, op, part, text);
}

void server_prepare_names(struct dprint_server *server, uint32_t chip, uint32_t op, uint32_t kernel) {
    kernels_prepare_launch(&server->kernels, chip, op, kernel);
}

void server_report_hang(struct dprint_server *server, const struct snapshot *snapshot, enum dprint_severity severity) {
    server_settle_checks(server, true); /* a finding may be the cause */
    /* A report has the time of the latest sample, and there is none while nothing moves. */
    VECTOR_FOR(block, &server->blocks) {
        if ((*block)->core.type == DPRINT_TENSIX && block_may_be_accessed(&server->access, *block)) {
            block_sample_clock(&server->access, *block);
            break;
        }
    }
    facts_encode(sink_begin_data(&server->sink), snapshot);
    sink_put_in_parts(&server->sink, (struct event){.type = EVENT_SNAPSHOT, .severity = severity});
    sink_flush(&server->sink);
}

void server_put_event(struct dprint_server *server, struct event event) {
    sink_put(&server->sink, event);
}

void server_report_motion(struct dprint_server *server) {
    sink_put(&server->sink, (struct event){.type = EVENT_MOVED});
}

const char *server_kernel_path(struct dprint_server *server, uint32_t id) {
    kernels_prepare_launch(&server->kernels, 0, 0, id);
    return kernels_path(&server->kernels, id);
}

const char *server_kernel_name(struct dprint_server *server, uint32_t id) {
    kernels_prepare_launch(&server->kernels, 0, 0, id);
    return names_kernel(decoder_names(server->sink.decoder), id);
}

uint32_t server_process(const struct dprint_server *server, uint32_t chip) {
    return decoder_process(server->sink.decoder, chip);
}

struct op_texts server_op_texts(struct dprint_server *server, uint32_t chip, uint32_t op) {
    kernels_prepare_launch(&server->kernels, chip, op, 0);
    return names_op(decoder_names(server->sink.decoder), server_process(server, chip), op);
}

/* Text that an event cannot hold is cut. */
void server_note_fact(struct dprint_server *server, const char *key, const char *value) {
    struct bytes *data = sink_begin_data(&server->sink);
    bytes_append_field(data, key);
    bytes_append(data, value, strnlen(value, MAX_EVENT_BYTES / 2));
    bytes_append_char(data, 0);
    sink_put_with_data(&server->sink, (struct event){.type = EVENT_FACT});
}
