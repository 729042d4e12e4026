#include "host/chips/port.h"

#include <string.h>

#define MAX_REPEATS 1u /* of a step, within one read */

const struct wiring *wiring_of(uint32_t arch) {
    static const struct wiring wormhole = {.window_bytes = 1u << 20,
                                           .spare_windows = {{96, 155}, {96, 155}},
                                           .bar_node_id = 0x1FF5002C,
                                           .bar_translation = 0x1FF50100,
                                           .core_node_id = 0xFFB2002C};
    static const struct wiring blackhole = {.window_bytes = 2u << 20,
                                            .spare_windows = {{14, 37}, {192, 200}},
                                            .bar_node_id = 0x1FD04044,
                                            .bar_translation = 0x1FD04100,
                                            .core_node_id = 0xFFB20044};
    static const struct wiring *const table[DPRINT_ARCH_COUNT] = {
        [DPRINT_WORMHOLE] = &wormhole, [DPRINT_BLACKHOLE] = &blackhole};
    return table[arch];
}

bool arch_of_pci_device(uint32_t device, uint32_t *arch) {
    switch (device) {
    case WORMHOLE_DEVICE:
        *arch = DPRINT_WORMHOLE;
        return true;
    case BLACKHOLE_DEVICE:
        *arch = DPRINT_BLACKHOLE;
        return true;
    default:
        return false;
    }
}

void port_vector_close(port_vector *ports) {
    VECTOR_FOR(port, ports) {
        port->ops->close(port->context);
    }
    VECTOR_FREE(ports);
}

static bool is_usable(const struct port *port, struct dprint_error *error) {
    if (port->failure.status != DPRINT_OK) {
        *error = port->failure;
        return false;
    }
    return true;
}

static bool give_up(struct port *port, const struct dprint_error *error) {
    port->failure = *error;
    return false;
}

/* Gives the address's offset in the window, and cuts the size at the window's end. */
static bool aim(struct port *port, struct noc_node node, uint64_t address, uint32_t *offset, uint32_t *size,
                struct dprint_error *error) {
    uint32_t window_bytes = wiring_of(port->arch)->window_bytes;
    *offset = (uint32_t)(address % window_bytes);
    *size = min_u32(*size, window_bytes - *offset);
    node.noc = port->noc;
    if (!port->aimed || !noc_node_equals(port->node, node) || port->base != address - *offset) {
        port->node = node;
        port->base = address - *offset;
        port->aimed = port->ops->aim(port->context, node, port->base, error);
    }
    return port->aimed;
}

bool port_claim(struct port *port, struct dprint_error *error) {
    port->claimed = port->claimed || port->ops->claim == NULL || port->ops->claim(port->context, error);
    return port->claimed;
}

static bool fail_hung(const struct port *port, const char *symptom, struct dprint_error *error) {
    return dprint_fail(error, DPRINT_ERROR_DEVICE,
                       "the board at %s is hung: its %s. It needs a reset, as by `tt-smi -r`", port->place, symptom);
}

static bool check_bus(struct port *port, struct dprint_error *error) {
    uint32_t value = 0;
    return port->ops->read_bar(port->context, wiring_of(port->arch)->bar_node_id, &value, error) &&
           (value != UINT32_MAX || fail_hung(port, "PCIe link answers with all ones", error));
}

/* One read through the window. */
struct step {
    uint32_t size; /* it is cut at the window's end */
    bool is_slow, ends_in_ones;
};

static uint64_t port_now_ns(const struct port *port) {
    return port->ops->now_ns != NULL ? port->ops->now_ns(port->context) : 0;
}

static bool read_step(struct port *port, struct noc_node node, uint64_t address, char *bytes, struct step *step,
                      struct dprint_error *error) {
    uint32_t offset = 0;
    uint32_t last = 0;
    if (!aim(port, node, address, &offset, &step->size, error)) {
        return false;
    }
    const uint64_t start_ns = port_now_ns(port);
    if (!port->ops->read(port->context, offset, bytes, step->size, error)) {
        return false;
    }
    memcpy(&last, bytes + step->size - sizeof last, sizeof last);
    step->is_slow = port_now_ns(port) - start_ns >= PORT_SLOW_NS;
    step->ends_in_ones = last == UINT32_MAX;
    return true;
}

