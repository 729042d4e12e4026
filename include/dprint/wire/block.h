/*
 * A core's print block. With n rings, it holds in this order:
 *
 *     the header    n write words, n launch words, and n struct dprint_ring_header
 *     the context   n placements, struct dprint_settings, n wait slots, and n logs of launches (optional)
 *     the notes     n struct dprint_stack_note, if the rings lie elsewhere and there is room
 *     the rings     unless the layout gives them an area of their own
 */
#ifndef DPRINT_WIRE_BLOCK_H
#define DPRINT_WIRE_BLOCK_H

#include <dprint/arch.h>
#include <dprint/wire/records.h>

#define DPRINT_WIRE_VERSION 2

/* What a RISC does when its ring is full. */
#define DPRINT_WAIT 0
#define DPRINT_DROP 1
#define DPRINT_OVERWRITE 2

/* An Ethernet RISC also carries the host's traffic, so it must not stand still for a print. */
#define DPRINT_DEFAULT_WHEN_FULL(core_type) ((core_type) == DPRINT_ETHERNET ? DPRINT_DROP : DPRINT_WAIT)

/* How long `wait` waits before it drops. The maximum keeps the count of ticks within 31 bits. */
#define DPRINT_DEFAULT_WAIT_LIMIT_MS 5000
#define DPRINT_MAX_WAIT_LIMIT_MS 20000
#define DPRINT_TICK_SHIFT 4 /* a tick is 16 cycles */

#define DPRINT_RING_MIN_BYTES 64u
#define DPRINT_BLOCK_MAX_BYTES 32768u /* of the header and the rings together */
#define DPRINT_LIMIT_BYTES 16         /* the fast path's limit is exact for a record of this size */

/* ---- The header. ---- */

/* A write word is the ring's generation, chosen at set-up, above the low half of the address of the next record. */
#define DPRINT_GENERATION(write) ((write) >> 16)

/* A launch word is the count of the kernels started since set-up, above these flags and the state. */
enum dprint_risc_state { DPRINT_RISC_IDLE, DPRINT_RISC_RUNNING, DPRINT_RISC_HALTED };
#define DPRINT_STATE_MASK 3u
#define DPRINT_MARK_DUE 4u     /* the launch or `dropped` has changed since the last mark */
#define DPRINT_GAVE_UP 8u      /* the RISC has waited in vain, and drops at once until the host empties the ring */
#define DPRINT_WAS_DAMAGED 16u /* the RISC set the ring up because something had written over the one before */
#define DPRINT_LAUNCH_SHIFT 5

/*
 * A fourth state, of a RISC whose kernels cannot call their firmware: that has handed over to a kernel, which still
 * waits for its go signal. It counts as idle. The seal is already that of the next launch, so the kernel starts with
 * one addition to the launch word.
 */
#define DPRINT_RISC_LOADED 3u
#define DPRINT_START_STEP ((1u << DPRINT_LAUNCH_SHIFT) + DPRINT_RISC_RUNNING - DPRINT_RISC_LOADED)

DPRINT_PURE uint32_t dprint_sealed_launch(uint32_t launch) {
    return (launch & DPRINT_STATE_MASK) == DPRINT_RISC_LOADED ? launch + DPRINT_START_STEP : launch;
}

struct dprint_ring_header {
    uint32_t signature; /* DPRINT_BLOCK_SIGNATURE once the RISC has set the ring up */
    uint32_t seal;      /* dprint_seal(), or DPRINT_SEAL_OPEN while the RISC changes a sealed word */
    uint32_t dropped;   /* prints lost since set-up */
    union {
        uint32_t waited; /* time spent on a full ring, in ticks */
        uint32_t sent;   /* in `overwrite` mode: prints begun since set-up */
    };
    /* The host writes the rest, a whole word at a time. */
    uint32_t read;     /* dprint_read_word(). In `overwrite` mode the RISC's: dropped << 16 | oldest offset */
    uint32_t reported; /* DPRINT_MUTED, or the part of `dropped` that a server has shown, scrambled, in 31 bits */
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_ring_header) == 24, "the header has no padding");

#define DPRINT_RING_HEADER_BYTES 32u /* with the write word and the launch word */
#define DPRINT_WRITE_WORD_OFFSET(rings, ring) (4u * (ring))
#define DPRINT_LAUNCH_WORD_OFFSET(rings, ring) (4u * (rings) + 4u * (ring))
#define DPRINT_RING_HEADER_OFFSET(rings, ring) (8u * (rings) + (ring) * (uint32_t)sizeof(struct dprint_ring_header))

/* Both fit a 12-bit immediate. A RISC takes any negative `reported` for DPRINT_MUTED. */
#define DPRINT_MUTED 0xFFFFFD59u
#define DPRINT_SEAL_OPEN 0xFFFFFA6Bu

/* Differs between layouts, so that neither side takes a block of another build for its own. */
#define DPRINT_MIX(hash, value) (((hash) ^ (uint32_t)(value)) * DPRINT_HASH_PRIME)
#define DPRINT_BLOCK_SIGNATURE(risc_mask, when_full, log_depth, rings_address, rings_bytes) \
    DPRINT_MIX( \
        DPRINT_MIX(DPRINT_MIX(DPRINT_MIX(0xD9200000u + ((when_full) << 16), risc_mask), log_depth), rings_address), \
        rings_bytes)

