/* The numbers are written out here, and not taken from the back end, so that a slip there is not repeated. */
#include "tests/support/firmware_model.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/emulator/emulator.h"

#define FIRST_GATEWAY 8u /* the channel; the next one is the second */
#define GATEWAYS 2u
#define MAX_LOCAL_CHIPS 4u

static struct dprint_device *chips;
static uint32_t locals, request_count;

/* Gateways count through all chips. */
static uint32_t *gateway_word(uint32_t gateway, uint32_t address) {
    const struct dprint_core core = {gateway / GATEWAYS, DPRINT_ETHERNET, 0, FIRST_GATEWAY + gateway % GATEWAYS};
    return (uint32_t *)(void *)(emulator_core(chips, core)->l1 + address);
}

uint32_t firmware_request_count(void) {
    return request_count;
}

void firmware_set_power(struct firmware_power *power, uint32_t flags, uint32_t release) {
    power->kernels_run &= (flags & POWER_TENSIX) != 0;
    if (power->kernels_run && (flags & POWER_DRAM) == 0) {
        fprintf(stderr, "the firmware's model: DRAM went off under running kernels\n");
        abort();
    }
    if (release >= 0x120C0000 && release < 0x13040000) {
        power->is_busy = (flags & POWER_FULL_CLOCK) != 0;
    }
}

/* A recorded T3000 pairs 0-5, 1-4, 2-7 and 3-6. */
uint32_t firmware_remote_of(uint32_t chip) {
    return locals + (locals > 1 ? chip ^ 1 : chip);
}

void firmware_start(struct dprint_device *emulator, uint32_t local_chips) {
    chips = emulator;
    locals = local_chips;
    for (uint32_t gateway = 0; gateway < locals * GATEWAYS && locals < dprint_device_chip_count(chips); gateway++) {
        const uint32_t chip = gateway / GATEWAYS;
        *gateway_word(gateway, 0x1104) = 1;
        *gateway_word(gateway, 0x1124) = firmware_remote_of(chip) << 16;
        *gateway_word(gateway, 0x1FC0) = *gateway_word(gateway, 0x1FE0) = 0xB0A2D + firmware_remote_of(chip);
        *gateway_word(gateway, 0x1FC4) = 2;
    }
}

static struct dprint_core core_at(uint32_t chip, struct noc_node node) {
    static const uint32_t channel_of_column[] = {1, 3, 5, 7, 6, 4, 2, 0};
    struct dprint_core core = {.chip = chip, .type = DPRINT_TENSIX};
    if (dprint_device_chip(chips, chip)->arch == DPRINT_WORMHOLE) {
        if (node.y == 16 || node.y == 17) {
            core.type = DPRINT_ETHERNET;
            core.y = channel_of_column[(node.x - 18) % COUNT_OF(channel_of_column)] + 8 * (node.y - 16);
        } else {
            core.x = node.x - 18;
            core.y = node.y - 18;
        }
    } else if (node.y == 25) {
        core.type = DPRINT_ETHERNET;
        core.y = node.x - 20;
    } else if (node.x == 8 || node.x == 9) {
        core.x = UINT32_MAX; /* no core, so the access aborts */
    } else {
        core.x = node.x < 8 ? node.x - 1 : node.x - 3;
        core.y = node.y - 2;
    }
    return core;
}

static uint32_t arc_word(const struct dprint_chip *chip, uint32_t release, uint64_t address) {
    const uint32_t table[] = {1, 3, 28 | 0 << 16, 35 | 1 << 16, 34 | 2 << 16};
    const uint32_t values[] = {release, ((1u << chip->ethernet_cores) - 1) << 1,
                               ((1u << chip->grid_width) - 1) << (14 - chip->grid_width)};
    if (address == 0x80030434) {
        return 0x10001000;
    }
    if (address == 0x80030430) {
        return 0x10002000;
    }
    return address >= 0x10002000 ? values[(address - 0x10002000) / 4] : table[(address - 0x10001000) / 4];
}

