#include "decoder/arch/arch.h"

#include <stdio.h>

const struct core_type *core_type_get(uint32_t type) {
    /* Without designators, so that the compiler misses a member that is left out. */
    static const struct core_type tensix = {"Tensix", "core", "tensix", "worker", "", "BR", "--on", true, true};
    static const struct core_type ethernet = {"Ethernet", "Ethernet core", "ethernet", "ethernet", "eth ",
                                              "ER",       "--on-eth",      false,      false};
    return BY_CORE_TYPE(type, &tensix, &ethernet);
}

#define GRAYSKULL_VALUE(name, grayskull, wormhole, blackhole) .name = (grayskull),
#define WORMHOLE_VALUE(name, grayskull, wormhole, blackhole) .name = (wormhole),
#define BLACKHOLE_VALUE(name, grayskull, wormhole, blackhole) .name = (blackhole),

const struct arch *arch_get(uint32_t id) {
    static const struct arch table[DPRINT_ARCH_COUNT] = {
        [DPRINT_GRAYSKULL] = {.id = DPRINT_GRAYSKULL, .name = "grayskull", DPRINT_ARCH_TABLE(GRAYSKULL_VALUE)},
        [DPRINT_WORMHOLE] = {.id = DPRINT_WORMHOLE, .name = "wormhole", DPRINT_ARCH_TABLE(WORMHOLE_VALUE)},
        [DPRINT_BLACKHOLE] = {.id = DPRINT_BLACKHOLE, .name = "blackhole", DPRINT_ARCH_TABLE(BLACKHOLE_VALUE)},
    };
    return id < DPRINT_ARCH_COUNT ? &table[id] : NULL;
}

struct risc_set {
    uint32_t count;
    const struct risc_kind *kinds;
};

#define RISC_KIND(index, name, long_name, compute) [index] = {name, long_name, compute},
#define KINDS_OF(RISCS) ((const struct risc_kind[]){RISCS(RISC_KIND)})
#define RISC_SET(arch, type, RISCS) [arch][type] = {sizeof KINDS_OF(RISCS) / sizeof(struct risc_kind), KINDS_OF(RISCS)},

static const struct risc_set risc_sets[DPRINT_ARCH_COUNT][DPRINT_CORE_TYPE_COUNT] = {DPRINT_CORE_TABLE(RISC_SET)};

uint32_t arch_risc_count(const struct arch *arch, uint32_t core_type) {
    return core_type < DPRINT_CORE_TYPE_COUNT ? risc_sets[arch->id][core_type].count : 0;
}

uint32_t arch_risc_mask(const struct arch *arch, uint32_t core_type) {
    return (uint32_t)((1ull << arch_risc_count(arch, core_type)) - 1);
}

struct risc_kind arch_risc(const struct arch *arch, uint32_t core_type, uint32_t risc) {
    return risc_sets[arch->id][core_type].kinds[risc];
}

uint32_t arch_local_ram_bytes(const struct arch *arch, uint32_t core_type, uint32_t risc) {
    return arch_risc(arch, core_type, risc).compute ? arch->compute_ram_bytes : arch->data_movement_ram_bytes;
}

uint32_t arch_l1_bytes(const struct arch *arch, uint32_t core_type) {
    return BY_CORE_TYPE(core_type, arch->tensix_l1_bytes, arch->ethernet_l1_bytes);
}

uint32_t arch_l1_end(const struct arch *arch, uint32_t core_type) {
    return arch_l1_bytes(arch, core_type) - BY_CORE_TYPE(core_type, 0, arch->ethernet_l1_reserved_bytes);
}

struct place_name core_name(struct dprint_core core) {
    struct place_name name;
    snprintf(name.text, sizeof name.text, "%s%u:%u-%u", core_type_get(core.type)->name_prefix, core.chip, core.x,
             core.y);
    return name;
}

struct place_name risc_name(struct dprint_core core, const char *risc) {
    struct place_name name;
    snprintf(name.text, sizeof name.text, "%u:%u-%u:%.16s", core.chip, core.x, core.y, risc);
    return name;
}
