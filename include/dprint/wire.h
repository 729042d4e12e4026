/* What a kernel leaves in L1 and in its ELF file. docs/wire-format.md explains it; this header defines it. */
#ifndef DPRINT_WIRE_H
#define DPRINT_WIRE_H

#include <dprint/arch.h>
#include <dprint/wire/arguments.h>
#include <dprint/wire/sites.h>

#define DPRINT_WIRE_VERSION 1

/* What a RISC does when its ring is full. */
#define DPRINT_WAIT 0
#define DPRINT_DROP 1
#define DPRINT_OVERWRITE 2

/* An Ethernet RISC also carries the host's traffic, so it must not stand still for a print. */
#define DPRINT_DEFAULT_WHEN_FULL(core_type) ((core_type) == DPRINT_ETHERNET ? DPRINT_DROP : DPRINT_WAIT)

/* How long `wait` waits before it drops. The maximum keeps the count of ticks within 31 bits. */
#define DPRINT_DEFAULT_WAIT_LIMIT_MS 5000
#define DPRINT_MAX_WAIT_LIMIT_MS 20000

/* ---- The print block: one write word per ring, then one status per ring, then the rings. ---- */

enum dprint_risc_state { DPRINT_RISC_IDLE, DPRINT_RISC_RUNNING, DPRINT_RISC_HALTED };

struct dprint_ring_status {
    uint32_t signature;  /* DPRINT_SIGNATURE once the RISC has set the ring up */
    int16_t limit;       /* a record of up to DPRINT_LIMIT_BYTES fits at any write offset below this */
    uint16_t stalled_at; /* the read offset, plus one, at which the RISC gave up waiting; or zero */
    uint32_t dropped;    /* prints lost since set-up */
    uint32_t waited;     /* time spent on a full ring, in ticks */
    uint16_t launch;     /* kernels started since set-up */
    uint8_t mark_due;    /* `dropped` or `launch` changed since the last mark */
    uint8_t state;       /* enum dprint_risc_state */
    /* The host writes the rest, a whole word at a time. */
    uint32_t read;     /* a position, or DPRINT_MUTED. In `overwrite` mode the RISC's: dropped << 16 | oldest offset */
    uint32_t reported; /* how much of `dropped` a server has shown, so that the next one does not show it again */
};
DPRINT_STATIC_ASSERT(sizeof(struct dprint_ring_status) == 28, "the status has no padding");

#define DPRINT_RING_HEADER_BYTES (4u + (uint32_t)sizeof(struct dprint_ring_status))
#define DPRINT_RING_MIN_BYTES 64u
#define DPRINT_BLOCK_MAX_BYTES 32768u
#define DPRINT_LIMIT_BYTES 16
#define DPRINT_TICK_SHIFT 4 /* a tick is 16 cycles */

#define DPRINT_STATUS_OFFSET(rings, ring) (4u * (rings) + (ring) * (uint32_t)sizeof(struct dprint_ring_status))
#define DPRINT_RING_BYTES(block_bytes, rings) (((block_bytes) / (rings)-DPRINT_RING_HEADER_BYTES) & ~3u)
#define DPRINT_RING_OFFSET(block_bytes, rings, ring) \
    (DPRINT_RING_HEADER_BYTES * (rings) + DPRINT_RING_BYTES(block_bytes, rings) * (ring))

/* Differs between layouts, so that neither side takes a block of another build for its own. */
#define DPRINT_SIGNATURE(block_bytes, risc_mask, when_full) \
    ((((0xD9u << 24 | DPRINT_WIRE_VERSION << 20 | (uint32_t)(when_full) << 16 | (uint32_t)(block_bytes)) * \
       DPRINT_HASH_PRIME) ^ \
      (uint32_t)(risc_mask)) * \
     DPRINT_HASH_PRIME)

/* A position is a generation, chosen at set-up, above a byte offset. Equal offsets mean an empty ring. */
#define DPRINT_GENERATION(position) ((position) >> 16)
#define DPRINT_OFFSET(position) ((position)&0xFFFFu)
#define DPRINT_MUTED 0xFFFFFD59u /* no position, and a 12-bit immediate */

/* ---- Records. The low four bits of the first word tell the length. ---- */

#define DPRINT_SHORT_WORDS 7u /* up to this: site id, stamp and that many words of arguments */
#define DPRINT_CONTROL 14u    /* value << 16 | 0xC << 12 | enum dprint_control << 4 | 14 */
#define DPRINT_LONG 15u       /* site id and stamp; fragments and an end follow */

enum dprint_control {
    DPRINT_CONTROL_MARK = 1,     /* value: the launch. One word follows: `dropped` */
    DPRINT_CONTROL_FRAGMENT = 2, /* value: how many words follow */
    DPRINT_CONTROL_END = 3,      /* the long print is whole */
};

#define DPRINT_CONTROL_WORD(control, value) \
    ((uint32_t)(value) << 16 | 0xC000u | (uint32_t)(control) << 4 | DPRINT_CONTROL)

/* The length of the record that starts with this word, or zero if none does. */
DPRINT_PURE uint32_t dprint_record_words(uint32_t header) {
    uint32_t length = header & DPRINT_LENGTH_MASK;
    if (length != DPRINT_CONTROL) {
        return header == length ? 0 : length <= DPRINT_SHORT_WORDS ? 2 + length : length == DPRINT_LONG ? 2 : 0;
    }
    if ((header & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_FRAGMENT, 0)) {
        return 1 + (header >> 16);
    }
    if ((header & 0xFFFFu) == DPRINT_CONTROL_WORD(DPRINT_CONTROL_MARK, 0)) {
        return 2;
    }
    return header == DPRINT_CONTROL_WORD(DPRINT_CONTROL_END, 0) ? 1 : 0;
}

/* ---- The ELF section, which is never loaded: entries of tag, size and body, each padded to whole words. ---- */

#define DPRINT_SECTION ".dprint"

enum dprint_entry_tag {
    DPRINT_ENTRY_LAYOUT = 0x4C5044, /* struct dprint_layout */
    DPRINT_ENTRY_SITE = 0x535044,   /* line (4 bytes), kind (1 byte), types, NUL, file, NUL, format */
    DPRINT_ENTRY_CHUNK = 0x435044,  /* struct dprint_chunk: part of a site */
};

struct dprint_layout {
    uint32_t version;
    uint32_t arch, core_type;
    uint32_t risc;      /* that the file was built for */
    uint32_t risc_mask; /* the RISCs that have a ring */
    uint32_t address, bytes;
    uint32_t when_full;
};

#endif
