/* Which of the machine's cards make up the device, and in which order. */
#include "host/chips/pcie.h"

#include <stdlib.h>

#include "host/chips/card.h"
#include "host/chips/system.h"
#include "host/device/visible.h"

/* The server of a process that has been killed needs a moment to read what that has left. */
#define CLAIM_PATIENCE_NS (5 * NS_PER_SECOND)
#define CLAIM_PAUSE_NS (20 * NS_PER_MS)

struct located_node {
    uint32_t node, pci_address, arch;
};
typedef VECTOR(struct located_node) located_vector;

static int by_pci_address(const void *a, const void *b) {
    const struct located_node *left = a;
    const struct located_node *right = b;
    return (left->pci_address > right->pci_address) - (left->pci_address < right->pci_address);
}

/*
 * Puts the nodes in the order in which tt-metal numbers them. Each is opened as an observer for a moment. As in UMD,
 * one that cannot be opened does not count: it may be another job's, or be being flashed.
 */
static bool locate(const node_vector *nodes, located_vector *located, struct dprint_error *error) {
    struct dprint_error refusal = {0};
    if (nodes->count > MAX_PCI_CHIPS) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "there are more than the limit of %u chips on PCIe",
                           MAX_PCI_CHIPS);
    }
    VECTOR_FOR(node, nodes) {
        struct card *card = card_open(*node, PORT_OBSERVES, &refusal);
        if (card != NULL) {
            VECTOR_PUSH(located, ((struct located_node){*node, card_pci_address(card), card_arch(card)}));
            card_close(card);
        }
    }
    if (located->failed) {
        return fail_memory(error);
    }
    if (located->count == 0) {
        *error = refusal;
        return false;
    }
    qsort(located->items, located->count, sizeof *located->items, by_pci_address);
    return true;
}

static bool keep_visible(located_vector *located, const char *visible, struct dprint_error *error) {
    const uint32_t count = (uint32_t)located->count;
    uint32_t addresses[MAX_PCI_CHIPS] = {0};
    uint64_t mask = 0;
    for (uint32_t i = 0; i < count; i++) {
        addresses[i] = located->items[i].pci_address;
    }
    if (!visible_parse(visible, addresses, count, &mask, error)) {
        return false;
    }
    located->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if ((mask >> i & 1) != 0) {
            located->items[located->count++] = located->items[i];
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

static bool find_cards(uint32_t wanted, located_vector *located, struct dprint_error *error) {
    SCOPED_MEMORY node_vector nodes = {0};
    driver_list_nodes(&nodes);
    if (nodes.failed) {
        return fail_memory(error);
    }
    if (nodes.count == 0) {
        return fail_without_nodes(error);
    }
    return (wanted == ALL_NODES || keep_one(&nodes, wanted, error)) && locate(&nodes, located, error);
}

static bool open_ports(port_vector *ports, const located_vector *located, enum port_role role,
                       struct dprint_error *error) {
    if (!VECTOR_RESERVE(ports, located->count)) {
        return fail_memory(error);
    }
    VECTOR_FOR(node, located) {
        struct card *card = card_open(node->node, role, error);
        if (card == NULL) {
            port_vector_close(ports);
            return false;
        }
        VECTOR_PUSH(ports, card_make_port(card));
    }
    return true;
}

struct dprint_device *pcie_open(uint32_t node, const struct dprint_device_options *options,
                                struct dprint_error *error) {
    SCOPED_MEMORY located_vector located = {0};
    port_vector ports = {0};
    if (!find_cards(node, &located, error) || (node == ALL_NODES && !keep_visible(&located, options->visible, error)) ||
        !open_ports(&ports, &located, options->observe ? PORT_OBSERVES : PORT_RUNS, error)) {
        return NULL;
    }
    return system_create(&ports, NULL, error);
}

struct dprint_device *pcie_open_empty(uint32_t node, const char *visible, struct dprint_error *error) {
    SCOPED_MEMORY located_vector located = {0};
    struct dprint_error ignored; /* the command may set that variable anew */
    if (!find_cards(node, &located, error)) {
        return NULL;
    }
    keep_visible(&located, visible, &ignored);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): find_cards() has found one */
    return system_create_empty(located.items[0].arch, error);
}

/* A port that is another server's gets that as its failure, and so is never touched. */
static void claim_ports(const port_vector *ports) {
    const uint64_t deadline_ns = driver_now_ns() + CLAIM_PATIENCE_NS;
    VECTOR_FOR(port, ports) {
        struct dprint_error error;
        while (!port_claim(port, &error) && error.status == DPRINT_ERROR_BUSY && driver_now_ns() < deadline_ns) {
            driver_sleep(CLAIM_PAUSE_NS);
        }
        if (!port->claimed) {
            port->failure = error;
        }
    }
}

bool pcie_add(struct dprint_device *device, const node_vector *nodes, struct chip_range *added,
              struct dprint_error *error) {
    SCOPED_MEMORY located_vector located = {0};
    port_vector ports = {0};
    if (!locate(nodes, &located, error) || !open_ports(&ports, &located, PORT_FOLLOWS, error)) {
        return false;
    }
    claim_ports(&ports);
    return system_add(device, &ports, added, error);
}
