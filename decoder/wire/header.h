/*
 * The header of a print block, in terms that hold for every wire version. Only this folder knows where the words lie
 * and how they are coded: version1.c and version2.c each fill in a struct wire_format.
 *
 * In every version the block starts with one write word for each ring, which changes whenever the ring has news.
 */
#pragma once

#include "decoder/wire/layout.h"

/* A block's first bytes, as a host has read them. */
struct header {
    uint32_t words[DPRINT_WAIT_SLOT_OFFSET(DPRINT_MAX_RISCS, 0) / 4];
};

enum ring_integrity {
    RING_ABSENT,   /* no RISC has set the ring up, or nothing is left of it */
    RING_UNSIGNED, /* all of it is there but the signature, unless the RISC changed it during the read */
    /* In the rest, the ring's place and its write word can be used. */
    RING_CHANGING, /* the RISC is in the middle of a change */
    RING_BROKEN,   /* its words contradict each other, unless the RISC changed them during the read */
    RING_SOUND,
};

/* A place in a ring. A ring that is set up again gets another generation. */
struct position {
    uint32_t generation, offset;
};

/* Where a ring lies. */
struct ring_area {
    uint32_t address, capacity;
    uint32_t write_base; /* the low half of the write word at offset 0 */
};

/* What the header says of one ring. */
struct ring_status {
    enum ring_integrity integrity;
    bool is_foreign; /* it is absent, and its signature holds something else than zero */
    uint32_t seal;   /* changes with any of the RISC's counts */
    struct ring_area area;
    uint32_t write_word;

    /* The RISC's side. */
    uint32_t dropped; /* in `overwrite` mode, the prints that were overwritten */
    uint32_t sent;    /* in `overwrite` mode of a guarded format */
    uint32_t waited_ticks;
    uint32_t launch;
    enum dprint_risc_state state;
    bool is_loaded;   /* it counts as idle, but the firmware has handed over to its next kernel */
    bool mark_due;    /* no mark has told of the latest launch or drop */
    bool was_damaged; /* the RISC found the generation before this one written over */

    /* The host's side. */
    uint32_t read_word;
    uint32_t oldest;      /* the offset of the first unread record */
    bool oldest_is_sound; /* if not, something has written over it */
    uint32_t reported;    /* how much of `dropped` an earlier server has shown */
    bool reported_is_sound;
    bool was_served; /* a server has read from this generation */
    bool muted;
    bool left_out; /* the server that cleared the block gave this RISC no ring */
};

static inline enum dprint_risc_state launch_word_state(uint32_t word) {
    const uint32_t state = word & DPRINT_STATE_MASK;
    return state == DPRINT_RISC_LOADED ? DPRINT_RISC_IDLE : (enum dprint_risc_state)state;
}

/* A word that the host is to write. */
struct store {
    uint32_t address, value;
};

/* The host writes only to blocks of today's version. This one gives the RISC the room up to a position. */
struct store header_release(const struct dprint_layout *layout, uint32_t ring, struct position position);
/* Tells a later server how many drops have been shown. A release and a report together end a mute. */
struct store header_report(const struct dprint_layout *layout, uint32_t ring, uint32_t dropped);
struct store header_mute(const struct dprint_layout *layout, uint32_t ring);

/* How to read one version, live or from a saved image. */
struct wire_format {
    uint32_t layout_bytes; /* of its entry in an ELF file */
    uint32_t launch_mask;  /* the bits that it keeps of the count of launches */

    /* A terminator follows the last record, and the RISC counts its prints and seals its header. */
    bool is_guarded;

    uint32_t (*header_bytes)(const struct dprint_layout *layout);
    struct ring_status (*status)(const struct dprint_layout *layout, const struct header *header, uint32_t ring);
};

extern const struct wire_format wire_version1, wire_version2;

/* Null for a version that we do not know. */
static inline const struct wire_format *wire_format_of(uint32_t version) {
    switch (version) {
    case 1:
        return &wire_version1;
    case 2:
        return &wire_version2;
    default:
        return NULL;
    }
}

static inline bool ring_is_signed(const struct ring_status *status) {
    return status->integrity >= RING_CHANGING;
}

static inline bool ring_can_be_followed(const struct ring_status *status) {
    return ring_is_signed(status) && !status->left_out;
}

static inline struct position area_position(const struct ring_area *area, uint32_t write_word) {
    return (struct position){DPRINT_GENERATION(write_word), (write_word - area->write_base) & 0xFFFFu};
}

/* Whether this is the offset of a word of the ring. */
static inline bool area_has(const struct ring_area *area, uint32_t offset) {
    return offset < area->capacity && offset % 4 == 0;
}