static void access_node(uint32_t index, struct noc_node node, uint64_t address, void *bytes, uint32_t size,
                        bool writing) {
    const struct dprint_chip *chip = dprint_device_chip(chips, index);
    struct dprint_error error;
    if (address == 0xFFB20110) {
        memcpy(bytes, &(uint32_t){0x41u | ((1u << (10 - chip->grid_height)) - 1) << 3}, size);
    } else if (address == (chip->arch == DPRINT_WORMHOLE ? 0xFFB2002C : 0xFFB20044)) {
        memcpy(bytes, &(uint32_t){node.x | node.y << 6}, size);
    } else if (writing
                   ? !chips->ops.write(chips->context, core_at(index, node), (uint32_t)address, bytes, size, &error)
                   : !chips->ops.read(chips->context, core_at(index, node), (uint32_t)address, bytes, size, &error)) {
        fprintf(stderr, "the firmware's model: %s\n", error.message);
        abort();
    }
}

/* A read's flags come a step after its slot, as over a real link. */
static void serve_queue(uint32_t gateway, enum link_state link) {
    static uint32_t *late_flags[MAX_LOCAL_CHIPS * GATEWAYS];
    static uint32_t late_value[MAX_LOCAL_CHIPS * GATEWAYS];
    uint32_t *taken = gateway_word(gateway, 0x110B0);
    if (late_flags[gateway] != NULL) {
        if (link == LINK_UP) {
            *late_flags[gateway] = late_value[gateway];
            late_flags[gateway] = NULL;
        }
        return;
    }
    if (*taken == *gateway_word(gateway, 0x110A0)) {
        return;
    }
    uint32_t *request = gateway_word(gateway, 0x110C0 + 32 * (*taken & 3));
    uint32_t *answered = gateway_word(gateway, 0x11220);
    uint32_t *response = gateway_word(gateway, 0x11240 + 32 * (*answered & 3));
    bool writing = (request[3] & 1) != 0;
    bool is_block = (request[3] & 0x40) != 0;
    if (is_block && (request[0] % 32 != 0 || request[2] < 8 || request[2] > 1024)) {
        abort();
    }
    void *data = writing ? &request[2] : &response[2];
    if (is_block) {
        data = gateway_word(gateway, 0x12000 + 1024 * ((writing ? *taken : *answered) & 3));
    }
    access_node(request[1] >> 16 & 63, (struct noc_node){.x = request[1] >> 4 & 63, .y = request[1] >> 10 & 63},
                request[0], data, is_block ? request[2] : 4, writing);
    *taken = (*taken + 1) & 7;
    request_count++;
    if (writing) {
        *gateway_word(gateway, 0x11084) = ++*gateway_word(gateway, 0x11080);
    } else {
        response[3] = 0;
        late_flags[gateway] = &response[3];
        late_value[gateway] = is_block ? 0x48 : 0x8;
        *answered = (*answered + 1) & 7;
    }
}

uint32_t firmware_settle(uint32_t chip) {
    uint32_t answers = 0;
    for (uint32_t gateway = chip * GATEWAYS; gateway < (chip + 1) * GATEWAYS; gateway++) {
        for (int step = 0; step < 8; step++) {
            serve_queue(gateway, LINK_UP);
        }
        answers += (*gateway_word(gateway, 0x11220) - *gateway_word(gateway, 0x11230)) & 7;
    }
    return answers;
}

void firmware_access(uint32_t chip, struct firmware_state state, struct noc_node node, uint64_t address, void *bytes,
                     uint32_t size, bool writing) {
    static unsigned accesses;
    if (address == 0xFFB20100) {
        memcpy(bytes, &(uint32_t){state.tensix_is_gated ? 0x5000 : 0x4000}, size);
        return;
    }
    bool is_router = address >> 16 == 0xFFB2;
    if (dprint_device_chip(chips, chip)->arch == DPRINT_BLACKHOLE && node.x == 8 && node.y == 0) {
        memcpy(bytes, &(uint32_t){arc_word(dprint_device_chip(chips, chip), state.release, address)}, size);
        return;
    }
    if (state.tensix_is_gated && !is_router && core_at(chip, node).type == DPRINT_TENSIX) {
        fprintf(stderr, "the firmware's model: a core without a clock was accessed\n");
        abort();
    }
    access_node(chip, node, address, bytes, size, writing);
    if (state.link != LINK_STALLED && locals < dprint_device_chip_count(chips) && ++accesses % 3 == 0) {
        if (state.link != LINK_HALF_UP) {
            serve_queue(chip * GATEWAYS, state.link);
        }
        serve_queue(chip * GATEWAYS + 1, state.link == LINK_HALF_UP ? LINK_UP : state.link);
    }
}
