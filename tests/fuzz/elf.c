/* A whole ELF file: its headers, symbols, segments, sites and debug information. */
#include "decoder/elf/kernel_file.h"
#include "tests/fuzz/fuzz.h"

static bool learn(void *dictionary, const struct event *event, struct dprint_error *error) {
    return dictionary_learn(dictionary, event, error);
}

static void read_segments(const struct kernel_file *file) {
    segment_vector segments = {0};
    struct bytes copy = {0};
    struct dprint_error error;
    kernel_file_segments(file, &segments, &error);
    VECTOR_FOR(segment, &segments) {
        copy.size = 0;
        bytes_append(&copy, segment->data, segment->size);
    }
    bytes_free(&copy);
    VECTOR_FREE(&segments);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct kernel_file file = {0};
    struct dictionary dictionary = {0};
    struct bytes description = {0};
    struct dprint_error error;
    bytes_append(&file.contents, data, size);
    if (kernel_file_parse(&file, &error)) {
        read_segments(&file);
        kernel_file_events(&file, learn, &dictionary, &error);
        kernel_file_describe_address(&file, (uint32_t)file.entry, &description);
    }
    bytes_free(&description);
    dictionary_free(&dictionary);
    kernel_file_close(&file);
    return 0;
}
