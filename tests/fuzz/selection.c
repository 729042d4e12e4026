/* The values that people type: variables, one to a line, and the first of them as --cb and TT_VISIBLE_DEVICES too. */
#include "host/server/selection.h"
#include "host/device/visible.h"
#include "host/launch/buffers.h"
#include "tests/fuzz/fuzz.h"
#include "util/process.h"

static void use_as_flags(const char *text) {
    struct dprint_error error;
    struct buffers buffers = {0};
    uint64_t number = 0;
    /* After '=' comes a file to read. */
    if (strchr(text, '=') == NULL && buffers_add(&buffers, text, arch_get(DPRINT_BLACKHOLE), &error)) {
        buffers_place(&buffers, (struct dprint_address_range){0x1000, 0x180000}, &error);
    }
    visible_parse(text, (const uint32_t[]){0x100, 0x4100}, 2, &number, &error);
    parse_seconds("--timeout", text, &number, &error);
    buffers_free(&buffers);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const names[] = {"CORES", "ETH_CORES", "CHIPS", "RISCVS", "NODES", "MESH_COORDS"};
    static struct dprint_device *device;
    struct dprint_error error = {0};
    struct words environment = {0};
    struct bytes text = {0};
    device = device != NULL ? device : dprint_device_open("emu:t3000", NULL, &error);
    bytes_append(&text, data, size);
    bytes_string(&text);
    char *rest = text.data;
    for (size_t i = 0; i < COUNT_OF(names) && rest != NULL; i++) {
        words_add(&environment, VARIABLE_PREFIX "%s=%s", names[i], strsep(&rest, "\n"));
    }
    use_as_flags(bytes_string(&text));
    struct dprint_selection *selection = dprint_selection_create((const char *const *)words_list(&environment), &error);
    text.size = 0;
    if (selection != NULL && selection_check(selection, device, &text, &error)) {
        selection_riscs(selection, device, (struct dprint_core){7, DPRINT_TENSIX, 7, 7});
    } else if (error.status != DPRINT_ERROR_USAGE || strstr(error.message, VARIABLE_PREFIX) == NULL) {
        abort();
    }
    dprint_selection_destroy(selection);
    words_free(&environment);
    bytes_free(&text);
    return 0;
}
