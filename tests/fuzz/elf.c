/* A whole ELF file: its headers, symbols, segments, sites, wait marks, frames and debug information. */
#include "decoder/elf/stack_depth.h"
#include "decoder/elf/stack_frames.h"
#include "host/watch/place.h"
#include "tests/fuzz/fuzz.h"

#define MAX_PLACES 4u

static bool learn(void *dictionary, const struct event *event, struct dprint_error *error) {
    return dictionary_learn(dictionary, event, error);
}

static void read_segments(const struct kernel_file *file) {
    SCOPED_MEMORY segment_vector segments = {0};
    SCOPED(bytes) copy = {0};
    struct dprint_error error;
    kernel_file_segments(file, &segments, &error);
    VECTOR_FOR(segment, &segments) {
        copy.size = 0;
        bytes_append(&copy, segment->data, segment->size);
    }
}

static void find_waits(const struct kernel_file *file) {
    SCOPED(hang_kernel) kernel = {0};
    struct place place;
    hang_kernel_init(&kernel, file, "kernel");
    place_find(&place, &kernel, kernel.entry, kernel.entry + 4);
    uint32_t return_address = 0;
    const uint32_t stack[4] = {0};
    stack_largest_variable(&kernel.debug, kernel.entry);
    stack_walk_leave(&(struct stack_walk){kernel.entry + 8, 4, stack, COUNT_OF(stack)}, &kernel.debug, &return_address);
    for (size_t i = 0; i < min_u64(kernel.sites.count, MAX_PLACES); i++) {
        place_find(&place, &kernel, kernel.sites.items[i].address, kernel.entry + 4);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SCOPED_BY(kernel_file_close) struct kernel_file file = {0};
    SCOPED(dictionary) dictionary = {0};
    SCOPED(bytes) description = {0};
    struct dprint_error error;
    bytes_append(&file.contents, data, size);
    if (kernel_file_parse(&file, &error)) {
        read_segments(&file);
        find_waits(&file);
        stack_use_of(file.elf, (uint32_t)file.entry);
        kernel_file_events(&file, learn, &dictionary, &error);
        kernel_file_describe_address(&file, (uint32_t)file.entry, &description);
    }
    return 0;
}
