/* host KERNEL.elf, run in this folder. It calls each library function that release 2 added. */
#include <dprint/dprint.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct dprint_error error;

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* Launches are only counted, because their place among the prints is not promised. */
static bool take(void *launches, const struct dprint_record *record, struct dprint_error *failure) {
    (void)failure;
    if (record->type == DPRINT_RECORD_LAUNCH) {
        ++*(unsigned *)launches;
    } else if (record->type == DPRINT_RECORD_PRINT) {
        char source[64];
        char text[64];
        dprint_source_name(record->source, source, sizeof source);
        dprint_record_text(record, text, sizeof text);
        printf("%s from %s: %s", dprint_record_type_name(record), source, text);
    }
    return true;
}

static bool show(void *printer, const struct dprint_record *record, struct dprint_error *failure) {
    return dprint_printer_put(printer, record, failure);
}

static void serve(const char *elf) {
    unsigned launches = 0;
    const struct dprint_printer_options printing = {.size = sizeof printing,
                                                    .output = DPRINT_OUTPUT_RECORDS,
                                                    .take = take,
                                                    .context = &launches,
                                                    .show_launches = true};
    struct dprint_elf_search *search = dprint_elf_search_create(&elf, 1, &error);
    struct dprint_printer *printer = dprint_printer_create(&printing, &error);
    struct dprint_device *device = dprint_device_open("emu:wormhole", NULL, &error);
    require(search != NULL && printer != NULL && device != NULL);
    uint32_t arch = 0;
    uint32_t core_type = 0;
    dprint_elf_search_target(search, &arch, &core_type);
    printf("built for architecture %u, core type %u\n", arch, core_type);

    const struct dprint_server_options serving = {.size = sizeof serving, .on_record = show, .context = printer};
    struct dprint_server *server = dprint_server_create(device, &serving, &error);
    require(server != NULL);
    dprint_server_allow_bundles(server);
    dprint_server_record_launches(server);
    require(dprint_elf_search_run(search, server, &error));
    require(dprint_device_launch(device, (struct dprint_core){0, DPRINT_TENSIX, 1, 2}, &elf, 1, &error));
    while (dprint_device_advance(device)) {
        require(dprint_server_poll(server, &error) != DPRINT_POLL_FAILED);
    }
    require(dprint_server_finish(server, &error));
    require(dprint_printer_end_lines(printer, &error) && dprint_printer_finish(printer, &error));
    printf("launches: %u\n", launches);
    dprint_printer_destroy(printer);
    dprint_server_destroy(server);
    dprint_device_close(device);
    dprint_elf_search_destroy(search);
}

static struct dprint_filter *filter_of(const char *key, const char *value) {
    struct dprint_filter *filter = dprint_filter_create(&error);
    require(filter != NULL && dprint_filter_add(filter, key, value, &error) && !dprint_filter_is_empty(filter));
    return filter;
}

/* Returns a copy of op 12's tile. */
static struct dprint_record *read_ops(const char *path) {
    struct dprint_selection *selection =
        dprint_selection_create((const char *[]){"TT_METAL_DPRINT_RISCVS=BR", NULL}, &error);
    struct dprint_filter *filter = filter_of("op", "12");
    struct dprint_reader *reader = dprint_reader_open(&path, 1, NULL, &error);
    require(selection != NULL && reader != NULL && dprint_filter_add_selection(filter, selection, &error));
    require(dprint_selection_warning(selection, 0) == NULL);

    struct dprint_record *tile = NULL;
    unsigned prints = 0;
    const struct dprint_record *record = NULL;
    while (dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD) {
        if (!dprint_filter_keeps(filter, record)) {
            continue;
        }
        if (record->type == DPRINT_RECORD_PRINT) {
            prints++;
        } else if (record->type == DPRINT_RECORD_TILE && tile == NULL) {
            tile = dprint_record_copy(record);
        }
    }
    uint64_t clock_hz = 0;
    const char *chip = dprint_reader_chip(reader, 0, 0, &clock_hz);
    const struct dprint_origin *origin = dprint_reader_origin(reader, 0);
    printf("%u prints, on %u %s at %" PRIu64 " Hz, by version %s\n", prints, origin->chip_count, chip, clock_hz,
           origin->version);
    dprint_reader_close(reader);
    dprint_filter_destroy(filter);
    dprint_selection_destroy(selection);
    return tile;
}

