#include "decoder/capture/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>

#include "decoder/capture/format.h"
#include "decoder/capture/packing.h"
#include "util/file.h"

/* A frame is checked, and so read, as a whole. They start small so that a cut leaves most of a short capture too. */
#define FIRST_FRAME_BYTES 1024u
#define FULL_FRAME_BYTES (256u << 10)

/* A level below zero does no entropy coding. Random values hardly shrink by it, and decode at half the speed. */
#define COMPRESSION_LEVEL (-3)

struct capture_writer {
    int fd;
    char *path;
    ZSTD_CCtx *zstd;
    struct bytes packed, frame, compressed;
    size_t frame_target;
    uint64_t frame_number;
    struct delta_history history;
};

/*
 * The lock turns a second writer away, and tells a reader that the file is still growing. It belongs to the open file,
 * so it outlives a fork's parent. A file system that has no locks is still written.
 */
static bool take_over_file(int fd, const char *path, struct dprint_error *error) {
    if (fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 && (errno == EAGAIN || errno == EACCES)) {
        return dprint_fail(error, DPRINT_ERROR_USAGE, "another run is writing the capture %s. Choose another name",
                           path);
    }
    return ftruncate(fd, 0) == 0 || fail_system(error, "cannot replace the capture %s", path);
}

struct capture_writer *capture_writer_open(const char *path, struct dprint_error *error) {
    char header[CAPTURE_HEADER_BYTES] = CAPTURE_MAGIC;
    header[CAPTURE_MAGIC_BYTES] = CAPTURE_VERSION;
    struct capture_writer *writer = calloc(1, sizeof *writer);
    if (writer == NULL) {
        fail_memory(error);
        return NULL;
    }
    writer->frame_target = FIRST_FRAME_BYTES;
    struct stat status;
    writer->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (writer->fd < 0 || fstat(writer->fd, &status) != 0) {
        fail_system(error, "cannot create the capture %s", path);
        error->status = DPRINT_ERROR_USAGE;
        goto failed;
    }
    if (S_ISREG(status.st_mode) && !take_over_file(writer->fd, path, error)) {
        goto failed;
    }
    writer->path = strdup(path);
    writer->zstd = ZSTD_createCCtx();
    if (writer->path == NULL || writer->zstd == NULL) {
        fail_memory(error);
        goto failed;
    }
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(writer->zstd, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    if (file_write_all(writer->fd, header, sizeof header, path, error)) {
        return writer;
    }

failed:
    capture_writer_close(writer);
    return NULL;
}

bool capture_writer_put(struct capture_writer *writer, const struct event *event, struct dprint_error *error) {
    const void *data = event->data;
    size_t size = event->size;
    if (event->type == EVENT_BATCH) {
        writer->packed.size = 0;
        batch_pack(&writer->history, (uint32_t)event->source, event->data, event->size, &writer->packed);
        if (writer->packed.failed) {
            return fail_memory(error);
        }
        data = writer->packed.data;
        size = writer->packed.size;
    }
    if (writer->frame.size == 0) {
        bytes_append_varint(&writer->frame, writer->frame_number++);
    }
    const uint64_t numbers[] = {event->type, event->subject, event->first, event->second, size};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        bytes_append_varint(&writer->frame, numbers[i]);
    }
    bytes_append(&writer->frame, data, size);
    if (writer->frame.size < writer->frame_target) {
        return true;
    }
    writer->frame_target = min_u64(writer->frame_target + writer->frame_target / 2, FULL_FRAME_BYTES);
    return capture_writer_flush(writer, error);
}

bool capture_writer_flush(struct capture_writer *writer, struct dprint_error *error) {
    size_t bound = ZSTD_compressBound(writer->frame.size);
    char *compressed = bytes_reserve(&writer->compressed, bound);
    if (compressed == NULL || writer->frame.failed) {
        return fail_memory(error);
    }
    if (writer->frame.size == 0) {
        return true;
    }
    size_t size = ZSTD_compress2(writer->zstd, compressed, bound, writer->frame.data, writer->frame.size);
    writer->frame.size = 0;
    if (ZSTD_isError(size)) {
        return dprint_fail(error, DPRINT_ERROR_SYSTEM, "cannot compress %s: %s", writer->path, ZSTD_getErrorName(size));
    }
    return file_write_all(writer->fd, compressed, size, writer->path, error);
}

void capture_writer_close(struct capture_writer *writer) {
    if (writer == NULL) {
        return;
    }
    if (writer->fd >= 0) {
        close(writer->fd);
    }
    ZSTD_freeCCtx(writer->zstd);
    bytes_free(&writer->packed);
    bytes_free(&writer->frame);
    bytes_free(&writer->compressed);
    free(writer->path);
    free(writer);
}
