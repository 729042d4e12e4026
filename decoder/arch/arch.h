/* The architecture table as data for the host. */
#pragma once

#include <dprint/record.h>

#include "util/vector.h"

typedef VECTOR(struct dprint_core) core_vector;

/*
 * What differs between the types of core is written with one of these two, never as "Tensix, or else Ethernet". A new
 * type adds a parameter to both, and then nothing compiles until each use has its value.
 */
#define FOR_ALL_CORE_TYPES(tensix, ethernet) \
    { [DPRINT_TENSIX] = (tensix), [DPRINT_ETHERNET] = (ethernet) }
#define BY_CORE_TYPE(type, tensix, ethernet) ((type) == DPRINT_TENSIX ? (tensix) : (ethernet))
_Static_assert(DPRINT_CORE_TYPE_COUNT == 2, "give the two macros above a parameter for the new type of core");

struct core_type {
    const char *title;       /* "Tensix" */
    const char *noun;        /* for one of them, in a sentence: "core", "Ethernet core" */
    const char *json_name;   /* "tensix" */
    const char *file_name;   /* in tt-metal's names for the files of a RISC: "worker" */
    const char *name_prefix; /* before the coordinates of a core in a message */
    const char *first_risc;  /* a name for its first RISC that every architecture accepts: "BR" */
    const char *run_option;
    bool is_grid; /* if not, x is zero and y counts the cores */
    bool has_circular_buffers;
};

/* `type` is below DPRINT_CORE_TYPE_COUNT. */
const struct core_type *core_type_get(uint32_t type);

#define ARCH_MEMBER(name, grayskull, wormhole, blackhole) uint32_t name;
struct arch {
    uint32_t id; /* DPRINT_WORMHOLE and so on */
    const char *name;
    DPRINT_ARCH_TABLE(ARCH_MEMBER)
};

struct risc_kind {
    const char *name;      /* in prefixes and selections: "TR0" */
    const char *long_name; /* in file names: "TRISC0" */
    bool compute;
};

/* Null for a number that the table lacks. */
const struct arch *arch_get(uint32_t id);

/* Zero if the architecture has no such core, also for a number that is no core type. */
uint32_t arch_risc_count(const struct arch *arch, uint32_t core_type);
uint32_t arch_risc_mask(const struct arch *arch, uint32_t core_type);

/* `risc` is below arch_risc_count(). */
struct risc_kind arch_risc(const struct arch *arch, uint32_t core_type, uint32_t risc);
uint32_t arch_local_ram_bytes(const struct arch *arch, uint32_t core_type, uint32_t risc);
uint32_t arch_l1_bytes(const struct arch *arch, uint32_t core_type);

/* The end of the L1 that a kernel may use. */
uint32_t arch_l1_end(const struct arch *arch, uint32_t core_type);

/* How messages name a core or RISC: as a line's prefix does, with "eth " before an Ethernet core alone. */
struct place_name {
    char text[64];
};
struct place_name core_name(struct dprint_core core);
struct place_name risc_name(struct dprint_core core, const char *risc);

static inline bool core_equals(struct dprint_core a, struct dprint_core b) {
    return a.chip == b.chip && a.type == b.type && a.x == b.x && a.y == b.y;
}
