#include "tests/support/rig.h"

const char *build_kernel(const char *source_name, const char *cflags_arguments, const char *body) {
    static unsigned count;
    const char *elf = text_of("%u.elf", count++);
    const char *extra = strstr(cflags_arguments, " -- ");
    put_kernel(source_name, "", body);
    sh_ok("riscv64-unknown-elf-gcc $(tt-dprint cflags %.*s) %s %s -o %s",
          (int)(extra != NULL ? (size_t)(extra - cflags_arguments) : strlen(cflags_arguments)), cflags_arguments,
          extra != NULL ? extra + 4 : "", source_name, elf);
    return elf;
}

static bool describe(void *context, uint32_t index, struct dprint_chip *description) {
    const struct rig *rig = context;
    const struct dprint_chip *chip = dprint_device_chip(rig->emulator, index);
    if (chip != NULL) {
        *description =
            rig->corner_only ? (struct dprint_chip){.arch = chip->arch, .grid_width = 1, .grid_height = 1} : *chip;
    }
    return chip != NULL;
}

static bool consult(struct rig *rig, struct access access, struct dprint_error *error) {
    enum dprint_status status = rig->on_access != NULL ? rig->on_access(rig, access) : DPRINT_OK;
    return status == DPRINT_OK || dprint_fail(error, status, "a planted failure");
}

static bool read_core(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct rig *rig = context;
    rig->reads++;
    return dprint_device_read(rig->emulator, core, address, bytes, size, error) &&
           consult(rig, (struct access){core, address, size, bytes}, error);
}

/* A write that fails has landed all the same, which is the harder case. */
static bool write_core(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    struct rig *rig = context;
    rig->writes++;
    return dprint_device_write(rig->emulator, core, address, bytes, size, error) &&
           consult(rig, (struct access){core, address, size, NULL}, error);
}

static bool read_clock(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    const struct dprint_device *emulator = ((struct rig *)context)->emulator;
    return emulator->ops.read_clock(emulator->context, core, cycles, error);
}

static uint64_t now_ns(void *context) {
    return device_now_ns(((struct rig *)context)->emulator);
}

static bool next_fault(void *context, struct dprint_fault *fault) {
    return device_next_fault(((struct rig *)context)->emulator, fault);
}

void rig_open(struct rig *rig, const char *system) {
    static const struct dprint_device_ops ops = {.size = sizeof ops,
                                                 .describe = describe,
                                                 .read = read_core,
                                                 .write = write_core,
                                                 .read_clock = read_clock,
                                                 .now_ns = now_ns,
                                                 .next_fault = next_fault};
    struct dprint_error error;
    rig->emulator = emulator_open(system, &(struct dprint_device_options){.seed = rig->seed}, &error);
    cr_assert_not_null(rig->emulator, "%s", error.message);
    rig->device = dprint_device_create(&ops, rig, &error);
}

static bool keep_text(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                      struct dprint_error *error) {
    (void)source, (void)error;
    bytes_append(&((struct rig *)context)->text, bytes, size);
    return true;
}

static bool take_record(void *context, const struct dprint_record *record, struct dprint_error *error) {
    struct rig *rig = context;
    char message[1024];
    rig->lost += record->type == DPRINT_RECORD_LOST ? record->count : 0;
    rig->waited += record->type == DPRINT_RECORD_STALL ? record->count : 0;
    if (record->type == DPRINT_RECORD_NOTICE) {
        dprint_record_text(record, message, sizeof message);
        bytes_printf(&rig->notices, "%s\n", message);
    }
    if (rig->on_record != NULL) {
        rig->on_record(rig, record);
    }
    return rig->on_record != NULL || dprint_printer_put(rig->printer, record, error);
}

/* Criterion sends a message for every assertion that passes, which is too slow for these loops. */
static void require(bool ok, const struct dprint_error *error) {
    if (!ok) {
        cr_assert_fail("%s", error->message);
    }
}

void rig_serve(struct rig *rig, const char *elf) {
    struct dprint_error error;
    rig_drop_server(rig);
    rig->text.size = rig->notices.size = 0;
    rig->lost = rig->waited = 0;
    rig->selection = dprint_selection_create((const char *[]){rig->variable, NULL}, &error);
    rig->printer = dprint_printer_create(&(struct dprint_printer_options){.size = sizeof(struct dprint_printer_options),
                                                                          .write = keep_text,
                                                                          .context = rig,
                                                                          .prefix = DPRINT_PREFIX_NONE},
                                         &error);
    rig->options.size = sizeof rig->options;
    rig->options.on_record = take_record;
    rig->options.context = rig;
    rig->options.selection = rig->selection;
    rig->server = dprint_server_create(rig->device, &rig->options, &error);
    require(rig->server != NULL && (elf == NULL || dprint_server_add_elf(rig->server, elf, &error)), &error);
}

void rig_launch(struct rig *rig, struct dprint_core core, const char *elf) {
    struct dprint_error error;
    require(dprint_device_launch(rig->emulator, core, &elf, 1, &error), &error);
}

void rig_run(struct rig *rig, uint64_t rounds) {
    struct dprint_error error;
    for (uint64_t round = 0; round < rounds && (dprint_device_advance(rig->emulator) || rounds != UNTIL_DONE);
         round++) {
        require(rig->server == NULL || dprint_server_poll(rig->server, &error) != DPRINT_POLL_FAILED ||
                    error.status == DPRINT_ERROR_DEVICE,
                &error);
    }
    require(rig->printer == NULL || dprint_printer_flush(rig->printer, &error), &error);
}

const char *rig_finish(struct rig *rig) {
    struct dprint_error error;
    require(dprint_server_finish(rig->server, &error) && dprint_printer_finish(rig->printer, &error), &error);
    rig_drop_server(rig);
    return bytes_string(&rig->text);
}

const char *rig_notices(struct rig *rig) {
    return bytes_string(&rig->notices);
}

void rig_drop_server(struct rig *rig) {
    dprint_printer_destroy(rig->printer);
    dprint_server_destroy(rig->server);
    dprint_selection_destroy(rig->selection);
    rig->printer = NULL;
    rig->server = NULL;
    rig->selection = NULL;
}

uint32_t *rig_l1(struct rig *rig, struct dprint_core core, uint32_t address) {
    return (uint32_t *)(void *)(emulator_core(rig->emulator, core)->l1 + address);
}

void rig_close(struct rig *rig) {
    rig_drop_server(rig);
    dprint_device_close(rig->device);
    dprint_device_close(rig->emulator);
    bytes_free(&rig->text);
    bytes_free(&rig->notices);
}
