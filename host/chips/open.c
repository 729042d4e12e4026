/* From a device's name to its back end. */
#include "host/chips/pcie.h"
#include "host/chips/ttsim.h"
#include "host/emulator/emulator.h"
#include "util/scanner.h"

#define DEVICE_FORMS "emu:SYSTEM with one of " EMULATED_SYSTEMS "; ttsim:PATH; pcie; pcie:N"

/* All that follows the colon, for free(). Null on failure. */
static char *take_argument(struct scanner *scanner, const char *expected) {
    if (!scanner_expect(scanner, ":")) {
        return NULL;
    }
    if (scanner_peek(scanner) == 0) {
        scanner_refuse(scanner, expected);
        return NULL;
    }
    char *argument = strndup(scanner->at, (size_t)(scanner->end - scanner->at));
    if (argument == NULL) {
        fail_memory(scanner->error);
    }
    return argument;
}

static struct dprint_device *open_emulator(struct scanner *scanner, const struct dprint_device_options *options) {
    char *system = take_argument(scanner, "a system");
    struct dprint_device *device = system != NULL ? emulator_open(system, options, scanner->error) : NULL;
    free(system);
    return device;
}

static struct dprint_device *open_ttsim(struct scanner *scanner, const struct dprint_device_options *options) {
    char *library = take_argument(scanner, "the path of a libttsim.so");
    struct dprint_device *device =
        library != NULL ? ttsim_open(library, (struct sim_sharing){.listener = -1}, options, scanner->error) : NULL;
    free(library);
    return device;
}

static bool take_node(struct scanner *scanner, uint32_t *node) {
    uint64_t number = ALL_NODES;
    const bool ok = !scanner_take(scanner, ":") || scanner_expect_number(scanner, ALL_NODES - 1, &number);
    *node = (uint32_t)number;
    return ok && scanner_expect_end(scanner);
}

bool pcie_is_named(const char *name, uint32_t *node) {
    struct scanner scanner;
    struct dprint_error ignored;
    return scanner_open(&scanner, "device", name, DEVICE_FORMS, &ignored) && scanner_take(&scanner, "pcie") &&
           take_node(&scanner, node);
}

struct dprint_device *dprint_device_open(const char *name, const struct dprint_device_options *options,
                                         struct dprint_error *error) {
    struct dprint_device_options chosen;
    struct scanner scanner;
    if (!options_copy(&chosen, sizeof chosen, options, error) ||
        !scanner_open(&scanner, "device", name, DEVICE_FORMS, error)) {
        return NULL;
    }
    if (scanner_take(&scanner, "emu")) {
        return open_emulator(&scanner, &chosen);
    }
    if (scanner_take(&scanner, "ttsim")) {
        return open_ttsim(&scanner, &chosen);
    }
    if (scanner_take(&scanner, "pcie")) {
        uint32_t node = ALL_NODES;
        return take_node(&scanner, &node) ? pcie_open(node, &chosen, error) : NULL;
    }
    scanner_refuse(&scanner, "emu, ttsim or pcie");
    return NULL;
}
