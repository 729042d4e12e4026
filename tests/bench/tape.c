#include "tests/bench/tape.h"

#include "tests/bench/measure.h"

/* Appends the bytes while recording, and fills them in while playing. */
static void exchange(struct tape *tape, void *bytes, size_t size) {
    if (tape->source != NULL) {
        bytes_append(&tape->contents, bytes, size);
        require(!tape->contents.failed || fail_memory(&failure));
        return;
    }
    require(size <= tape->contents.size - tape->position ||
            dprint_fail(&failure, DPRINT_ERROR_DATA, "the tape has ended"));
    memcpy(bytes, tape->contents.data + tape->position, size);
    tape->position += size;
}

static void check_access(struct tape *tape, struct dprint_core core, uint32_t address, uint32_t size) {
    const uint64_t access = (uint64_t)(core.chip << 8 | core.y << 4 | core.x) << 48 | (uint64_t)size << 32 | address;
    uint64_t recorded = access;
    exchange(tape, &recorded, sizeof recorded);
    require(recorded == access || dprint_fail(&failure, DPRINT_ERROR_DATA, "the server has left the recorded run"));
}

static bool read_core(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    struct tape *tape = context;
    check_access(tape, core, address, size);
    if (tape->source != NULL && !dprint_device_read(tape->source, core, address, bytes, size, error)) {
        return false;
    }
    exchange(tape, bytes, size);
    return true;
}

static bool write_core(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    struct tape *tape = context;
    check_access(tape, core, address, size);
    return tape->source == NULL || dprint_device_write(tape->source, core, address, bytes, size, error);
}

static bool read_clock(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    struct tape *tape = context;
    check_access(tape, core, 0, 0);
    if (tape->source != NULL && !tape->source->ops.read_clock(tape->source->context, core, cycles, error)) {
        return false;
    }
    exchange(tape, cycles, sizeof *cycles);
    return true;
}

static uint64_t now_ns(void *context) {
    struct tape *tape = context;
    uint64_t now = tape->source != NULL ? device_now_ns(tape->source) : 0;
    exchange(tape, &now, sizeof now);
    return now;
}

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct tape *tape = context;
    if (chip >= tape->chips.count) {
        return false;
    }
    *description = tape->chips.items[chip];
    return true;
}

static void stop(void *context) {
    struct tape *tape = context;
    dprint_device_close(tape->source);
    tape->source = NULL;
}

struct dprint_device *tape_play(struct tape *tape) {
    static const struct dprint_device_ops ops = {.size = sizeof ops,
                                                 .describe = describe,
                                                 .read = read_core,
                                                 .write = write_core,
                                                 .read_clock = read_clock,
                                                 .now_ns = now_ns,
                                                 .close = stop};
    tape->position = 0;
    struct dprint_device *device = device_create(&ops, tape, &failure);
    require(device != NULL);
    return device;
}

struct dprint_device *tape_record(struct tape *tape, struct dprint_device *source) {
    tape->source = source;
    VECTOR_FOR(chip, &source->chips) {
        require(VECTOR_PUSH(&tape->chips, *chip) || fail_memory(&failure));
    }
    return tape_play(tape);
}

void tape_free(struct tape *tape) {
    VECTOR_FREE(&tape->chips);
    bytes_free(&tape->contents);
}
