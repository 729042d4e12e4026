#include "host/device/visible.h"

#include <stdio.h>
#include <string.h>

#include "decoder/arch/lists.h"

#define ADDRESS_CHARACTERS "0123456789abcdefABCDEF.:"

struct place_name pci_address_name(uint32_t address) {
    struct place_name name;
    snprintf(name.text, sizeof name.text, "%04x:%02x:%02x.%x", address >> 16, address >> 8 & 0xFF, address >> 3 & 0x1F,
             address & 7);
    return name;
}

/* As in UMD, any part of an address that has a colon or a dot names all the chips whose addresses hold it. */
static bool take_addresses(struct scanner *scanner, const uint32_t *addresses, uint32_t count, uint64_t *mask) {
    const size_t length = strspn(scanner->at, ADDRESS_CHARACTERS);
    uint64_t named = 0;
    for (uint32_t i = 0; addresses != NULL && i < count; i++) {
        const struct place_name name = pci_address_name(addresses[i]);
        named |= (uint64_t)(memmem(name.text, strlen(name.text), scanner->at, length) != NULL) << i;
    }
    if (named == 0) {
        return scanner_refuse(scanner, "the PCI address of a chip that is there");
    }
    scanner->at += length;
    *mask |= named;
    return true;
}

static bool take_places(struct scanner *scanner, uint32_t count, uint64_t *mask) {
    uint64_t first = 0;
    if (!scanner_expect_number(scanner, count - 1, &first)) {
        return false;
    }
    uint64_t last = first;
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
    if (!scanner_open(&scanner, VISIBLE_VARIABLE, text,
                      "places among the chips on PCIe, as 0,1 or 0-3; PCI addresses, as 0000:01:00.0", error)) {
        return false;
    }
    while (scanner_peek(&scanner) != 0) {
        if (scanner_take_any(&scanner, ",;")) {
            continue;
        }
        const bool is_address = strcspn(scanner.at, ".:") < strspn(scanner.at, ADDRESS_CHARACTERS);
        if (is_address ? !take_addresses(&scanner, addresses, count, mask) : !take_places(&scanner, count, mask)) {
            return false;
        }
    }
    return *mask != 0 || dprint_fail(error, DPRINT_ERROR_USAGE,
                                     VISIBLE_VARIABLE " is empty, which hides every chip. Unset it to use all");
}
