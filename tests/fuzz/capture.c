/* A capture file. Mostly the input is put into a sound frame first, since no mutation survives a checksum. */
#include <dprint/diff.h>
#include <dprint/reader.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

#include "decoder/capture/format.h"
#include "tests/fuzz/fuzz.h"
#include "util/file.h"

static void append_framed(struct bytes *file, struct cursor input) {
    static ZSTD_CCtx *zstd;
    zstd = zstd != NULL ? zstd : ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
    bytes_append(file, CAPTURE_MAGIC, CAPTURE_MAGIC_BYTES);
    bytes_append(file, &(uint32_t){1 + (uint32_t)cursor_left(&input) % CAPTURE_VERSION}, sizeof(uint32_t));
    size_t bound = ZSTD_compressBound(cursor_left(&input));
    char *end = bytes_reserve(file, bound);
    file->size += ZSTD_compress2(zstd, end, bound, input.at, cursor_left(&input));
}

static bool discard(void *context, const struct dprint_source *source, const char *bytes, size_t size,
                    struct dprint_error *error) {
    (void)context, (void)source, (void)bytes, (void)size, (void)error;
    return true;
}

static void decode(const char *path, struct dprint_printer_options options) {
    struct dprint_error error;
    struct dprint_reader *reader = dprint_reader_open(
        &path, 1, &(struct dprint_reader_options){sizeof(struct dprint_reader_options), false, options.show_time},
        &error);
    options.size = sizeof options;
    options.write = discard;
    struct dprint_printer *printer = dprint_printer_create(&options, &error);
    for (const struct dprint_record *record = NULL;
         reader != NULL && dprint_reader_next(reader, &record, &error) == DPRINT_NEXT_RECORD;) {
        dprint_printer_put(printer, record, &error);
    }
    dprint_printer_finish(printer, &error);
    dprint_printer_destroy(printer);
    dprint_reader_close(reader);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct cursor input = cursor_over(data, size);
    SCOPED(bytes) file = {0};
    struct dprint_error error;
    struct dprint_printer_options options = {0};
    char path[64];
    if (size >= 4 && memcmp(data, CAPTURE_MAGIC, 4) == 0) {
        bytes_append(&file, data, size);
    } else {
        options = take_options(&input);
        append_framed(&file, input);
    }
    int fd = memfd_create("capture", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    file_write_all(fd, file.data, file.size, path, &error);
    decode(path, options);
    const struct dprint_diff_input side = {.size = sizeof side, .capture_path = path};
    dprint_diff_destroy(dprint_diff_runs(&side, &side, NULL, &error));
    close(fd);
    return 0;
}