/* Reads one word that is never all ones. We may have been held up ourselves, so a slow answer gets a second chance. */
static bool check_noc(struct port *port, struct noc_node node, struct dprint_error *error) {
    char word[4];
    struct step step = {.size = sizeof word, .is_slow = true};
    for (uint32_t tries = 0; step.is_slow && tries < 2; tries++) {
        if (!read_step(port, node, wiring_of(port->arch)->core_node_id, word, &step, error)) {
            return false;
        }
        if (step.ends_in_ones) {
            return fail_hung(port, "NoC answers with all ones", error);
        }
    }
    return !step.is_slow || fail_hung(port, "NoC answers only after a long time", error);
}

/* All ones are legal data, and a slow read may be the host's fault. Returns whether the node can still be read. */
static bool look_into(struct port *port, struct noc_node node, uint64_t address, struct step step,
                      struct dprint_error *error) {
    const struct arch *arch = arch_get(port->arch);
    if (!check_bus(port, error)) {
        return false;
    }
    if (address >= arch->tensix_l1_bytes && address < arch->local_ram_address) {
        /* The firmware's node lacks that register. */
        return !step.is_slow || !step.ends_in_ones || fail_hung(port, "NoC answers with all ones", error);
    }
    if (check_noc(port, node, error)) {
        return true;
    }
    /* A kernel can jam one NoC and leave the other. ttsim lacks the other. */
    if (port->noc != 0 || port->ops->now_ns == NULL) {
        return false;
    }
    port->noc = 1;
    return check_noc(port, node, error);
}

bool port_read(struct port *port, struct noc_node node, uint64_t address, void *bytes, uint32_t size,
               struct dprint_error *error) {
    if (!is_usable(port, error)) {
        return false;
    }
    for (uint32_t done = 0, repeats = 0; done < size;) {
        const uint32_t noc = port->noc;
        struct step step = {.size = min_u32(size - done, PORT_READ_STEP_BYTES)};
        if (!read_step(port, node, address + done, (char *)bytes + done, &step, error) ||
            ((step.is_slow || step.ends_in_ones) && !look_into(port, node, address, step, error))) {
            return give_up(port, error);
        }
        /* A slow load of all ones has cut the step short. */
        if (port->noc == noc && !(step.is_slow && step.ends_in_ones)) {
            done += step.size;
        } else if (++repeats > MAX_REPEATS) {
            fail_hung(port, "L1 answers only after a long time", error);
            return give_up(port, error);
        }
    }
    return true;
}

bool port_write(struct port *port, struct noc_node node, uint64_t address, const void *bytes, uint32_t size,
                struct dprint_error *error) {
    if (!is_usable(port, error)) {
        return false;
    }
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        uint32_t offset = 0;
        step = size - done;
        if (!aim(port, node, address + done, &offset, &step, error) ||
            !port->ops->write(port->context, offset, (const char *)bytes + done, step, error)) {
            return give_up(port, error);
        }
    }
    return true;
}

static bool check_translation(struct port *port, struct dprint_error *error) {
    uint32_t configuration = 0;
    if (!port->ops->read_bar(port->context, wiring_of(port->arch)->bar_translation, &configuration, error)) {
        return false;
    }
    if ((configuration & TRANSLATION_IS_ON) == 0) {
        return dprint_fail(error, DPRINT_ERROR_DEVICE,
                           "the firmware at %s does not translate NoC coordinates, so harvested cores cannot be "
                           "avoided. Update it with tt-flash",
                           port->place);
    }
    return true;
}

bool port_check(struct port *port, struct dprint_error *error) {
    if (!is_usable(port, error)) {
        return false;
    }
    if (!check_bus(port, error) || !check_translation(port, error)) {
        return give_up(port, error);
    }
    return true;
}