/* `counts` is dropped + waited. It is zero in `overwrite` mode, where `sent` checks `dropped`. */
DPRINT_PURE uint32_t dprint_seal(uint32_t signature, uint32_t placement, uint32_t write, uint32_t launch,
                                 uint32_t counts) {
    return signature + placement + DPRINT_GENERATION(write) + launch + counts;
}

/* The offset up to which the host has read. It is scrambled so that a stray value is no offset of this generation. */
DPRINT_PURE uint32_t dprint_read_word(uint32_t generation, uint32_t offset) {
    return (generation << 16 | offset) * DPRINT_SCRAMBLE;
}

/* The offset in a read word. It is sound only if it is a word of the ring. */
DPRINT_PURE uint32_t dprint_read_offset(uint32_t generation, uint32_t read) {
    return read * DPRINT_UNSCRAMBLE - (generation << 16);
}

/* ---- The context. The host writes the placements and the settings before any kernel runs. ---- */

/* A placement is a ring's offset in the rings' area, above its size. DPRINT_MUTED means that the RISC has no ring. */
#define DPRINT_PLACEMENT(offset, bytes) ((uint32_t)(offset) << 16 | (bytes))

/* The placement that applies: the host's word if it lies in the area, or else an equal share. */
DPRINT_PURE uint32_t dprint_placement(uint32_t word, uint32_t rings_bytes, uint32_t rings, uint32_t ring) {
    uint32_t share = rings_bytes / rings & ~3u;
    uint32_t placement = word & 0xFFFCFFFCu;
    uint32_t bytes = placement & 0xFFFFu;
    if (bytes < DPRINT_RING_MIN_BYTES || (placement >> 16) + bytes > rings_bytes) {
        return DPRINT_PLACEMENT(share * ring, share);
    }
    return placement;
}

#define DPRINT_FILTER_SLOTS 4u
#define DPRINT_FILTER_ON 0xFFFFF9C5u /* any other value leaves the filter off */

/* A launch may print if its op lies in one of the ranges, and its kernel's name has one of the hashes. */
struct dprint_filter_slot {
    uint32_t first_op, more_ops;
    uint32_t kernel; /* dprint_name_hash(), or zero for every kernel */
};

struct dprint_settings {
    uint32_t filter; /* DPRINT_FILTER_ON */
    struct dprint_filter_slot slots[DPRINT_FILTER_SLOTS];
    uint32_t tap[2]; /* the circular buffers whose tiles are tapped */
};

/* Letter case does not count, and the hash is never zero. */
DPRINT_PURE uint32_t dprint_name_hash(const char *name) {
    uint32_t hash = DPRINT_HASH_START;
    for (; *name != 0; name++) {
        hash = dprint_hash_byte(hash, (uint32_t)(uint8_t)*name | 0x20u);
    }
    return hash | 1;
}

#define DPRINT_WAIT_SLOT_BYTES 16u

/* In the first word of BRISC's slot, above a clock stamp: no RISC of the core has run a kernel since then. */
#define DPRINT_CORE_IS_IDLE 0x80000000u

/* In the first word of a loaded RISC's slot. A kernel of ours clears it before it waits for its go signal. */
#define DPRINT_SLOT_NOT_OURS 4u

/* Launch n is entry n % depth of its RISC's log. The RISC fills an entry in before its launch word says so. */
struct dprint_log_entry {
    uint32_t op, kernel;
    uint32_t begin, end; /* stamps */
};
#define DPRINT_MAX_LOG_DEPTH 8u

#define DPRINT_PLACEMENT_OFFSET(rings, ring) (DPRINT_RING_HEADER_BYTES * (rings) + 4u * (ring))
#define DPRINT_SETTINGS_OFFSET(rings) DPRINT_PLACEMENT_OFFSET(rings, rings)
#define DPRINT_WAIT_SLOT_OFFSET(rings, ring) \
    (DPRINT_SETTINGS_OFFSET(rings) + (uint32_t)sizeof(struct dprint_settings) + DPRINT_WAIT_SLOT_BYTES * (ring))
#define DPRINT_LOG_OFFSET(rings, ring, log_depth) \
    (DPRINT_WAIT_SLOT_OFFSET(rings, rings) + (ring) * (log_depth) * (uint32_t)sizeof(struct dprint_log_entry))

/* The size of the header and the context together. */
#define DPRINT_FRONT_BYTES(rings, log_depth) \
    ((log_depth) == 0 ? DPRINT_RING_HEADER_BYTES * (rings) : DPRINT_LOG_OFFSET(rings, rings, log_depth))

/* ---- The notes of stacks, under tt-metal's firmware. ---- */

struct dprint_stack_note {
    /* The low halves of two addresses as the latest kernel started: the stack's lowest, and the stack pointer. */
    uint16_t base, pointer;
    /* The latest launch that has overflowed the stack, and has ended. */
    uint32_t op, kernel;
};

#define DPRINT_STACK_NOTE_OFFSET(rings, ring, log_depth) \
    (DPRINT_FRONT_BYTES(rings, log_depth) + (ring) * (uint32_t)sizeof(struct dprint_stack_note))

#endif
