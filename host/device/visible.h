/* TT_VISIBLE_DEVICES: which of the chips on PCIe to use. */
#pragma once

#include "decoder/arch/arch.h"
#include "util/error.h"

#define VISIBLE_VARIABLE "TT_VISIBLE_DEVICES"
#define MAX_PCI_CHIPS 64u

/* As domain << 16 | bus << 8 | device << 3 | function. */
struct place_name pci_address_name(uint32_t address);

/*
 * Gives a mask of `count` chips in PCI order. The text lists places in that order, or parts of PCI addresses; null
 * means all. `addresses` is null where the chips have none.
 */
bool visible_parse(const char *text, const uint32_t *addresses, uint32_t count, uint64_t *mask,
                   struct dprint_error *error);
