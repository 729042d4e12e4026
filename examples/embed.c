/*
 * embed KERNEL.elf: a print server inside your own program, over your own way of reaching L1.
 * Here the emulator stands for that way.
 */
#include <dprint/dprint.h>
#include <stdio.h>

static bool describe(void *my_chip, uint32_t index, struct dprint_chip *chip) {
    (void)my_chip;
    chip->arch = DPRINT_WORMHOLE;
    chip->grid_width = chip->grid_height = 1;
    return index == 0;
}

static bool read_l1(void *my_chip, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                    struct dprint_error *error) {
    return dprint_device_read(my_chip, core, address, bytes, size, error);
}

static bool write_l1(void *my_chip, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                     struct dprint_error *error) {
    return dprint_device_write(my_chip, core, address, bytes, size, error);
}

static bool show(void *context, const struct dprint_record *record, struct dprint_error *error) {
    char text[256];
    (void)context, (void)error;
    if (record->type == DPRINT_RECORD_PRINT) {
        dprint_record_text(record, text, sizeof text);
        printf("%s, line %u: %s", record->source->risc_name, record->site->line, text);
    } else if (record->type == DPRINT_RECORD_NOTICE) {
        dprint_record_text(record, text, sizeof text);
        fprintf(stderr, "%s\n", text);
    }
    return true;
}

static bool serve(struct dprint_device *my_chip, const char *elf, struct dprint_error *error) {
    const struct dprint_device_ops ops = {.size = sizeof ops, .describe = describe, .read = read_l1, .write = write_l1};
    const struct dprint_server_options options = {.size = sizeof options, .on_record = show};
    struct dprint_device *device = dprint_device_create(&ops, my_chip, error);
    struct dprint_server *server = device != NULL ? dprint_server_create(device, &options, error) : NULL;

    /* A first poll before the launch shows the server that what it finds later is no leftover of an earlier run. */
    bool ok = server != NULL && dprint_server_add_elf(server, elf, error) &&
              dprint_server_poll(server, error) != DPRINT_POLL_FAILED &&
              dprint_device_launch(my_chip, (struct dprint_core){0}, &elf, 1, error);

    /* Your own loop, which waits for the kernels. */
    while (ok && dprint_device_advance(my_chip)) {
        ok = dprint_server_poll(server, error) != DPRINT_POLL_FAILED;
    }

    ok = ok && dprint_server_finish(server, error);
    dprint_server_destroy(server);
    dprint_device_close(device);
    return ok;
}

int main(int argc, char **argv) {
    struct dprint_error error = {.message = "usage: embed KERNEL.elf"};
    struct dprint_device *my_chip = argc == 2 ? dprint_device_open("emu:wormhole", NULL, &error) : NULL;
    bool ok = my_chip != NULL && serve(my_chip, argv[1], &error);
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
    }
    dprint_device_close(my_chip);
    return ok ? 0 : 1;
}
