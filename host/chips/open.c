/* From a device's name to its back end. */
#include "host/chips/pcie.h"
#include "host/chips/ttsim.h"
#include "host/emulator/emulator.h"
#include "util/scanner.h"

struct dprint_device *dprint_device_open(const char *name, const struct dprint_device_options *options,
                                         struct dprint_error *error) {
    struct dprint_device_options chosen;
    struct scanner scanner;
    if (!options_copy(&chosen, sizeof chosen, options, error) ||
        !scanner_open(&scanner, "device", name, "emu:SYSTEM with one of " EMULATED_SYSTEMS "; ttsim:PATH; pcie; pcie:N",
                      error)) {
        return NULL;
    }
    struct dprint_device *device = NULL;
    struct bytes rest = {0};
    uint64_t node = ALL_NODES;
    bool emulated = scanner_take(&scanner, "emu");
    if (emulated || scanner_take(&scanner, "ttsim")) {
        if (scanner_expect(&scanner, ":") &&
            (scanner_peek(&scanner) != 0 ||
             scanner_refuse(&scanner, emulated ? "a system" : "the path of a libttsim.so"))) {
            bytes_append(&rest, scanner.at, (size_t)(scanner.end - scanner.at));
            device = emulated ? emulator_open(bytes_string(&rest), &chosen, error)
                              : ttsim_open(bytes_string(&rest), -1, &chosen, error);
        }
    } else if (!scanner_take(&scanner, "pcie")) {
        scanner_refuse(&scanner, "emu, ttsim or pcie");
    } else if ((!scanner_take(&scanner, ":") || scanner_expect_number(&scanner, ALL_NODES - 1, &node)) &&
               scanner_expect_end(&scanner)) {
        device = pcie_open((uint32_t)node, &chosen, error);
    }
    bytes_free(&rest);
    return device;
}