static void describe_tile(const struct dprint_record *tile) {
    char op[32];
    char json[2048];
    struct dprint_value value;
    require(tile != NULL && dprint_record_argument(tile, 0, &value));
    require(dprint_record_json(tile, json, sizeof json) < sizeof json && strstr(json, "\"op\":12") != NULL);
    dprint_record_op_text(tile, op, sizeof op);
    printf("%s: %ux%u of %s in CB %u, %zu bytes as .npy\n", op, value.as.elements.rows, value.as.elements.columns,
           value.as.elements.dtype, value.as.elements.buffer, dprint_record_npy(tile, 0, NULL, 0));
}

static void find(const char *path) {
    struct dprint_finder *finder = dprint_finder_create(&error);
    struct dprint_filter *filter = filter_of("buffer", "2");
    struct dprint_reader *reader = dprint_reader_open(&path, 1, NULL, &error);
    require(finder != NULL && reader != NULL);
    dprint_reader_allow_bundles(reader);
    const struct dprint_record *record = NULL;
    while (dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD) {
        if (dprint_filter_keeps(filter, record)) {
            dprint_finder_take(finder, record);
        } else {
            dprint_finder_leave_out(finder, record);
        }
    }
    struct dprint_find found;
    for (size_t i = 0; dprint_finder_get(finder, i, &found); i++) {
        printf("found on %s in line %u, made: %d\n", found.record->source->risc_name, found.record->site->line,
               found.made);
    }
    dprint_finder_destroy(finder);
    dprint_reader_close(reader);
    dprint_filter_destroy(filter);
}

static void show_diff(struct dprint_diff *diff) {
    require(diff != NULL && *dprint_diff_text(diff) != 0);
    printf("agrees: %d\n", dprint_diff_agrees(diff));
    for (size_t i = 0; dprint_diff_finding(diff, i) != NULL; i++) {
        const struct dprint_finding *finding = dprint_diff_finding(diff, i);
        printf("  type %d on %s: CB %u, tile %" PRIu64 ", element %" PRIu64 ", %" PRIu64 " wrong\n", finding->type,
               finding->risc_name, finding->buffer, finding->tile, finding->element, finding->mismatches);
    }
    dprint_diff_destroy(diff);
}

static void compare(void) {
    const float values[2][16] = {{0}, {[5] = 1.25f}};
    const struct dprint_tensor golden = {
        .size = sizeof golden, .data = values, .dtype = "<f4", .dimensions = 2, .shape = (const size_t[]){2, 16}};
    const struct dprint_diff_input good = {.size = sizeof good, .capture_path = "tap.dplog"};
    const struct dprint_diff_input bad = {.size = sizeof bad, .capture_path = "find.dplog"};
    const struct dprint_diff_options loose = {.size = sizeof loose, .atol = 0.5};
    show_diff(dprint_diff_tensor(&good, &golden, NULL, &error));
    show_diff(dprint_diff_tensor(&good, &golden, &loose, &error));
    show_diff(dprint_diff_runs(&good, &bad, NULL, &error));
    require(dprint_diff_npy(&good, "none.npy", NULL, &error) == NULL);
    printf("without a file: status %d\n", error.status);
}

int main(int argc, char **argv) {
    require(argc == 2);
    serve(argv[1]);
    struct dprint_record *tile = read_ops("ops.dplog");
    describe_tile(tile);
    dprint_record_free(tile);
    find("find.dplog");
    compare();
    return 0;
}
