#include "decoder/capture/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "decoder/capture/format.h"
#include "decoder/capture/packing.h"
#include "decoder/wire/layout.h"

#define READ_BYTES (128u << 10)
#define ZSTD_DESCRIPTOR_OFFSET 4
#define ZSTD_HAS_CHECKSUM 4

struct capture_source {
    int fd;
    char *name;
    bool follow, header_seen, end_seen;
    bool is_growing;              /* its writer had it open just before the latest read */
    uint64_t file_size, position; /* of the first byte that is not used yet */
    struct bytes input;
    size_t input_used;
    ZSTD_DCtx *zstd;
    struct bytes frame, batch;
    struct cursor events;
    uint64_t frame_number;
    struct delta_history history;
};

struct capture_source *capture_source_open(const char *path, bool follow, struct dprint_error *error) {
    bool is_stdin = strcmp(path, "-") == 0;
    struct stat status;
    struct capture_source *source = calloc(1, sizeof *source);
    if (source == NULL) {
        fail_memory(error);
        return NULL;
    }
    source->fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (source->fd < 0 || fstat(source->fd, &status) != 0 || (S_ISDIR(status.st_mode) && (errno = EISDIR) != 0)) {
        fail_system(error, "cannot open %s", path);
        error->status = DPRINT_ERROR_USAGE;
        goto failed;
    }
    source->follow = follow;
    source->file_size = S_ISREG(status.st_mode) ? (uint64_t)status.st_size : 0;
    source->name = strdup(is_stdin ? "standard input" : path);
    source->zstd = ZSTD_createDCtx();
    if (source->name != NULL && source->zstd != NULL) {
        return source;
    }
    fail_memory(error);

failed:
    capture_source_close(source);
    return NULL;
}

static enum dprint_next damaged(const struct capture_source *source, const char *how, struct dprint_error *error) {
    dprint_fail(error, DPRINT_ERROR_DATA,
                "%s is damaged after byte %" PRIu64 ": %s. Everything before that was decoded", source->name,
                source->position, how);
    return DPRINT_NEXT_FAILED;
}

/* For a file that ends before its end event. */
static enum dprint_next incomplete(const struct capture_source *source, const char *how, struct dprint_error *error) {
    if (!source->is_growing) {
        return damaged(source, how, error);
    }
    dprint_fail(error, DPRINT_ERROR_GROWING, "%s is still being written. Everything so far was decoded", source->name);
    return DPRINT_NEXT_FAILED;
}

