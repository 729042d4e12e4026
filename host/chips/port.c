#include "host/chips/port.h"

#include <string.h>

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
    if (!port->aimed || !noc_node_equals(port->node, node) || port->base != address - *offset) {
        port->node = node;
        port->base = address - *offset;
        port->aimed = port->ops->aim(port->context, node, port->base, error);
    }
    return port->aimed;
}

static bool check_answer(const struct port *port, uint32_t value, const char *part, struct dprint_error *error) {
    if (value == UINT32_MAX) {
        return dprint_fail(error, DPRINT_ERROR_DEVICE,
                           "the board at %s is hung: its %s answers with all ones. It needs a reset, as by `tt-smi -r`",
                           port->place, part);
    }
    return true;
}

static bool check_bus(struct port *port, struct dprint_error *error) {
    uint32_t value = 0;
    return port->ops->read_bar(port->context, wiring_of(port->arch)->bar_node_id, &value, error) &&
           check_answer(port, value, "PCIe link", error);
}

/* All ones are legal data, and also what a failed read gives. */
static bool confirm_all_ones(struct port *port, struct noc_node node, uint64_t address, struct dprint_error *error) {
    const struct arch *arch = arch_get(port->arch);
    if (!check_bus(port, error)) {
        return false;
    }
    bool is_core = address < arch->tensix_l1_bytes || address >= arch->local_ram_address;
    if (!is_core) {
        return true; /* the firmware's node has its registers elsewhere */
    }
    uint32_t value = 0;
    uint32_t offset = 0;
    uint32_t size = sizeof value;
    return aim(port, node, wiring_of(port->arch)->core_node_id, &offset, &size, error) &&
           port->ops->read(port->context, offset, &value, size, error) && check_answer(port, value, "NoC", error);
}

bool port_read(struct port *port, struct noc_node node, uint64_t address, void *bytes, uint32_t size,
               struct dprint_error *error) {
    if (!is_usable(port, error)) {
        return false;
    }
    for (uint32_t done = 0, step = 0; done < size; done += step) {
        uint32_t offset = 0;
        uint32_t last = 0;
        step = min_u32(size - done, PORT_READ_STEP_BYTES);
        if (!aim(port, node, address + done, &offset, &step, error) ||
            !port->ops->read(port->context, offset, (char *)bytes + done, step, error)) {
            return give_up(port, error);
        }
        memcpy(&last, (char *)bytes + done + step - sizeof last, sizeof last);
        if (last == UINT32_MAX && !confirm_all_ones(port, node, address, error)) {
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
