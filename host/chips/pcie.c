/* Which of the machine's cards make up the device, and in which order. */
#include "host/chips/pcie.h"

#include <stdlib.h>

#include "host/chips/card.h"
#include "host/chips/driver.h"
#include "host/chips/system.h"
#include "host/device/visible.h"

struct located_node {
    uint32_t node, pci_address;
};

static int by_pci_address(const void *a, const void *b) {
    const struct located_node *left = a;
    const struct located_node *right = b;
    return (left->pci_address > right->pci_address) - (left->pci_address < right->pci_address);
}

/* Keeps the visible nodes, in the order in which tt-metal numbers them. Each is opened as an observer for a moment. */
static bool keep_visible(node_vector *nodes, const char *visible, struct dprint_error *error) {
    if (nodes->count > MAX_PCI_CHIPS) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "there are more than the limit of %u chips on PCIe",
                           MAX_PCI_CHIPS);
    }
    const uint32_t count = (uint32_t)nodes->count;
    struct located_node located[MAX_PCI_CHIPS];
    for (uint32_t i = 0; i < count; i++) {
        struct card *card = card_open(nodes->items[i], true, error);
        if (card == NULL) {
            return false;
        }
        located[i] = (struct located_node){.node = nodes->items[i], .pci_address = card_pci_address(card)};
        card_close(card);
    }
    qsort(located, count, sizeof *located, by_pci_address);

    uint32_t addresses[MAX_PCI_CHIPS];
    for (uint32_t i = 0; i < count; i++) {
        addresses[i] = located[i].pci_address;
    }
    uint64_t mask = 0;
    if (!visible_parse(visible, addresses, count, &mask, error)) {
        return false;
    }
    nodes->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((mask >> i & 1) != 0) {
            nodes->items[nodes->count++] = located[i].node;
        }
    }
    return true;
}

static bool keep_one(node_vector *nodes, uint32_t wanted, struct dprint_error *error) {
    VECTOR_FOR(node, nodes) {
        if (*node == wanted) {
            nodes->items[0] = wanted;
            nodes->count = 1;
            return true;
        }
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "there is no " NODE_FOLDER "/%u. The device pcie has all that there are", wanted);
}

static bool fail_without_nodes(struct dprint_error *error) {
    if (driver_sees_card()) {
        return dprint_fail(error, DPRINT_ERROR_USAGE,
                           "there is a Tenstorrent card, but no " NODE_FOLDER ": the driver is not loaded. "
                           "Try `sudo modprobe tenstorrent`; a container needs --device " NODE_FOLDER);
    }
    return dprint_fail(error, DPRINT_ERROR_USAGE,
                       "there is no Tenstorrent card in this machine. The emulator, as in emu:wormhole, needs none");
}

static bool choose_nodes(node_vector *nodes, uint32_t wanted, const char *visible, struct dprint_error *error) {
    driver_list_nodes(nodes);
    if (nodes->failed) {
        return fail_memory(error);
    }
    if (nodes->count == 0) {
        return fail_without_nodes(error);
    }
    return wanted == ALL_NODES ? keep_visible(nodes, visible, error) : keep_one(nodes, wanted, error);
}

static bool open_ports(port_vector *ports, const node_vector *nodes, bool observe, struct dprint_error *error) {
    if (!VECTOR_RESERVE(ports, nodes->count)) {
        return fail_memory(error);
    }
    VECTOR_FOR(node, nodes) {
        struct card *card = card_open(*node, observe, error);
        if (card == NULL) {
            return false;
        }
        VECTOR_PUSH(ports, card_make_port(card));
    }
    return true;
}

struct dprint_device *pcie_open(uint32_t node, const struct dprint_device_options *options,
                                struct dprint_error *error) {
    SCOPED_MEMORY node_vector nodes = {0};
    port_vector ports = {0};
    bool ok =
        choose_nodes(&nodes, node, options->visible, error) && open_ports(&ports, &nodes, options->observe, error);
    if (!ok) {
        port_vector_close(&ports);
        return NULL;
    }
    return system_create(&ports, NULL, !options->observe || options->observe_remote, error);
}
