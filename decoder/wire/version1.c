/* The header of wire version 1, for saved L1 images. */
#include "decoder/wire/version1.h"

#include <string.h>

#include "decoder/wire/header.h"

static uint32_t header_bytes(const struct dprint_layout *layout) {
    return layout_ring_count(layout) * DPRINT_RING_HEADER_BYTES;
}

static enum ring_integrity integrity_of(const struct dprint_layout *layout, const struct dprint_ring_status *raw) {
    if (raw->signature != DPRINT_SIGNATURE(layout->bytes, layout->risc_mask, layout->when_full)) {
        return RING_ABSENT;
    }
    return raw->state <= DPRINT_RISC_HALTED && raw->mark_due <= 1 ? RING_SOUND : RING_BROKEN;
}

static struct ring_status status_of(const struct dprint_layout *layout, const struct header *header, uint32_t ring) {
    const uint32_t rings = layout_ring_count(layout);
    struct dprint_ring_status raw;
    memcpy(&raw, (const char *)header->words + DPRINT_STATUS_OFFSET(rings, ring), sizeof raw);
    struct ring_status status = {
        .integrity = integrity_of(layout, &raw),
        .area = {.address = layout->address + DPRINT_RING_OFFSET(layout->bytes, rings, ring),
                 .capacity = DPRINT_RING_BYTES(layout->bytes, rings)},
        .write_word = header->words[ring],
        .dropped = raw.dropped,
        .waited_ticks = raw.waited,
        .launch = raw.launch,
        .state = (enum dprint_risc_state)(raw.state & DPRINT_STATE_MASK),
        .mark_due = raw.mark_due != 0,
        .read_word = raw.read,
        .oldest_is_sound = true,
        .reported = raw.reported <= raw.dropped ? raw.reported : 0,
        .reported_is_sound = true,
    };
    status.is_foreign = status.integrity == RING_ABSENT && raw.signature != 0;
    if (layout->when_full == DPRINT_OVERWRITE) {
        /* The read word has the count's low half, and moves first. */
        status.dropped += (uint16_t)((raw.read >> 16) - raw.dropped);
        status.reported = 0;
        status.oldest = DPRINT_OFFSET(raw.read);
        status.oldest_is_sound = area_has(&status.area, status.oldest);
        return status;
    }
    /* The RISC takes a read position of another generation for offset 0. */
    status.muted = raw.read == DPRINT_MUTED;
    status.was_served = DPRINT_GENERATION(raw.read) == DPRINT_GENERATION(status.write_word);
    if (status.was_served && area_has(&status.area, DPRINT_OFFSET(raw.read))) {
        status.oldest = DPRINT_OFFSET(raw.read);
    }
    return status;
}

const struct wire_format wire_version1 = {
    .layout_bytes = offsetof(struct dprint_layout, log_depth),
    .launch_mask = UINT16_MAX,
    .header_bytes = header_bytes,
    .status = status_of,
};
