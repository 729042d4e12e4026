/* A kernel's ELF file, read whole, so that a build which replaces it meanwhile does no harm. */
#pragma once

#include <libelf.h>

#include "decoder/elf/section.h"
#include "decoder/events/event.h"
#include "util/vector.h"

#define MAX_ELF_BYTES (256u << 20)

/* The compiler wrapper of `exec` gives this absolute symbol the value of DPRINT_WITHOUT_. */
#define KERNEL_WITHOUT_SYMBOL "dprint_without"

struct kernel_file {
    char *path;
    struct bytes contents;
    Elf *elf;
    uint64_t entry;
    uint32_t id;      /* the value of DPRINT_KERNEL_ID_SYMBOL, or zero */
    uint32_t without; /* what was left out so that it fits: DPRINT_WITHOUT_TAPS and the others */
    struct site_section section;
};

struct segment {
    uint64_t address, memory_size;
    const void *data;
    size_t size;
};
typedef VECTOR(struct segment) segment_vector;

/* `file` starts zeroed, and is the caller's to close, also on failure. */
bool kernel_file_open(struct kernel_file *file, const char *path, struct dprint_error *error);

/* The same for a file whose `contents` the caller has filled in. */
bool kernel_file_parse(struct kernel_file *file, struct dprint_error *error);
void kernel_file_close(struct kernel_file *file);

/* Appends each part that is loaded. */
bool kernel_file_segments(const struct kernel_file *file, segment_vector *segments, struct dprint_error *error);

/* Gives each site, and the enumerators and frames that its arguments need, as events. */
typedef bool event_sink(void *context, const struct event *event, struct dprint_error *error);
bool kernel_file_events(const struct kernel_file *file, event_sink *sink, void *context, struct dprint_error *error);

/* Appends " in function (file:line)", or as much of that as the file knows. */
void kernel_file_describe_address(const struct kernel_file *file, uint32_t address, struct bytes *out);
