/* Helpers for reporting failure, and small things that every file needs. */
#pragma once

#include <dprint/error.h>

/* Appends errno's text to the message. Returns false. */
bool fail_system(struct dprint_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

bool fail_memory(struct dprint_error *error);

/* Puts "context: " in front of the message. Returns false. */
bool fail_within(struct dprint_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Copies a caller's struct, which starts with its size, into ours. Null gives zeros. */
bool options_copy(void *ours, size_t our_size, const void *theirs, struct dprint_error *error);

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* For qsort(). */
static inline int compare_numbers(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static inline uint64_t min_u64(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t max_u64(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
