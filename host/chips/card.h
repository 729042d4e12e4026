/* One chip on PCIe, opened through tt-kmd: its descriptor, its power and its windows. It is the context of a port. */
#pragma once

#include "host/chips/port.h"

struct card;

/*
 * Opens /dev/tenstorrent/<node> and learns what it is. An observer changes nothing about the chip by this.
 * Returns null on failure.
 */
struct card *card_open(uint32_t node, bool observe, struct dprint_error *error);

/* As pci_address_name() takes it. */
uint32_t card_pci_address(const struct card *card);

/* Asks for power and maps the windows. The port owns the card. If this fails, the port's `failure` says why. */
struct port card_make_port(struct card *card);

/* For a card that has no port. */
void card_close(struct card *card);
