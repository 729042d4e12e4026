/* One chip on PCIe, opened through tt-kmd: its descriptor, its power and its windows. It is the context of a port. */
#pragma once

#include "host/chips/port.h"

struct card;

/*
 * Opens /dev/tenstorrent/<node> and learns what it is. Unless we run the chip, this changes nothing about it.
 * Returns null on failure.
 */
struct card *card_open(uint32_t node, enum port_role role, struct dprint_error *error);

/* As pci_address_name() takes it. */
uint32_t card_pci_address(const struct card *card);

uint32_t card_arch(const struct card *card);

/* Maps the windows. The port owns the card. If this fails, the port's `failure` says why. */
struct port card_make_port(struct card *card);

/* For a card that has no port. */
void card_close(struct card *card);
