/* How a kernel's ELF file describes each print. */
#ifndef DPRINT_WIRE_SITES_H
#define DPRINT_WIRE_SITES_H

#include <dprint/wire/language.h>

/* A site's id leaves these bits free for a record's length. */
#define DPRINT_LENGTH_MASK 15u

#define DPRINT_CHUNK_BYTES 64u
struct dprint_chunk {
    uint32_t key[2]; /* equal in the chunks of one site */
    uint32_t site_bytes, offset;
    uint8_t bytes[DPRINT_CHUNK_BYTES];
};

enum dprint_site_kind {
    DPRINT_SITE_PRINT = 1,
    DPRINT_SITE_ASSERT,
    DPRINT_SITE_TILE,
    DPRINT_SITE_BUFFER,
    DPRINT_SITE_SPAN_BEGIN,
    DPRINT_SITE_SPAN_END,
    DPRINT_SITE_STREAM, /* no format: the arguments in order, as an iostream shows them */
    DPRINT_SITE_RAISE,
    DPRINT_SITE_WAIT,
    DPRINT_SITE_STRING, /* the format is a constant string; no record has this id */
    DPRINT_SITE_CHECK,  /* a piece of what --check sends: see checks.h */
};

/* A site's id is the FNV-1a hash of its entry's body, without the length bits, and never zero. */
#define DPRINT_HASH_START 0x811C9DC5u
#define DPRINT_HASH_PRIME 0x01000193u

DPRINT_PURE uint32_t dprint_hash_byte(uint32_t hash, uint32_t byte) {
    return (hash ^ (byte & 0xFFu)) * DPRINT_HASH_PRIME;
}

DPRINT_PURE uint32_t dprint_site_id(uint32_t hash) {
    return hash <= DPRINT_LENGTH_MASK ? DPRINT_LENGTH_MASK + 1 : hash & ~DPRINT_LENGTH_MASK;
}

#endif
