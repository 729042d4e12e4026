/*
 * A device made of an embedder's callbacks. What they return is checked here, once, so that the rest of the library
 * can trust every device alike.
 */
#include <stdlib.h>

#include "host/device/device.h"

struct embedder {
    struct dprint_device_ops ops;
    void *context;
};

/* Clearing the whole message would cost more than a short read does. */
static struct dprint_error *blank(struct dprint_error *error) {
    error->status = DPRINT_OK;
    error->system_error = 0;
    error->message[0] = 0;
    return error;
}

/* Passes on a callback's error, and fills in whatever the callback left out. Returns false. */
static bool pass_on(const struct dprint_error *given, const char *callback, struct dprint_error *error) {
    enum dprint_status status = given->status != DPRINT_OK ? given->status : DPRINT_ERROR_DEVICE;
    if (given->message[0] == 0) {
        dprint_fail(error, status, "the device's `%s` callback failed, and gave no message", callback);
    } else {
        dprint_fail(error, status, "%.*s", (int)sizeof given->message - 1, given->message);
    }
    error->system_error = given->system_error;
    return false;
}

static bool describe(void *context, uint32_t chip, struct dprint_chip *description) {
    const struct embedder *embedder = context;
    return embedder->ops.describe(embedder->context, chip, description);
}

static bool read_core(void *context, struct dprint_core core, uint32_t address, void *bytes, uint32_t size,
                      struct dprint_error *error) {
    const struct embedder *embedder = context;
    struct dprint_error given;
    return embedder->ops.read(embedder->context, core, address, bytes, size, blank(&given)) ||
           pass_on(&given, "read", error);
}

static bool write_core(void *context, struct dprint_core core, uint32_t address, const void *bytes, uint32_t size,
                       struct dprint_error *error) {
    const struct embedder *embedder = context;
    struct dprint_error given;
    return embedder->ops.write(embedder->context, core, address, bytes, size, blank(&given)) ||
           pass_on(&given, "write", error);
}

static bool read_clock(void *context, struct dprint_core core, uint64_t *cycles, struct dprint_error *error) {
    const struct embedder *embedder = context;
    struct dprint_error given;
    return embedder->ops.read_clock(embedder->context, core, cycles, blank(&given)) ||
           pass_on(&given, "read_clock", error);
}

static bool start(void *context, struct dprint_core core, uint32_t riscs, const uint32_t *entries,
                  struct dprint_error *error) {
    const struct embedder *embedder = context;
    struct dprint_error given;
    return embedder->ops.start(embedder->context, core, riscs, entries, blank(&given)) ||
           pass_on(&given, "start", error);
}

static bool claim(void *context, uint32_t chip, struct dprint_error *error) {
    const struct embedder *embedder = context;
    struct dprint_error given;
    return embedder->ops.claim(embedder->context, chip, blank(&given)) || pass_on(&given, "claim", error);
}

static bool next_fault(void *context, struct dprint_fault *fault) {
    const struct embedder *embedder = context;
    bool found = embedder->ops.next_fault(embedder->context, fault);
    fault->cause[sizeof fault->cause - 1] = 0;
    return found;
}

static bool advance(void *context) {
    const struct embedder *embedder = context;
    return embedder->ops.advance(embedder->context);
}

static uint64_t now_ns(void *context) {
    const struct embedder *embedder = context;
    return embedder->ops.now_ns(embedder->context);
}

/* It reads the caller's own table, since that may be one that this version refuses to copy. */
static void close_context(const struct dprint_device_ops *ops, void *context) {
    const size_t size_with_close = offsetof(struct dprint_device_ops, close) + sizeof ops->close;
    if (ops != NULL && ops->size >= size_with_close && ops->close != NULL) {
        ops->close(context);
    }
}

static void close_embedder(void *context) {
    struct embedder *embedder = context;
    close_context(&embedder->ops, embedder->context);
    free(embedder);
}

static struct embedder *embedder_create(const struct dprint_device_ops *ops, void *context,
                                        struct dprint_error *error) {
    struct dprint_device_ops known;
    if (!options_copy(&known, sizeof known, ops, error)) {
        return NULL;
    }
    if (known.describe == NULL || known.read == NULL || known.write == NULL) {
        dprint_fail(error, DPRINT_ERROR_USAGE, "a device needs `describe`, `read` and `write`");
        return NULL;
    }
    struct embedder *embedder = malloc(sizeof *embedder);
    if (embedder == NULL) {
        fail_memory(error);
        return NULL;
    }
    *embedder = (struct embedder){.ops = known, .context = context};
    return embedder;
}

struct dprint_device *dprint_device_create(const struct dprint_device_ops *ops, void *context,
                                           struct dprint_error *error) {
    struct embedder *embedder = embedder_create(ops, context, error);
    if (embedder == NULL) {
        close_context(ops, context);
        return NULL;
    }
    const struct dprint_device_ops *given = &embedder->ops;
    const struct dprint_device_ops checked = {
        .size = sizeof checked,
        .describe = describe,
        .read = read_core,
        .write = write_core,
        .read_clock = given->read_clock != NULL ? read_clock : NULL,
        .start = given->start != NULL ? start : NULL,
        .next_fault = given->next_fault != NULL ? next_fault : NULL,
        .advance = given->advance != NULL ? advance : NULL,
        .now_ns = given->now_ns != NULL ? now_ns : NULL,
        .claim = given->claim != NULL ? claim : NULL,
        .close = close_embedder,
    };
    return device_create(&checked, embedder, error);
}
