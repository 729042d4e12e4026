#include "host/device/visible.h"

#include <stdio.h>
#include <string.h>

#include "decoder/arch/lists.h"

#define VARIABLE "TT_VISIBLE_DEVICES"

struct place_name pci_address_name(uint32_t address) {
    struct place_name name;
    snprintf(name.text, sizeof name.text, "%04x:%02x:%02x.%x", address >> 16, address >> 8 & 0xFF, address >> 3 & 0x1F,
             address & 7);
    return name;
}

static bool take_address(struct scanner *scanner, const uint32_t *addresses, uint32_t count, uint64_t *mask) {
    for (uint32_t i = 0; addresses != NULL && i < count; i++) {
        struct place_name name = pci_address_name(addresses[i]);
        if (scanner_take(scanner, name.text) || scanner_take(scanner, strchr(name.text, ':') + 1)) {
            *mask |= 1ull << i;
            return true;
        }
    }
    return false;
}

static bool take_places(struct scanner *scanner, uint32_t count, uint64_t *mask) {
    uint64_t first = 0;
    struct scanner start = *scanner;
    if (!scanner_expect_number(scanner, count - 1, &first)) {
        return false;
    }
    uint64_t last = first;
    if (scanner_peek(scanner) == ':') {
        return scanner_refuse(&start, "the PCI address of a chip that is there");
    }
    if (scanner_take(scanner, "-") && !scanner_expect_number(scanner, count - 1, &last)) {
        return false;
    }
    for (uint64_t place = min_u64(first, last); place <= first || place <= last; place++) {
        *mask |= 1ull << place;
    }
    return true;
}

bool visible_parse(const char *text, const uint32_t *addresses, uint32_t count, uint64_t *mask,
                   struct dprint_error *error) {
    struct scanner scanner;
    if (text == NULL) {
        *mask = UINT64_MAX >> (MAX_PCI_CHIPS - count);
        return true;
    }
    *mask = 0;
    if (!scanner_open(&scanner, VARIABLE, text,
                      "places among the chips on PCIe, as 0,1 or 0-3; PCI addresses, as 0000:01:00.0", error)) {
        return false;
    }
    do {
        if (!take_address(&scanner, addresses, count, mask) && !take_places(&scanner, count, mask)) {
            return false;
        }
        scanner_take_any(&scanner, ",;");
    } while (scanner_peek(&scanner) != 0);
    return true;
}
