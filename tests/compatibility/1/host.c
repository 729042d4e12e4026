/* host KERNEL.elf CAPTURE */
#include <dprint/dprint.h>
#include <stdio.h>
#include <stdlib.h>

static struct dprint_error error;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static bool describe(void *inner, uint32_t index, struct dprint_chip *chip) {
    if (index < dprint_device_chip_count(inner)) {
        *chip = *dprint_device_chip(inner, index);
    }
    return index < dprint_device_chip_count(inner);
}

static bool read_l1(void *inner, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                    struct dprint_error *failure) {
    return dprint_device_read(inner, core, address, bytes, size, failure);
}

static bool write_l1(void *inner, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                     struct dprint_error *failure) {
    return dprint_device_write(inner, core, address, bytes, size, failure);
}

static bool write_lines(void *file, const struct dprint_source *source, const char *bytes, size_t size,
                        struct dprint_error *failure) {
    (void)source;
    return fwrite(bytes, 1, size, file) == size || dprint_fail(failure, DPRINT_ERROR_SYSTEM, "cannot write");
}

static bool show(void *printer, const struct dprint_record *record, struct dprint_error *failure) {
    return dprint_printer_put(printer, record, failure);
}

static void serve(const char *elf, const struct dprint_selection *selection) {
    const struct dprint_device_ops ops = {.size = sizeof ops, .describe = describe, .read = read_l1, .write = write_l1};
    const struct dprint_device_options seeded = {.size = sizeof seeded, .seed = 1};
    const struct dprint_printer_options printing = {
        .size = sizeof printing, .write = write_lines, .context = stdout, .prefix = DPRINT_PREFIX_LEGACY};
    struct dprint_device *inner = dprint_device_open("emu:wormhole", &seeded, &error);
    struct dprint_printer *printer = dprint_printer_create(&printing, &error);
    require(inner != NULL && printer != NULL);
    struct dprint_device *device = dprint_device_create(&ops, inner, &error);
    require(device != NULL);
    const struct dprint_server_options serving = {
        .size = sizeof serving, .on_record = show, .context = printer, .selection = selection};
    struct dprint_server *server = dprint_server_create(device, &serving, &error);
    require(server != NULL && dprint_server_add_elf(server, elf, &error) &&
            dprint_device_launch(inner, (struct dprint_core){0, DPRINT_TENSIX, 1, 2}, &elf, 1, &error));
    while (dprint_device_advance(inner)) {
        require(dprint_server_poll(server, &error) != DPRINT_POLL_FAILED && dprint_printer_flush(printer, &error));
    }
    require(dprint_server_finish(server, &error) && dprint_printer_finish(printer, &error));
    dprint_printer_destroy(printer);
    dprint_server_destroy(server);
    dprint_device_close(device);
    dprint_device_close(inner);
}

static void list(const struct dprint_record *record) {
    struct dprint_value value;
    double element = 0;
    char text[8];
    size_t length = dprint_record_text(record, text, sizeof text);
    printf("type %d, %s, launch %u, line %u, %zu bytes, at %lld:", record->type, record->source->risc_long_name,
           record->launch, record->site->line, length, (long long)dprint_record_time_ns(record));
    for (size_t i = 0; dprint_record_argument(record, i, &value); i++) {
        size_t count = dprint_record_elements(record, i, &element, 1);
        printf(" %d/%g", value.type,
               count != 0                          ? element
               : value.type == DPRINT_VALUE_SIGNED ? (double)value.as.integer
                                                   : 0);
    }
    putchar('\n');
}

int main(int argc, char **argv) {
    const struct dprint_reader_options sorted = {.size = sizeof sorted, .sort_by_time = true};
    struct dprint_selection *selection =
        dprint_selection_create((const char *[]){"TT_METAL_DPRINT_RISCVS=BR", NULL}, &error);
    require(argc == 3 && selection != NULL && *dprint_version() >= '1');
    serve(argv[1], selection);
    struct dprint_reader *reader = dprint_reader_open((const char *const *)argv + 2, 1, &sorted, &error);
    require(reader != NULL);
    for (const struct dprint_record *record = NULL;
         dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD;) {
        if (record->site != NULL && dprint_selection_includes(selection, record->source)) {
            list(record);
        }
    }
    printf("read %g\n", dprint_reader_progress(reader));
    dprint_reader_close(reader);
    dprint_selection_destroy(selection);
    return error.status;
}