/* It only asks. To take the lock, even for an instant, could turn a new writer away. */
static bool has_writer(int fd) {
    struct flock lock = {.l_type = F_RDLCK};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/* DPRINT_NEXT_RECORD: there are more bytes now. */
static enum dprint_next read_more(struct capture_source *source, struct dprint_error *error) {
    struct bytes *input = &source->input;
    if (source->input_used != 0) {
        input->size -= source->input_used;
        memmove(input->data, input->data + source->input_used, input->size);
        source->input_used = 0;
    }
    struct pollfd readable = {.fd = source->fd, .events = POLLIN};
    if (source->follow && poll(&readable, 1, 0) <= 0) {
        return DPRINT_NEXT_PENDING;
    }
    source->is_growing = !source->follow && has_writer(source->fd);
    char *end = bytes_reserve(input, READ_BYTES);
    ssize_t got = end == NULL ? -1 : TEMP_FAILURE_RETRY(read(source->fd, end, READ_BYTES));
    if (got < 0) {
        fail_system(error, "cannot read %s", source->name);
        return DPRINT_NEXT_FAILED;
    }
    input->size += (size_t)got;
    bool may_grow = source->follow && !source->end_seen && (readable.revents & POLLHUP) == 0;
    return got > 0 ? DPRINT_NEXT_RECORD : may_grow ? DPRINT_NEXT_PENDING : DPRINT_NEXT_END;
}

static void use_input(struct capture_source *source, size_t size) {
    source->input_used += size;
    source->position += size;
}

static enum dprint_next read_header(struct capture_source *source, struct dprint_error *error) {
    enum dprint_next next = DPRINT_NEXT_RECORD;
    while (next == DPRINT_NEXT_RECORD && source->input.size < CAPTURE_HEADER_BYTES) {
        next = read_more(source, error);
    }
    struct cursor header = cursor_over(bytes_string(&source->input), source->input.size);
    if (memcmp(header.at, CAPTURE_MAGIC, min_u64(source->input.size, CAPTURE_MAGIC_BYTES)) != 0) {
        dprint_fail(error, DPRINT_ERROR_DATA, "%s is not a tt-dprint capture", source->name);
        return DPRINT_NEXT_FAILED;
    }
    if (next != DPRINT_NEXT_RECORD) {
        return next == DPRINT_NEXT_END
                   ? incomplete(source, source->input.size == 0 ? "it is empty" : "it is cut short", error)
                   : next;
    }
    cursor_take(&header, CAPTURE_MAGIC_BYTES);
    uint32_t version = cursor_take_u32(&header);
    if (version == 0 || version > CAPTURE_VERSION) {
        dprint_fail(error, DPRINT_ERROR_DATA,
                    "%s has format version %u, and tt-dprint %s reads versions 1 to %u. Use a newer tt-dprint",
                    source->name, version, dprint_version(), CAPTURE_VERSION);
        return DPRINT_NEXT_FAILED;
    }
    use_input(source, CAPTURE_HEADER_BYTES);
    source->header_seen = true;
    source->history.is_version_1 = version == 1;
    return DPRINT_NEXT_RECORD;
}

static enum dprint_next open_frame(struct capture_source *source, const char *compressed, size_t compressed_size,
                                   struct dprint_error *error) {
    unsigned long long size = ZSTD_getFrameContentSize(compressed, compressed_size);
    if (size > MAX_FRAME_BYTES) {
        return damaged(source, "a frame's size is missing or beyond the limit of 4 MiB", error);
    }
    if ((compressed[ZSTD_DESCRIPTOR_OFFSET] & ZSTD_HAS_CHECKSUM) == 0) {
        return damaged(source, "a frame has no checksum", error);
    }
    char *frame = bytes_reserve(&source->frame, size + BATCH_PADDING);
    if (frame == NULL) {
        fail_memory(error);
        return DPRINT_NEXT_FAILED;
    }
    size_t result = ZSTD_decompressDCtx(source->zstd, frame, size, compressed, compressed_size);
    if (ZSTD_isError(result)) {
        return damaged(source, ZSTD_getErrorName(result), error);
    }
    struct cursor events = cursor_over(frame, result);
    if (cursor_take_varint(&events) != source->frame_number++ || events.failed) {
        return damaged(source, "a frame is missing or out of order", error);
    }
    source->events = events;
    use_input(source, compressed_size);
    return DPRINT_NEXT_RECORD;
}

static enum dprint_next read_frame(struct capture_source *source, struct dprint_error *error) {
    for (;;) {
        const char *unused = source->input.data + source->input_used;
        size_t available = source->input.size - source->input_used;
        if (source->end_seen && available != 0) {
            return damaged(source, "bytes follow its end; name joined captures separately", error);
        }
        size_t size = ZSTD_findFrameCompressedSize(unused, available);
        if (!ZSTD_isError(size)) {
            return open_frame(source, unused, size, error);
        }
        if (ZSTD_getErrorCode(size) != ZSTD_error_srcSize_wrong || available > ZSTD_compressBound(MAX_FRAME_BYTES)) {
            return damaged(source, ZSTD_getErrorName(size), error);
        }
        enum dprint_next next = read_more(source, error);
        if (next == DPRINT_NEXT_END && !source->end_seen) {
            return incomplete(source, "it is cut short, or its server was killed", error);
        }
        if (next != DPRINT_NEXT_RECORD) {
            return next;
        }
    }
}

/* Gives the event the ring words that its data stands for. */
static bool restore_batch(struct capture_source *source, struct event *event) {
    struct bytes *batch = &source->batch;
    if (source->history.is_version_1) {
        if (event->size > layout_most_bytes() || bytes_reserve(batch, event->size + BATCH_PADDING) == NULL) {
            return false;
        }
        delta_decode(&source->history, (uint32_t)event->source, event->data, batch->data, event->size);
    } else {
        struct cursor packed = cursor_over(event->data, event->size);
        if (!batch_unpack(&source->history, (uint32_t)event->source, packed, layout_most_bytes(), batch)) {
            return false;
        }
        event->size = batch->size;
    }
    event->data = batch->data;
    return true;
}

static enum dprint_next take_event(struct capture_source *source, struct event *event, struct dprint_error *error) {
    struct cursor *events = &source->events;
    event->type = (enum event_type)min_u64(cursor_take_varint(events), INT32_MAX);
    event->subject = cursor_take_varint(events);
    event->first = cursor_take_varint(events);
    event->second = cursor_take_varint(events);
    event->size = cursor_take_varint(events);
    event->data = cursor_take(events, event->size);
    if (!events->failed && !source->end_seen && (event->type != EVENT_BATCH || restore_batch(source, event))) {
        return DPRINT_NEXT_RECORD;
    }
    if (source->batch.failed) {
        fail_memory(error);
        return DPRINT_NEXT_FAILED;
    }
    return damaged(source, "an event is malformed", error);
}

enum dprint_next capture_source_next(struct capture_source *source, struct event *event, struct dprint_error *error) {
    enum dprint_next next = source->header_seen ? DPRINT_NEXT_RECORD : read_header(source, error);
    while (next == DPRINT_NEXT_RECORD) {
        if (cursor_left(&source->events) == 0) {
            next = read_frame(source, error);
        } else if ((next = take_event(source, event, error)) == DPRINT_NEXT_RECORD) {
            if (event->type != EVENT_END) {
                break;
            }
            source->end_seen = true;
        }
    }
    return next;
}

const char *capture_source_name(const struct capture_source *source) {
    return source->name;
}

void capture_source_add_progress(const struct capture_source *source, uint64_t *position, uint64_t *size) {
    *position += min_u64(source->position, source->file_size);
    *size += source->file_size;
}

void capture_source_close(struct capture_source *source) {
    if (source == NULL) {
        return;
    }
    if (source->fd >= 0) {
        close(source->fd);
    }
    ZSTD_freeDCtx(source->zstd);
    bytes_free(&source->input);
    bytes_free(&source->frame);
    bytes_free(&source->batch);
    free(source->name);
    free(source);
}
