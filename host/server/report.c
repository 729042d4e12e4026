/* Turns what has been read of a ring into events. */
#include "host/server/state.h"

#define MAX_ASKED_IDS 4096u
#define MAX_NAMED_CORES 4u

uint32_t ring_source(struct dprint_server *server, const struct block *block, struct ring *ring) {
    if (ring->source == 0) {
        struct risc_kind kind = arch_risc(arch_get(block->layout.arch), block->core.type, ring->risc);
        struct dprint_source source = {
            .core = block->core,
            .risc = ring->risc,
            .risc_name = kind.name,
            .risc_long_name = kind.long_name,
            .dispatch = selection_core_dispatches(server->sink.options.selection, server->device, block->core),
        };
        struct bytes *data = &server->sink.message;
        data->size = 0;
        source_encode(data, &source);
        sink_put(&server->sink,
                 (struct event){
                     .type = EVENT_SOURCE, .subject = server->source_count, .data = data->data, .size = data->size});
        ring->source = ++server->source_count;
    }
    return ring->source - 1;
}

/* The next record's first word, or the end if the framing is broken. */
static const uint32_t *skip_record(const uint32_t *at, const uint32_t *end) {
    uint32_t words = dprint_record_words(*at);
    return words == 0 || words > end - at ? end : at + words;
}

void ring_announce(struct dprint_server *server, const struct block *block, struct ring *ring, const uint32_t *words,
                   uint32_t size, bool is_latest) {
    /* The status has the launch of these records only if no later kernel has begun. */
    bool launch_applies = is_latest && ring->status.mark_due == 0;
    for (const uint32_t *at = words; at < words + size / 4; at = skip_record(at, words + size / 4)) {
        launch_applies &= (*at & 0xFFFFu) != DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, 0);
    }
    ring->announced = true;
    sink_put(&server->sink, (struct event){.type = EVENT_RING,
                                           .subject = ring_source(server, block, ring),
                                           .a = ring->reported,
                                           .b = launch_applies ? ring->status.launch : 0});
}

static void ask_for_site(struct dprint_server *server, uint32_t id) {
    ARRAY_FOR(const uint32_t, asked, &server->asked_ids) {
        if (*asked == id) {
            return;
        }
    }
    if (ARRAY_COUNT(&server->asked_ids, uint32_t) < MAX_ASKED_IDS) {
        server->hooks.on_unknown_site(server->hooks.context);
        if (dictionary_find(decoder_dictionary(server->sink.decoder), id) == NULL) {
            bytes_append(&server->asked_ids, &id, sizeof id);
        }
    }
}

void ring_show_span(struct dprint_server *server, const struct block *block, struct ring *ring, const uint32_t *words,
                    uint32_t size) {
    const uint32_t *end = words + size / 4;
    for (const uint32_t *at = words; server->hooks.on_unknown_site != NULL && at < end; at = skip_record(at, end)) {
        if ((*at & DPRINT_LENGTH_MASK) != DPRINT_CONTROL &&
            dictionary_find(decoder_dictionary(server->sink.decoder), *at) == NULL) {
            ask_for_site(server, *at);
        }
    }
    sink_put(
        &server->sink,
        (struct event){.type = EVENT_SPAN, .subject = ring_source(server, block, ring), .data = words, .size = size});
}

void ring_show_stall(struct dprint_server *server, const struct block *block, struct ring *ring) {
    uint64_t ticks = ring->status.waited - ring->waited;
    if (ticks != 0) {
        ring->waited = ring->status.waited;
        ring->stall_shown_ns = server->now.device_ns;
        sink_put(&server->sink, (struct event){.type = EVENT_STALL,
                                               .subject = ring_source(server, block, ring),
                                               .a = ticks << DPRINT_TICK_SHIFT});
    }
}

void ring_show_stop(struct dprint_server *server, const struct block *block, struct ring *ring,
                    enum dprint_severity severity, const char *reason) {
    uint32_t source = ring_source(server, block, ring);
    ring->explained = true;
    sink_put(&server->sink, (struct event){.type = EVENT_QUIET, .subject = source});
    sink_put(&server->sink, (struct event){EVENT_UNFINISHED, source, severity, 0, reason, strlen(reason)});
}

void ring_show_state(struct dprint_server *server, const struct block *block, struct ring *ring) {
    if (ring->explained) {
        return;
    }
    if (ring->status.state == DPRINT_RISC_HALTED) {
        ring_show_stop(server, block, ring, DPRINT_RUN_FAILED, "halted by a failed assertion");
    } else if (ring->status.state == DPRINT_RISC_RUNNING && server->finishing) {
        server->unfinished_count++;
        ring_show_stop(server, block, ring, DPRINT_WARNING, "its kernel has not returned");
    }
}

static void keep_header(struct dprint_server *server, const struct block *block, const struct header *header) {
    sink_put(&server->sink, (struct event){.type = EVENT_EVIDENCE,
                                           .data = header->words,
                                           .size = (size_t)block->ring_count * DPRINT_RING_HEADER_BYTES});
}

void block_report_damage(struct dprint_server *server, struct block *block, struct ring *ring,
                         const struct header *header, enum dprint_severity severity, const char *what) {
    if (!block->damage_reported) {
        block->damage_reported = true;
        keep_header(server, block, header);
        sink_notice(&server->sink, ring_source(server, block, ring) + 1, severity, "%s", what);
    }
}

struct finding {
    uint32_t count;
    struct bytes names;
};

static void add_finding(struct finding *finding, const struct block *block) {
    if (++finding->count <= MAX_NAMED_CORES) {
        bytes_printf(&finding->names, "%s%s", finding->count == 1 ? "" : ", ", core_name(block->core).text);
    }
}

static void report_finding(struct dprint_server *server, struct finding *finding, const char *what) {
    if (finding->count > MAX_NAMED_CORES) {
        bytes_printf(&finding->names, " and %u more", finding->count - MAX_NAMED_CORES);
    }
    if (finding->count != 0) {
        sink_notice(&server->sink, 0, DPRINT_NOTE, "%s: %s", bytes_string(&finding->names), what);
    }
    bytes_free(&finding->names);
}

void server_survey(struct dprint_server *server) {
    struct finding foreign = {0};
    struct finding unread = {0};
    while (server->surveyed < ARRAY_COUNT(&server->blocks, struct block *)) {
        const struct block *block = server_block(server, server->surveyed++);
        struct header header;
        bool is_foreign = false;
        bool has_unread = false;
        uint32_t rings = block_read_header(server, block, &header) ? block->ring_count : 0;
        for (const struct ring *ring = block->rings; ring < block->rings + rings; ring++) {
            struct dprint_ring_status status = header_status(&header, block, ring);
            uint32_t write = header.words[ring->index];
            bool is_ours = status.signature == block->signature && position_is_sound(block, write);
            is_foreign |= ring->selected && !is_ours && status.signature != 0;
            has_unread |= ring->selected && is_ours && status.read != DPRINT_MUTED &&
                          ring_unread_position(block, status.read, write) != write;
        }
        if (is_foreign) {
            keep_header(server, block, &header);
            add_finding(&foreign, block);
        }
        if (has_unread && !block_is_recorder(server, block)) {
            add_finding(&unread, block);
        }
    }
    report_finding(server, &foreign,
                   "the print block holds garbage, or the rings of a build with other flags. That is ignored");
    report_finding(server, &unread, "the print block already holds prints, perhaps of an earlier run. They come first");
}
