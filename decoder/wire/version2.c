/* The header of wire version 2. */
#include <string.h>

#include "decoder/wire/header.h"

#define REPORTED_MASK 0x7FFFFFFFu /* the top bit mutes */

/* The host's part of the context comes with the header, because the seal covers the placements. */
static uint32_t header_bytes(const struct dprint_layout *layout) {
    uint32_t rings = layout_ring_count(layout);
    return layout->log_depth == 0 ? rings * DPRINT_RING_HEADER_BYTES : DPRINT_WAIT_SLOT_OFFSET(rings, 0);
}

static enum ring_integrity integrity_of(const struct dprint_layout *layout, const struct dprint_ring_header *raw,
                                        uint32_t placement, uint32_t write, uint32_t launch) {
    uint32_t signature = DPRINT_BLOCK_SIGNATURE(layout->risc_mask, layout->when_full, layout->log_depth,
                                                layout->rings_address, layout->rings_bytes);
    uint32_t counts = layout->when_full == DPRINT_OVERWRITE ? 0 : raw->dropped + raw->waited;
    bool is_sealed = raw->seal == dprint_seal(signature, placement, write, dprint_sealed_launch(launch), counts);
    if (raw->signature != signature) {
        return is_sealed ? RING_UNSIGNED : RING_ABSENT;
    }
    if (is_sealed) {
        return RING_SOUND;
    }
    return raw->seal == DPRINT_SEAL_OPEN ? RING_CHANGING : RING_BROKEN;
}

static struct ring_area area_of(const struct dprint_layout *layout, uint32_t placement_word, uint32_t ring) {
    uint32_t placement = dprint_placement(placement_word, layout->rings_bytes, layout_ring_count(layout), ring);
    uint32_t address = layout->rings_address + (placement >> 16);
    return (struct ring_area){.address = address, .capacity = placement & 0xFFFFu, .write_base = address & 0xFFFFu};
}

static void add_host_side(struct ring_status *status, const struct dprint_ring_header *raw) {
    status->waited_ticks = raw->waited;
    status->oldest = dprint_read_offset(DPRINT_GENERATION(status->write_word), raw->read);
    status->muted = raw->reported == DPRINT_MUTED;
    uint32_t reported = raw->reported * DPRINT_UNSCRAMBLE & REPORTED_MASK;
    bool is_count = raw->reported <= REPORTED_MASK && reported <= raw->dropped;
    status->reported = is_count ? reported : 0;
    status->reported_is_sound = is_count || status->muted;
    status->was_served = status->oldest != 0 || status->reported != 0;
}

static struct ring_status status_of(const struct dprint_layout *layout, const struct header *header, uint32_t ring) {
    const uint32_t rings = layout_ring_count(layout);
    const uint32_t write = header->words[DPRINT_WRITE_WORD_OFFSET(rings, ring) / 4];
    const uint32_t launch = header->words[DPRINT_LAUNCH_WORD_OFFSET(rings, ring) / 4];
    const uint32_t placement = layout->log_depth == 0 ? 0 : header->words[DPRINT_PLACEMENT_OFFSET(rings, ring) / 4];
    struct dprint_ring_header raw;
    memcpy(&raw, &header->words[DPRINT_RING_HEADER_OFFSET(rings, ring) / 4], sizeof raw);
    struct ring_status status = {
        .integrity = integrity_of(layout, &raw, placement, write, launch),
        .seal = raw.seal,
        .area = area_of(layout, placement, ring),
        .write_word = write,
        .dropped = raw.dropped,
        .launch = launch >> DPRINT_LAUNCH_SHIFT,
        .state = launch_word_state(launch),
        .is_loaded = (launch & DPRINT_STATE_MASK) == DPRINT_RISC_LOADED,
        .mark_due = (launch & DPRINT_MARK_DUE) != 0,
        .was_damaged = (launch & DPRINT_WAS_DAMAGED) != 0,
        .read_word = raw.read,
        .left_out = placement == DPRINT_MUTED,
    };
    if (layout->when_full == DPRINT_OVERWRITE) {
        /* The read word has the count's low half, and moves first. */
        status.dropped += (uint16_t)((raw.read >> 16) - raw.dropped);
        status.sent = raw.sent;
        status.oldest = raw.read & 0xFFFFu;
        status.muted = raw.reported == DPRINT_MUTED;
        status.reported_is_sound = raw.reported == 0 || status.muted;
    } else {
        add_host_side(&status, &raw);
    }
    status.is_foreign = status.integrity == RING_ABSENT && raw.signature != 0;
    status.oldest_is_sound = area_has(&status.area, status.oldest);
    return status;
}

static uint32_t field_address(const struct dprint_layout *layout, uint32_t ring, size_t field) {
    return layout->address + DPRINT_RING_HEADER_OFFSET(layout_ring_count(layout), ring) + (uint32_t)field;
}

struct store header_release(const struct dprint_layout *layout, uint32_t ring, struct position position) {
    return (struct store){field_address(layout, ring, offsetof(struct dprint_ring_header, read)),
                          dprint_read_word(position.generation, position.offset)};
}

struct store header_report(const struct dprint_layout *layout, uint32_t ring, uint32_t dropped) {
    return (struct store){field_address(layout, ring, offsetof(struct dprint_ring_header, reported)),
                          dropped * DPRINT_SCRAMBLE & REPORTED_MASK};
}

struct store header_mute(const struct dprint_layout *layout, uint32_t ring) {
    return (struct store){field_address(layout, ring, offsetof(struct dprint_ring_header, reported)), DPRINT_MUTED};
}

const struct wire_format wire_version2 = {
    .layout_bytes = sizeof(struct dprint_layout),
    .launch_mask = UINT32_MAX >> DPRINT_LAUNCH_SHIFT,
    .is_guarded = true,
    .header_bytes = header_bytes,
    .status = status_of,
};
